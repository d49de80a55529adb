"""The `hpo_matcher` component."""

from spacy.pipeline import Pipe
from spacy.tokens import Doc

from ..component import UsesOntology
from ..mentions import NAMES_JUDGED, SPANS_KEY, Mention, add_mentions
from ..overlaps import settle
from .dictionary import dictionary_of


class HpoMatcher(UsesOntology, Pipe):
    """Finds the ontology's names across inflection, word order and abbreviation."""

    def __init__(self, name: str = "hpo_matcher", *, nested: bool = False) -> None:
        self.name = name
        self.nested = nested

    def __call__(self, doc: Doc) -> Doc:
        add_mentions(doc, self._candidates(doc), self.ontology, nested=self.nested)
        doc.spans[SPANS_KEY].attrs[NAMES_JUDGED] = True
        return doc

    def find(self, doc: Doc) -> list[Mention]:
        """The doc's dictionary mentions in the order of the text, without writing."""
        found = self._candidates(doc)
        return sorted(settle((), found, self.ontology, nested=self.nested))

    def _candidates(self, doc: Doc) -> list[Mention]:
        return dictionary_of(self.ontology).mentions(doc, self.nested)
