import json

import pytest
from typer.testing import CliRunner

from spacy_medssl.cli import app

FEVER, SEIZURE, ATAXIA = "HP:0001945", "HP:0001250", "HP:0001251"
RECORDS = [
    {
        "text": "She has fever. No seizures.",
        "spans": [
            {"start": 8, "end": 13, "hpo_id": FEVER},
            {"start": 18, "end": 26, "hpo_id": SEIZURE, "negated": True},
        ],
    },
    {"text": "He has the zorbles.", "hpo_ids": [ATAXIA, "HP:0000006"]},
]


@pytest.fixture
def evaluate(tmp_path):
    def evaluate(*options):
        gold = tmp_path / "gold.jsonl"
        gold.write_text("".join(f"{json.dumps(record)}\n" for record in RECORDS))
        arguments = ["evaluate", str(gold), "--fast", *map(str, options)]
        return CliRunner().invoke(app, arguments, catch_exceptions=False).stdout

    return evaluate


def test_the_table(evaluate):
    rows = [line.split() for line in evaluate().splitlines()]
    assert ["exact", "1.000", "0.500", "0.667"] in rows
    assert ["mention", "1.000", "1.000", "1.000"] in rows
    assert ["dictionary", "1", "0"] in [row[:3] for row in rows]
    assert rows[-1][:4] + rows[-1][-1:] == ["Gold", "IDs", "left", "out", "1"]


def test_nested_scores_negated_mentions_too(evaluate):
    scores = json.loads(evaluate("--nested", "--format", "json"))
    assert (scores["hpo_exact_p"], scores["hpo_exact_r"]) == (1, pytest.approx(2 / 3))


def test_synonyms_reach_the_pipeline(evaluate, tmp_path):
    (tmp_path / "own.tsv").write_text(f"{ATAXIA}\tzorbles\n")
    output = evaluate("--synonyms", tmp_path / "own.tsv", "--format", "json")
    assert json.loads(output)["hpo_exact_f"] == 1
