"""Swap a trained pipeline's torch back ends for ONNX int8 ones."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from spacy.language import Language
from thinc.api import Model

from ..errors import require_extra
from .backend import Backend
from .layer import ARCHITECTURE
from .onnx_backend import OnnxBackend


def export_pipeline(nlp: Language) -> Language:
    """Change `nlp` in place, so that it runs and is saved without torch."""
    for name, component in nlp.components:
        if isinstance(model := getattr(component, "model", None), Model):
            export_model(model)
        for _, settings in encoder_settings(nlp.get_pipe_config(name)):
            settings["backend"] = "onnx"
    return nlp


def export_model(model: Model) -> None:
    require_extra("train", "onnx")
    from .onnx_graph import write_graph

    for node in model.walk():
        if node.shims and isinstance(node.shims[0], Backend):
            weights = node.shims[0].weights().quantised()
            exported = OnnxBackend()
            exported.load(replace(weights, graph=write_graph(weights)))
            node.shims[0] = exported


def encoder_settings(
    config: dict[str, Any], path: str = ""
) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each section of a config that builds our encoder, with its dotted path."""
    if config.get("@architectures") == ARCHITECTURE:
        yield path, config
    for key, value in config.items():
        if isinstance(value, dict):
            yield from encoder_settings(value, f"{path}.{key}" if path else key)
