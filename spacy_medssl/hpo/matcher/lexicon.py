"""Words as the matcher sees them: a meaning, a form and a part in the phrase."""

import re
from dataclasses import dataclass
from functools import lru_cache

from ...limits import REMEMBERED_WORDS
from .spelling import bases, pieces, respell, singulars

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
_ADJECTIVE = tuple("ed ic al ous lar iar ary ive oid ile ble ian ful less".split())
_ADJECTIVE_OF = {"l": "q", "s": "a", "x": "j", "u": "j"}
_NOUN_OF = {"q": "l", "a": "s", "j": "x"}
_PREFIX = re.compile(
    r"(?:anti|bi|down|extra|hemi|hyper|infra|inter|intra|mid|multi|non|over|pan|para"
    r"|peri|poly|post|pre|sensori|sub|supra|tetra|tri|un|under|up|\w{2,}o)$"
)


NO_MEANING = "\0"
FIRST_MEANING = 0x10000
"""Meanings are the characters from here on, so those of a text are one string."""


@dataclass(slots=True, eq=False)
class Word:
    text: str
    lower: str
    spelt: str
    """In lower case, with British and American spellings made one."""
    kind: str
    meaning: str = NO_MEANING
    """Shared by a family and its equivalents, if any name has them."""
    family: str = ""
    """Shared by derivations: hypoplasia, hypoplastic."""
    lemma: str = ""
    """Shared by spellings and by singular and plural."""
    misspelt: bool = False


def kind_of_form(word: str, noun_kind: str) -> str:
    """The kind of a word whose family's nouns are of `noun_kind`."""
    if not word.endswith(_ADJECTIVE, 2):
        return noun_kind
    if noun_kind in "xu" and word.endswith("ed"):
        return "q"
    return _ADJECTIVE_OF.get(noun_kind, noun_kind)


class Lexicon:
    """Looks up any word, by rule where the table does not list it."""

    def __init__(self, table: dict[str, str]) -> None:
        self.table = table
        """Respelt word to its kind, meaning, family and lemma, joined by spaces."""
        self.word = lru_cache(maxsize=REMEMBERED_WORDS // 2)(self._word)

    def read(self, text: str) -> list[Word]:
        return list(map(self.word, pieces(text)))

    def compound(self, prefix: str, rest: str) -> Word | None:
        """The one word that two hyphenated ones stand for, as in pre-auricular."""
        if rest.isalpha() and _PREFIX.match(prefix.lower()):
            word = self.word(prefix + rest)
            return word if word.family else None
        return None

    def _word(self, piece: str) -> Word:
        # Most words then hold one string for all three spellings.
        lower = piece if piece.islower() else piece.lower()
        spelt = lower if lower in self.table else respell(lower)
        if entry := self._entry(spelt):
            kind, meaning, family, lemma = entry
            return Word(piece, lower, spelt, kind, meaning, family, lemma)
        if not spelt[0].isalnum():
            kind = _MARKS.get(spelt, STOP)
        elif spelt[0].isdigit():
            kind = "d"
        else:
            kind = "m" if spelt.endswith("ly") else kind_of_form(spelt, "u")
        return Word(piece, lower, spelt, kind)

    def _entry(self, spelt: str) -> list[str] | None:
        table = self.table
        if spelt in table:
            return table[spelt].split(" ")
        forms = singulars(spelt)
        for singular in forms:
            if singular in table and table[singular][0] in OPEN_KINDS:
                return table[singular].split(" ")
        for form in spelt, *forms[:1]:
            for base in bases(form):
                if base in table and table[base][0] in OPEN_KINDS:
                    kind, meaning, family, _ = table[base].split(" ")
                    kind = kind_of_form(form, _NOUN_OF.get(kind, kind))
                    return ["m" if form[-2:] == "ly" else kind, meaning, family, form]
        return None
