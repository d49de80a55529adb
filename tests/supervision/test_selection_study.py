from dataclasses import replace

import pytest
from selection_study import baseline
from selection_study.report import summarise, table, write_report
from selection_study.study import Cell, Study, plan

from spacy_medssl.encoder.torch_backend import read_pretrained
from spacy_medssl.errors import MedsslError


def test_the_strategies_share_the_cell_with_all_the_gold():
    assert plan(["entropy", "oracle", "gold-only"], [20, 100], [3]) == [
        ("none", 0, 0),
        *[("entropy", 20, 3), ("oracle", 20, 3), ("gold-only", 20, 3)],
        *[("all", 100, 3), ("gold-only", 100, 3)],
    ]


def test_the_table_gives_the_mean_and_spread_of_the_seeds():
    def result(arm, labels, f1):
        sizes = {"percent": 20, "documents": 10, "labels": labels}
        return {"arm": arm, **sizes, "scores": {"dev": {"hpo_exact_f": f1}}}

    results = [
        result("random", 8, 0.5),
        result("entropy", 20, 0.9),
        result("random", 10, 0.7),
    ]
    assert table(summarise(results)).splitlines()[2:] == [
        "| entropy | 20% | 10 | 20 | 0.900 |",
        "| random | 20% | 10 | 9 | 0.600 ± 0.141 |",
    ]


def test_the_baseline_starts_from_the_stock_encoder(
    small_nlp, tiny_encoder, local_gold
):
    nlp = baseline.untrained_like(small_nlp, str(tiny_encoder), local_gold, seed=0)
    annotator = nlp.get_pipe("hpo_annotator")
    assert annotator.labels == ("HP:0001945", "HP:0002650")
    own = annotator.model.get_ref("encoder").shims[0].weights().tensors
    stock = read_pretrained(str(tiny_encoder)).quantised().tensors
    assert all((own[name] == tensor).all() for name, tensor in stock.items())


def test_a_study_runs_and_resumes(
    small_model, tiny_encoder, quick_config, local_gold, tmp_path, monkeypatch
):
    settings = baseline.SETTINGS | {"finetune.least_steps": 60}
    monkeypatch.setattr(baseline, "SETTINGS", settings)
    tests = {"ward": local_gold}
    study = Study(
        local_gold, tests, tmp_path, str(tiny_encoder), str(small_model), quick_config
    )
    cells = [Cell("none", 0), Cell("oracle", 91), Cell("gold-only", 100)]
    for done, cell in enumerate(cells):
        assert study.remaining(cells) == cells[done:]
        study.run(cell)
    rows = {row.arm: row for row in summarise(study.results())}
    # The oracle leaves out the one note on which the dictionary agrees with the gold.
    assert (rows["oracle"].documents, rows["oracle"].labels) == (10, 10)
    assert rows["none"].f1["ward"][0] < 0.5 < 0.9 < rows["oracle"].f1["ward"][0]
    assert rows["gold-only, no dictionary"].f1["ward"][0] > rows["none"].f1["ward"][0]

    assert (
        write_report(study.results(), tmp_path) == (tmp_path / "results.md").read_text()
    )
    assert (tmp_path / "results.png").read_bytes().startswith(b"\x89PNG")
    with pytest.raises(MedsslError, match="name a new folder"):
        replace(study, train=local_gold[1:]).remaining(cells)
