"""Find the abbreviations that a document defines."""

import re
from collections.abc import Iterator

from .lexicon import STOP, Word
from .passage import Passage

_SHORT_IN_BRACKETS = re.compile(r"\(_?([a-z])_?[),|]")
_LONG_IN_BRACKETS = re.compile(r"\((?<=[a-z]\()[-a-z_]{2,12}\)")
_SHORT_FORM = re.compile(r"(?=.*[A-Z].*[A-Z\d])(?![IVX]+$)[A-Za-z][A-Za-z\d]{1,8}")


def definitions(passage: Passage, doc: range) -> Iterator[tuple[str, range]]:
    """Each "long form (LF)" and "LF (long form)": LF, and the long form's places."""
    words = passage.words
    for found in _SHORT_IN_BRACKETS.finditer(passage.kinds, doc.start, doc.stop):
        short, end = words[found.start(1)].text.removesuffix("s"), found.start()
        start = _long_form_start(short, words, max(0, end - 2 * len(short) - 3), end)
        if start is not None:
            yield short, range(start, end)
    for found in _LONG_IN_BRACKETS.finditer(passage.kinds, doc.start, doc.stop):
        start, end = found.start() + 1, found.end() - 1
        short = words[start - 2].text.removesuffix("s")
        if _long_form_start(short, words, start, end) is not None:
            yield short, range(start, end)


def _long_form_start(short: str, words: list[Word], first: int, end: int) -> int | None:
    """The nearest word from which the words up to `end` spell out the short form.

    As in Schwartz and Hearst's method, the letters must come in order, and the first
    must begin a word.
    """
    if not _SHORT_FORM.fullmatch(short):
        return None
    letters = re.sub(r"\d", "", short.lower())
    for start in reversed(range(first, end)):
        if words[start].kind in ("(", ")", STOP):
            break
        if words[start].lower[:1] == letters[0]:
            long_form = " ".join([word.lower for word in words[start:end]])
            rest = iter(long_form)
            if len(long_form) > len(short) + 2 and all(x in rest for x in letters):
                return start
    return None
