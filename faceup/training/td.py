"""Self-play TD(lambda) on afterstates, as in backgammon. It never meets a baseline.

Each round, compiled code plays the next games while torch fits the last ones.
"""

import itertools
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Annotated, Any

import numpy as np
import torch
from pydantic import Field
from torch import nn

from faceup.agents import PolicyAgent, load_opponent
from faceup.agents.features import FEATURES, feature_versions, features_read, versions_for
from faceup.agents.opponent_file import (
    MAX_HEADER_BYTES,
    MAX_OPPONENT_BYTES,
    OpponentFile,
    rules_of,
)
from faceup.agents.valuation import OUTPUTS
from faceup.agents.value_network import KIND, MAX_UNITS, ValuePolicy, rounded, thermometer
from faceup.arena.executor import Executor
from faceup.errors import OptionError
from faceup.games.rng import derive
from faceup.training.checkpoint import Tensors
from faceup.training.learner import BaseLearner
from faceup.training.optimizer import Optimizer, quick_type
from faceup.training.settings import LearnerOptions, Settings
from faceup.training.td_start import imitate
from faceup.training.td_targets import Hyperparameters, Shard, play_shard

MAX_WEIGHTS = (MAX_OPPONENT_BYTES - MAX_HEADER_BYTES) // 4


class Options(LearnerOptions):
    """The `[td]` section of a recipe.

    Args:
        hidden: The widths of the hidden layers.
        features: The version of the features that the network reads. By default it is the latest
            that is for the run's rules, or that of `start_from`.
        td_lambda: The lambda of TD(lambda). A random move cuts the trace.
        gamma: The discount for each move.
        exploration: The share of moves made at random.
        exploring_starts: The share of games that start part of the way through a game of odd
            players. It teaches the positions that weak opponents bring about.
        redraws: How many other outcomes of each draw are valued too. Their mean is a control
            variate, which takes most of the luck out of the targets.
        solver_nodes: How many positions may be spent on solving the end of each game. Where that
            is enough, the targets are exact. Only 13 has such a solver.
        learning_rate: Muon's rate at the start. It falls evenly to zero over the budget.
        weight_decay: For the hidden layers' weights.
        batch: Positions in a gradient step.
        shard_steps: Moves in a shard of self-play.
        shards: Shards in a round. More workers help only if there are several.
        start_from: A run, a file or a built-in agent to begin as. A value network gives its
            weights, and its layers replace `hidden`. Any other agent is imitated first, and so is
            a network that reads another version than `features`.
        imitation_steps: How many of that agent's moves to learn from, outside the budget.
        against: A frozen value network to take the other seats. This trains an exploiter.
    """

    ALGO = "td"

    hidden: list[Annotated[int, Field(ge=1, le=MAX_UNITS)]] = Field([256, 64], max_length=8)
    features: int | None = None
    td_lambda: float = Field(0.7, ge=0, le=1)
    gamma: float = Field(1.0, gt=0, le=1)
    exploration: float = Field(0.05, ge=0, le=1)
    exploring_starts: float = Field(0.0, ge=0, le=1)
    redraws: int = Field(0, ge=0, le=256)
    solver_nodes: int = Field(0, ge=0, le=2**20)
    learning_rate: float = Field(0.02, gt=0, le=1)
    weight_decay: float = Field(0.01, ge=0, le=1)
    batch: int = Field(2048, ge=1, le=2**16)
    shard_steps: int = Field(8192, ge=1, le=2**20)
    shards: int = Field(1, ge=1, le=4096)
    start_from: str | None = None
    imitation_steps: int = Field(1_000_000, ge=1)
    against: str | None = None

    def require_fit(self, settings: Settings) -> None:
        if settings.game not in FEATURES:
            raise OptionError(f"td needs features, and {settings.game} has none; use ppo")
        if self.solver_nodes and not hasattr(FEATURES[settings.game], "solve_if_near"):
            raise OptionError(f"{settings.game} has no endgame solver; leave td.solver_nodes out")
        if self.solver_nodes and self.against:
            raise OptionError(
                "td.solver_nodes takes every seat to be perfect; leave td.against out"
            )
        widths = [int(self.features_for(settings).LEVELS.sum()), *self.hidden, OUTPUTS]
        weights = sum((inputs + 1) * outputs for inputs, outputs in itertools.pairwise(widths))
        if weights > MAX_WEIGHTS and not self.start_from:
            raise OptionError(
                f"td.hidden makes {weights:,} weights, and an opponent file holds at most "
                f"{MAX_WEIGHTS:,}; use fewer or narrower layers"
            )

    def features_for(self, settings: Settings) -> Any:
        """The features of a network that starts from nothing."""
        versions = versions_for(settings.games())
        if self.features not in (None, *versions):
            known = " or ".join(map(str, versions))
            raise OptionError(f"td.features must be {known} for these rules, not {self.features}")
        return feature_versions(settings.game)[self.features or versions[-1]]


