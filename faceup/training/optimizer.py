"""Muon for a network's hidden layers, and Adam for the rest.

Muon learns 13 several times faster than Adam alone. torch's own Muon always works in bfloat16,
which crawls on most CPUs. Adam is torch's function, since its class takes seconds to import.
"""

from typing import Any

import numpy as np
import torch
from torch.optim.adam import adam

from faceup.errors import OptionError

MOMENTUM = 0.95
ADAM_RATE = 0.1  # as a share of Muon's


class Optimizer:
    """For a module with linear `layers` and a `quick_type`."""

    def __init__(self, model: Any, weight_decay: float) -> None:
        self._weight_decay, self._quick_type = weight_decay, model.quick_type
        self._parameters: dict[str, Any] = dict(model.named_parameters())
        self._by_muon = [f"layers.{number}.weight" for number in range(len(model.layers) - 1)]
        self._by_adam = [name for name in self._parameters if name not in self._by_muon]
        self._memory = {"steps": torch.zeros(1)}
        for name, parameter in self._parameters.items():
            self._memory[f"{name}.mean"] = torch.zeros_like(parameter)
            if name in self._by_adam:
                self._memory[f"{name}.square"] = torch.zeros_like(parameter)

    @torch.no_grad()
    def step(self, rate: float) -> None:
        """Follow the gradients, and clear them."""
        for name in self._by_muon:
            weight = self._parameters[name]
            mean = self._memory[f"{name}.mean"].lerp_(weight.grad, 1 - MOMENTUM)
            update = _orthogonalised(weight.grad.lerp_(mean, MOMENTUM).to(self._quick_type))
            weight.mul_(1 - rate * self._weight_decay).sub_(update, alpha=rate)
        adam(
            params=[self._parameters[name] for name in self._by_adam],
            grads=[self._parameters[name].grad for name in self._by_adam],
            exp_avgs=[self._memory[f"{name}.mean"] for name in self._by_adam],
            exp_avg_sqs=[self._memory[f"{name}.square"] for name in self._by_adam],
            max_exp_avg_sqs=[],
            state_steps=[self._memory["steps"][0].clone() for _ in self._by_adam],
            amsgrad=False,
            beta1=MOMENTUM,
            beta2=0.999,
            lr=ADAM_RATE * rate,
            weight_decay=0,
            eps=1e-8,
            maximize=False,
        )
        self._memory["steps"] += 1
        for parameter in self._parameters.values():
            parameter.grad = None

    def require_finite(self) -> None:
        """Stop a run whose weights are lost, before they are played with or saved."""
        if not all(parameter.isfinite().all() for parameter in self._parameters.values()):
            raise OptionError(
                "the network's weights are no longer finite; the last opponent is kept. "
                "Start again with a lower learning rate"
            )

    def tensors(self) -> dict[str, np.ndarray]:
        return {name: tensor.cpu().numpy().copy() for name, tensor in self._memory.items()}

    def load(self, tensors: dict[str, np.ndarray]) -> None:
        for name, tensor in self._memory.items():
            tensor.copy_(torch.tensor(tensors[name]))


def quick_type(device: torch.device) -> torch.dtype:
    """bfloat16 doubles the speed where the hardware has it, and is very slow elsewhere."""
    if device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = device.type == "cpu" and torch.cpu.get_capabilities().get("avx512_bf16", False)
    return torch.bfloat16 if native else torch.float32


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
