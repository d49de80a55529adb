import runpy

import pytest


@pytest.fixture(scope="module")
def negex(repo):
    return runpy.run_path(str(repo / "benchmarks" / "negex.py"))


def test_scores_rows(negex):
    rows = [
        negex["Row"](*row)
        for row in [
            ("No FEVER.", "FEVER", True),
            ("No RASH.", "RASH", False),
            ("No fever but COUGH.", "COUGH", False),
            ("No fever.", "NOT IN THE SENTENCE", True),
        ]
    ]
    flags = negex["predict"](rows)
    assert flags == [True, True, False, False]
    scores = negex["score"](rows, flags)
    assert (scores["precision"], scores["recall"], scores["f1"]) == (0.5, 0.5, 0.5)


def test_halves_share_no_sentence_and_the_tuning_half_scores_well(negex, assets):
    path = assets / "context" / "negex.txt"
    tune, report = (negex["read_rows"](path, half) for half in negex["Half"])
    assert len(tune) + len(report) == 2376
    seen = {row.sentence.lower() for row in tune}
    assert seen.isdisjoint(row.sentence.lower() for row in report)
    assert negex["score"](tune, negex["predict"](tune))["f1"] >= 0.95
