"""Muon (Jordan et al. 2024): momentum whose updates are made nearly orthogonal.

`torch.optim.Muon` always works in bfloat16, which is many times slower on most CPUs.
"""

from collections import defaultdict
from collections.abc import Iterable

import torch
from torch import Tensor

_MOMENTUM = 0.95
_QUINTIC = (3.4445, -4.7750, 2.0315)
_ITERATIONS = 4
_ADAM_UPDATE_SIZE = 0.2  # Liu et al. (2025): at this size, AdamW's rates carry over


class Muon(torch.optim.Optimizer):
    def __init__(
        self, matrices: Iterable[Tensor], lr: float, weight_decay: float, dtype: torch.dtype
    ) -> None:
        by_shape = defaultdict(list)
        for matrix in matrices:
            by_shape[matrix.shape].append(matrix)
        groups = [{"params": group} for group in by_shape.values()]
        super().__init__(groups, {"lr": lr, "weight_decay": weight_decay})
        self._dtype = dtype

    @torch.no_grad()
    def step(self) -> None:  # type: ignore[override]
        for group in self.param_groups:
            directions = torch.stack([self._look_ahead(matrix) for matrix in group["params"]])
            updates = orthogonalise(directions.to(self._dtype))
            size = _ADAM_UPDATE_SIZE * max(updates.shape[1:]) ** 0.5
            for matrix, update in zip(group["params"], updates, strict=True):
                matrix.mul_(1 - group["lr"] * group["weight_decay"])
                matrix.add_(update, alpha=-group["lr"] * size)

    def _look_ahead(self, matrix: Tensor) -> Tensor:
        """Nesterov momentum."""
        assert matrix.grad is not None
        if not (state := self.state[matrix]):
            state["momentum"] = torch.zeros_like(matrix)
        state["momentum"].lerp_(matrix.grad, 1 - _MOMENTUM)
        return matrix.grad.lerp(state["momentum"], _MOMENTUM)


def orthogonalise(matrices: Tensor) -> Tensor:
    """Bring the singular values of each matrix in a batch near 1, by Newton-Schulz iteration."""
    if matrices.shape[1] > matrices.shape[2]:
        return orthogonalise(matrices.mT).mT
    a, b, c = _QUINTIC
    x = matrices / (matrices.norm(dim=(1, 2), keepdim=True) + 1e-12)
    for iteration in range(_ITERATIONS):
        gram = x @ x.mT
        if iteration == 0:
            # The Gram matrix bounds the largest value more tightly, which saves an iteration.
            bound = gram.norm(dim=(1, 2), keepdim=True) + 1e-12
            x, gram = x / bound.sqrt(), gram / bound
        x = torch.baddbmm(x, torch.baddbmm(gram, gram, gram, beta=b, alpha=c), x, beta=a)
    return x
