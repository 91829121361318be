"""The network that PPO trains, and quicker parts for MaskablePPO to run it with."""

import itertools
import re
from collections import Counter
from collections.abc import Generator, Sequence
from typing import Any

import numpy as np
import torch
from sb3_contrib.common.maskable.buffers import MaskableRolloutBuffer, MaskableRolloutBufferSamples
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from torch import Tensor, nn

from faceup.training.optimizer import Optimizer, quick_type

_NEVER = -1e8  # the logit of an illegal action, as in sb3-contrib
_WEIGHT_DECAY = 0.01


class ActorCritic(nn.Module):
    """Actor and critic share a trunk, so what the critic learns of the endgame serves both.

    A move's logit is a unit of its own plus one for each word of its name, so that a lesson about
    `10+2+A` reaches every set with an ace. That is linear, and folds into a plain last layer.
    """

    folding: Tensor

    def __init__(
        self, inputs: int, hidden: Sequence[int], moves: Sequence[str], device: torch.device
    ) -> None:
        super().__init__()
        units = torch.cat([torch.eye(len(moves)) / 2, _words_of(moves)], dim=1)
        self.register_buffer("folding", torch.block_diag(units, torch.ones(1, 1)), persistent=False)
        widths = [inputs, *hidden, self.folding.shape[1]]
        layers = [nn.Linear(*pair) for pair in itertools.pairwise(widths)]
        for layer in layers:
            nn.init.orthogonal_(layer.weight, 0.01 if layer is layers[-1] else 2**0.5)
            nn.init.zeros_(layer.bias)
        self.layers, self.quick_type = nn.ModuleList(layers), quick_type(device)

    def folded(self) -> list[tuple[Tensor, Tensor]]:
        """Each layer's weight and bias. The last gives the logits and then the value."""
        *trunk, head = [(layer.weight, layer.bias) for layer in self.layers]
        return [*trunk, (self.folding @ head[0], self.folding @ head[1])]  # type: ignore[list-item,operator]

    def forward(self, units: Tensor) -> tuple[Tensor, Tensor]:
        *trunk, head = self.folded()
        with torch.autocast(units.device.type, torch.bfloat16, self.quick_type == torch.bfloat16):
            for layer in trunk:
                units = nn.functional.linear(units, *layer).relu_()
            outputs = nn.functional.linear(units, *head)
        logits, values = outputs.float().split([len(self.folding) - 1, 1], dim=1)
        return logits, values


def _words_of(moves: Sequence[str]) -> Tensor:
    """Which words each move's name has. The second `A` of a set is a word of its own."""
    counts = [Counter(re.split("[ +]", move)) for move in moves]
    words = sorted({(word, n) for move in counts for word in move for n in range(move[word])})
    return torch.tensor([[float(move[word] > n) for word, n in words] for move in counts])


class QuickPolicy(MaskableActorCriticPolicy):
    """Runs an `ActorCritic`, without the stock distribution's repeated normalizing and checks."""

    def __init__(self, *spaces_and_schedule: Any, network: ActorCritic) -> None:
        super().__init__(*spaces_and_schedule)
        self.network = network
        self.optimizer: Any = _OptimizerForSb3(network)

    def _build(self, lr_schedule: Any) -> None:
        """None of the stock layers is used."""

    def forward(
        self, obs: Tensor, deterministic: bool = False, action_masks: np.ndarray | None = None
    ) -> tuple[Tensor, Tensor, Tensor]:
        logits, values = self.masked_forward(obs, action_masks)
        totals = logits.softmax(1).cumsum(1)
        actions = torch.searchsorted(totals, totals[:, -1:] * (1 - torch.rand_like(values)))
        return actions[:, 0], values, logits.log_softmax(1).gather(1, actions)[:, 0]

    def evaluate_actions(
        self, obs: Tensor, actions: Tensor, action_masks: Tensor | None = None
    ) -> tuple[Tensor, Tensor, Tensor]:
        logits, values = self.masked_forward(obs, action_masks)
        logs = logits.log_softmax(1)
        return values, logs.gather(1, actions[:, None])[:, 0], -(logits.softmax(1) * logs).sum(1)

    def predict_values(self, obs: Any) -> Tensor:
        return self.network.forward(obs)[1]

    def masked_forward(self, obs: Tensor, masks: Any) -> tuple[Tensor, Tensor]:
        logits, values = self.network(obs)
        illegal = 1 - torch.as_tensor(masks, device=obs.device).view(torch.uint8)
        return torch.add(logits, illegal.float(), alpha=_NEVER), values


class _OptimizerForSb3(Optimizer):
    def __init__(self, network: ActorCritic) -> None:
        super().__init__(network, _WEIGHT_DECAY)
        self.param_groups = [{"lr": 0.0}]

    def zero_grad(self) -> None:
        """`step` has cleared them."""

    def step(self, rate: float | None = None) -> None:
        super().step(self.param_groups[0]["lr"])


class QuickBuffer(MaskableRolloutBuffer):
    """Keeps its arrays between rollouts, and draws minibatches without rearranging them first."""

    def reset(self) -> None:
        if not hasattr(self, "action_masks"):
            super().reset()
            self.action_masks = self.action_masks.astype(np.uint8)
        self.pos, self.full = 0, False

    def get(  # type: ignore[override]
        self, batch_size: int | None = None
    ) -> Generator[MaskableRolloutBufferSamples, None, None]:
        arrays = [self.observations, self.actions, self.values, self.log_probs]
        arrays += [self.advantages, self.returns, self.action_masks]
        tensors = [torch.from_numpy(array).flatten(0, 1).to(self.device) for array in arrays]
        order = torch.randperm(len(tensors[0])).to(self.device)
        for rows in order.split(batch_size or len(order)):
            yield MaskableRolloutBufferSamples(*(each.index_select(0, rows) for each in tensors))
