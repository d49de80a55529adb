"""Words and phrases that look like a finding and are not (see traps.toml)."""

import re
from typing import Any

from .lexicon import SPACE, Lexicon, Word
from .passage import Passage
from .tables import cells

_Phrases = dict[str, list[tuple[str, ...]]]
"""Phrases by the word that stands next to the name, read away from the name."""

_REACH = 4


class Traps:
    def __init__(self, table: dict[str, Any], lexicon: Lexicon) -> None:
        self.ordinary = frozenset(table["ordinary"].split())
        self.moods = frozenset(table["moods"].split())
        self.specimens = frozenset(table["specimens"].split())
        self.people = {word.lemma for word in lexicon.read(table["people"])}
        self.bearers = self.people | {w.lemma for w in lexicon.read(table["bearers"])}
        self._decoys = {
            tuple(word.lemma for word in lexicon.read(text))
            for text in cells(table["decoys"])
        }
        self._decoy_ends = {decoy[-1] for decoy in self._decoys}
        self._before_any = _phrases(table["before_any"], -1)
        self._after_any = _phrases(table["after_any"], 1)
        self._neighbours = {
            frozenset(word.family for word in lexicon.read(name)): (
                _phrases(sides.get("before", ""), -1),
                _phrases(sides.get("after", ""), 1),
            )
            for name, sides in table["neighbours"].items()
        }
        sides = [(self._before_any, self._after_any), *self._neighbours.values()]
        self._next_before = {word for before, _ in sides for word in before}
        self._next_after = {word for _, after in sides for word in after}

    def spring(
        self, passage: Passage, places: tuple[int, ...], end: int, nested: bool
    ) -> bool:
        """Whether the name in these places, up to `end`, means something else there."""
        words, start = passage.words, places[0]
        if (
            words[places[-1]].lemma in self._decoy_ends
            and tuple([words[i].lemma for i in places]) in self._decoys
        ):
            return True
        if (
            words[start - 1].lower not in self._next_before
            and words[end].lower not in self._next_after
        ):
            return False
        first, last = passage.sentence(start)
        before = words[max(first, start - _REACH) : start][::-1]
        after = words[end : min(last, end + _REACH)]
        if _opens(before, self._before_any):
            return True
        if not nested and _opens(after, self._after_any):
            return True
        sides = self._neighbours.get(frozenset([words[i].family for i in places]))
        return bool(sides and (_opens(before, sides[0]) or _opens(after, sides[1])))


def _phrases(text: str, step: int) -> _Phrases:
    phrases: _Phrases = {}
    for cell in filter(None, cells(text)):
        first, *rest = re.findall(r"\w+|\S", cell)[::step]
        for form in first, f"{first}s":
            phrases.setdefault(form, []).append(tuple(rest))
    return phrases


def _opens(words: list[Word], phrases: _Phrases) -> bool:
    rests = phrases.get(words[0].lower) if words else None
    if not rests:
        return False
    texts = tuple(word.lower for word in words[1:] if word.kind != SPACE)
    return any(texts[: len(rest)] == rest for rest in rests)
