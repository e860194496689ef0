"""Convert a BERT checkpoint in safetensors form to an 8-bit ONNX model, for models that publish no ONNX file."""

from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from safetensors import safe_open

_RUNTIME = "com.microsoft"  # ONNX Runtime's fused operators
# Without VNNI, x86 adds pairs of 8-bit products in 16 bits, which overflows unless weights keep to 7 bits.
_WEIGHT_RANGE = 63
_TABLE_RANGE = 127


def convert(checkpoint: Path, config: dict[str, Any]) -> bytes:
    """A model that maps `input_ids` of unpadded texts to one vector for each token."""
    with safe_open(checkpoint, framework="numpy") as tensors:
        graph = _Graph(tensors, config)
        hidden = graph.embeddings()
        for layer in range(config["num_hidden_layers"]):
            hidden = graph.layer(hidden, f"encoder.layer.{layer}")
    return bytes(graph.model(hidden).SerializeToString())


class _Graph:
    """Collects nodes and weights. Each method returns the name of its result."""

    def __init__(self, tensors: Any, config: dict[str, Any]) -> None:
        self._tensors = tensors
        self._names = {name.removeprefix("bert."): name for name in list(tensors.keys())}
        self._config = config
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[onnx.TensorProto] = []

    def embeddings(self) -> str:
        table, scales = _quantise(self._weight("embeddings.word_embeddings.weight"), _TABLE_RANGE)
        words = self._node("Cast", self._node("Gather", self._constant(table), "input_ids"), to=onnx.TensorProto.FLOAT)
        words = self._node("Mul", words, self._node("Gather", self._constant(scales), "input_ids"))
        first_segment = self._weight("embeddings.token_type_embeddings.weight")[0]
        positions = self._constant(self._weight("embeddings.position_embeddings.weight") + first_segment)
        length = self._node("Shape", "input_ids", start=1)
        positions = self._node("Slice", positions, self._constant(np.zeros(1, np.int64)), length)
        return self._add_and_normalise(words, positions, "embeddings")

    def layer(self, hidden: str, name: str) -> str:
        inputs = [self._dense(hidden, f"{name}.attention.self.{part}") for part in ("query", "key", "value")]
        heads = self._config["num_attention_heads"]
        attended = self._node("MultiHeadAttention", *inputs, domain=_RUNTIME, num_heads=heads)
        attended = self._dense(attended, f"{name}.attention.output.dense")
        hidden = self._add_and_normalise(attended, hidden, f"{name}.attention.output")
        widened = self._node("Gelu", self._dense(hidden, f"{name}.intermediate.dense"), domain=_RUNTIME)
        return self._add_and_normalise(self._dense(widened, f"{name}.output.dense"), hidden, f"{name}.output")

    def model(self, output: str) -> onnx.ModelProto:
        describe = onnx.helper.make_tensor_value_info
        inputs = [describe("input_ids", onnx.TensorProto.INT64, ["texts", "tokens"])]
        outputs = [describe(output, onnx.TensorProto.FLOAT, ["texts", "tokens", self._config["hidden_size"]])]
        graph = onnx.helper.make_graph(self._nodes, "bert", inputs, outputs, self._constants)
        operators = [onnx.helper.make_opsetid("", 17), onnx.helper.make_opsetid(_RUNTIME, 1)]
        return onnx.helper.make_model(graph, opset_imports=operators, ir_version=8)

    def _dense(self, hidden: str, name: str) -> str:
        weights, scales = _quantise(self._weight(f"{name}.weight"), _WEIGHT_RANGE)
        matrix, scale = self._constant(weights.T), self._constant(scales.ravel())
        bias = self._constant(self._weight(f"{name}.bias"))
        return self._node("DynamicQuantizeMatMul", hidden, matrix, scale, "", bias, domain=_RUNTIME)

    def _add_and_normalise(self, left: str, right: str, name: str) -> str:
        scale, bias = (self._constant(self._weight(f"{name}.LayerNorm.{part}")) for part in ("weight", "bias"))
        total = self._node("Add", left, right)
        return self._node("LayerNormalization", total, scale, bias, epsilon=self._config["layer_norm_eps"])

    def _weight(self, name: str) -> NDArray[np.float32]:
        return np.asarray(self._tensors.get_tensor(self._names[name]), dtype=np.float32)

    def _constant(self, values: NDArray[Any]) -> str:
        name = f"constant{len(self._constants)}"
        self._constants.append(onnx.numpy_helper.from_array(values, name))
        return name

    def _node(self, operator: str, *inputs: str, **attributes: Any) -> str:
        name = f"value{len(self._nodes)}"
        self._nodes.append(onnx.helper.make_node(operator, inputs, [name], **attributes))
        return name


def _quantise(weights: NDArray[np.float32], limit: int) -> tuple[NDArray[np.int8], NDArray[np.float32]]:
    """Integers within `limit`, and the scale of each row."""
    scales = np.maximum(np.abs(weights).max(axis=1, keepdims=True), 1e-8) / np.float32(limit)
    return np.rint(weights / scales).astype(np.int8), scales
