"""The tok2vec layer: windows, word pieces, batches, and pooling back to tokens."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, Literal, cast

import numpy
import spacy
from spacy.tokens import Doc
from thinc.api import Model
from thinc.types import Floats2d

from ..errors import MedsslError, require_extra
from .backend import Backend
from .onnx_backend import OnnxBackend
from .windows import make_batches, plan_windows

ARCHITECTURE = "medssl.Encoder.v1"

Encoder = Model[list[Doc], list[Floats2d]]


@spacy.registry.architectures(ARCHITECTURE)
def build_encoder(
    name: str,
    backend: Literal["torch", "onnx"] = "torch",
    max_pieces: int = 128,
    by_sentence: bool = True,
    layers: int | None = None,
    dropout: float = 0.1,
    mask_rate: float = 0.0,
    inner_width: int | None = None,
) -> Model[list[Doc], list[Floats2d]]:
    """Give each token the mean vector of its word pieces, and whitespace zeros.

    name: A Hugging Face name or folder, or an encoder saved as `.safetensors`.
        Only `initialize` reads it.
    max_pieces: The length of a window. Longer text gets overlapping windows.
    by_sentence: Encode sentences apart, rather than each doc as a whole.
    layers: Keep only this many of the first layers.
    mask_rate: The share of pieces that are masked in training.
    inner_width: Keep only this many units of each feed-forward block.
    """
    if max_pieces < 8:
        raise MedsslError("The encoder's max_pieces must be at least 8")
    forward = partial(
        _forward, max_pieces=max_pieces, by_sentence=by_sentence, mask_rate=mask_rate
    )
    return Model(
        "medssl_encoder",
        forward,
        init=partial(_initialize, name=name, layers=layers, inner_width=inner_width),
        dims={"nO": None},
        shims=[OnnxBackend() if backend == "onnx" else _torch_backend(dropout)],
    )


def _torch_backend(dropout: float) -> Backend:
    require_extra("train", "torch", "transformers")
    from .torch_backend import TorchBackend

    return TorchBackend(dropout)


def _initialize(
    model: Encoder,
    X: Any = None,
    Y: Any = None,
    *,
    name: str,
    layers: int | None,
    inner_width: int | None,
) -> None:
    backend = cast(Backend, model.shims[0])
    if not backend.config:
        require_extra("train", "torch", "transformers")
        from .torch_backend import read_pretrained

        backend.load(read_pretrained(name, layers, inner_width))
    model.set_dim("nO", backend.width)


def _forward(
    model: Encoder,
    docs: Sequence[Doc],
    is_train: bool,
    *,
    max_pieces: int,
    by_sentence: bool,
    mask_rate: float,
) -> tuple[list[Floats2d], Callable[[list[Floats2d]], list[Doc]]]:
    if not docs:
        return [], lambda gradients: []
    ops: Any = model.ops
    backend = cast(Backend, model.shims[0])
    ids, counts = backend.pieces.split(docs)
    tokens = ops.alloc2f(len(counts), backend.width)
    by_doc = ops.xp.split(
        tokens, numpy.cumsum([len(doc) for doc in docs])[:-1].tolist()
    )
    if not len(ids):
        return by_doc, lambda gradients: []
    if is_train and mask_rate:
        ids[numpy.random.random(len(ids)) < mask_rate] = backend.pieces.mask

    windows = plan_windows(docs, counts, max_pieces, by_sentence)
    batches = list(
        make_batches(
            ids,
            windows,
            backend.pieces,
            batch_pieces=backend.batch_pieces,
            pads=backend.pads,
        )
    )
    vectors, backprop_vectors = backend.encode(batches, is_train)
    targets = numpy.concatenate([batch.targets for batch in batches])
    in_text_order = ops.asarray(vectors)[ops.asarray(targets.argsort())]
    filled, sizes = ops.asarray(counts.nonzero()[0]), ops.asarray1i(counts[counts > 0])
    tokens[filled] = ops.reduce_mean(in_text_order, sizes)

    def backprop(gradients: list[Floats2d]) -> list[Doc]:
        d_tokens = ops.xp.concatenate(gradients)[filled]
        d_pieces = ops.backprop_reduce_mean(d_tokens, sizes)
        backprop_vectors(d_pieces[ops.asarray(targets)])
        return []

    return by_doc, backprop
