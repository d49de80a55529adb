"""Picklable descriptions of which pipeline to load and what to report of it."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from ..formats import Record
from ..formats.effects import COLUMNS
from ..formats.results import ROW_KEYS, Results, Row, annotation_row, kept_columns
from ..loading import load, load_effects, ontology_of

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Doc


@dataclass(frozen=True, kw_only=True)
class Annotate:
    """Find HPO terms. The fields are those of `spacy_medssl.load`."""

    model: str | None = None
    fast: bool = False
    nested: bool = False
    literature: bool = False
    ontology: Path | None = None
    synonyms: Path | None = None
    gpu: bool = False
    with_text: bool = False
    kept: tuple[str, ...] = ()
    """The columns of the input to carry into the results."""

    @property
    def files(self) -> list[Path]:
        """The paths that the pipeline is loaded from, without package names."""
        named = (self.model, self.ontology, self.synonyms)
        return [Path(path) for path in named if path and Path(path).exists()]

    def load(self) -> "Language":
        return load(
            self.model,
            fast=self.fast,
            nested=self.nested,
            literature=self.literature,
            ontology=self.ontology,
            synonyms=self.synonyms,
            gpu=self.gpu,
        )

    def results(
        self, nlp: "Language", records: list[Record], docs: list["Doc"]
    ) -> Results:
        ontology = ontology_of(nlp)
        describe = partial(annotation_row, ontology=ontology)
        results = _results(nlp, records, docs, describe, self, ROW_KEYS)
        return results._replace(ontology=ontology)


@dataclass(frozen=True, kw_only=True)
class Predict:
    """Classify posts."""

    model: str
    threshold: float | None = None
    medicines: tuple[str, ...] = ()
    gpu: bool = False
    with_text: bool = False
    kept: tuple[str, ...] = ()
    """The columns of the input to carry into the results."""

    @property
    def files(self) -> list[Path]:
        return [Path(self.model)] if Path(self.model).exists() else []

    def load(self) -> "Language":
        from ..pet import load_pet

        return load_pet(
            self.model, threshold=self.threshold, medicines=self.medicines, gpu=self.gpu
        )

    def results(
        self, nlp: "Language", records: list[Record], docs: list["Doc"]
    ) -> Results:
        from ..pet import prediction

        def describe(record: Record, doc: "Doc") -> Row:
            return {"id": record.id, **prediction(doc)}

        return _results(nlp, records, docs, describe, self)


@dataclass(frozen=True, kw_only=True)
class FindEffects:
    """Find medicines and effects. The fields are those of `load_effects`."""

    model: str
    threshold: float | None = None
    medicines: tuple[str, ...] = ()
    synonyms: Path | None = None
    roles: str | None = None
    gpu: bool = False
    with_text: bool = False
    kept: tuple[str, ...] = ()
    """The columns of the input to carry into the results."""

    @property
    def files(self) -> list[Path]:
        named = (self.model, self.synonyms, self.roles)
        return [Path(path) for path in named if path and Path(path).exists()]

    def load(self) -> "Language":
        return load_effects(
            self.model,
            threshold=self.threshold,
            medicines=self.medicines,
            synonyms=self.synonyms,
            roles=self.roles,
            gpu=self.gpu,
        )

    def results(
        self, nlp: "Language", records: list[Record], docs: list["Doc"]
    ) -> Results:
        from ..effects.rows import effects_row, text_hash
        from ..pet import prediction

        release = ontology_of(nlp).release

        def describe(record: Record, doc: "Doc") -> Row:
            return {
                "id": record.id,
                **prediction(doc),
                **effects_row(doc),
                "author": record.author,
                "text_hash": text_hash(doc, record.writer),
                "hpo_release": release,
            }

        return _results(nlp, records, docs, describe, self, ("text", *COLUMNS))


Task = Annotate | Predict | FindEffects


def _results(
    nlp: "Language",
    records: list[Record],
    docs: list["Doc"],
    describe: Callable[[Record, "Doc"], Row],
    task: Task,
    reserved: Iterable[str] = ("text", "scores"),
) -> Results:
    # An output without documents still has its columns.
    pairs = list(zip(records, docs, strict=True)) or [(Record("", ""), nlp(""))]
    rows = [describe(record, doc) for record, doc in pairs]
    kept = kept_columns(task.kept, {*rows[0], *reserved})
    for row, (record, _) in zip(rows, pairs, strict=True):
        row.update({column: record.kept.get(name) for name, column in kept.items()})
        if task.with_text:
            row["text"] = record.text
    return Results(records, docs, rows[: len(records)], rows[0], kept=(*kept.values(),))
