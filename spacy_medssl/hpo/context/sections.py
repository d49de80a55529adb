"""Headings and lead-ins, whose flag holds for the lines below them."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from ...ontology import Ontology
from ..mentions import Mention
from .cues import RELATIVES, VERBS, Cues, words_of
from .passage import Finding, Passage
from .rules import flag_passage

_BULLET = r"(?:[-–—*•●▪◦·+>o]\s|[-*•●▪◦·]|\(?(?:\d{1,2}|[a-z])[.)]\s)"
_BULLETED = re.compile(rf"\s*{_BULLET}")
_TITLE = re.compile(
    r"[\s#*_=\[-]*(?:(?:\d{1,2}|[IVX]{1,4})[.)]\s*)?"
    r"(?P<title>[^\W\d_][\w /&',()-]{0,48}?)[ \t*_=#\]]*"
    r"(?:(?P<colon>:|\s[-–—](?=\s))[ \t*_]*|\.?\s*$)"
)
_FIRST_WORD = re.compile(r"[\W\d_]*(?:[IVX]{1,4}\.\s*)?([^\W\d_]*)")
_LINE_BREAK = re.compile(r"\r\n|[\n\r\v\f\x85\u2028\u2029]")
_FULL_LINE = 50
_ASIDE_FROM_LIST = VERBS | {"subject", "patient", "stop", "ticked"}
_PHANTOM = " x"


class Section(NamedTuple):
    sentences: range
    flags: dict[str, str]


class Outline:
    """The sections of a text, found from the starts and ends of its sentences."""

    def __init__(
        self, text: str, starts: list[int], table: Cues, ontology: Ontology
    ) -> None:
        self.sentences = [text[start:end] for start, end in pairwise(starts)]
        self.table = table
        self.ontology = ontology

    def sections(self, mentioned: set[int]) -> Iterator[Section]:
        """`mentioned` are the sentences that have a mention."""
        first_words = self.table.flagging_headings
        index = 0
        while index < len(self.sentences):
            sentence = self.sentences[index]
            flags, first = {}, index
            word = _FIRST_WORD.match(sentence)
            if word and word[1].lower() in first_words:
                flags = self._heading_flags(sentence)
            if not flags and sentence.rstrip(" \t\r\n*_").endswith(":"):
                flags, first = self._lead_in_flags(sentence), index + 1
            end = self._end(index, flags, mentioned) if flags else index + 1
            if flags:
                yield Section(range(first, end), flags)
            index = end

    def _heading_flags(self, sentence: str) -> dict[str, str]:
        title = _TITLE.match(sentence)
        words = words_of(title["title"]) if title else []
        cue = self.table.headings.match(words)
        if not title or not cue:
            return {}
        is_label = bool(title["colon"]) or title.end() == len(sentence)
        if not is_label or words[cue.length : cue.length + 1] not in ([], ["("]):
            return {}
        if not title["colon"] and "negated heading" in cue.kinds and "." in sentence:
            return {}
        return {flag: cue.phrase for flag, _ in cue.scopes}

    def _lead_in_flags(self, sentence: str) -> dict[str, str]:
        """The flags that a finding would get if it stood right after the colon."""
        text = sentence.rstrip(" \t\r\n*_")
        end = len(text) + len(_PHANTOM)
        mention = Mention(0, 0, next(iter(self.ontology)), 1.0, "dictionary")
        finding = Finding(mention, [(end - 1, end)])
        passage = Passage(text + _PHANTOM, 0, end, [finding], self.table)
        flag_passage(passage, self.ontology)
        return finding.flags

    def _end(self, heading: int, flags: dict[str, str], mentioned: set[int]) -> int:
        """The first sentence after the section."""
        first = self.sentences[heading]
        title = _TITLE.match(first)
        stands_alone = first.rstrip(" \t\r\n*_").endswith(":") or bool(
            title and not first[title.end() :].strip()
        )
        is_prose = "family" in flags and bool(self._heading_flags(first))
        double_spaced = stands_alone and _breaks_after(first) > 1
        bulleted = None
        line_length = 0
        for index in range(heading + 1, len(self.sentences)):
            previous, sentence = self.sentences[index - 1 : index + 1]
            breaks = _breaks_after(previous)
            line_length += len(previous)
            is_first = stands_alone and index == heading + 1
            if breaks:
                has_bullet = bool(_BULLETED.match(sentence))
                bulleted = has_bullet if bulleted is None else bulleted
                indented = previous[-1] in " \t"
                if bulleted and not has_bullet and not (indented and breaks == 1):
                    return index
                if breaks > 1 and not (is_first or bulleted):
                    if not (double_spaced and is_prose):
                        return index
                if not (stands_alone or has_bullet or indented):
                    if not is_prose or line_length < _FULL_LINE:
                        return index
                if bulleted and _is_outdented(self.sentences, heading, index):
                    return index
                line_length = 0
            elif not is_prose and not _BULLETED.fullmatch(previous):
                if not stands_alone or previous.rstrip()[-1] == ".":
                    return index
            if self._is_heading(index, index in mentioned, is_prose):
                return index
            if self._leaves(index, is_prose):
                return index
        return len(self.sentences)

    def _is_heading(self, index: int, has_mention: bool, is_prose: bool) -> bool:
        sentence = self.sentences[index]
        title = _TITLE.match(sentence)
        if not title:
            return False
        words = words_of(title["title"])
        cue = self.table.headings.match(words)
        if cue and (title["colon"] or cue.length == len(words)):
            return True
        if is_prose and not self._kinds(words).isdisjoint((*RELATIVES, "family item")):
            return False
        if title["colon"] == ":":
            # "Diabetes: mother" is an entry, and so is "- Skin: rash" in a list.
            rest = self._kinds(words_of(sentence[title.end() :]))
            if is_prose and not RELATIVES.isdisjoint(rest):
                return False
            return not (_BULLETED.match(sentence) and has_mention)
        is_marked = sentence.startswith(("#", "**")) or title["title"].isupper()
        return is_marked and not has_mention and not sentence.startswith("- ")

    def _leaves(self, index: int, is_prose: bool) -> bool:
        """Whether a sentence has gone back to the patient, or on from a list."""
        words = words_of(self.sentences[index])
        kinds = self._kinds(words)
        if not is_prose:
            opening = self._kinds([word for word in words if word.isalpha()][:2])
            is_entry = _BULLETED.match(self.sentences[index])
            return not _ASIDE_FROM_LIST.isdisjoint(opening if is_entry else kinds)
        if "family" in words or not RELATIVES.isdisjoint(kinds):
            return False
        if words[0] in ("he", "she", "his", "her", "they"):
            before = self._kinds(words_of(self.sentences[index - 1]))
            return RELATIVES.isdisjoint(before)
        return "patient" in self._kinds(words[:8])

    def _kinds(self, words: list[str]) -> set[str]:
        cues = (self.table.text.match(words, index) for index in range(len(words)))
        return {kind for cue in cues if cue for kind in cue.kinds}


def _breaks_after(sentence: str) -> int:
    return len(_LINE_BREAK.findall(sentence, len(sentence.rstrip())))


def _indent(sentences: list[str], index: int) -> int:
    before = sentences[index - 1] if index else ""
    return len(before) - len(before.rstrip(" \t"))


def _is_outdented(sentences: list[str], heading: int, index: int) -> bool:
    """Whether a bullet is level with a heading that is itself a bullet."""
    marker, other = (_BULLETED.match(sentences[i]) for i in (heading, index))
    if not marker or not other or marker[0][0].isdigit() != other[0][0].isdigit():
        return False
    return _indent(sentences, index) <= _indent(sentences, heading)
