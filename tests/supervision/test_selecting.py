import json
import math
from collections import Counter
from itertools import groupby

import numpy
import pytest
from scipy.special import expit, softmax
from scipy.stats import entropy

from spacy_medssl.formats import Record
from spacy_medssl.hpo.annotator.reading import encode_phrases
from spacy_medssl.hpo.annotator.wordings import indexed_wordings
from spacy_medssl.training.hpo.supervision.candidates import read_candidates
from spacy_medssl.training.hpo.supervision.selection import (
    entropies,
    select,
    span_entropy,
)

FEVER, SEIZURE, COUGH = "HP:0001945", "HP:0001250", "HP:0012735"


def records(*texts):
    return [Record(f"d{number}", text) for number, text in enumerate(texts)]


def ids(path):
    return [json.loads(line)["id"] for line in path.read_text().splitlines()]


def test_the_best_come_first_and_each_text_once():
    pool = records("aa", "aaaa", "a", "aaaa", " " * 9, "aaa")
    chosen = select(iter(pool), 3, lambda batch: [len(r.text) for r in batch])
    assert [record.id for record in chosen] == ["d1", "d5", "d0"]


def test_a_random_choice_is_even_and_depends_on_the_seed_alone():
    pool = records(*map(str, range(10)))
    assert select(pool, 4, seed=1) == select(pool[::-1], 4, seed=1)
    assert select(pool, 4, seed=1)[:2] == select(pool, 2, seed=1)
    counts = Counter(r.id for seed in range(1000) for r in select(pool, 3, seed=seed))
    assert len(counts) == 10
    assert all(250 < count < 350 for count in counts.values())


@pytest.mark.parametrize(
    ("relevance", "similarities", "expected"),
    [
        (30, [1, -1, -1], 0),
        (-30, [0.5, 0.5, 0.5], 0),
        (30, [0.5, 0.5, 0.5], math.log(3)),
        (0, [1, -1, -1], math.log(2)),
        (0, [0.9, 0.9, -1], 1.5 * math.log(2)),
    ],
)
def test_span_entropy(relevance, similarities, expected):
    value = span_entropy(relevance, numpy.array(similarities, "f"))
    assert value == pytest.approx(expected, abs=1e-5)


def test_a_documents_entropy_comes_from_each_concepts_nearest_name(small_nlp):
    annotator = small_nlp.get_pipe("hpo_annotator")
    (reading,) = read_candidates(annotator, [small_nlp.make_doc("fever")])
    (span,), (vector,) = reading.candidates, reading.vectors
    rows = groupby(indexed_wordings(annotator.ontology), key=lambda row: row[0])
    nearest = [
        (encode_phrases(annotator.model, [text for _, text in own]) @ vector).max()
        for _, own in rows
    ]
    relevant = expit(span.relevance)
    expected = entropy([1 - relevant, *relevant * softmax(20 * numpy.array(nearest))])
    once, twice, empty = entropies(small_nlp, records("fever", "fever\n\nfever", ""))
    assert once == pytest.approx(expected, abs=0.05)
    assert (twice, empty) == (pytest.approx(2 * once, abs=0.002), 0)


def test_select_writes_what_annotate_reads(command, small_model, small_nlp, tmp_path):
    pool = records("The end.", "He has fever, shrt tumb and odd ears.", "Fever", "ok")
    table, output = tmp_path / "notes.tsv", tmp_path / "out.jsonl"
    table.write_text(
        "id\ttext\tward\n" + "".join(f"{r.id}\t{r.text}\tB\n" for r in pool)
    )
    model = "--model", small_model
    assert command("select", table, "--count", 2, "-o", output, *model) == (0, "", "")
    worth = dict(
        zip(pool_ids := [r.id for r in pool], entropies(small_nlp, pool), strict=True)
    )
    assert ids(output) == sorted(pool_ids, key=worth.get, reverse=True)[:2]
    first = json.loads(output.read_text().splitlines()[0])
    assert first == {"id": "d1", "text": pool[1].text, "ward": "B"}
    annotated = command("annotate", output, "--format", "jsonl", *model).out
    assert FEVER in json.loads(annotated.splitlines()[0])["hpo_ids"]


def test_the_oracle_counts_missed_and_extra_terms(
    command, jsonl, small_model, tmp_path
):
    gold = jsonl(
        [
            {"id": "agrees", "text": "Fever. No cough.", "hpo_ids": [FEVER]},
            {"id": "one", "text": "He burns.", "hpo_ids": [FEVER]},
            {"id": "three", "text": "Cough, hot, shaky", "hpo_ids": [FEVER, SEIZURE]},
            {"id": "two", "text": "Fever and cough.", "hpo_ids": []},
        ]
    )
    output = tmp_path / "out.jsonl"
    options = "--strategy", "oracle", "--model", small_model, "-o", output
    assert command("select", gold, "--count", 3, *options).code == 0
    assert ids(output) == ["three", "two", "one"]
    assert SEIZURE in output.read_text()

    outcome = command("select", jsonl([{"text": "Fever"}]), "--count", 1, *options)
    assert outcome.code == 1
    assert "line 1: no labels" in outcome.err


def test_a_bad_record_is_named_and_the_rest_are_chosen(command, jsonl, tmp_path):
    pool = jsonl([{"id": "a", "text": "Fever"}, {"id": "b", "text": None}])
    output = tmp_path / "out.jsonl"
    outcome = command(
        "select", pool, "--count", 5, "--strategy", "random", "-o", output
    )
    assert (outcome.code, ids(output)) == (3, ["a"])
    assert "line 2: the text is null" in outcome.err
    assert "only 1 " in outcome.err


@pytest.mark.parametrize(
    ("text", "name", "message"),
    [
        ("Fever", "input.jsonl", "would replace the input"),
        ("Fever", "out.csv", "ends in .jsonl"),
        (None, "out.jsonl", "the text is null"),
    ],
)
def test_refusals_write_nothing(command, jsonl, tmp_path, text, name, message):
    pool = jsonl([{"text": text}])
    before = pool.read_text()
    options = "--count", 1, "--strategy", "random", "-o", tmp_path / name
    outcome = command("select", pool, *options)
    assert (outcome.code, outcome.err.count("\n")) == (1, 1)
    assert message in outcome.err
    assert (list(tmp_path.iterdir()), pool.read_text()) == ([pool], before)
