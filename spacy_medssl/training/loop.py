"""Run a config through spaCy's training loop, with checkpoints to resume from."""

import sys
from collections.abc import Iterator, Mapping
from itertools import islice
from pathlib import Path
from typing import Any

import spacy
from spacy.language import Language
from spacy.schemas import ConfigSchemaTraining
from spacy.training import loop
from spacy.training.initialize import init_nlp
from spacy.util import registry, resolve_dot_names
from thinc.api import Config, Model, fix_random_seed

from ..errors import MedsslError
from ..gpu import use_gpu
from ..pipelines import save_pipeline
from .checkpoints import Checkpoint
from .progress import Progress


def bundled_config(name: str | Path) -> Path:
    """One of our configs, whatever files the working directory has."""
    package = Path(__file__).parents[1]
    # The build copies configs/ into the package; a checkout has it beside it.
    for folder in package / "configs", package.parent / "configs":
        if (folder / name).is_file():
            return folder / name
    raise MedsslError(f"{name}: no such config file")


def find_config(name: str | Path) -> Path:
    """A config file of the user's, or else one of ours by its file name."""
    return Path(name) if Path(name).is_file() else bundled_config(name)


def read_config(name: str | Path, overrides: Mapping[str, Any] | None = None) -> Config:
    return spacy.util.load_config(find_config(name), dict(overrides or {}))


def train_pipeline(
    config: Config, output: Path, *, gpu: int = -1, checkpoint_every: int = 100
) -> Language:
    """Train, write the best evaluated pipeline to `output/model-best`, and load it.

    A killed run goes on from its last checkpoint with the same weights, learning
    rate and position in the data. Adam's moments start afresh.
    """
    use_gpu(gpu)
    paths = config.interpolate().get("paths", {}).values()
    inputs = [Path(path) for path in paths if path and isinstance(path, str)]
    checkpoint = Checkpoint(output / "checkpoint", config.to_str(), inputs)
    nlp = init_nlp(config, use_gpu=gpu)
    state = checkpoint.read() or {"step": 0, "best": float("-inf"), "models": {}}
    for name, weights in state["models"].items():
        _models(nlp)[name].from_bytes(weights)

    settings = nlp.config.interpolate()
    training = registry.resolve(settings["training"], schema=ConfigSchemaTraining)
    corpora = [training["train_corpus"], training["dev_corpus"]]
    train_corpus, dev_corpus = resolve_dot_names(settings, corpora)
    evaluate = loop.create_evaluation_callback(
        nlp, dev_corpus, training["score_weights"]
    )

    def keep_if_best(step: int) -> None:
        score, scores = evaluate()
        if not scores.keys().isdisjoint(training["score_weights"]):
            print(f"Step {step}: score {score:.4f}", file=sys.stderr)
        if score >= state["best"]:
            state["best"], state["best_step"] = float(score), step
            loop.update_meta(training, nlp, {"other_scores": scores, "losses": {}})
            finished = loop.create_before_to_disk_callback(training["before_to_disk"])
            save_pipeline(finished(nlp), output / "model-best")

    step = evaluated = state["step"]
    output.mkdir(parents=True, exist_ok=True)
    progress = Progress("Training", training["max_steps"], step)
    for step, losses in _steps(nlp, training, train_corpus, state["step"]):
        progress.report(step, losses)
        if step % training["eval_frequency"] == 0:
            keep_if_best(evaluated := step)
            if 0 < training["patience"] <= step - state["best_step"]:
                break
        if step % checkpoint_every == 0:
            models = {name: model.to_bytes() for name, model in _models(nlp).items()}
            checkpoint.write(state | {"step": step, "models": models})
    if evaluated != step or "best_step" not in state:
        keep_if_best(step)
    checkpoint.remove()
    return nlp if state["best_step"] == step else spacy.load(output / "model-best")


def _models(nlp: Language) -> dict[str, Model]:
    return {name: pipe.model for name, pipe in nlp.pipeline if hasattr(pipe, "model")}


def _steps(
    nlp: Language, training: dict[str, Any], corpus: Any, done: int
) -> Iterator[tuple[int, dict[str, float]]]:
    """The number and the losses of each update after the first `done`."""
    if training["seed"] is not None:
        fix_random_seed(training["seed"])
    optimizer, before_update = training["optimizer"], training["before_update"]
    for _ in range(done):
        optimizer.step_schedules()
    batches = loop.create_train_batches(
        nlp, corpus, training["batcher"], training["max_epochs"]
    )

    def announce(nlp: Language, position: dict[str, Any]) -> None:
        before_update(nlp, position | {"step": position["step"] + done})

    updates = loop.train_while_improving(
        nlp,
        optimizer,
        islice(batches, done, training["max_steps"] or None),
        # The caller evaluates: spaCy would also do so before anything is learnt.
        evaluate=lambda: (0.0, {}),
        eval_frequency=sys.maxsize,
        patience=0,
        max_steps=0,
        dropout=training["dropout"],
        accumulate_gradient=training["accumulate_gradient"],
        exclude=training["frozen_components"],
        annotating_components=training["annotating_components"],
        before_update=announce if before_update else None,
    )
    for step, (_, info, _) in enumerate(updates, done + 1):
        yield step, dict(info["losses"])
        info["losses"].clear()
