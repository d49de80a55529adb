"""Adapt a trained HPO pipeline to gold labels."""

import math
import sys
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import spacy
from spacy.language import Language
from thinc.api import Config

from ....encoder.export import encoder_settings, export_pipeline
from ....errors import MedsslError
from ....hpo.reference import Gold
from ....hpo.scorer import score_pipeline
from ....pipelines import save_pipeline
from ...loop import read_config, train_pipeline
from ..calibration import annotator_of
from ..labelling import Sentence, write_lines
from . import mixing  # noqa: F401  (registers the corpus reader)
from .placing import make_lessons
from .recalibration import recalibrate
from .selection import select

CONFIG = "hpo_finetune.cfg"
_SMALLEST_BATCH = 100
_LEAST_TO_HOLD_OUT = 100


class Schedule(NamedTuple):
    steps: int
    batch_tokens: int
    learn_rate: float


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

    taught, held = hold_out(documents, own["held_out"], settings["system"]["seed"])
    passages = _passages(start, taught)
    write_lines(paths["passages"], (passage._asdict() for passage in passages))
    tokens = sum(len(start.make_doc(passage.text)) for passage in passages)
    _set_schedule(settings["training"], schedule(tokens, own))

    _save_trainable(start, paths["start"], own)
    _source_components(settings, start)
    nlp = train_pipeline(settings, work / "training", gpu=0 if gpu else -1)
    if held:
        before, after = (score_pipeline(p, held)["hpo_exact_f"] for p in (start, nlp))
        print(
            f"F1 on {len(held):,} held-out documents: {before:.3f} before, "
            f"{after:.3f} after",
            file=sys.stderr,
        )
        recalibrate(nlp, held, own["prior_labels"])
    nlp.config["paths"] = dict.fromkeys(nlp.config["paths"])
    nlp.meta.update(
        name="hpo_finetuned",
        description=f"{start.meta['name']} {start.meta['version']}, fine-tuned on "
        f"{len(taught)} documents",
        performance={},
    )
    return nlp


def schedule(tokens: int, settings: Mapping[str, Any]) -> Schedule:
    """Little gold gets smaller batches and a lower rate, and so still enough steps."""
    total = tokens * (1 + settings["replay"]) * settings["epochs"]
    full, least = settings["batch_tokens"], settings["least_steps"]
    batch = min(full, max(round(total / least), _SMALLEST_BATCH))
    rate = settings["learn_rate"] * math.sqrt(batch / full)
    return Schedule(max(round(total / batch), least), batch, rate)


def hold_out(
    documents: Sequence[Gold], share: float, seed: int
) -> tuple[list[Gold], list[Gold]]:
    """The documents to train on, and the others. No text is on both sides."""
    count = int(share * len(documents)) if len(documents) >= _LEAST_TO_HOLD_OUT else 0
    held = select(documents, count, seed=seed)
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


def _set_schedule(training: dict[str, Any], plan: Schedule) -> None:
    training["max_steps"] = plan.steps
    training["batcher"]["size"] = plan.batch_tokens
    training["optimizer"]["learn_rate"].update(
        initial_rate=plan.learn_rate, warmup_steps=plan.steps // 10
    )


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
