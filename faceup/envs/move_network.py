"""One small network that scores every move from its features, for SB3 and for our own PPO."""

import itertools
from collections.abc import Mapping, Sequence
from typing import NamedTuple, Self

import numpy as np
import torch
from torch import Tensor, nn

from faceup.agents.features import MOVER, OUTCOME, OUTCOME_STEPS
from faceup.agents.valuation import OUTPUTS

NEVER = -1e8  # the logit of a move that is not in the mask, as in sb3-contrib
SHARPNESS = 8.0  # or a sure choice would need ratings so near 0 or 1 that float32 ties them
_SUREST = 1e-4  # how near to 0 or 1 a finished game's result is taken to be
_BLOCK = 512  # rows; torch makes a plan for each new shape in bfloat16, which takes milliseconds
_FIRST = "layers.0.weight"

Tensors = dict[str, np.ndarray]


class Seen(NamedTuple):
    """Some positions as a network takes them.

    Attributes:
        positions: A row for each.
        masks: A row of booleans for each.
        moves: The rows of all the moves in those masks, in order, or none at all.
    """

    positions: Tensor
    masks: Tensor
    moves: Tensor

    @classmethod
    def of(cls, shown: Mapping[str, Tensor | np.ndarray]) -> Self:
        """From a batch of observations with move features, less their empty rows."""
        observations = {key: torch.as_tensor(array) for key, array in shown.items()}
        masks, rows = observations["action_mask"].bool(), observations["move_features"]
        used = torch.arange(rows.shape[1], device=rows.device) < _counts(masks)[:, None]
        moves = rows.flatten(0, 1).index_select(0, used.flatten().nonzero()[:, 0])
        return cls(observations["features"], masks, moves)

    def select(self, rows: Tensor) -> Self:
        """These of the positions, each with its moves."""
        moves = self.moves
        if len(moves):
            counts = _counts(self.masks)
            ends, own = counts.cumsum(0)[rows], counts[rows]
            shifts = (ends - own.cumsum(0)).repeat_interleave(own)
            moves = moves.index_select(0, torch.arange(len(shifts), device=rows.device) + shifts)
        return type(self)(self.positions.index_select(0, rows), self.masks[rows], moves)


def _counts(masks: Tensor) -> Tensor:
    return masks.view(torch.uint8).sum(1, dtype=torch.uint8).long()  # far quicker than in 64 bits


def even_scales(highest_levels: np.ndarray) -> np.ndarray:
    """A count's own size would drown the flags, and its share would be lost among them."""
    return np.asarray(highest_levels.astype(float) ** -0.5)


def linear_layers(*widths: int) -> nn.ModuleList:
    return nn.ModuleList(nn.Linear(*pair) for pair in itertools.pairwise(widths))


def last_hidden(layers: nn.ModuleList, units: Tensor, dtype: torch.dtype) -> Tensor:
    """What the last of these layers reads. The others are worked in this `dtype`, with ReLU."""
    with torch.autocast(units.device.type, torch.bfloat16, dtype == torch.bfloat16):
        for layer in layers[:-1]:
            units = layer(units).relu_()
    return units


class FeatureLayers(nn.Module):
    """A multilayer perceptron with ReLU, which reads each feature's level times its scale."""

    scales: Tensor

    def __init__(self, scales: np.ndarray, hidden: Sequence[int], outputs: int) -> None:
        super().__init__()
        self.register_buffer("scales", torch.tensor(scales, dtype=torch.float32), persistent=False)
        self.layers = linear_layers(len(scales), *hidden, outputs)

    def outputs(self, levels: Tensor, dtype: torch.dtype = torch.float32) -> Tensor:
        """The last layer's, with the hidden layers worked in this `dtype`."""
        units, rows = levels, len(levels)
        if dtype == torch.bfloat16:
            units = nn.functional.pad(units, (0, 0, 0, -rows % _BLOCK))
        units = last_hidden(self.layers, units.to(dtype) * self.scales.to(dtype), dtype)
        outputs: Tensor = self.layers[-1](units[:rows].float())
        return outputs


class Critic(FeatureLayers):
    """Values a position by the game's features, which treat suits and cards alike.

    In patience a move changes the result far less than the luck of the pool does. Only a good
    critic tells them apart, and one that shares the actor's layers is drowned by the actor's noise.
    """

    def __init__(self, highest_levels: np.ndarray, hidden: Sequence[int]) -> None:
        super().__init__(even_scales(highest_levels), hidden, 1)
        # From below, the values of late positions would rise first, and the actor rush the game.
        nn.init.ones_(self.layers[-1].bias)  # type: ignore[arg-type]

    def forward(self, levels: Tensor) -> Tensor:
        return self.outputs(levels)[:, 0]


class MoveNetwork(FeatureLayers):
    """Its `layers` are those of an `afterstate-policy` file, and rate an afterstate for each seat.

    A move's logit grows with the mover's rating, or with its result if it ends the game.
    """

    quick_type = torch.float32

    def __init__(
        self, highest_levels: np.ndarray, scales: np.ndarray, hidden: Sequence[int], critic: Critic
    ) -> None:
        super().__init__(scales, hidden, OUTPUTS)
        self.highest_levels, self.critic = highest_levels, critic
        self._last = [f"layers.{len(hidden)}.{part}" for part in ("weight", "bias")]
        for parameter in self.layers[-1].parameters():  # it starts with no preference
            parameter.data *= 0.01

    def forward(self, seen: Seen) -> tuple[Tensor, Tensor]:
        """Each position's logits, and its value."""
        outputs = self.outputs(seen.moves[:, :MOVER], self.quick_type) / SHARPNESS
        mover, outcome = seen.moves[:, MOVER, None].long(), seen.moves[:, OUTCOME].float()
        others = outputs.scatter(1, mover, NEVER).logsumexp(1)
        log_odds = torch.where(
            outcome > 0,
            torch.logit((outcome - 1) / OUTCOME_STEPS, _SUREST),
            outputs.gather(1, mover)[:, 0] - others,
        )
        logits = log_odds.new_full(seen.masks.shape, NEVER)
        return logits.masked_scatter(seen.masks, SHARPNESS * log_odds), self.critic(seen.positions)

    def tensors(self) -> Tensors:
        """What an opponent file holds. There a feature has an input for each of its levels."""
        weights = self.layers.state_dict(prefix="layers.")
        tensors = {name: tensor.numpy(force=True).copy() for name, tensor in weights.items()}
        tensors |= {name: tensors[name] / SHARPNESS for name in self._last}
        scaled = tensors[_FIRST] * self.scales.numpy(force=True)
        return tensors | {_FIRST: scaled.repeat(self.highest_levels, axis=1)}

    def load_actor(self, tensors: Tensors) -> None:
        """Take the layers of a file that `tensors` made."""
        one_each = tensors[_FIRST][:, np.cumsum(self.highest_levels, dtype=int) - 1]
        own = tensors | {_FIRST: one_each / self.scales.numpy(force=True)}
        own |= {name: own[name] * SHARPNESS for name in self._last}
        weights = {name: torch.tensor(tensor) for name, tensor in own.items()}
        self.load_state_dict(self.state_dict() | weights)
