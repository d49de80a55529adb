"""The back end for training and GPUs: torch, in spacy-transformers' wrapper."""

import json
import multiprocessing
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy
import torch
import transformers
from spacy_transformers.data_classes import HFObjects
from spacy_transformers.layers.hf_wrapper import HFWrapper
from thinc.api import (
    ArgsKwargs,
    Model,
    Optimizer,
    get_torch_default_device,
    torch2xp,
    xp2torch,
)
from torch.nn.attention import SDPBackend, sdpa_kernel

from ..errors import MedsslError
from .backend import Backend, Encoded
from .pruning import depth, first_layers, largest_units
from .weights import Weights
from .windows import Batch

# Not cuDNN's, which plans anew for each batch shape and is then several times slower.
_ATTENTION_KERNELS = [
    SDPBackend.FLASH_ATTENTION,
    SDPBackend.EFFICIENT_ATTENTION,
    SDPBackend.MATH,
]


def read_pretrained(
    name: str, layers: int | None = None, inner_width: int | None = None
) -> Weights:
    """Read an encoder from the Hugging Face hub, a folder or a safetensors file."""
    try:
        if name.endswith(".safetensors"):
            weights = Weights.from_bytes(Path(name).read_bytes())
        else:
            weights = _read_hugging_face(name)
    except (OSError, ValueError, KeyError) as error:
        reason = str(error).partition("\n")[0]
        raise MedsslError(f"Cannot load the encoder {name}: {reason}") from error
    if layers is not None:
        weights = first_layers(weights, layers)
    return weights if inner_width is None else largest_units(weights, inner_width)


def _read_hugging_face(name: str) -> Weights:
    model = transformers.AutoModel.from_pretrained(name, dtype=torch.float32)
    return weights_of(model, transformers.AutoTokenizer.from_pretrained(name))


def weights_of(model: Any, tokenizer: Any) -> Weights:
    """Return a Hugging Face model and its tokenizer in our saved form."""
    pieces = {
        "json": tokenizer.backend_tokenizer.to_str(),
        "first": tokenizer.cls_token_id,
        "last": tokenizer.sep_token_id,
        "pad": tokenizer.pad_token_id,
        "mask": tokenizer.mask_token_id,
    }
    if None in pieces.values():
        raise ValueError("it lacks the special tokens of a BERT-like encoder")
    config = json.loads(model.config.to_json_string(use_diff=False))
    config.pop("_name_or_path", None)
    return Weights(config, pieces, _tensors(model))


def _tensors(model: torch.nn.Module) -> dict[str, numpy.ndarray]:
    return {
        name: tensor.detach().cpu().numpy()
        for name, tensor in model.named_parameters()
        if not name.startswith("pooler.")
    }


class _BatchedEncoder(torch.nn.Module):
    """Runs a transformer on several batches, and concatenates the kept vectors."""

    def __init__(self, transformer: Any) -> None:
        super().__init__()
        self.transformer = transformer

    def forward(self, batches: Iterable[Batch]) -> torch.Tensor:
        device = self.transformer.device
        # The wrapper's own mixed precision is fp16, and only for CUDA.
        in_bf16 = self.training and _has_bf16(device)
        with (
            torch.autocast(device.type, torch.bfloat16, enabled=in_bf16),
            sdpa_kernel(_ATTENTION_KERNELS),
        ):
            return torch.cat([self._encode(batch) for batch in batches]).float()

    def _encode(self, batch: Batch) -> torch.Tensor:
        is_piece = numpy.arange(batch.ids.shape[1]) < batch.lengths[:, None]
        ids, mask, sources = (
            torch.as_tensor(array, device=self.transformer.device)
            for array in (batch.ids, is_piece, batch.sources)
        )
        states = self.transformer(input_ids=ids, attention_mask=mask).last_hidden_state
        return states.flatten(0, 1).index_select(0, sources)


def _has_bf16(device: torch.device) -> bool:
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return bool(torch.cpu.get_capabilities().get("avx512_bf16"))


def _convert_inputs(
    model: Model, batches: Sequence[Batch], is_train: bool
) -> tuple[ArgsKwargs, Callable]:
    # An iterator, because the shim would copy a list in its search for gradients.
    return ArgsKwargs((iter(batches),), {}), lambda gradients: None


