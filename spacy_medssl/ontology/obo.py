"""Read an HPO release in OBO format."""

import io
import re
import warnings
from pathlib import Path
from typing import TYPE_CHECKING

from ..errors import MedsslError
from .terms import ROOT, Ontology, Synonym, Term

if TYPE_CHECKING:
    import pronto


def parse_obo(text: str, origin: Path) -> Ontology:
    """The phenotypic abnormalities of the release that `text` holds."""
    release = re.search(r"^data-version: hp/(?:releases/)?([\d-]+)", text, re.M)
    if not text.lstrip().startswith("format-version:"):
        raise MedsslError(
            f"{origin}, line 1: not an HPO release in OBO format; hp.obo starts "
            "with 'format-version:'"
        )
    if release is None:
        header = text.partition("\n\n")[0]
        line = header.partition("data-version:")[0].count("\n") + 1
        raise MedsslError(
            f"{origin}, line {line}: not an HPO release; the header has no "
            "'data-version: hp/releases/DATE'"
        )
    graph = _parse(text, origin)
    if ROOT not in graph:
        raise MedsslError(f"{origin}: not an HPO release; it has no term {ROOT}")
    live = {
        term.id: term
        for term in graph.get_term(ROOT).subclasses(with_self=False)
        if not term.obsolete
    }
    terms = [_convert(term, live) for term in live.values()]
    return Ontology(release[1], terms, _replacements(graph, live))


def _parse(text: str, origin: Path) -> "pronto.Ontology":
    import pronto

    # pronto would download what an import line names.
    text = re.sub(r"^import:.*", "", text, flags=re.M)
    try:
        with warnings.catch_warnings(action="ignore"):
            return pronto.Ontology(
                io.BytesIO(text.encode()), import_depth=0, threads=1, encoding="utf-8"
            )
    except SyntaxError as error:
        raise MedsslError(f"{origin}, line {error.lineno}: not valid OBO") from None
    except KeyError as error:
        missing = str(error.args[0])
        line = text.partition(missing)[0].count("\n") + 1
        raise MedsslError(
            f"{origin}, line {line}: {missing} is never defined; is the file cut short?"
        ) from None
    except (TypeError, ValueError) as error:
        raise MedsslError(f"{origin}: not valid OBO ({error})") from None


def _convert(term: "pronto.Term", live: "dict[str, pronto.Term]") -> Term:
    synonyms = {
        Synonym(s.description, s.scope or "RELATED", s.type.id if s.type else None)
        for s in term.synonyms
    }
    parents = (parent.id for parent in term.superclasses(1, with_self=False))
    return Term(
        id=term.id,
        name=term.name or term.id,
        definition=str(term.definition or ""),
        synonyms=tuple(sorted(synonyms, key=lambda s: (s.text, s.scope, s.type or ""))),
        parents=tuple(sorted(parent for parent in parents if parent in live)),
    )


def _replacements(
    graph: "pronto.Ontology", live: "dict[str, pronto.Term]"
) -> dict[str, str]:
    """Map alternative and obsolete IDs to live ones, through chains of both."""
    successors = {alt: term.id for term in graph.terms() for alt in term.alternate_ids}
    for term in graph.terms():
        if term.obsolete and term.replaced_by:
            successors[term.id] = min(term.replaced_by.ids)
    replaced = {}
    for old, new in successors.items():
        seen = {old}
        while new not in live and new in successors and new not in seen:
            seen.add(new)
            new = successors[new]
        if new in live and old not in live:
            replaced[old] = new
    return replaced
