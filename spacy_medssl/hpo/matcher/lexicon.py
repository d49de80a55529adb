"""Words as the matcher sees them: a meaning, a form and a part in the phrase."""

import re
from typing import NamedTuple

from .spelling import PIECE, bases, plain, respell, singulars

# A kind is one letter, so that a phrase's shape is a string for a regex to judge.
KINDS = {
    "article": "t",
    "of": "o",
    "preposition": "p",
    "verb": "v",
    "with": "w",
    "conjunction": "c",
    "negation": "n",
    "modifier": "m",
    "position": "y",
    "other": "f",
    "finding": "l",
    "quality": "q",
    "site": "s",
    "site adjective": "a",
    "number": "d",
    "noun": "x",
    "adjective": "j",
    "unknown": "u",
}
STOP = "|"
SPACE = "_"
JOINTS = "topvwc-/,()_+|"
"""The kinds that join a name's words and are not counted among them."""

_MARKS = {"'s": SPACE, "[": "(", "]": ")", **{mark: mark for mark in "-/,()+"}}
_MARKS |= dict.fromkeys("'\"“”", SPACE)
_ADJECTIVE = re.compile(r"..(?:ed|ic|al|ous|[li]ar|ary|ive|oid|ile|ble|ian|ful|less)$")
_ADJECTIVE_OF = {"l": "q", "s": "a", "x": "j", "u": "j"}


class Word(NamedTuple):
    meaning: str
    """Shared by a family and its equivalents. Empty if no name has it."""
    kind: str
    family: str = ""
    """Shared by derivations: hypoplasia, hypoplastic."""
    lemma: str = ""
    """Shared by spellings and by singular and plural."""
    text: str = ""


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

    def read(self, text: str) -> list[Word]:
        return [self.word(piece) for piece in PIECE.findall(plain(text))]

    def word(self, piece: str) -> Word:
        spelt = respell(piece)
        if spelt in self.table:
            return self._listed(spelt, piece)
        if not spelt[0].isalnum():
            return Word("", _MARKS.get(spelt, STOP), text=piece)
        forms = list(singulars(spelt))
        for singular in forms:
            if singular in self.table and self._is_open(singular):
                return self._listed(singular, piece)
        for form in spelt, *forms[:1]:
            for base in bases(form):
                if base in self.table and self._is_open(base):
                    word = self._listed(base, piece)
                    noun_kind = {"q": "l", "a": "s", "j": "x"}.get(word.kind, word.kind)
                    kind = "m" if form.endswith("ly") else kind_of_form(form, noun_kind)
                    return word._replace(kind=kind, lemma=form)
        if spelt[0].isdigit():
            return Word("", "d", text=piece)
        return Word(
            "", "m" if spelt.endswith("ly") else kind_of_form(spelt, "u"), text=piece
        )

    def _listed(self, spelt: str, piece: str) -> Word:
        meaning, kind, family, lemma = self.table[spelt].split(" ")
        return Word(meaning, kind, family, lemma, piece)

    def _is_open(self, spelt: str) -> bool:
        return self.table[spelt].split(" ")[1] in "lqsaxjmy"
