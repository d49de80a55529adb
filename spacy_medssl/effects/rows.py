"""Describe a post's medicines, effects and indications, for JSON."""

import hashlib
from typing import Any

from spacy.tokens import Doc, Span

from ..pet.own_words import is_cut_retweet, opening_key, repost_key
from ..text import analyse
from .medicines import SPANS_KEY, reviewed_ingredient
from .roles.labels import SPANS_KEYS

_SENTENCE_CHARACTERS = 300


def effects_row(doc: Doc) -> dict[str, Any]:
    """Return the medicines and the findings, with offsets into the text as given."""
    medicines = doc.spans[SPANS_KEY]
    return {
        "reviewed_medicine": reviewed_ingredient(doc),
        "medicines": [_place(span) | {"ingredient": span.kb_id_} for span in medicines],
        **{key: list(map(_finding, doc.spans[key])) for key in SPANS_KEYS.values()},
    }


def text_hash(doc: Doc, writer: str) -> str:
    """Return hashes of the post's first words and of all, joined by a hyphen.

    A retweet that is cut short has only the first.
    """
    text = analyse(doc).text
    opening = _hash(opening_key(text))
    if is_cut_retweet(text):
        return f"{opening}-"
    return f"{opening}-{_hash(repost_key(text, reviewed_ingredient(doc), writer))}"


def _hash(key: str) -> str:
    return hashlib.blake2b(key.encode(errors="replace"), digest_size=8).hexdigest()


def _place(span: Span) -> dict[str, Any]:
    return {"start": span.start_char, "end": span.end_char, "text": span.text}


def _finding(span: Span) -> dict[str, Any]:
    return _place(span) | {
        "hpo_id": span.kb_id_,
        "name": span.label_,
        "ingredient": span.id_,
        "sentence": _sentence(span),
    }


def _sentence(span: Span) -> str:
    """Return the sentence that holds a span, or of a long one the part around it."""
    analysis = analyse(span.doc)
    offset = analysis.offset(analysis.to_words(span.start, span.end)[0])
    start, end = analysis.sentence_around(offset)
    width = _SENTENCE_CHARACTERS - 2
    first = max(start, min(offset - width // 2, end - width))
    last = min(end, first + width)
    words = " ".join(analysis.text[first:last].split())
    return "…" * (first > start) + words + "…" * (last < end)
