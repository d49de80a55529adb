"""A regex tokenizer that also marks sentences."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, Self

import numpy
import spacy
from spacy.attrs import SENT_START
from spacy.language import Language
from spacy.tokens import Doc
from spacy.vocab import Vocab

from ..limits import MAX_LENGTH
from .layout import layout

_TOKEN = re.compile(
    r"""(
        \d+(?:[.,]\d+)+
      | [^\W_]+ (?:[\u0300-\u036f\xad\u200b-\u200d]+[^\W_]*)*  # combining accents
      | (?<=\w)['’](?i:s|t|d|m|re|ve|ll)\b
      | \s+
      | .
    )([ ]?)""",
    re.VERBOSE,
)


class RegexTokenizer:
    """Words, decimal numbers, clitics and single marks, with nothing to save."""

    def __init__(self, vocab: Vocab) -> None:
        self.vocab = vocab

    def __call__(self, text: str) -> Doc:
        if not text:
            return Doc(self.vocab)
        parts = _TOKEN.split(text)
        doc = Doc(self.vocab, words=parts[1::3], spaces=list(map(bool, parts[2::3])))
        starts: Any = numpy.full(len(doc), -1, dtype=numpy.int64)
        starts[layout(doc, text).bounds[:-1]] = 1
        return doc.from_array([SENT_START], starts.view(numpy.uint64))

    def to_bytes(self, **kwargs: Any) -> bytes:
        return b""

    def from_bytes(self, data: bytes, **kwargs: Any) -> Self:
        return self

    def to_disk(self, path: str | Path, **kwargs: Any) -> None:
        pass

    def from_disk(self, path: str | Path, **kwargs: Any) -> Self:
        return self


@spacy.registry.tokenizers("medssl.Tokenizer.v1")
def make_tokenizer() -> Callable[[Language], RegexTokenizer]:
    return _create_tokenizer


def _create_tokenizer(nlp: Language) -> RegexTokenizer:
    # spaCy does not save `max_length`, and its default is meant for parsers.
    nlp.max_length = MAX_LENGTH
    return RegexTokenizer(nlp.vocab)


def blank_pipeline() -> Language:
    """An English pipeline with our tokenizer and no component."""
    tokenizer = {"@tokenizers": "medssl.Tokenizer.v1"}
    return spacy.blank("en", config={"nlp": {"tokenizer": tokenizer}})
