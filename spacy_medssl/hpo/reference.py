"""Gold labels, and how a reference doc carries them."""

from collections.abc import Iterator
from typing import NamedTuple

from spacy.tokens import Doc

from ..ontology import Ontology
from .mentions import SPANS_KEY, Mention, read_mentions, write_mentions

GOLD_SOURCE = "gold"
_ATTRS_KEY = "gold"


class GoldSpan(NamedTuple):
    """A term on characters `start` to `end`, with its ID as the source wrote it."""

    start: int
    end: int
    hpo_id: str
    negated: bool = False
    family: bool = False
    uncertain: bool = False
    parts: tuple[tuple[int, int], ...] = ()
    """The character ranges of a discontinuous mention."""

    @property
    def affirmed(self) -> bool:
        return not (self.negated or self.family or self.uncertain)


class Gold(NamedTuple):
    """A labelled document."""

    id: str
    text: str
    hpo_ids: tuple[str, ...]
    """The patient's own affirmed terms."""
    spans: tuple[GoldSpan, ...] | None = None
    """None when the document has labels only."""

    @classmethod
    def from_spans(cls, id: str, text: str, spans: list[GoldSpan]) -> "Gold":
        hpo_ids = sorted({span.hpo_id for span in spans if span.affirmed})
        return cls(id, text, tuple(hpo_ids), tuple(spans))


def write_reference(doc: Doc, gold: Gold, ontology: Ontology) -> Doc:
    """Put gold labels on a doc of the same text.

    The mentions are on whole tokens and have live IDs. The labels are also kept
    as given, so that a score depends on neither this tokenizer nor this release.
    """
    mentions = {m[:3]: m for m in _mentions(doc, gold, ontology)}
    write_mentions(doc, mentions.values(), ontology)
    doc.spans[SPANS_KEY].attrs[_ATTRS_KEY] = [gold.id, gold.hpo_ids, gold.spans]
    return doc


def read_reference(doc: Doc) -> Gold | None:
    """The labels that `write_reference` left, or else the doc's own mentions."""
    if SPANS_KEY not in doc.spans:
        return None
    if kept := doc.spans[SPANS_KEY].attrs.get(_ATTRS_KEY):
        id_, hpo_ids, rows = kept
        spans = rows and (GoldSpan._make((*r[:-1], _ranges(r[-1]))) for r in rows)
        return Gold(id_, doc.text, tuple(hpo_ids), None if rows is None else (*spans,))
    own = [
        GoldSpan(*characters(doc, m), m.hpo_id, m.negated, m.family, m.uncertain)
        for m in read_mentions(doc)
    ]
    return Gold.from_spans("", doc.text, own)


def characters(doc: Doc, mention: Mention) -> tuple[int, int]:
    """The range of characters that a mention covers."""
    span = doc[mention.start : mention.end]
    return span.start_char, span.end_char


def _ranges(pairs: list[list[int]]) -> tuple[tuple[int, int], ...]:
    return tuple((start, end) for start, end in pairs)


def _mentions(doc: Doc, gold: Gold, ontology: Ontology) -> Iterator[Mention]:
    for span in gold.spans or ():
        tokens: set[int] = set()
        for start, end in span.parts or [(span.start, span.end)]:
            if covering := doc.char_span(start, end, alignment_mode="expand"):
                tokens.update(range(covering.start, covering.end))
        hpo_id = ontology.resolve(span.hpo_id)
        if hpo_id and tokens:
            start, end = min(tokens), max(tokens) + 1
            yield Mention(
                start,
                end,
                hpo_id,
                score=1.0,
                source=GOLD_SOURCE,
                negated=span.negated,
                family=span.family,
                uncertain=span.uncertain,
                gaps=tuple(i - start for i in range(start, end) if i not in tokens),
            )
