"""Score a pipeline on labelled posts."""

from collections.abc import Sequence
from typing import Any

from spacy.language import Language

from ...pet import classifier_of
from ...pet.hooks import make_example
from .posts import Post


def evaluate_classifier(nlp: Language, posts: Sequence[Post]) -> dict[str, Any]:
    """The scorer's measures under their plain names, and the number of posts."""
    classifier = classifier_of(nlp)
    examples = [
        make_example(nlp, post.text, post.cats(classifier.labels)) for post in posts
    ]
    docs = [example.predicted for example in examples]
    classifier.set_annotations(docs, classifier.predict(docs))
    scores = classifier.score(examples)
    return {"posts": len(posts)} | {
        name.removeprefix("pet_"): value for name, value in scores.items()
    }
