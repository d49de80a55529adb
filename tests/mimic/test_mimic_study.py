import random
import runpy

import numpy
import pytest
from icu_outcomes.tasks import Task, auprc, auroc, linear_kappa

# The hours of prediction, and the outcome of a patient who does well or badly.
PREDICTIONS = {
    Task.mortality: ([48], (0, 1)),
    Task.decompensation: ([5, 6], (0, 1)),
    Task.length_of_stay: ([5, 6], (30, 300)),
}


def run_study(hospital, repo, capsys, task, *, note_hour):
    """Those who do badly have a note of seizures. Their vital signs say nothing."""
    hours, outcomes = PREDICTIONS[task]
    noise = random.Random(0)
    for subject in range(1, 161):
        does_badly = subject % 2
        hospital.admit(
            subject,
            {task: dict.fromkeys(hours, outcomes[does_badly])},
            split="train" if subject <= 100 else "test",
            events=[{"Hours": h, "Heart Rate": noise.gauss(85, 9)} for h in (0.5, 3)],
        )
        hospital.write_note(subject, 1, "Admitted with fever.")
        hospital.write_note(subject, note_hour, "Seizures." if does_badly else "Calm.")
    main = runpy.run_path(str(repo / "benchmarks/mimic.py"))["main"]
    settings = {"seeds": 1, "epochs": 8, "width": 16, "learning_rate": 0.02}
    main(hospital.data, hospital.notes, task=[task], fast=True, **settings)
    first_row = capsys.readouterr().out.splitlines()[2].strip("| ").split(" | ")
    assert first_row[0] == task
    return float(first_row[2]), float(first_row[3])


CHANCE = {Task.mortality: 0.5, Task.decompensation: 0.5, Task.length_of_stay: 0}


@pytest.mark.parametrize("task", Task)
def test_a_planted_phenotype_raises_the_score(hospital, repo, capsys, task):
    structured, with_phenotypes = run_study(hospital, repo, capsys, task, note_hour=2)
    assert structured < CHANCE[task] + 0.2
    assert with_phenotypes > 0.95


@pytest.mark.parametrize("task", Task)
def test_a_note_after_the_prediction_does_not(hospital, repo, capsys, task):
    late = PREDICTIONS[task][0][-1] + 1 / 60
    _, with_phenotypes = run_study(hospital, repo, capsys, task, note_hour=late)
    assert with_phenotypes < CHANCE[task] + 0.2


def test_measures():
    happened = numpy.array([True, False, True, False, False])
    risk = numpy.array([0.9, 0.5, 0.5, 0.7, 0.1])
    assert auroc(happened, risk) == pytest.approx(4.5 / 6)
    assert auprc(happened, risk) == pytest.approx((1 + 2 / 4) / 2)
    true, predicted = numpy.array([[0, 1, 2, 2], [0, 1, 1, 0]])
    assert linear_kappa(true, predicted) == pytest.approx(1 - 0.75 / 1)


def test_bins_of_the_remaining_stay():
    hours = numpy.array([0, 23.9, 24, 191, 192, 335, 336, 2000])
    assert Task.length_of_stay.classes(hours).tolist() == [0, 0, 1, 7, 8, 8, 9, 9]
