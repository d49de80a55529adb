"""Clean raw posts into a pool, as the paper did for its language model."""

from collections import Counter
from collections.abc import Iterable, Iterator

from py3langid.langid import MODEL_FILE, LanguageIdentifier

from ...pet.normaliser import STAND_IN, Normaliser, bundled_medicines
from .posts import repeat_key

# Short English posts often look a little more like some other language, so a
# post is dropped only if another is ten times as likely.
_MIN_ENGLISH_ODDS = 0.1


def clean_pool(
    texts: Iterable[str],
    counts: Counter[str],
    *,
    labelled: Iterable[str] = (),
    medicines: Iterable[str] = (),
) -> Iterator[str]:
    """New English posts that name a medicine. `counts` gets each post's fate."""
    normalise = Normaliser([*bundled_medicines(), *medicines], STAND_IN)
    languages = LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
    held_back = {hash(repeat_key(text)) for text in labelled}
    seen: set[int] = set()

    def fate(text: str) -> str:
        if not normalise.names_a_medicine(text):
            return "without a medicine"
        key = hash(repeat_key(text))
        if key in held_back:
            return "labelled"
        if key in seen:
            return "repeated"
        seen.add(key)
        # Drug names look like no language in particular.
        words = normalise(text, rename=lambda stand_in: "").lower()
        chances = dict(languages.rank(words))
        is_english = chances["en"] >= _MIN_ENGLISH_ODDS * max(chances.values())
        return "kept" if is_english else "not English"

    for text in texts:
        counts[outcome := fate(text)] += 1
        if outcome == "kept":
            yield text
