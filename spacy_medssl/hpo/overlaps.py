"""Decide which of several overlapping mentions stay."""

from collections.abc import Collection, Iterable
from itertools import combinations
from typing import TYPE_CHECKING

from ..ontology import Ontology

if TYPE_CHECKING:
    from .mentions import Mention

MODEL_SOURCES = frozenset({"frequent", "embedding"})


def settle(
    existing: Iterable["Mention"],
    found: Iterable["Mention"],
    ontology: Ontology,
    *,
    nested: bool,
) -> list["Mention"]:
    """Take the found mentions best first, each against those kept so far."""
    kept = dict.fromkeys(existing)
    on_token: dict[int, list[Mention]] = {}
    for mention in kept:
        for token in _tokens(mention):
            on_token.setdefault(token, []).append(mention)
    hiding: set[Mention] = set()
    for mention in sorted(found, key=_precedence):
        tokens = _tokens(mention)
        if shared := on_token.keys() & tokens:
            rivals = {m for token in shared for m in on_token[token] if m in kept}
            if mention.source in MODEL_SOURCES and _are_several_findings(rivals):
                continue
            winners = [(r, _winner(r, mention, ontology, nested)) for r in rivals]
            if beaten_by := [rival for rival, winner in winners if winner is rival]:
                hiding.update(beaten_by if _is_sure(mention) else ())
                continue
            for rival, winner in winners:
                if winner is mention:
                    del kept[rival]
                    hiding.update([mention] if _is_sure(rival) else ())
        kept[mention] = None
        for token in tokens:
            on_token.setdefault(token, []).append(mention)
    # A veto of a loose hit would also lose the sure one that it has displaced.
    return [m._replace(loose=False) if m.loose and m in hiding else m for m in kept]


def _are_several_findings(mentions: Collection["Mention"]) -> bool:
    """Whether two listed ones have words of their own: "enlarged liver or spleen"."""
    if len(mentions) < 2:
        return False
    listed = [_tokens(m) for m in mentions if m.source not in MODEL_SOURCES]
    return any(a - b and b - a for a, b in combinations(listed, 2))


def _is_sure(mention: "Mention") -> bool:
    return not mention.loose and mention.source not in MODEL_SOURCES


def _tokens(mention: "Mention") -> set[int]:
    tokens = set(range(mention.start, mention.end))
    for gap in mention.gaps:
        tokens.discard(mention.start + gap)
    return tokens


def _precedence(mention: "Mention") -> tuple[float, int, int, str]:
    length = mention.end - mention.start
    return -mention.score, -length, mention.start, mention.hpo_id


def _winner(
    first: "Mention", second: "Mention", ontology: Ontology, nested: bool
) -> "Mention | None":
    """The one that stays of two mentions that share a token, or None for both."""
    first_learnt, second_learnt = (m.source in MODEL_SOURCES for m in (first, second))
    if first_learnt and second_learnt:
        return first
    if first_learnt or second_learnt:
        learnt, listed = (first, second) if first_learnt else (second, first)
        refines = listed.hpo_id in ontology.ancestors(learnt.hpo_id)
        if refines and _tokens(listed) < _tokens(learnt):
            return None if nested else learnt
        return listed
    if first.hpo_id == second.hpo_id:
        return first
    if nested:
        return None
    for outer, inner in (first, second), (second, first):
        is_inside = _tokens(inner) <= _tokens(outer)
        if is_inside and outer.hpo_id in ontology.ancestors(inner.hpo_id):
            return inner
    for outer, inner in (first, second), (second, first):
        if _tokens(inner) < _tokens(outer):
            return outer
    return None
