"""Muon for a value model's hidden layers, and Adam for the rest.

Muon learns 13 several times faster than Adam alone. torch's own always works in bfloat16, which
crawls on most CPUs, and importing torch's optimizers takes seconds.
"""

import numpy as np
import torch

from faceup.training.value_model import ValueModel

MOMENTUM = 0.95
ADAM_RATE = 0.1  # as a share of Muon's


class Optimizer:
    def __init__(self, model: ValueModel, weight_decay: float) -> None:
        self._weight_decay, self._quick_type = weight_decay, model.quick_type
        self._parameters = dict(model.named_parameters())
        self._hidden = {f"layers.{number}.weight" for number in range(len(model.layers) - 1)}
        self._memory = {"steps": torch.zeros(1)}
        for name, parameter in self._parameters.items():
            self._memory[f"{name}.mean"] = torch.zeros_like(parameter)
            if name not in self._hidden:
                self._memory[f"{name}.square"] = torch.zeros_like(parameter)

    @torch.no_grad()
    def step(self, rate: float) -> None:
        """Follow the gradients, and clear them."""
        steps = float(self._memory["steps"].add_(1))
        for name, parameter in self._parameters.items():
            gradient, parameter.grad = parameter.grad, None
            assert gradient is not None
            mean = self._memory[f"{name}.mean"].lerp_(gradient, 1 - MOMENTUM)
            if name in self._hidden:
                update = _orthogonalised(gradient.lerp_(mean, MOMENTUM).to(self._quick_type))
                parameter.mul_(1 - rate * self._weight_decay).sub_(update, alpha=rate)
            else:
                square = self._memory[f"{name}.square"].lerp_(gradient.square(), 0.001)
                spread = (square / (1 - 0.999**steps)).sqrt_().add_(1e-8)
                parameter.addcdiv_(mean, spread, value=-ADAM_RATE * rate / (1 - MOMENTUM**steps))

    def tensors(self) -> dict[str, np.ndarray]:
        return {name: tensor.cpu().numpy().copy() for name, tensor in self._memory.items()}

    def load(self, tensors: dict[str, np.ndarray]) -> None:
        for name, tensor in self._memory.items():
            tensor.copy_(torch.tensor(tensors[name]))


def _orthogonalised(matrix: torch.Tensor) -> torch.Tensor:
    """The matrix with its singular values brought near 1, by Newton-Schulz iteration."""
    tall = matrix.shape[0] > matrix.shape[1]
    wide = (matrix.T if tall else matrix) / (matrix.norm() + 1e-12)
    for _ in range(4):
        gram = wide @ wide.T
        polynomial = torch.addmm(gram, gram, gram, beta=-4.775, alpha=2.0315)
        wide = torch.addmm(wide, polynomial, wide, beta=3.4445)
    result: torch.Tensor = wide.T if tall else wide
    return result
