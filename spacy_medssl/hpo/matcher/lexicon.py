"""Words as the matcher sees them: a meaning, a form and a part in the phrase."""

import re
import zlib
from functools import cached_property, lru_cache
from typing import NamedTuple

from ...limits import REMEMBERED_WORDS
from .spelling import PIECE, bases, plain, respell, shortenings, singulars

# A kind is one letter, so that a phrase's shape is a string for a regex to judge.
# Marks stand for themselves.
KINDS = {
    "article": "t",
    "of": "o",
    "preposition": "p",
    "verb": "v",
    "with": "w",
    "conjunction": "c",
    "negation": "n",
    "normal": "g",
    "other": "f",
    "modifier": "m",  # mild, bilateral
    "position": "y",  # upper, distal
    "filler": "z",  # area, appearance
    "quality": "q",  # short, hypoplastic
    "finding": "l",  # cyst, hypoplasia
    "site": "s",  # kidney
    "site adjective": "a",  # renal
    "noun": "x",
    "adjective": "j",
    "number": "d",
    "unknown": "u",
}
STOP, SPACE, DASH = "|", "_", "~"
JOINTS = "topvwc-/,()+" + STOP + SPACE + DASH
"""The kinds that join a name's words and are not counted among them."""

OPEN_KINDS = "lqsaxjmyz"
"""The kinds of word that inflect and derive."""

_MARKS = {
    **{mark: mark for mark in "-/,()+"},
    **dict.fromkeys(["'s", *"'\"“”‘«»"], SPACE),
    "[": "(",
    "]": ")",
}
_ADJECTIVE = re.compile(r"..(?:ed|ic|al|ous|[li]ar|ary|ive|oid|ile|ble|ian|ful|less)$")
_ADJECTIVE_OF = {"l": "q", "s": "a", "x": "j", "u": "j"}
_NOUN_OF = {"q": "l", "a": "s", "j": "x"}
_PREFIX = re.compile(
    r"(?:anti|bi|down|extra|hemi|hyper|infra|inter|intra|mid|multi|non|over|pan|para"
    r"|peri|poly|post|pre|sensori|sub|supra|tetra|tri|un|under|up|\w{2,}o)$"
)
_SHORTEST_MISSPELT = 6


class Word(NamedTuple):
    meaning: str
    """Shared by a family and its equivalents. Empty if no name has it."""
    kind: str
    family: str = ""
    """Shared by derivations: hypoplasia, hypoplastic."""
    lemma: str = ""
    """Shared by spellings and by singular and plural."""
    text: str = ""
    code: int = 0
    """A hash of the meaning, or 0 without one."""
    misspelt: bool = False


def kind_of_form(word: str, noun_kind: str) -> str:
    """The kind of a word whose family's nouns are of `noun_kind`."""
    if not _ADJECTIVE.search(word):
        return noun_kind
    if noun_kind in "xu" and word.endswith("ed"):
        return "q"
    return _ADJECTIVE_OF.get(noun_kind, noun_kind)


class Lexicon:
    """Looks up any word, by rule where the table does not list it."""

    def __init__(self, table: dict[str, str]) -> None:
        self.table = table
        """Respelt word to its meaning, kind, family and lemma, joined by spaces."""
        self.word = lru_cache(maxsize=REMEMBERED_WORDS // 2)(self._word)

    def read(self, text: str) -> list[Word]:
        return [self.word(piece) for piece in PIECE.findall(plain(text))]

    def compound(self, prefix: Word, rest: Word) -> Word | None:
        """The one word that two hyphenated ones stand for, as in pre-auricular."""
        if _PREFIX.match(prefix.text.lower()) and rest.text.isalpha():
            return self._by_rule(prefix.text + rest.text)
        return None

    def _word(self, piece: str) -> Word:
        if word := self._by_rule(piece):
            return word
        spelt = respell(piece)
        if not spelt[0].isalnum():
            return Word("", _MARKS.get(spelt, STOP), text=piece)
        if spelt[0].isdigit():
            return Word("", "d", text=piece)
        if meant := self._corrected(spelt):
            return self._listed(meant, piece)._replace(misspelt=True)
        kind = "m" if spelt.endswith("ly") else kind_of_form(spelt, "u")
        return Word("", kind, text=piece)

    def _by_rule(self, piece: str) -> Word | None:
        spelt = respell(piece)
        if spelt in self.table:
            return self._listed(spelt, piece)
        forms = list(singulars(spelt))
        for singular in filter(self._is_open, forms):
            return self._listed(singular, piece)
        for form in spelt, *forms[:1]:
            for base in filter(self._is_open, bases(form)):
                word = self._listed(base, piece)
                kind = kind_of_form(form, _NOUN_OF.get(word.kind, word.kind))
                return word._replace(
                    kind="m" if form[-2:] == "ly" else kind, lemma=form
                )
        return None

    def _corrected(self, spelt: str) -> str | None:
        """The word that this is one slip away from, unless there are rivals."""
        if len(spelt) < _SHORTEST_MISSPELT or not spelt.isalpha():
            return None
        near = {self._slips.get(short) for short in shortenings(spelt)}
        meant = sorted(word for word in near if word and _is_slip(spelt, word))
        families = {self._listed(word, word).family for word in meant}
        return meant[0] if len(families) == 1 else None

    @cached_property
    def _slips(self) -> dict[str, str]:
        return {
            short: word
            for word, entry in self.table.items()
            if len(word) >= _SHORTEST_MISSPELT and entry.split(" ")[1] in OPEN_KINDS
            for short in shortenings(word)
        }

    def _listed(self, spelt: str, piece: str) -> Word:
        meaning, kind, family, lemma = self.table[spelt].split(" ")
        code = zlib.crc32(meaning.encode())
        return Word(meaning, kind, family, lemma, piece, code)

    def _is_open(self, spelt: str) -> bool:
        return spelt in self.table and self.table[spelt].split(" ")[1] in OPEN_KINDS


def _is_slip(typed: str, meant: str) -> bool:
    """A letter added or lost, two changing places, or one vowel for another.

    Other changes too often make a real word: aphasia, aphagia; hemothorax, hemithorax.
    """
    if len(typed) != len(meant) or sorted(typed) == sorted(meant):
        return True
    changed = [pair for pair in zip(typed, meant, strict=True) if pair[0] != pair[1]]
    is_vowel = len(changed) == 1 and set(changed[0]) <= set("aeiouy")
    return is_vowel and typed[:4] == meant[:4]
