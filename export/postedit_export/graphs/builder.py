"""A small vocabulary for writing ONNX graphs."""

from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import ArrayLike, DTypeLike
from onnx import helper, numpy_helper

from postedit_ensemble.search.products import weights_file


class Graph:
    """Values are their names."""

    def __init__(self) -> None:
        self._model = helper.make_model(
            helper.make_graph([], "postedit", [], []),
            opset_imports=[helper.make_opsetid("", 20)],
            ir_version=9,
        )
        self._graph = self._model.graph
        self.inputs: dict[str, list[int | str]] = {}  # the shape of each

    def input(self, name: str, dtype: DTypeLike, shape: list[int | str]) -> str:
        self._graph.input.append(_described(name, dtype, shape))
        self.inputs[name] = shape
        return name

    def constant(self, value: ArrayLike) -> str:
        name = f"c{len(self._graph.initializer)}"
        self._graph.initializer.append(numpy_helper.from_array(np.asarray(value), name))
        return name

    def __call__(self, operator: str, *inputs: ArrayLike, **attributes: Any) -> str:
        """Adds a node. An input that is no name becomes a constant."""
        names = [value if isinstance(value, str) else self.constant(value) for value in inputs]
        output = f"v{len(self._graph.node)}"
        self._graph.node.append(helper.make_node(operator, names, [output], **attributes))
        return output

    def split(self, x: str, sizes: list[int]) -> list[str]:
        """Along the last axis."""
        first = self("Split", x, sizes, axis=-1)
        self._graph.node[-1].output.extend(f"{first}.{part}" for part in range(1, len(sizes)))
        return list(self._graph.node[-1].output)

    def output(self, value: str, name: str, dtype: DTypeLike, shape: list[int | str]) -> str:
        """Makes `value`, the last node's, an output, which goes by that name from then on."""
        assert self._graph.node[-1].output[0] == value
        self._graph.node[-1].output[0] = name
        self._graph.output.append(_described(name, dtype, shape))
        return name

    def write(self, path: Path) -> None:
        onnx.save(self._model, path)

    def write_apart(self, path: Path, least_bytes: int) -> None:
        """With tensors from that size on in a file of their own."""
        apart = weights_file(path).name
        onnx.save(self._model, path, save_as_external_data=True, location=apart, size_threshold=least_bytes)


def _described(name: str, dtype: DTypeLike, shape: list[int | str]) -> onnx.ValueInfoProto:
    return helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(np.dtype(dtype)), shape)
