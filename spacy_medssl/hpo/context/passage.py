"""A sentence as the rules see it: cues, plain words, and the mentions on them."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import accumulate, compress, count

from ..mentions import Mention
from .cues import WORD, Cue, Cues, fold

PLAIN = Cue("", 1, frozenset())
_AT_WORDS = re.compile(f"({WORD.pattern})")


@dataclass(slots=True, eq=False)
class Finding:
    """A mention while its flags are worked out."""

    mention: Mention
    pieces: list[tuple[int, int]]
    """The character ranges of its own words."""
    units: list[int] = field(default_factory=list)
    flags: dict[str, str] = field(default_factory=dict)
    """The cue behind each flag that is set."""

    @property
    def measured(self) -> bool:
        return self.mention.source == "measurement"


def set_flag(findings: Iterable[Finding], flag: str, cue: str) -> None:
    for finding in findings:
        finding.flags.setdefault(flag, cue)


class Passage:
    """A row of units, each a phrase of the cue table or one other word or mark.

    The words are our own, so that the flags are the same behind any tokenizer.
    The lists end with an empty unit, which is also what index -1 gives.
    """

    def __init__(
        self, text: str, start: int, end: int, findings: list[Finding], table: Cues
    ) -> None:
        self.table = table
        self.findings = findings
        self.text = fold(text[start:end])
        parts = _AT_WORDS.split(self.text)
        edges = list(accumulate(map(len, parts)))
        words, starts, ends = parts[1::2], edges[:-1:2], edges[1::2]
        cues, opens_unit = [PLAIN] * len(words), [True] * len(words)
        self._all_kinds: set[str] = set()
        for index in compress(count(), map(table.text.trie.__contains__, words)):
            if opens_unit[index] and (cue := table.text.match(words, index)):
                self._all_kinds |= cue.kinds
                cues[index] = cue
                for later in range(index + 1, index + cue.length):
                    opens_unit[later], ends[index] = False, ends[later]
        self.cues: list[Cue] = list(compress(cues, opens_unit))
        self.words: list[str] = list(compress(words, opens_unit))
        """The first word of each unit."""
        self.starts = list(compress(starts, opens_unit))
        self.ends = list(compress(ends, opens_unit))
        self.size = len(self.words)
        self.on: dict[int, list[Finding]] = {}
        """The findings on each unit that has any."""
        for finding in findings:
            for left, right in finding.pieces:
                first = bisect_right(self.ends, left - start)
                finding.units += range(first, bisect_left(self.starts, right - start))
            finding.units = list(dict.fromkeys(finding.units))
            for unit in finding.units:
                self.on.setdefault(unit, []).append(finding)
        self.words.append("")
        self.cues.append(PLAIN)

    def kinds(self, unit: int) -> frozenset[str]:
        """What a unit does in the sentence: nothing, if it is part of a mention."""
        return PLAIN.kinds if unit in self.on else self.cues[unit].kinds

    def units_of(self, kinds: frozenset[str]) -> list[int]:
        """The units that are of one of these kinds, inside mentions or not."""
        return (
            []
            if kinds.isdisjoint(self._all_kinds)
            else [
                unit
                for unit, cue in enumerate(self.cues)
                if not kinds.isdisjoint(cue.kinds)
            ]
        )

    def words_in(self, units: Iterable[int]) -> list[str]:
        """The words of some units, without marks."""
        text = " ".join(self.text[self.starts[u] : self.ends[u]] for u in units)
        return [word for word in WORD.findall(text) if word[0].isalnum()]

    def touches_next(self, unit: int) -> bool:
        return 0 <= unit < self.size - 1 and self.ends[unit] == self.starts[unit + 1]

    def is_word(self, unit: int) -> bool:
        return self.words[unit][:1].isalnum()
