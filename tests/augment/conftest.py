import string

import pytest

from spacy_medssl.ontology import Ontology

FEW = """Fever|Seizure|Hypertension|Hypotension|Short stature|Tall stature
|Joint stiffness|Chest pain|Pain|Abdominal pain|Hepatomegaly|Anemia
|EEG abnormality|Dysphagia|Ptosis"""


@pytest.fixture(scope="package")
def few_terms(ontology):
    """Some real terms without their parents, which compile at once."""
    names = {name.strip() for name in FEW.split("|")}
    terms = [t._replace(parents=()) for t in ontology.values() if t.name in names]
    return Ontology(ontology.release, terms, {})


@pytest.fixture(scope="package")
def tiny_t5(tmp_path_factory):
    """The folder of a small random T5 that reads and writes letters."""
    import torch
    from transformers import T5Config, T5ForConditionalGeneration, T5Tokenizer

    words = ["▁She", "▁has", "▁@", "▁today", "▁patient", "▁The", "▁joint", "▁rigidity"]
    pieces = ["<pad>", "</s>", "<unk>", *words, "▁", ".", *string.ascii_letters]
    config = T5Config(
        vocab_size=len(pieces),
        d_model=32,
        d_kv=16,
        d_ff=32,
        num_layers=1,
        num_heads=2,
        dropout_rate=0.0,
        decoder_start_token_id=0,
    )
    folder = tmp_path_factory.mktemp("tiny_t5")
    torch.manual_seed(0)
    T5ForConditionalGeneration(config).save_pretrained(folder)
    vocabulary = [(piece, -1.0) for piece in pieces]
    T5Tokenizer(vocab=vocabulary, extra_ids=0).save_pretrained(folder)
    return str(folder)
