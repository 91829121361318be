"""PPO's network where it reads the env's observation, and not the features of each move."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from faceup.envs.move_network import NEVER, Critic, Seen, last_hidden, linear_layers
from faceup.training.checkpoint import Tensors


class ActorCritic(nn.Module):
    """Actor and critic share a trunk, so what the critic learns of the endgame serves both.

    A move's logit is a unit of its own plus one for each word of its name, so that a lesson about
    `10+2+A` reaches every set with an ace. That is linear, and folds into a plain last layer.

    With a `critic`, the values are its own, from what follows the observation in each row.
    """

    quick_type = torch.float32
    folding: Tensor

    def __init__(
        self, inputs: int, hidden: Sequence[int], moves: Sequence[str], critic: Critic | None
    ) -> None:
        super().__init__()
        units = torch.cat([torch.eye(len(moves)) / 2, _words_of(moves)], dim=1)
        self.register_buffer("folding", torch.block_diag(units, torch.ones(1, 1)), persistent=False)
        self.layers = linear_layers(inputs, *hidden, self.folding.shape[1])
        self.inputs, self.critic = inputs, critic
        for layer in self.layers:
            weight, bias = layer.parameters()
            nn.init.orthogonal_(weight, 0.01 if layer is self.layers[-1] else 2**0.5)
            nn.init.zeros_(bias)

    def forward(self, seen: Seen) -> tuple[Tensor, Tensor]:
        """Each position's logits, and its value."""
        units, features = seen.positions[:, : self.inputs], seen.positions[:, self.inputs :]
        units = last_hidden(self.layers, units, self.quick_type)
        outputs = nn.functional.linear(units, *(part.to(units) for part in self._folded_head()))
        logits, values = outputs.float().split([len(self.folding) - 1, 1], dim=1)
        values = self.critic(features) if self.critic else values[:, 0]
        return logits.masked_fill(~seen.masks, NEVER), values

    def _folded_head(self) -> list[Tensor]:
        """The weight and the bias that give the logits, and then the value."""
        return [self.folding @ part for part in self.layers[-1].parameters()]

    def actor_layers(self) -> list[list[np.ndarray]]:
        """Each layer's weight and bias, as far as the logits."""
        trunk: list[list[Tensor]] = [list(layer.parameters()) for layer in self.layers[:-1]]
        head = [part[:-1] for part in self._folded_head()]
        return [[part.numpy(force=True) for part in layer] for layer in [*trunk, head]]

    @torch.no_grad()
    def load_actor(self, tensors: Tensors) -> None:
        """Take the layers of an opponent file."""
        for number, layer in enumerate(self.layers):
            for part, parameter in layer.named_parameters():
                given = torch.tensor(tensors[f"layers.{number}.{part}"], dtype=torch.float32)
                # A move's own unit counts half in its logit, and its words start at nothing.
                parameter.zero_()[: len(given)] = 2 * given if layer is self.layers[-1] else given


def _words_of(moves: Sequence[str]) -> Tensor:
    """Which words each move's name has. The second `A` of a set is a word of its own."""
    counts = [Counter(re.split("[ +]", move)) for move in moves]
    words = sorted({(word, n) for move in counts for word in move for n in range(move[word])})
    return torch.tensor([[float(move[word] > n) for word, n in words] for move in counts])