class ValueModel(nn.Module):
    """A value network as torch trains it. `agents.value_network` runs the same weights."""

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

    def tensors(self) -> Tensors:
        return {name: tensor.cpu().numpy().copy() for name, tensor in self.state_dict().items()}

    def load(self, tensors: Tensors) -> None:
        self.load_state_dict({name: torch.tensor(tensors[name]) for name in self.state_dict()})


class Learner(BaseLearner):
    def __init__(
        self, settings: Settings, executor: Executor, saved: Tensors | None = None
    ) -> None:
        super().__init__(settings, executor)
        self.options = options = Options(**settings.td)
        self.games = settings.games()
        self.frozen = self._frozen_weights()
        teacher = load_opponent(options.start_from) if options.start_from and not saved else None
        start = self._weights_of(teacher, options.features) if teacher else None
        weights = saved or start
        self.hidden = self.hidden_layers(options.hidden, weights)
        self.features = (
            features_read(settings.game, weights) if weights else options.features_for(settings)
        )

        torch.set_num_threads(max(1, settings.threads - 1))  # one is for self-play
        torch.manual_seed(settings.seed)
        self.model = ValueModel(self.features.LEVELS, self.hidden, self.device)
        if start:
            self.model.load(start)
        elif teacher:
            self.announce_imitation(options.imitation_steps)
            steps = options.imitation_steps
            imitate(self.model, self.features, teacher, self.games, steps, settings.seed)
        self.optimizer = Optimizer(self.model, options.weight_decay)
        self.player = ThreadPoolExecutor(1)
        self.rounds = 0
        self.levels, self.targets = self._play(self._next_shards())

    def learn(self, progress: float) -> tuple[int, dict[str, float]]:
        self.rounds += 1
        playing = self.player.submit(self._play, self._next_shards())
        if self.settings.threads == 1:
            playing.result()
        steps, loss = len(self.levels), self._fit(self.options.learning_rate * (1 - progress))
        self.levels, self.targets = playing.result()
        self.optimizer.require_finite()
        return steps, {"loss": loss}

    def _tensors_to_play(self) -> Tensors:
        tensors = self.model.tensors()
        return rounded(tensors) if getattr(self.features, "ROUNDED", False) else tensors

    def _next_shards(self) -> list[Shard]:
        options, tensors = self.options, self._tensors_to_play()
        blanks = np.concatenate([game.states for game in self.games])
        params = Hyperparameters(
            options.td_lambda,
            options.gamma,
            options.exploration,
            options.redraws,
            options.solver_nodes,
            options.exploring_starts,
        )
        stream = derive(self.settings.seed, self.rounds)
        game, steps = self.settings.game, options.shard_steps
        return [
            Shard(game, blanks, tensors, self.frozen, params, steps, derive(stream, shard))
            for shard in range(options.shards)
        ]

    def _play(self, shards: list[Shard]) -> tuple[np.ndarray, np.ndarray]:
        levels, targets = zip(*self.executor.map(play_shard, shards), strict=True)
        return np.concatenate(levels), np.concatenate(targets)

    def _fit(self, rate: float) -> float:
        """One pass over the latest games, in batches of one size so that torch reuses its plans."""
        order = np.random.default_rng([self.settings.seed, self.rounds]).permutation(
            len(self.levels)
        )
        size, losses = min(self.options.batch, len(order)), []
        for batch in order[: len(order) // size * size].reshape(-1, size):
            targets = torch.from_numpy(self.targets[batch]).to(self.device)
            loss = nn.functional.cross_entropy(self.model(self.levels[batch]), targets)
            torch.autograd.backward(loss)
            self.optimizer.step(rate)
            losses.append(loss.item())
        return float(np.mean(losses))

    def _frozen_weights(self) -> Tensors | None:
        if (agent := self.options.against) is None:
            return None
        if not (weights := self._weights_of(load_opponent(agent))):
            raise OptionError(f"{agent} is not a value network; use `expert` or a file made by td")
        return weights

    def _weights_of(self, agent: PolicyAgent, version: int | None = None) -> Tensors | None:
        """Those of its first value network whose features suit all of the run's games."""
        for policy in map(agent.policy, self.games):
            if not isinstance(policy, ValuePolicy):
                return None
            read = features_read(self.settings.game, policy.tensors).VERSION
            if read in ([version] if version else versions_for(self.games)):
                return dict(policy.tensors)
        return None

    def opponent(self) -> OpponentFile:
        game = self.settings.game
        architecture = {"kind": KIND, "hidden": self.hidden}
        version = self.features.VERSION
        return OpponentFile(
            game, rules_of(*self.games), version, architecture, self._tensors_to_play()
        )

    def checkpoint(self) -> Tensors:
        games = {"rounds": np.array([self.rounds]), "levels": self.levels, "targets": self.targets}
        return self.model.tensors() | self.optimizer.tensors() | games

    def restore(self, tensors: Tensors) -> None:
        self.model.load(tensors)
        self.optimizer.load(tensors)
        self.rounds = int(tensors["rounds"][0])
        self.levels, self.targets = tensors["levels"], tensors["targets"]

    def close(self) -> None:
        self.player.shutdown()
