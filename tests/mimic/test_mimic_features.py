import gzip
from datetime import datetime

import numpy
import pytest
from icu_outcomes.features import MIN_STAYS_A_TERM, Features, read_course
from icu_outcomes.layout import CHANNELS, NUMERIC, Categories, read_series, read_stays
from icu_outcomes.lstm import OutcomeModel, Settings
from icu_outcomes.notes import first_mentions
from icu_outcomes.tasks import Task

from spacy_medssl import MedsslError

FEVER, SEIZURE = "HP:0001945", "HP:0001250"
EYES = "Glascow coma scale eye opening"
HOURLY = Task.decompensation


def admit(hospital, *events):
    hospital.admit(1, {HOURLY: {5: 0, 6: 0, 7: 1, 40: 1}}, events=events)
    [stay] = read_stays(hospital.data, HOURLY, "train")
    return stay


def test_an_episode_is_the_stay_of_that_rank_in_time(hospital):
    stay = admit(hospital)
    assert (stay.subject, stay.admission, stay.start) == (1, 1001, hospital.at(0))
    assert stay.hours.tolist() == [5, 6, 7, 40]
    assert stay.classes.tolist() == [0, 0, 1, 1]


def test_when_a_note_counts_as_written(hospital, fast_nlp):
    stay = admit(hospital)
    hospital.write_note(1, 9, 'Says "hot",\nwith fever.')
    hospital.write_note(1, -3, "Fever.")
    hospital.write_note(1, 2, "Seizures.", STORETIME=hospital.at(8))
    hospital.write_note(1, 2, "Ataxia.", CHARTTIME="", CATEGORY="ECG")
    assert first_mentions(hospital.notes, [stay], fast_nlp) == {
        1001: {
            FEVER: hospital.at(-3),
            SEIZURE: hospital.at(8),
            "HP:0001251": datetime(2150, 3, 2),
        }
    }


@pytest.mark.parametrize(
    ("hours", "text", "cells"),
    [
        (40, "Seizures.", {}),
        (2, "No seizures.", {}),
        (2, "Seizures.", {"CATEGORY": "Discharge summary"}),
        (2, "Seizures.", {"ISERROR": "1"}),
        (2, "Seizures.", {"HADM_ID": ""}),
        (2, "Seizures.", {"HADM_ID": "1"}),
    ],
)
def test_notes_that_give_no_feature(hospital, fast_nlp, hours, text, cells):
    stay = admit(hospital)
    hospital.write_note(1, 1, "Fever.", HADM_ID="1001.0")
    hospital.write_note(1, hours, text, **cells)
    found = first_mentions(hospital.notes, [stay], fast_nlp)
    assert found == {1001: {FEVER: hospital.at(1)}}


def test_the_cache_spares_a_second_annotation(
    hospital, fast_nlp, tmp_path, monkeypatch
):
    stay = admit(hospital)
    hospital.write_note(1, 1, "Fever.")
    hospital.write_note(1, 2, "Calm.")
    packed = tmp_path / "NOTEEVENTS.csv.gz"
    packed.write_bytes(gzip.compress(hospital.notes.read_bytes()))
    first = first_mentions(packed, [stay], fast_nlp, tmp_path / "terms.db")
    monkeypatch.setattr(fast_nlp, "pipe", lambda texts: map(pytest.fail, texts))
    second = first_mentions(packed, [stay], fast_nlp, tmp_path / "terms.db")
    assert first == second == {1001: {FEVER: hospital.at(1)}}


def test_series_become_hours(hospital):
    stay = admit(
        hospital,
        {"Hours": 0, "pH": 7.1, EYES: "4 Spontaneously"},
        {"Hours": 1, "pH": 7.2},
        {"Hours": 1.5, EYES: "None"},
        {"Hours": 2.1, "pH": 7.4, EYES: "Spontaneously"},
        {"Hours": 40.1, "pH": 6.9},
    )
    series = read_series(stay, Categories())
    assert series.shape == (40, 17)
    assert numpy.isnan(series[3:]).all()
    numpy.testing.assert_allclose(
        series[:3, [CHANNELS.index("pH"), CHANNELS.index(EYES)]],
        [[7.2, 0], [numpy.nan, 1], [7.4, 0]],
    )


def test_features_carry_values_and_terms_forward(hospital, ontology):
    stay = admit(hospital, {"Hours": 1.5, "pH": 7.0}, {"Hours": 3.5, "pH": 7.4})
    mentions = {1001: {SEIZURE: hospital.at(2), FEVER: hospital.at(40)}}
    course = read_course(stay, Categories(), mentions, ontology)
    features = Features([course] * MIN_STAYS_A_TERM, max_terms=100)
    assert features.terms == sorted({SEIZURE, *ontology.ancestors(SEIZURE)})
    rows = features(course)[:5]
    assert rows[:, NUMERIC.index("pH")] == pytest.approx([0, -1, -1, 1, 1], abs=1e-4)
    assert rows[:, -1].tolist() == [0, 0, 1, 1, 1]
    assert Features([course], max_terms=100).terms == []


@pytest.mark.parametrize(
    ("note_hour", "event_hour", "changed"),
    [
        (6, 99, [False, False, True]),
        (5.99, 99, [False, True, True]),
        (99, 6.01, [False, False, True]),
    ],
)
def test_a_prediction_sees_only_what_came_before_it(
    hospital, ontology, note_hour, event_hour, changed
):
    stay = admit(hospital, {"Hours": event_hour, "pH": 7.0})
    mentions = {1001: {SEIZURE: hospital.at(note_hour)}}
    course = read_course(stay, Categories(), mentions, ontology)
    quiet = course._replace(series=course.series * numpy.nan, onsets={})
    features = Features([course] * MIN_STAYS_A_TERM, max_terms=100)
    settings = Settings(width=8, learning_rate=0, epochs=0)
    model = OutcomeModel(features, features(course).shape[1], 2, settings)
    differences = model.logits([course]) != model.logits([quiet])
    assert differences.any(dim=1).tolist()[:3] == changed


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        ("listfile.csv", "y_true", "label", 'line 2: there is no column "y_true"'),
        ("listfile.csv", "7.000000,1", "7.000000,2", 'line 4: "y_true" is not in'),
        ("listfile.csv", "episode2", "episode3", "has no stay for episode 3"),
        ("stays.csv", "2150-03-01", "01/03/2150", 'line 2: "INTIME" is not in'),
        ("*timeseries.csv", "7.25", "secret", 'line 2: "pH" is not in'),
        ("NOTEEVENTS.csv", "11:30:00", "secret", 'line 2: "CHARTTIME" is not in'),
        ("NOTEEVENTS.csv", "1001", "1002", "has no note of these stays"),
    ],
)
def test_bad_input_is_named(hospital, fast_nlp, tmp_path, file, old, new, message):
    admit(hospital, {"Hours": 1, "pH": 7.25})
    hospital.write_note(1, 1, "Fever.")
    [path] = tmp_path.rglob(file)
    path.write_text(path.read_text().replace(old, new))
    with pytest.raises(MedsslError, match=message) as error:
        [stay] = read_stays(hospital.data, HOURLY, "train")
        read_series(stay, Categories())
        first_mentions(hospital.notes, [stay], fast_nlp)
    assert "secret" not in str(error.value).removeprefix(str(tmp_path))
