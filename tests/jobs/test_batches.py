import json

from spacy.language import Language

import spacy_medssl
from spacy_medssl.formats import BadRecord, Record
from spacy_medssl.formats.writing import Output
from spacy_medssl.jobs.batches import BATCH_CHARACTERS, WARM_BATCHES, Processor, batches
from spacy_medssl.jobs.tasks import Annotate


@Language.component("fails_on_secret")
def fails_on_secret(doc):
    if "secret" in doc.text:
        raise KeyError(doc.text)
    return doc


def test_a_long_document_has_a_batch_to_itself():
    records = [Record("a", "x"), Record("b", "x" * BATCH_CHARACTERS), Record("c", "x")]
    assert list(batches(records)) == [[record] for record in records]


def test_a_document_that_breaks_the_pipeline_is_named_alone():
    processor = Processor(Annotate())
    processor.nlp = spacy_medssl.load(fast=True)
    processor.nlp.add_pipe("fails_on_secret")
    texts = ["Fever", "Ataxia", "secret", "Cough"]
    batch = [Record(t, t, file="f", line=n) for n, t in enumerate(texts, 1)]
    done = processor.process(batch, Output("jsonl"))
    ids = [json.loads(line)["id"] for line in done.part.splitlines()]
    assert ids == ["Fever", "Ataxia", "Cough"]
    assert done.failed == [BadRecord("f", 3, "the pipeline failed with KeyError")]


def test_the_vocabulary_does_not_grow():
    processor = Processor(Annotate(fast=True))

    def run(start):
        texts = (f"Fever in word{n}, no ataxia." for n in range(start, start + 50))
        done = processor.process([Record("a", t) for t in texts], Output("jsonl"))
        assert done.part.count(b'"hpo_ids": ["HP:0001945"]') == 50
        return f"word{start}" in processor.nlp.vocab.strings

    kept = [run(50 * n) for n in range(WARM_BATCHES + 3)]
    assert kept == [True] * WARM_BATCHES + [False] * 3