def _convert_outputs(
    model: Model, inputs_outputs: tuple[Any, torch.Tensor], is_train: bool
) -> Encoded:
    vectors = inputs_outputs[1]

    def backprop(gradient: Any) -> Any:
        tensor = xp2torch(gradient, device=vectors.device)
        return ArgsKwargs((vectors,), {"grad_tensors": tensor})

    return torch2xp(vectors.detach()), backprop


class TorchBackend(Backend):
    """The wrapper runs the forward and backward passes. This class adds a fused
    optimiser step, and a saved form that the ONNX back end reads too."""

    pads = True

    def __init__(self, dropout: float, frozen_layers: int = 0) -> None:
        super().__init__()
        self.dropout = dropout
        self.frozen_layers = frozen_layers

    @property
    def batch_pieces(self) -> int:
        # Padding is the main cost on a CPU, and the number of calls on a GPU.
        return 32768 if self._model.device.type == "cuda" else 768

    def load(self, weights: Weights) -> None:
        super().load(weights)
        config = transformers.AutoConfig.for_model(**weights.config)
        # On a CPU, the backward pass of fused attention is far slower in bf16.
        attention = "eager" if get_torch_default_device().type == "cpu" else None
        self._model = transformers.AutoModel.from_config(
            config, dtype=torch.float32, attn_implementation=attention
        )
        self._model.pooler = None
        state = {k: torch.from_numpy(v) for k, v in weights.as_floats().items()}
        self._model.load_state_dict(state)
        for module in self._model.modules():
            if isinstance(module, torch.nn.Dropout):
                module.p = self.dropout
        top = config.num_hidden_layers
        if frozen := min(self.frozen_layers, top - 1):
            for name, parameter in self._model.named_parameters():
                parameter.requires_grad_(depth(name, top) > frozen)
        # A dense gradient of the whole table for each batch is a quarter of a step.
        self._model.get_input_embeddings().sparse = True
        self._optimizer = None
        self._wrapper = HFWrapper(
            HFObjects(None, _BatchedEncoder(self._model), None),
            convert_inputs=_convert_inputs,
            convert_outputs=_convert_outputs,
            grad_scaler_config={"enabled": False},
        )

    def weights(self) -> Weights:
        return Weights(self.config, self.pieces.saved, _tensors(self._model))

    def to_device(self, device_type: str, device_id: int) -> None:
        self._wrapper.shims[0].to_device(device_type, device_id)

    def start(self, batches: Sequence[Batch], is_train: bool) -> Callable[[], Encoded]:
        if multiprocessing.parent_process():
            # torch's thread pool hangs in a forked worker.
            torch.set_num_threads(1)
        table = self._model.get_input_embeddings().weight
        if is_train and table.requires_grad and table.grad is None:
            # The sparse gradients are added into this one, which AdamW can read.
            table.grad = torch.zeros_like(table)
        encoded = self._wrapper(batches, is_train)
        return lambda: encoded

    def finish_update(self, optimizer: Optimizer) -> None:
        """Step torch's fused AdamW with the settings of thinc's optimiser."""
        if self._optimizer is None:
            self._optimizer = self._make_optimizer(optimizer)
        rate = optimizer.learn_rate * getattr(optimizer, "encoder_scale", 1.0)
        for group in self._optimizer.param_groups:
            group["lr"] = rate * group["scale"]
        if optimizer.grad_clip:
            parameters = self._model.parameters()
            torch.nn.utils.clip_grad_norm_(parameters, optimizer.grad_clip)
        self._optimizer.step()
        self._optimizer.zero_grad(set_to_none=False)

    def _make_optimizer(self, settings: Optimizer) -> torch.optim.AdamW:
        decay = getattr(settings, "layer_decay", 1.0)
        top = self._model.config.num_hidden_layers
        groups: dict[tuple[float, float], list[torch.Tensor]] = {}
        for name, parameter in self._model.named_parameters():
            weight_decay = settings.L2 if parameter.ndim > 1 else 0.0
            key = decay ** (top - depth(name, top)), weight_decay
            groups.setdefault(key, []).append(parameter)
        return torch.optim.AdamW(
            [
                {"params": parameters, "scale": scale, "weight_decay": weight_decay}
                for (scale, weight_decay), parameters in groups.items()
            ],
            betas=(settings.b1, settings.b2),
            eps=settings.eps,
            fused=True,
        )
