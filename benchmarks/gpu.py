"""Time both pipelines on a GPU, beside stock spacy-transformers ones."""

from pathlib import Path

import spacy
from spacy.language import Language
from spacy.training import Example
from speed import ROOT, articles, notes, piped, seconds, words

from spacy_medssl import load
from spacy_medssl.formats import ReadOptions, read_records, require_good
from spacy_medssl.script import run
from spacy_medssl.text import blank_pipeline

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
_WARM_UP = 100


def stock(head: str, layers: int) -> Language:
    """A transformer with spaCy's own `ner` or `textcat`, as `spacy init` makes it."""
    nlp = spacy.blank("en")
    encoder = {"name": ENCODER, "transformer_config": {"num_hidden_layers": layers}}
    nlp.add_pipe("transformer", config={"model": encoder})
    listener = {
        "@architectures": "spacy-transformers.TransformerListener.v1",
        "pooling": {"@layers": "reduce_mean.v1"},
    }
    models: dict[str, dict[str, object]] = {
        "ner": {"use_upper": False},
        "textcat": {
            "@architectures": "spacy.TextCatCNN.v2",
            "exclusive_classes": True,
        },
    }
    nlp.add_pipe(head, config={"model": models[head] | {"tok2vec": listener}})
    return initialised(nlp)


def initialised(nlp: Language) -> Language:
    """Untrained heads cost the same time as trained ones."""
    examples = [
        Example.from_dict(
            nlp.make_doc("a fever"),
            {"cats": {"PET": is_pet, "other": 1 - is_pet}, "entities": [(2, 7, "HPO")]},
        )
        for is_pet in (0.0, 1.0)
    ]
    nlp.initialize(lambda: examples)
    return nlp


def compare(title: str, ours: Language, peer: Language, texts: list[str]) -> None:
    rates = []
    for nlp in ours, peer:
        piped(nlp, texts[:_WARM_UP])
        rates.append(words(texts[_WARM_UP:]) / seconds(piped, nlp, texts[_WARM_UP:]))
    ratio = rates[0] / rates[1]
    print(
        f"{title}: {rates[0]:,.0f} words/s, {ratio:.1f} times stock ({rates[1]:,.0f})"
    )


def main(model: Path | None = None) -> None:
    texts = notes(articles())[:500]
    on_cpu = [doc._.hpo_ids for doc in load(model).pipe(texts[:_WARM_UP])]
    hpo = load(model, gpu=True)
    on_gpu = [doc._.hpo_ids for doc in hpo.pipe(texts[:_WARM_UP])]
    same = sum(len({*a} & {*b}) for a, b in zip(on_cpu, on_gpu, strict=True))
    cpu, gpu = sum(map(len, on_cpu)), sum(map(len, on_gpu))
    print(f"Terms: {cpu} on the CPU, {gpu} on the GPU, {same} on both")
    encoder = hpo.get_pipe("hpo_annotator").model.get_ref("encoder")  # type: ignore[attr-defined]
    compare(
        "HPO", hpo, stock("ner", encoder.shims[0].config["num_hidden_layers"]), texts
    )

    options = ReadOptions(header=False, text_column="3", quoting=False)
    records = require_good(read_records([ROOT / "assets/pet/illness.tsv"], options))
    posts = list(dict.fromkeys(record.text for record in records))[:4000]
    pet = blank_pipeline()
    pet.add_pipe("pet_textcat")
    compare("PET", initialised(pet), stock("textcat", 6), posts)


if __name__ == "__main__":
    run(main)
