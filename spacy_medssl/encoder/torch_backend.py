"""The back end that trains, and that runs on GPUs."""

import json
import multiprocessing
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy
import torch
import transformers
from thinc.api import Optimizer, get_torch_default_device, torch2xp, xp2torch

from ..errors import MedsslError
from .backend import Backend, Encoded
from .pruning import depth, first_layers, strongest_units
from .weights import Weights
from .windows import Batch

# cuDNN plans attention anew for each shape, which is several times slower here.
torch.backends.cuda.enable_cudnn_sdp(False)


def read_pretrained(
    name: str, layers: int | None = None, inner_width: int | None = None
) -> Weights:
    """An encoder from the Hugging Face hub, a folder, or a file of our own."""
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
    return weights if inner_width is None else strongest_units(weights, inner_width)


def _read_hugging_face(name: str) -> Weights:
    model = transformers.AutoModel.from_pretrained(name, dtype=torch.float32)
    tokenizer = transformers.AutoTokenizer.from_pretrained(name)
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


class TorchBackend(Backend):
    pads = True

    def __init__(self, dropout: float) -> None:
        super().__init__()
        self.dropout = dropout

    def load(self, weights: Weights) -> None:
        super().load(weights)
        config = transformers.AutoConfig.for_model(**weights.config)
        self._model = transformers.AutoModel.from_config(config, dtype=torch.float32)
        self._model.pooler = None
        state = {k: torch.from_numpy(v) for k, v in weights.as_floats().items()}
        self._model.load_state_dict(state)
        for module in self._model.modules():
            if isinstance(module, torch.nn.Dropout):
                module.p = self.dropout
        self._optimizer = None
        self._move(get_torch_default_device())

    def weights(self) -> Weights:
        return Weights(self.config, self.pieces.saved, _tensors(self._model))

    def to_device(self, device_type: str, device_id: int) -> None:
        on_gpu = device_type == "gpu"
        self._move(torch.device("cuda", device_id) if on_gpu else torch.device("cpu"))

    def _move(self, device: torch.device) -> None:
        self._model.to(device)
        on_gpu = device.type == "cuda"
        # A CPU pays for padding, and a GPU for each call.
        self.batch_pieces = 32768 if on_gpu else 768
        self._trains_in_bf16 = (
            torch.cuda.is_bf16_supported(including_emulation=False)
            if on_gpu
            else torch.cpu._is_avx512_bf16_supported()
        )

    def start(self, batches: Sequence[Batch], is_train: bool) -> Callable[[], Encoded]:
        if multiprocessing.parent_process():
            # torch's thread pool hangs in a forked worker.
            torch.set_num_threads(1)
        if self._model.training != is_train:
            self._model.train(is_train)
        device = self._model.device
        in_bf16 = is_train and self._trains_in_bf16
        with (
            torch.set_grad_enabled(is_train),
            torch.autocast(device.type, torch.bfloat16, enabled=in_bf16),
        ):
            vectors = torch.cat([self._encode(batch, device) for batch in batches])
            vectors = vectors.float()

        def backprop(gradient: Any) -> None:
            vectors.backward(xp2torch(gradient, device=device))

        return lambda: (torch2xp(vectors.detach()), backprop)

    def _encode(self, batch: Batch, device: torch.device) -> torch.Tensor:
        mask = numpy.arange(batch.ids.shape[1]) < batch.lengths[:, None]
        ids, attend, sources = (
            torch.as_tensor(array, device=device)
            for array in (batch.ids, mask, batch.sources)
        )
        states = self._model(input_ids=ids, attention_mask=attend).last_hidden_state
        return states.flatten(0, 1).index_select(0, sources)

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
        self._optimizer.zero_grad()

    def _make_optimizer(self, settings: Optimizer) -> torch.optim.AdamW:
        decay = getattr(settings, "layer_decay", 1.0)
        top = self._model.config.num_hidden_layers
        groups: dict[tuple[float, float], list[torch.Tensor]] = {}
        for name, parameter in self._model.named_parameters():
            weight_decay = settings.L2 if parameter.ndim > 1 else 0.0
            key = decay ** (top - depth(name)), weight_decay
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
