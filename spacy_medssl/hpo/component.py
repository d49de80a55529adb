"""What the HPO components share: an ontology that is saved with them."""

from collections.abc import Iterable, Iterator
from itertools import groupby

from spacy.pipeline import Pipe
from spacy.tokens import Doc

from ..ontology import Ontology, bundled_ontology
from ..storage import Files, Stored

_ONTOLOGY_FILE = "hpo.json.gz"
_BATCH_TOKENS = 10_000


class UsesOntology(Stored):
    """Holds the bundled ontology, or another that travels with the component."""

    _ontology: Ontology | None = None

    @property
    def ontology(self) -> Ontology:
        return bundled_ontology() if self._ontology is None else self._ontology

    def use_ontology(self, ontology: Ontology) -> None:
        """Switch to another release or set of synonyms, with no retraining."""
        self._ontology = None if ontology == bundled_ontology() else ontology

    def to_files(self) -> Files:
        own = self._ontology
        return {} if own is None else {_ONTOLOGY_FILE: own.to_bytes()}

    def from_files(self, files: Files) -> None:
        saved = files.get(_ONTOLOGY_FILE)
        self._ontology = None if saved is None else Ontology.from_bytes(saved)


class RulePipe(UsesOntology, Pipe):
    """A component that has no model, and works on one doc at a time."""

    def pipe(self, stream: Iterable[Doc], *, batch_size: int = 128) -> Iterator[Doc]:
        # A run of docs keeps one component's code and tables in the CPU's caches.
        for batch in doc_batches(stream, batch_size):
            yield from list(super().pipe(batch))


def doc_batches(stream: Iterable[Doc], size: int) -> Iterator[list[Doc]]:
    """Runs of docs that share a vocabulary, cut short where the docs are long."""
    for _, docs in groupby(stream, key=lambda doc: id(doc.vocab)):
        batch, tokens = [], 0
        for doc in docs:
            batch.append(doc)
            tokens += len(doc)
            if len(batch) >= size or tokens >= _BATCH_TOKENS:
                yield batch
                batch, tokens = [], 0
        if batch:
            yield batch
