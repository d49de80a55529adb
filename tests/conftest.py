import os
import string
from pathlib import Path

import pytest

import spacy_medssl
from spacy_medssl.ontology import Ontology, bundled_ontology

REPO = Path(__file__).parents[1]

# Tiny models gain nothing from threads, which spin badly on a busy machine.
os.environ.setdefault("OMP_NUM_THREADS", "1")


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    os.environ["MEDSSL_CACHE"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture(scope="session")
def repo():
    return REPO


@pytest.fixture(scope="session")
def assets():
    if not (REPO / "assets" / "hp.obo").exists():
        pytest.skip("needs the assets: spacy project assets")
    return REPO / "assets"


@pytest.fixture(scope="session")
def ontology():
    return bundled_ontology()


@pytest.fixture(scope="session")
def small_ontology(ontology):
    """A few common findings and their ancestors, whose names encode at once."""
    names = {
        *["Fever", "Seizure", "Scoliosis", "Short stature", "Headache", "Cough"],
        *["Low-set ears", "Posteriorly rotated ears", "Short thumb", "Broad thumb"],
        *["Short metacarpal", "Short metatarsal", "Hypotonia", "Anemia", "Nausea"],
    }
    chosen = {term.id for term in ontology.values() if term.name in names}
    chosen = chosen.union(*map(ontology.ancestors, chosen))
    return Ontology("2000-01-01", (ontology[hpo_id] for hpo_id in chosen), {})


@pytest.fixture(scope="session")
def nlp():
    return spacy_medssl.load()


@pytest.fixture(scope="session")
def fast_nlp():
    return spacy_medssl.load(fast=True)


@pytest.fixture(scope="session")
def tiny_encoder(tmp_path_factory):
    """The folder of a small random BERT, whose vocabulary can spell any word."""
    import torch
    from transformers import BertConfig, BertModel, BertTokenizer

    words = "the and of no with has is fever short long ear eye pain took me my".split()
    letters = [*string.ascii_lowercase, *string.digits]
    pieces = [
        *["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"],
        *[*words, *letters, *string.punctuation],
        *[f"##{letter}" for letter in letters],
    ]
    config = BertConfig(
        vocab_size=len(pieces),
        hidden_size=32,
        num_hidden_layers=2,
        num_attention_heads=2,
        intermediate_size=64,
    )
    folder = tmp_path_factory.mktemp("tiny_encoder")
    torch.manual_seed(0)
    BertModel(config).save_pretrained(folder)
    vocabulary = {piece: index for index, piece in enumerate(pieces)}
    BertTokenizer(vocab=vocabulary).save_pretrained(folder)
    return folder


@pytest.fixture(scope="session")
def tiny_modernbert(tiny_encoder, tmp_path_factory):
    from transformers import AutoTokenizer, ModernBertConfig, ModernBertModel

    tokenizer = AutoTokenizer.from_pretrained(tiny_encoder)
    config = ModernBertConfig(
        vocab_size=len(tokenizer),
        hidden_size=32,
        num_hidden_layers=3,
        num_attention_heads=2,
        intermediate_size=64,
        pad_token_id=0,
    )
    folder = tmp_path_factory.mktemp("tiny_modernbert")
    ModernBertModel(config).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder
