"""Adapt a trained HPO pipeline to gold labels."""

import math
import sys
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import spacy
from spacy.language import Language
from thinc.api import Config

from ....encoder.export import encoder_settings, export_pipeline
from ....errors import MedsslError
from ....hpo.reference import Gold
from ....pipelines import save_pipeline
from ...loop import read_config, train_pipeline
from ..calibration import annotator_of
from ..labelling import Sentence, write_lines
from . import mixing  # noqa: F401  (registers the corpus reader)
from .placing import make_lessons
from .selection import select

CONFIG = "hpo_finetune.cfg"


@spacy.registry.callbacks("medssl.export.v1")
def make_exporter() -> Callable[[Language], Language]:
    return export_pipeline


def finetune(
    start: Language,
    documents: Sequence[Gold],
    work: Path,
    *,
    config: str | Path = CONFIG,
    overrides: Mapping[str, Any] | None = None,
    gpu: bool = False,
) -> Language:
    """A new pipeline, exported to int8. A killed run goes on from `work`."""
    paths = {"start": work / "start", "passages": work / "passages.jsonl"}
    given = {f"paths.{name}": str(path) for name, path in paths.items()}
    settings = read_config(config, {**(overrides or {}), **given})
    own = settings.interpolate()["finetune"]

    passages = _passages(start, documents)
    write_lines(paths["passages"], (passage._asdict() for passage in passages))
    tokens = sum(len(start.make_doc(passage.text)) for passage in passages)
    settings["training"]["max_steps"] = steps = count_steps(tokens, own)
    settings["training"]["optimizer"]["learn_rate"]["warmup_steps"] = steps // 10

    _save_trainable(start, paths["start"], own)
    _source_components(settings, start)
    nlp = train_pipeline(settings, work / "training", gpu=0 if gpu else -1)
    nlp.config["paths"] = dict.fromkeys(nlp.config["paths"])
    nlp.meta.update(
        name="hpo_finetuned",
        description=f"{start.meta['name']} {start.meta['version']}, fine-tuned on "
        f"{len(documents)} documents",
        performance={},
    )
    return nlp


def count_steps(tokens: int, settings: Mapping[str, Any]) -> int:
    """Enough for the epochs, or for `least_steps` if that does not just memorise."""
    an_epoch = tokens * (1 + settings["replay"]) / settings["batch_tokens"]
    floor = min(settings["least_steps"], an_epoch * settings["most_epochs"])
    return math.ceil(max(an_epoch * settings["epochs"], floor))


def hold_out(
    documents: Sequence[Gold], share: float, seed: int
) -> tuple[list[Gold], list[Gold]]:
    """The documents to train on, and the others. No text is on both sides."""
    held = select(documents, int(share * len(documents)), seed=seed)
    texts = {gold.text for gold in held}
    return [gold for gold in documents if gold.text not in texts], held


def _passages(start: Language, documents: Sequence[Gold]) -> list[Sentence]:
    passages, *counts = zip(*make_lessons(start, documents), strict=True)
    placed, unplaced, unknown = map(sum, counts)
    report = f"{placed:,} labels to learn from"
    if unplaced:
        report += f"; {unplaced:,} left out that nothing in their text resembles"
    if unknown:
        report += f"; {unknown:,} left out that are no phenotype in this HPO release"
    if not placed:
        raise MedsslError(f"The gold has {report}")
    print(f"Gold: {len(documents):,} documents, {report}", file=sys.stderr)
    return [passage for own in passages for passage in own]


def _save_trainable(start: Language, folder: Path, settings: Mapping[str, Any]) -> None:
    """Save the same weights under a config that loads them into torch."""
    save_pipeline(start, folder)
    config = start.config.interpolate()
    annotator = config["components"][annotator_of(start)[0]]
    annotator["objectives"].update(settings["objectives"])
    for _, encoder in encoder_settings(annotator):
        encoder.update(settings["encoder"])
    config.to_disk(folder / "config.cfg")


def _source_components(settings: Config, start: Language) -> None:
    trained = annotator_of(start)[0]
    names = start.component_names
    settings["nlp"] = start.config.interpolate()["nlp"]
    settings["components"] = {name: {"source": "${paths.start}"} for name in names}
    settings["training"]["frozen_components"] = [n for n in names if n != trained]
