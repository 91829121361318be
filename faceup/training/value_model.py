"""A value network as torch trains it. `agents.value_network` runs the same weights."""

import itertools
from collections.abc import Sequence

import numpy as np
import torch
from torch import nn

from faceup.agents.valuation import OUTPUTS
from faceup.agents.value_network import thermometer


class ValueModel(nn.Module):
    def __init__(
        self, highest_levels: np.ndarray, hidden: Sequence[int], device: torch.device
    ) -> None:
        super().__init__()
        self._feature, self._level = thermometer(highest_levels)
        widths = [len(self._feature), *hidden, OUTPUTS]
        self.layers = nn.ModuleList(nn.Linear(*pair) for pair in itertools.pairwise(widths))
        self.to(device)
        self.device, self.quick_type = device, quick_type(device)

    def forward(self, levels: np.ndarray) -> torch.Tensor:
        inputs = (levels.take(self._feature, axis=1) > self._level).view(np.uint8)
        units = torch.from_numpy(inputs).to(self.device, self.quick_type)
        with torch.autocast(self.device.type, torch.bfloat16, self.quick_type == torch.bfloat16):
            for layer in self.layers[:-1]:
                units = layer(units).relu_()
        logits: torch.Tensor = self.layers[-1](units.float())
        return logits

    def tensors(self) -> dict[str, np.ndarray]:
        return {name: tensor.cpu().numpy().copy() for name, tensor in self.state_dict().items()}

    def load(self, tensors: dict[str, np.ndarray]) -> None:
        self.load_state_dict({name: torch.tensor(tensors[name]) for name in self.state_dict()})


def quick_type(device: torch.device) -> torch.dtype:
    """bfloat16 doubles the speed where the hardware has it, and is very slow elsewhere."""
    if device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = device.type == "cpu" and torch.cpu.get_capabilities().get("avx512_bf16", False)
    return torch.bfloat16 if native else torch.float32
