"""Write a BERT or RoBERTa encoder as an ONNX graph without weights.

A traced export would copy the weights under other names, and the stock
quantiser takes one activation scale from the whole batch.
"""

from typing import Any

import numpy
from onnx import TensorProto, helper, numpy_helper

from ..errors import MedsslError
from .weights import SCALE, Weights

_FUSED = "com.microsoft"
_FAMILIES = ("bert", "roberta", "xlm-roberta")


def require_exportable(weights: Weights) -> None:
    """Raise an error unless `write_graph` knows the encoder's architecture."""
    config = weights.config
    if config["model_type"] not in _FAMILIES or config["hidden_act"] != "gelu":
        raise MedsslError(
            f"A {config['model_type']} encoder cannot be exported to ONNX; "
            f"those that can are {', '.join(_FAMILIES)}"
        )


def write_graph(weights: Weights) -> bytes:
    """Return the graph for quantised weights, from unpadded `ids` to `states`."""
    require_exportable(weights)
    config = weights.config
    graph = _Graph(config)
    states = graph.embeddings()
    for layer in range(config["num_hidden_layers"]):
        states = graph.layer(states, f"encoder.layer.{layer}.")
    graph.nodes.append(helper.make_node("Identity", [states], ["states"]))
    external = [_placeholder(*item) for item in weights.tensors.items()]
    body = helper.make_graph(
        graph.nodes,
        "encoder",
        [helper.make_tensor_value_info("ids", TensorProto.INT64, ["rows", "pieces"])],
        [helper.make_tensor_value_info("states", TensorProto.FLOAT, None)],
        [*external, *graph.constants],
    )
    opsets = [helper.make_opsetid("", 17), helper.make_opsetid(_FUSED, 1)]
    model = helper.make_model(body, opset_imports=opsets, ir_version=9)
    return model.SerializeToString()


def _placeholder(name: str, tensor: numpy.ndarray) -> TensorProto:
    proto = TensorProto(
        name=name,
        dims=tensor.shape,
        data_type=helper.np_dtype_to_tensor_dtype(tensor.dtype),
        data_location=TensorProto.EXTERNAL,
    )
    proto.external_data.add(key="location", value="given-at-load")
    return proto


class _Graph:
    def __init__(self, config: dict[str, Any]) -> None:
        self.config = config
        self.nodes: list[Any] = []
        self.constants: list[TensorProto] = []

    def op(self, kind: str, *inputs: str, **attributes: Any) -> str:
        output = f"{kind}_{len(self.nodes)}"
        self.nodes.append(helper.make_node(kind, inputs, [output], **attributes))
        return output

    def constant(self, value: Any, dtype: str) -> str:
        name = f"constant_{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(numpy.array(value, dtype), name))
        return name

    def embeddings(self) -> str:
        config = self.config
        first = 0 if config["model_type"] == "bert" else config["pad_token_id"] + 1
        length = self.op("Gather", self.op("Shape", "ids"), self.constant(1, "int64"))
        start = self.constant(first, "int64")
        end = self.op("Add", length, start)
        positions = self.op("Range", start, end, self.constant(1, "int64"))
        shared = self.op(
            "Add",
            self.lookup("position", positions),
            self.lookup("token_type", self.constant([0], "int64")),
        )
        return self.op(
            "LayerNormalization",
            self.op("Add", self.lookup("word", "ids"), shared),
            "embeddings.LayerNorm.weight",
            "embeddings.LayerNorm.bias",
            epsilon=config["layer_norm_eps"],
        )

    def lookup(self, table: str, ids: str) -> str:
        name = f"embeddings.{table}_embeddings.weight"
        rows = self.op("Cast", self.op("Gather", name, ids), to=TensorProto.FLOAT)
        scales = self.op("Gather", name + SCALE, ids)
        last_axis = self.constant([-1], "int64")
        return self.op("Mul", rows, self.op("Unsqueeze", scales, last_axis))

    def layer(self, states: str, prefix: str) -> str:
        parts = [f"{prefix}attention.self.{part}" for part in ("query", "key", "value")]
        attended = self.op(
            "MultiHeadAttention",
            *self.products(states, *parts),
            self.op("Concat", *(part + ".bias" for part in parts), axis=0),
            num_heads=self.config["num_attention_heads"],
            domain=_FUSED,
        )
        states = self.output(attended, states, prefix + "attention.output.")
        dense = prefix + "intermediate.dense"
        (widened,) = self.products(states, dense)
        activated = self.op("BiasGelu", widened, dense + ".bias", domain=_FUSED)
        return self.output(activated, states, prefix + "output.")

    def output(self, inputs: str, residual: str, prefix: str) -> str:
        # SkipLayerNormalization takes five times as long as these three steps.
        # With the bias added last, ONNX Runtime does not fuse them back into it.
        (product,) = self.products(inputs, prefix + "dense")
        summed = self.op(
            "Add", self.op("Add", product, residual), prefix + "dense.bias"
        )
        return self.op(
            "LayerNormalization",
            summed,
            prefix + "LayerNorm.weight",
            prefix + "LayerNorm.bias",
            epsilon=self.config["layer_norm_eps"],
        )

    def products(self, inputs: str, *linears: str) -> list[str]:
        """Multiply `inputs` by each int8 matrix, with an input scale per piece."""
        high = self.op("ReduceMax", inputs, axes=[-1])
        low = self.op("ReduceMin", inputs, axes=[-1])
        floor = self.constant(1e-6, "float32")
        peak = self.op("Max", high, self.op("Neg", low), floor)
        step, zero = self.constant(1 / 127, "float32"), self.constant(128, "uint8")
        scaled = self.op("Mul", inputs, self.op("Reciprocal", peak))
        rounded = self.op("QuantizeLinear", scaled, step, zero)
        products = [
            self.op(
                "MatMulIntegerToFloat",
                rounded,
                self.op("Transpose", f"{linear}.weight"),
                step,
                f"{linear}.weight{SCALE}",
                zero,
                domain=_FUSED,
            )
            for linear in linears
        ]
        return [self.op("Mul", product, peak) for product in products]
