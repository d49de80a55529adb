"""Read abbreviations: as the document defines them, or else by case and context."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from itertools import compress, count
from operator import itemgetter
from typing import NamedTuple

from ...ontology import Ontology
from .index import Index
from .passage import Passage
from .search import Hit

OTHER = "other"
"""The sense of an abbreviation that is no finding."""

_BRACKETED = re.compile(r"\(_?([a-z])_?[),|]")
_SPELT_OUT = re.compile(r"([a-z])\(([-a-z_]{2,12})\)")
_SHORT_FORM = re.compile(r"(?=.*[A-Z].*[A-Z\d])[A-Za-z][A-Za-z\d]{1,8}")
_ROMAN_NUMERAL = re.compile(r"[IVX]+")
_NEAR = 25


class Abbreviation(NamedTuple):
    place: int
    hpo_id: str
    basis: str
    """`defined` by the document, `listed` with one sense, or chosen by `context`."""


class Abbreviations:
    """The abbreviations of one passage, given the names that were found in it."""

    def __init__(
        self, passage: Passage, hits: list[Hit], index: Index, ontology: Ontology
    ) -> None:
        self._passage = passage
        self._hits = hits
        self._index = index
        self._ontology = ontology
        self._texts: list[str] = list(map(itemgetter(4), passage.words))
        self._cues: dict[tuple[str, str], list[int]] = {}

    def find(self) -> Iterator[Abbreviation]:
        defined = dict(self._definitions())
        listed = self._index.abbreviations
        present = {
            text for text in set(self._texts).intersection(self._index.short_forms)
        }
        present.update(defined, (f"{text}s" for text in defined))
        if not present:
            return
        unsure = []
        self._sure: list[tuple[int, str]] = [
            (h.places[0], h.name.hpo_id) for h in self._hits
        ]
        for i in compress(count(), map(present.__contains__, self._texts)):
            text = self._texts[i]
            text = text if text in listed else text.removesuffix("s")
            short = text.removesuffix("s")
            if self._is_part_of_a_code(i) or self._is_shouted_word(i, text):
                continue
            if short in defined:
                if defined[short] != OTHER:
                    yield Abbreviation(i, defined[short], "defined")
            elif len(listed[text]) == 1:
                (hpo_id,) = listed[text]
                if hpo_id != OTHER:
                    self._sure.append((i, hpo_id))
                    yield Abbreviation(i, hpo_id, "listed")
            else:
                unsure.append((i, text))
        for i, text in unsure:
            if (sense := self._by_context(i, text)) != OTHER:
                yield Abbreviation(i, sense, "context")

    def _definitions(self) -> Iterator[tuple[str, str]]:
        """Each "long form (LF)" and "LF (long form)", with its sense."""
        kinds, texts = self._passage.kinds, self._texts
        for found in _BRACKETED.finditer(kinds):
            short, end = texts[found.start(1)].removesuffix("s"), found.start()
            if _is_short_form(short):
                start = _long_form_start(
                    short, texts, max(0, end - 2 * len(short) - 3), end
                )
                if start is not None:
                    yield short, self._sense_of(short, start, end)
        for found in _SPELT_OUT.finditer(kinds):
            short, (start, end) = texts[found.start(1)].removesuffix("s"), found.span(2)
            if (
                _is_short_form(short)
                and _long_form_start(short, texts, start, end) == start
            ):
                yield short, self._sense_of(short, start, end)

    def _sense_of(self, short: str, start: int, end: int) -> str:
        words = self._passage.words
        own = {i for i in range(start, end) if words[i].kind in "lqsaxjyudz"}
        covering = [
            h
            for h in self._hits_at.get(max(own, default=-1), ())
            if own <= set(h.places)
        ]
        if covering:
            return min(
                covering, key=lambda h: (h.places[0] != start, len(h.places))
            ).name.hpo_id
        # The long form may be a wording of a listed sense that the dictionary lacks.
        meanings = [words[i].meaning for i in own]
        for sense in self._index.abbreviations.get(short, ()):
            if sense != OTHER:
                term = self._ontology[sense]
                names = " ".join([term.name, *(s.text for s in term.synonyms)])
                known = {word.meaning for word in self._index.lexicon.read(names)} - {
                    ""
                }
                if 3 * sum(m in known for m in meanings) >= 2 * len(meanings) > 0:
                    return sense
        return OTHER

    @cached_property
    def _hits_at(self) -> dict[int, list[Hit]]:
        by_place = defaultdict(list)
        for hit in self._hits:
            for place in hit.places:
                by_place[place].append(hit)
        return by_place

    def _is_part_of_a_code(self, place: int) -> bool:
        """As in "PDA-1" or "anti-AML"."""
        kinds = self._passage.kinds
        return kinds.startswith("-d", place + 1) or (
            place > 1
            and kinds[place - 1] == "-"
            and self._texts[place - 2].lower() in ("anti", "non")
        )

    def _is_shouted_word(self, place: int, text: str) -> bool:
        if text not in self._index.also_words:
            return False
        start, end = self._sentence(place)
        near = self._texts[max(start, place - 4) : min(end, place + 5)]
        return " ".join(near).isupper()

    def _by_context(self, place: int, text: str) -> str:
        """The sense with the nearest cue, one in the same sentence before any other."""
        senses = self._index.abbreviations[text]
        start, end = self._sentence(place)
        ranked = []
        for sense in senses:
            cues = self._cue_places(text, sense)
            at = bisect_left(cues, place)
            for cue in cues[max(0, at - 1) : at + 1]:
                # A far cue can choose among findings, but not show that this is one.
                if OTHER not in senses or abs(cue - place) <= _NEAR:
                    ranked.append(
                        (
                            not start <= cue < end,
                            abs(cue - place),
                            sense != OTHER,
                            sense,
                        )
                    )
        return min(ranked)[-1] if ranked else OTHER

    def _cue_places(self, text: str, sense: str) -> list[int]:
        """Where the sense's cue words are, and findings of its kind."""
        if (text, sense) not in self._cues:
            senses = self._index.abbreviations[text]
            places = [
                i
                for cue in senses[sense].split()
                for i in self._word_places.get(cue, ())
            ]
            places += [
                i
                for cue in senses[sense].split()
                for i in self._word_places.get(cue + "s", ())
            ]
            if sense != OTHER:
                kin = {sense}
                if OTHER not in senses:
                    others = (self._ontology.ancestors(s) for s in senses if s != sense)
                    kin |= self._ontology.ancestors(sense).difference(*others)
                places += [
                    i
                    for i, hpo_id in self._sure
                    if hpo_id in kin
                    or not kin.isdisjoint(self._ontology.ancestors(hpo_id))
                ]
            self._cues[text, sense] = sorted(places)
        return self._cues[text, sense]

    @cached_property
    def _word_places(self) -> dict[str, list[int]]:
        places = defaultdict(list)
        for i, text in enumerate(self._texts):
            places[text.lower()].append(i)
        return places

    def _sentence(self, place: int) -> tuple[int, int]:
        bounds = self._passage.bounds
        at = bisect_right(bounds, place)
        return bounds[at - 1], bounds[at]


def _is_short_form(text: str) -> bool:
    return bool(_SHORT_FORM.fullmatch(text)) and not _ROMAN_NUMERAL.fullmatch(text)


def _long_form_start(short: str, texts: list[str], first: int, end: int) -> int | None:
    """The nearest word from which the words up to `end` spell out the short form.

    As in Schwartz and Hearst (2003), the letters must come in order, and the first
    must begin a word.
    """
    letters = re.sub(r"\d", "", short.lower())
    for start in range(end - 1, first - 1, -1):
        if texts[start] in (".", ";", ":", ")", "("):
            return None
        long_form = " ".join(texts[start:end]).lower()
        rest = iter(long_form)
        if (
            long_form[:1] == letters[0]
            and len(long_form) > len(short) + 2
            and all(letter in rest for letter in letters)
        ):
            return start
    return None
