"""Tell cheaply that a sentence holds none of some phrases, as most do not."""

import re
from collections.abc import Iterable, Sequence
from itertools import pairwise

from ...text.letters import letters_of

# Between two words it is a hyphen, and elsewhere perhaps a minus sign.
_LONE_DASH = r"-(?:(?<![^\W_]-)|(?![^\W_]))"


class Triggers:
    """Looks phrases up by their letters, and searches for those that are marks."""

    def __init__(self, phrases: Iterable[Sequence[str]]) -> None:
        self._words: set[bytes] = set()
        self._by_last_pair: dict[tuple[bytes, bytes], list[bytes]] = {}
        marks = set()
        for phrase in phrases:
            words = letters_of(" ".join(phrase)).split()
            if len(words) > 1:
                pair = words[-2], words[-1]
                self._by_last_pair.setdefault(pair, []).append(b" ".join(words))
            elif words and (len(phrase) == 1 or len(words[0]) > 1):
                self._words.add(words[0])
            else:
                marks.add(_pattern(phrase))
        self._marks = re.compile("|".join(sorted(marks)))

    def may_be_in(self, folded: str) -> bool:
        words = letters_of(folded).split()
        if not self._words.isdisjoint(words):
            return True
        if pairs := self._by_last_pair.keys() & pairwise(words):
            holds = b" ".join(words).__contains__
            if any(any(map(holds, self._by_last_pair[pair])) for pair in pairs):
                return True
        return self._marks.search(folded) is not None


def _pattern(phrase: Sequence[str]) -> str:
    """It opens with a plain character, so that a search skips the text between."""
    spelt = r"\s*".join(map(re.escape, phrase))
    if len(phrase) == 1 and phrase[0].isdecimal():
        return rf"{spelt}(?![^\W_]|[.,]\d)(?<!\d{spelt})"
    return _LONE_DASH if spelt == r"\-" else spelt
