"""The three outcomes, as classes to predict, and their measures."""

from enum import StrEnum

import numpy
from numpy import ndarray
from scipy.stats import rankdata

MORTALITY_HOURS = 48
STAY_BIN_EDGES = 24 * numpy.array([1, 2, 3, 4, 5, 6, 7, 8, 14])


class Task(StrEnum):
    mortality = "in-hospital-mortality"
    decompensation = "decompensation"
    length_of_stay = "length-of-stay"

    @property
    def n_classes(self) -> int:
        return len(STAY_BIN_EDGES) + 1 if self is Task.length_of_stay else 2

    def classes(self, outcomes: ndarray) -> ndarray:
        if self is Task.length_of_stay:
            return numpy.digitize(outcomes, STAY_BIN_EDGES)
        return outcomes.astype(numpy.int64)

    def measures(self, classes: ndarray, probabilities: ndarray) -> dict[str, float]:
        if self is Task.length_of_stay:
            return {"kappa": linear_kappa(classes, probabilities.argmax(axis=1))}
        happened, risk = classes == 1, probabilities[:, 1]
        return {"AUROC": auroc(happened, risk), "AUPRC": auprc(happened, risk)}


def auroc(happened: ndarray, risk: ndarray) -> float:
    positives, negatives = int(happened.sum()), int((~happened).sum())
    wins = (
        rankdata(risk.astype(float))[happened].sum() - positives * (positives + 1) / 2
    )
    return float(wins / (positives * negatives))


def auprc(happened: ndarray, risk: ndarray) -> float:
    """Average precision. Equal risks share a threshold."""
    flagged = rankdata(-risk, method="max")[happened]
    rightly_flagged = rankdata(-risk[happened], method="max")
    return float(numpy.mean(rightly_flagged / flagged))


def linear_kappa(true: ndarray, predicted: ndarray) -> float:
    """Cohen's kappa, where an error weighs as many bins as it is off."""
    true_shares, predicted_shares = (
        numpy.bincount(x) / len(x) for x in (true, predicted)
    )
    rows, columns = numpy.indices((len(true_shares), len(predicted_shares)))
    by_chance = true_shares @ abs(rows - columns) @ predicted_shares
    return float(1 - abs(true - predicted).mean() / by_chance)
