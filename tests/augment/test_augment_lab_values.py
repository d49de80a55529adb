import re
from dataclasses import replace

import pytest

from spacy_medssl.errors import MedsslError
from spacy_medssl.hpo.measurements.table import bundled_table, parse_table
from spacy_medssl.training.hpo.augment.lab_values import Recipe, write_results
from spacy_medssl.training.hpo.augment.settings import Step

ANEMIA = "HP:0001903"
RECIPE = Recipe(table=None, count=100, normal=0.4, seed=0)
HEMOGLOBIN = f"""
[hemoglobin]
names = ["Hgb", "anemia"]
unit = "g/dL"
possible = [2, 27]
limits = {{ 0d = [9, 20], 12y = [12, 17] }}
low = "{ANEMIA}"
"""


def test_a_value_is_abnormal_or_normal_at_every_age(few_terms):
    results = write_results(parse_table(HEMOGLOBIN, "table"), few_terms, RECIPE)
    assert len(set(results)) == 100
    assert {hpo_id for hpo_id, _ in results} == {ANEMIA, None}
    for hpo_id, text in results:
        value = float(re.fullmatch(r"Hgb\D+([\d.]+) g/d[lL]", text)[1])
        assert 2 <= value < 9 if hpo_id else 12 <= value <= 17


def test_the_seed_decides_the_results_and_only_live_terms_are_used(few_terms):
    def results(seed):
        return write_results(
            bundled_table(), few_terms, replace(RECIPE, seed=seed, count=20)
        )

    first = results(0)
    assert first == results(0) != results(1)
    assert {hpo_id for hpo_id, _ in first} <= {None, *few_terms}


def test_a_table_without_limits_is_refused(few_terms):
    table = parse_table(re.sub(r"limits.*", "", HEMOGLOBIN), "table")
    with pytest.raises(MedsslError, match="limits for all ages"):
        write_results(table, few_terms, RECIPE)


def step(*overrides):
    overrides = ["--paths.ontology", "null", *overrides]
    return Step("lab_values", Recipe, "hpo_augment.cfg", overrides)


def test_the_config_takes_overrides():
    assert step("--lab_values.count", "100").recipe == RECIPE


def test_a_bad_setting_is_named():
    with pytest.raises(MedsslError, match=r"lab_values\.count: .*greater than 0"):
        step("--lab_values.count", "0")
