"""A head's weights as torch parameters."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from postedit_ensemble.heads import BARRED, Head
from postedit_export.train import loop


class Learner[Kind: Head, Batch](nn.Module):
    """`samples` has rows like those that each of the head's `read` layers will be given."""

    def __init__(
        self,
        kind: type[Kind],
        layers: dict[str, tuple[int, int]],
        samples: dict[str, NDArray[Any]],
        loss: Callable[[Kind, Batch], Tensor],
        dropout: float = 0.0,
    ) -> None:
        super().__init__()
        self._kind, self._loss, self._dropout = kind, loss, dropout
        for name, (inputs, outputs) in layers.items():
            self.register_parameter(name, nn.Parameter(torch.randn(inputs, outputs) * (2 * inputs) ** -0.5))
            self.register_parameter(f"{name}_bias", nn.Parameter(torch.zeros(outputs)))
        for name, rows in samples.items():
            wide = torch.from_numpy(rows).float()
            self.register_buffer(f"{name}_mean", wide.mean(0).half().float())
            self.register_buffer(f"{name}_spread", wide.std(0).clamp(min=1e-3).half().float())

    def tensors(self) -> dict[str, Tensor]:
        return dict(self.state_dict(keep_vars=True))

    def forward(self, batch: Batch) -> Tensor:
        head = self._kind(self.tensors(), torch)
        # Whole channels of an example are dropped, since drawing a number for each value takes longer than the rest.
        head.noisy = lambda x: x * nn.functional.dropout(torch.ones_like(x[..., :1, :]), self._dropout)  # type: ignore[method-assign]
        return self._loss(head, batch)


def stacked(rows: Sequence[NDArray[Any]], fill: float = 0) -> Tensor:
    """Padded to one length."""
    padded = np.full((len(rows), max(map(len, rows)), *rows[0].shape[1:]), fill, rows[0].dtype)
    for place, row in zip(padded, rows, strict=True):
        place[: len(row)] = row
    tensor = torch.from_numpy(padded).to(loop.DEVICE)
    return tensor.float() if tensor.is_floating_point() else tensor


def padding(rows: Sequence[NDArray[Any]]) -> Tensor:
    return stacked([np.zeros(len(row), np.float32) for row in rows], BARRED)
