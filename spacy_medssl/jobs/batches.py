"""From a stream of records to the parts of an output, a batch at a time."""

from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from ..errors import MedsslError
from ..formats import BadRecord, Record
from ..formats.writing import Output
from .start_up import making_lasting_objects
from .tasks import Task
from .without_torch import skip_torch_for

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Doc

# Enough for the encoder to fill its batches with windows of like length.
BATCH_CHARACTERS = 120_000
BATCH_RECORDS = 1000
# The first batches keep their words, or each zone would make the common ones anew.
WARM_BATCHES = 10


class Done(NamedTuple):
    part: Any
    documents: int
    failed: list[BadRecord]


def batches(records: Iterable[Record]) -> Iterator[list[Record]]:
    """At least one batch, so that an input without records has an output too."""
    batch: list[Record] = []
    size = 0
    for record in records:
        size += len(record.text)
        if batch and (size > BATCH_CHARACTERS or len(batch) == BATCH_RECORDS):
            yield batch
            batch, size = [], len(record.text)
        batch.append(record._replace(fields={}) if record.fields else record)
    yield batch


class Processor:
    """Holds a pipeline, which it loads for the first batch."""

    def __init__(self, task: Task) -> None:
        self.task = task
        self._batches = 0

    @cached_property
    def nlp(self) -> "Language":
        skip_torch_for(self.task)
        return self.task.load()

    def zone(self) -> AbstractContextManager[Any]:
        """Strings first seen in a zone are freed with it, so memory stays flat."""
        self._batches += 1
        return self.nlp.memory_zone() if self._batches > WARM_BATCHES else nullcontext()

    def process(self, batch: list[Record], output: Output) -> Done:
        # Much is loaded only when the first document needs it.
        loading = nullcontext() if self._batches else making_lasting_objects()
        with loading, self.zone():
            records, docs, failed = self._run(batch)
            part = output.encode(self.task.results(self.nlp, records, docs))
        return Done(part, len(records), failed)

    def _run(
        self, batch: list[Record]
    ) -> tuple[list[Record], list["Doc"], list[BadRecord]]:
        """Halve a batch that fails, until the document at fault is alone."""
        try:
            texts = (record.text for record in batch)
            return batch, list(self.nlp.pipe(texts, batch_size=BATCH_RECORDS)), []
        except MedsslError:
            raise
        except Exception as error:
            # The exception's own message might quote the text.
            reason = f"the pipeline failed with {type(error).__name__}"
        if len(batch) < 2:
            return [], [], [BadRecord(r.file, r.line, reason) for r in batch]
        middle = len(batch) // 2
        first, second = self._run(batch[:middle]), self._run(batch[middle:])
        return first[0] + second[0], first[1] + second[1], first[2] + second[2]
