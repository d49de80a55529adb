"""Quicker ways to the attributes that spaCy works out for each new word.

spaCy calls some twenty Python functions a word, which costs as much as
tokenising. These give the same values, most of them without leaving C.
"""

import string
from collections.abc import Callable
from functools import lru_cache
from operator import itemgetter
from typing import Any

from spacy.lang import lex_attrs as stock
from spacy.lang.en import lex_attrs as english
from spacy.vocab import Vocab

Getter = Callable[[str], Any]

_MARKS = (*string.punctuation, *"«»‘’‚‛“”„‟‹›❮❯", "''", "``")
_NUMBER_WORDS = frozenset((*english._num_words, *english._ordinal_words))
_ONE_OF_A_KIND = bytes.maketrans(
    (string.ascii_letters + string.digits).encode(), b"a" * 26 + b"A" * 26 + b"0" * 10
)
_LONGEST_SHAPE = 100


def use_quick_getters(vocab: Vocab) -> None:
    """Replace spaCy's own getters, and leave those of a user or a language."""
    getters: dict[int, Getter] = vocab.lex_attr_getters  # type: ignore[attr-defined]
    for attribute, getter in getters.items():
        getters[attribute] = _QUICK.get(getter, getter)


def _like_num(word: str) -> bool:
    return word.lower() in _NUMBER_WORDS if word.isalpha() else english.like_num(word)


def _like_url(word: str) -> bool:
    return not word.isalnum() and stock.like_url(word)


def _like_email(word: str) -> bool:
    return "@" in word and stock.like_email(word)


def _shape(word: str) -> str:
    return _shape_of_kinds(word[:_LONGEST_SHAPE].encode().translate(_ONE_OF_A_KIND))


@lru_cache(maxsize=1024)
def _shape_of_kinds(kinds: bytes) -> str:
    return stock.word_shape(kinds.decode())


def _among_marks(getter: Getter) -> Getter:
    return frozenset(filter(getter, _MARKS)).__contains__


_QUICK: dict[Getter, Getter] = {
    stock.lower: str.lower,
    stock.prefix: itemgetter(0),
    stock.suffix: itemgetter(slice(-3, None)),
    stock.word_shape: _shape,
    stock.is_alpha: str.isalpha,
    stock.is_ascii: str.isascii,
    stock.is_digit: str.isdigit,
    stock.is_lower: str.islower,
    stock.is_space: str.isspace,
    stock.is_title: str.istitle,
    stock.is_upper: str.isupper,
    stock.is_bracket: _among_marks(stock.is_bracket),
    stock.is_quote: _among_marks(stock.is_quote),
    stock.is_left_punct: _among_marks(stock.is_left_punct),
    stock.is_right_punct: _among_marks(stock.is_right_punct),
    stock.like_email: _like_email,
    stock.like_url: _like_url,
    english.like_num: _like_num,
}
