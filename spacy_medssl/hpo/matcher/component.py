"""The `hpo_matcher` component."""

from typing import Any

from spacy.pipeline import Pipe
from spacy.tokens import Doc

from ..component import UsesOntology
from ..mentions import Mention, add_mentions
from ..overlaps import settle
from .grammar import Link
from .index import load_index
from .names import DECOY, Rank
from .passage import Reader
from .search import search


class HpoMatcher(UsesOntology, Pipe):
    """Finds the ontology's names across inflection, word order and abbreviation."""

    def __init__(self, name: str = "hpo_matcher", *, nested: bool = False) -> None:
        self.name = name
        self.nested = nested

    def __call__(self, doc: Doc) -> Doc:
        add_mentions(doc, self._candidates(doc), self.ontology, nested=self.nested)
        return doc

    def find(self, doc: Doc) -> list[Mention]:
        """The doc's dictionary mentions in the order of the text, without writing."""
        found = self._candidates(doc)
        return sorted(settle((), found, self.ontology, nested=self.nested))

    def _candidates(self, doc: Doc) -> list[Mention]:
        index = load_index(self.ontology)
        if not hasattr(index, "reader"):
            index.reader = Reader(index.lexicon)
        passage = index.reader(doc)
        hits = search(passage, index)
        hidden = {i for hit in hits if hit.name.hpo_id == DECOY for i in hit.places}
        used = {
            i
            for h in hits
            if h.link <= Link.MODIFIED and len(h.places) > 1
            for i in h.places
        }
        tokens, kinds = passage.tokens, passage.kinds
        mentions = []
        for hit in hits:
            places = hit.places
            if hidden.issuperset(places):
                continue
            if len(places) == 1:
                word = passage.words[places[0]]
                if word.lemma in index.ordinary or hit.form == 2:
                    continue
                if hit.form == 1 and (
                    len(word.text) < 7 or not word.text.lower().endswith(("ic", "ous"))
                ):
                    continue
            start = tokens[places[0]]
            gaps = ()
            if hit.link > Link.MODIFIED:
                gaps = tuple(
                    tokens[i] - start
                    for i in range(places[0], places[-1])
                    if i not in places
                )
            loose = (
                hit.link > Link.MODIFIED
                or hit.form == 2
                or hit.name.rank == Rank.REWRITTEN
                or (hit.form and len(places) == 1)
            )
            score = 0.7 if loose else 0.95 - 0.05 * (hit.form + hit.reordered)
            mentions.append(
                Mention(
                    start,
                    tokens[places[-1]] + 1,
                    hit.name.hpo_id,
                    score,
                    "dictionary",
                    gaps=gaps,
                    loose=bool(loose),
                )
            )
        for i, word in enumerate(passage.words):
            ids = index.abbreviations.get(word.text)
            if ids and len(ids) == 1 and len(word.text) > 2:
                mentions.append(
                    Mention(tokens[i], tokens[i] + 1, ids[0], 0.8, "dictionary")
                )
        return mentions
