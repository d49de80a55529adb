"""Read abbreviations: as the document defines them, or else by case and context."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from ...ontology import Ontology
from .definitions import definitions
from .index import Index, cue_words
from .lexicon import NO_MEANING
from .names import OTHER
from .passage import Passage
from .search import Hit

_NEAR = 25
_PROSE_KINDS = "topvwfngmlqsaxj"
_LONG_FORM_KINDS = "lqsaxjyudz"


class Abbreviation(NamedTuple):
    place: int
    hpo_id: str
    basis: str
    """`defined` by the document, `listed` with one sense, or chosen by `context`."""


class Abbreviations:
    """The abbreviations of one doc of a passage, given the names found in it."""

    def __init__(
        self,
        passage: Passage,
        doc: range,
        hits: list[Hit],
        index: Index,
        ontology: Ontology,
    ) -> None:
        self._passage = passage
        self._doc = doc
        self._hits = hits
        self._index = index
        self._ontology = ontology
        self._settled: list[Abbreviation] = []
        self._cues: dict[tuple[str, str], list[int]] = {}

    def find(self) -> list[Abbreviation]:
        listed = self._index.abbreviations
        defined = {
            short: self._sense_of(short, long_form)
            for short, long_form in definitions(self._passage, self._doc)
        }
        unsettled = []
        for place, text in self._occurrences(defined):
            short = text.removesuffix("s")
            text = text if text in listed else short
            if short in defined:
                self._settled.append(Abbreviation(place, defined[short], "defined"))
            elif len(listed[text]) == 1:
                self._settled.append(Abbreviation(place, min(listed[text]), "listed"))
            else:
                unsettled.append((place, text))
        chosen = [
            Abbreviation(place, self._by_context(place, text), "context")
            for place, text in unsettled
        ]
        return [found for found in self._settled + chosen if found.hpo_id != OTHER]

    def _occurrences(self, defined: dict[str, str]) -> Iterator[tuple[int, str]]:
        words, kinds = self._passage.words, self._passage.kinds
        listed = self._index.short_forms
        own = {short + ending for short in defined for ending in ("", "s")}
        for i in self._passage.short_forms_in(self._doc):
            text = words[i].text
            if text not in listed and text not in own:
                continue
            # As in "PDA-1" and "MALDI-TOF", but not "ASD-VSD".
            stem = kinds.endswith("u-", 0, i) and words[i - 2].text
            is_suffix = stem and stem not in listed and stem not in own
            if kinds.startswith("-d", i + 1) or is_suffix:
                continue
            if not (text in self._index.also_words and self._is_in_capitals(i)):
                yield i, text

    def _is_in_capitals(self, place: int) -> bool:
        start, end = self._passage.sentence(place)
        near = self._passage.words[max(start, place - 4) : min(end, place + 5)]
        # A list of abbreviations is in capitals too, but has no ordinary words.
        others = [
            word.text
            for word in near
            if word.kind in _PROSE_KINDS and word.text not in self._index.short_forms
        ]
        return " ".join(others).isupper()

    def _sense_of(self, short: str, long_form: range) -> str:
        """The term that a long form names, if any."""
        words = self._passage.words
        own = {i for i in long_form if words[i].kind in _LONG_FORM_KINDS}
        # "Sudden hearing loss" is a hearing loss, whatever the dictionary lacks.
        is_one_phrase = not any(words[i].kind in "cnopw/," for i in long_form)
        covering = [
            (len(own.symmetric_difference(hit.places)), hit.name.hpo_id)
            for hit in self._hits_by_place.get(max(own, default=-1), ())
            if own.issubset(hit.places) or (is_one_phrase and hit.places[0] in own)
        ]
        if covering:
            return min(covering)[-1]
        # The long form may be a wording of a listed sense that the dictionary lacks.
        for sense in self._index.abbreviations.get(short, ()):
            if sense != OTHER:
                term = self._ontology[sense]
                names = " ".join([term.name, *(s.text for s in term.synonyms)])
                known = {word.meaning for word in self._index.lexicon.read(names)}
                known.discard(NO_MEANING)
                if sum(words[i].meaning in known for i in own) > 0.7 * len(own):
                    return sense
        return OTHER

    def _by_context(self, place: int, text: str) -> str:
        """The sense with the nearest cue, one in the same sentence before any other."""
        senses = self._index.abbreviations[text]
        if OTHER in senses and self._passage.words[place + 1].text == ":":
            return OTHER
        start, end = self._passage.sentence(place)
        ranked = []
        for sense in senses:
            cues = self._cue_places(text, sense)
            at = bisect_left(cues, place)
            for cue in cues[max(0, at - 1) : at + 1]:
                distance = abs(cue - place)
                # A far cue can choose among findings, but not show that this is one.
                if OTHER not in senses or distance <= _NEAR:
                    is_elsewhere = not start <= cue < end
                    ranked.append((is_elsewhere, distance, sense != OTHER, sense))
        usual = [sense for sense, cues in senses.items() if cues == "*"]
        return min(ranked)[-1] if ranked else min(usual, default=OTHER)

    def _cue_places(self, text: str, sense: str) -> list[int]:
        """Where the sense's cue words are, and the findings that point to it."""
        if (text, sense) not in self._cues:
            senses = self._index.abbreviations[text]
            cues = cue_words(senses[sense])
            places = [i for cue in cues for i in self._cue_word_places.get(cue, ())]
            ancestors = self._ontology.ancestors
            kin = {sense}
            if OTHER not in senses:
                rivals = (ancestors(other) for other in senses if other != sense)
                kin |= ancestors(sense).difference(*rivals)
            for hpo_id, found in self._finding_places.items():
                if hpo_id in kin or not kin.isdisjoint(ancestors(hpo_id)):
                    places += found
            self._cues[text, sense] = sorted(places)
        return self._cues[text, sense]

    @cached_property
    def _hits_by_place(self) -> dict[int, list[Hit]]:
        by_place = defaultdict(list)
        for hit in self._hits:
            for place in hit.places:
                by_place[place].append(hit)
        return by_place

    @cached_property
    def _finding_places(self) -> dict[str, list[int]]:
        places = defaultdict(list)
        for hit in self._hits:
            places[hit.name.hpo_id].append(hit.places[0])
        for place, hpo_id, _ in self._settled:
            if hpo_id != OTHER:
                places[hpo_id].append(place)
        return places

    @cached_property
    def _cue_word_places(self) -> dict[str, list[int]]:
        places, words = defaultdict(list), self._passage.words
        cues = self._index.cue_words
        for i in [i for i in self._doc if words[i].lower in cues]:
            places[words[i].lower].append(i)
        return places
