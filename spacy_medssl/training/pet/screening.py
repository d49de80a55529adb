"""Fit the screen, which lets a trained classifier skip its encoder for easy posts."""

import random
import sys
from collections.abc import Sequence

import numpy
from sklearn.linear_model import Ridge
from sklearn.model_selection import KFold, cross_val_predict
from spacy.language import Language

from ...pet import classifier_of
from ...pet.objectives import Floats
from ...pet.screen import Screen, log_odds, ngram_counts

# Fewer posts are too few to estimate the margin.
MIN_POSTS = 500


def add_screen(nlp: Language, texts: Sequence[str], cost: float, seed: int) -> None:
    """Fit a screen to the encoder's scores for `texts`, losing at most `cost` of F1."""
    classifier = classifier_of(nlp)
    if len(classifier.labels) > 2 or classifier.listens or len(texts) < MIN_POSTS:
        return
    fitting = ScreenFitting(nlp, texts, seed)
    classifier.screen = fitting.screen(fitting.margin(cost))


class ScreenFitting:
    """The n-grams of some posts, and a classifier's scores for them."""

    def __init__(self, nlp: Language, texts: Sequence[str], seed: int) -> None:
        print(f"Fitting the screen to {len(texts):,} posts", file=sys.stderr)
        classifier = classifier_of(nlp)
        # The screen scores passages, so it learns from passages.
        docs = map(nlp.make_doc, texts)
        texts = [passage.text for doc in docs for passage in classifier.passages(doc)]
        self._probabilities = classifier.probabilities(map(nlp.make_doc, texts))[:, 0]
        random.seed(seed)
        posts = [classifier.normaliser(text, classifier.rename) for text in texts]
        self._features = ngram_counts(posts)
        self._features.sum_duplicates()
        self._longest = max(map(len, posts))
        self._threshold = classifier.threshold
        # N-grams cannot tell whose effect it is, or whether a medicine caused it.
        self._only_rejects = classifier.cfg["by_passage"]
        self._folds = KFold(10, shuffle=True, random_state=seed)
        self._model = Ridge(alpha=0.1, solver="sparse_cg", tol=1e-3)

    def margin(self, cost: float) -> float:
        """Return the margin that loses at most `cost` of F1 in cross-validation."""
        targets = log_odds(self._probabilities)
        offsets = cross_val_predict(
            self._model, self._features, targets, cv=self._folds
        )
        offsets -= log_odds(self._threshold)
        if self._only_rejects:
            offsets = numpy.where(offsets < 0, offsets, 0)
        margin = narrowest_margin(offsets, self._probabilities, self._threshold, cost)
        share = (abs(offsets) <= margin).mean()
        print(f"It leaves {share:.0%} of them to the encoder", file=sys.stderr)
        return margin

    def screen(self, margin: float) -> Screen:
        """Return a screen with this margin, fitted to all the posts."""
        self._model.fit(self._features, log_odds(self._probabilities))
        return Screen(
            self._model.coef_.astype("float32"),
            float(self._model.intercept_),
            margin,
            longest=self._longest,
            only_rejects=self._only_rejects,
        )


def narrowest_margin(
    offsets: Floats, probabilities: Floats, threshold: float, cost: float
) -> float:
    """Return the smallest margin at which the screen loses at most `cost` of F1.

    `offsets` are its estimates less the threshold. The F1 is that expected from the
    encoder's calibrated `probabilities`, so it needs no labels.
    """
    clearest_first = numpy.argsort(-abs(offsets))
    offsets, probabilities = offsets[clearest_first], probabilities[clearest_first]
    decisions = probabilities >= threshold
    changes = numpy.r_[0, (offsets >= 0).astype(int) - decisions]
    found = probabilities[decisions].sum() + (changes * [0, *probabilities]).cumsum()
    f1 = 2 * found / (decisions.sum() + changes.cumsum() + probabilities.sum())
    return float(abs(offsets[f1[1:] < f1[0] - cost]).max(initial=0))
