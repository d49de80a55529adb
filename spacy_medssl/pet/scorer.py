"""Accuracy, precision, recall, F1 and AUC of the decisions that a pipeline made."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy
import spacy
from spacy.scorer import PRFScore, ROCAUCScore
from spacy.training import Example

from .labels import classes_of, target_of

MEASURES = ("accuracy", "precision", "recall", "f1", "auc")


def score_posts(
    examples: Iterable[Example], *, labels: Sequence[str], **kwargs: Any
) -> dict[str, Any]:
    """Score the labelled examples.

    With two classes the measures are those of the first. With more they are
    means over the classes that were present or predicted.
    """
    labelled = [example for example in examples if example.reference.cats]
    if not labelled:
        return {f"pet_{measure}": None for measure in MEASURES}
    classes = classes_of(labels)
    targets = [target_of(example.reference.cats, labels) for example in labelled]
    gold = numpy.array(classes)[numpy.argmax(targets, axis=1)]
    docs = [example.predicted for example in labelled]
    decided = numpy.array([doc._.pet_label for doc in docs])
    per_label = {
        label: _score_label(
            gold == label, decided == label, [doc.cats.get(label, 0.0) for doc in docs]
        )
        for label in (labels[:1] if len(classes) == 2 else labels)
        if len(classes) == 2 or label in gold or label in decided
    }
    scores: dict[str, Any] = {"pet_accuracy": float((gold == decided).mean())}
    for measure in MEASURES[1:]:
        values = [s[measure] for s in per_label.values() if s[measure] is not None]
        scores[f"pet_{measure}"] = sum(values) / len(values) if values else None
    return {**scores, "pet_per_label": per_label}


def _score_label(
    gold: numpy.ndarray, decided: numpy.ndarray, scores: list[float]
) -> dict[str, Any]:
    counts = PRFScore(
        tp=int((gold & decided).sum()),
        fp=int((~gold & decided).sum()),
        fn=int((gold & ~decided).sum()),
    )
    auc = ROCAUCScore()
    for score, is_gold in zip(scores, gold.tolist(), strict=True):
        auc.score_set(score, int(is_gold))
    return {
        "precision": counts.precision,
        "recall": counts.recall,
        "f1": counts.fscore,
        "auc": float(auc.score) if auc.is_binary() else None,
    }


@spacy.registry.scorers("medssl.PostScorer.v1")
def make_post_scorer() -> Callable[..., dict[str, Any]]:
    return score_posts
