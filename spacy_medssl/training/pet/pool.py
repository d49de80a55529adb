"""Clean raw posts into a pool, as the paper did for its language model."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import closing

from py3langid.langid import MODEL_FILE, LanguageIdentifier

from ...formats import Record
from ...pet.medicines import MedicineList
from ...pet.normaliser import STAND_IN, Normaliser
from ...pet.own_words import has_words, repost_key, without_addresses
from ...storage.seen import Seen
from .posts import wording_key

# Short English posts often look a little more like some other language, so a
# post is dropped only if another is ten times as likely.
_MIN_ENGLISH_ODDS = 0.1
_FEWEST_WORDS = 4
"""Fewer do not show their language."""


def clean_pool(
    posts: Iterable[Record],
    counts: Counter[str],
    *,
    labelled: Iterable[Record] = (),
    medicines: Iterable[str] = (),
) -> Iterator[Record]:
    """Yield new English posts that are about a medicine, and count each outcome."""
    known = MedicineList(medicines)
    mask, normalise = Normaliser(known, STAND_IN), Normaliser(known, None)
    languages = LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
    labelled_keys = {wording_key(post.text) for post in labelled}

    def classify(post: Record, seen: Seen) -> str:
        text = without_addresses(post.text)
        reviewed = known.ingredient_of(post.medicine or "")
        if not (reviewed or mask.names_a_medicine(text)):
            return "without a medicine"
        if not has_words(text):
            return "without words"
        if labelled_keys and wording_key(text) in labelled_keys:
            return "labelled"
        # The same words about another medicine are another report.
        if not seen.add(repost_key(normalise(text), reviewed, post.writer)):
            return "repeated"
        # Drug names look like no language in particular.
        words = mask(text, rename=lambda stand_in: "").lower()
        if words.isascii() and len(words.split()) < _FEWEST_WORDS:
            return "kept"
        chances = dict(languages.rank(words))
        is_english = chances["en"] >= _MIN_ENGLISH_ODDS * max(chances.values())
        return "kept" if is_english else "not English"

    with closing(Seen()) as seen:
        for post in posts:
            counts[outcome := classify(post, seen)] += 1
            if outcome == "kept":
                yield post
