"""Prune the layers and feed-forward units of a pretrained encoder before training."""

import json
import re
from dataclasses import replace

import numpy
import transformers

from ..errors import MedsslError
from .weights import Weights


def depth(name: str, last: int) -> int:
    """Return a tensor's layer, counted from 1 to `last`, or 0 for the embeddings."""
    if layer := re.search(r"\blayers?\.(\d+)\.", name):
        return int(layer[1]) + 1
    return last if name.startswith("final_") else 0


def first_layers(weights: Weights, count: int) -> Weights:
    """Keep the first `count` layers."""
    config = transformers.AutoConfig.for_model(**weights.config)
    config.num_hidden_layers = count = min(count, config.num_hidden_layers)
    if kinds := getattr(config, "layer_types", None):
        config.layer_types = kinds[:count]
    tensors = {k: v for k, v in weights.tensors.items() if depth(k, count) <= count}
    return Weights(json.loads(config.to_json_string(False)), weights.tokenizer, tensors)


def largest_units(weights: Weights, count: int) -> Weights:
    """Keep the units of each feed-forward block that have the largest weights."""
    if "encoder.layer.0.intermediate.dense.weight" not in weights.tensors:
        raise MedsslError("inner_width needs a BERT or RoBERTa encoder")
    count, tensors = (
        min(count, weights.config["intermediate_size"]),
        weights.as_floats(),
    )
    for layer in range(weights.config["num_hidden_layers"]):
        inner = f"encoder.layer.{layer}.intermediate.dense"
        outer = f"encoder.layer.{layer}.output.dense.weight"
        importance = numpy.linalg.norm(tensors[inner + ".weight"], axis=1)
        importance *= numpy.linalg.norm(tensors[outer], axis=0)
        kept = numpy.sort(importance.argsort()[-count:])
        for name, axis in (inner + ".weight", 0), (inner + ".bias", 0), (outer, 1):
            tensors[name] = tensors[name].take(kept, axis=axis)
    config = weights.config | {"intermediate_size": count}
    return replace(weights, config=config, tensors=tensors, graph=b"")
