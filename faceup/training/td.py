"""Self-play TD(lambda) on afterstates, as in backgammon. It never meets a baseline.

Each round, compiled code plays the next games while torch fits the last ones.
"""

from concurrent.futures import ThreadPoolExecutor
from typing import Annotated

import numpy as np
import torch
from pydantic import Field

from faceup.agents import load_opponent
from faceup.agents.features import FEATURES
from faceup.agents.opponent_file import OpponentFile, rules_of
from faceup.agents.value_network import KIND, MAX_UNITS, ValuePolicy
from faceup.arena.executor import Executor
from faceup.errors import OptionError
from faceup.games.rng import derive
from faceup.training.learner import BaseLearner
from faceup.training.optimizer import Optimizer
from faceup.training.self_play import Shard, Style, play_shard
from faceup.training.settings import Settings, Table
from faceup.training.value_model import ValueModel

Tensors = dict[str, np.ndarray]


class Options(Table):
    hidden: list[Annotated[int, Field(ge=1, le=MAX_UNITS)]] = Field([256, 64], max_length=8)
    trace: float = Field(0.7, ge=0, le=1)
    """TD's lambda."""
    discount: float = Field(1.0, gt=0, le=1)
    exploration: float = Field(0.05, ge=0, le=1)
    """The share of moves made at random."""
    redraws: int = Field(0, ge=0, le=256)
    """Other outcomes to value for each draw. They take most of the luck out of the targets."""
    learning_rate: float = Field(0.02, gt=0, le=1)
    """At the start. It falls evenly to nothing."""
    weight_decay: float = Field(0.01, ge=0, le=1)
    batch: int = Field(2048, ge=1, le=2**16)
    shard_steps: int = Field(8192, ge=1, le=2**20)
    shards: int = Field(1, ge=1, le=4096)
    """Of self-play, each round. Only with several can `--workers` or `--cluster` help."""
    start_from: str | None = None
    """An agent whose weights to begin with. Its layers replace `hidden`."""
    against: str | None = None
    """A frozen value network to take the other seats. This trains an exploiter."""


class Learner(BaseLearner):
    def __init__(self, settings: Settings, executor: Executor) -> None:
        super().__init__(settings, executor)
        self.options = options = Options(**settings.td)
        self.games = settings.games()
        self.rival = self._weights_of(options.against)
        start, self.hidden = self._weights_of(options.start_from), options.hidden
        if start:
            self.hidden = [len(start[f"layers.{n}.bias"]) for n in range(len(start) // 2 - 1)]

        torch.set_num_threads(max(1, settings.threads - 1))  # one is for self-play
        torch.manual_seed(settings.seed)
        self.model = ValueModel(FEATURES[settings.game].LEVELS, self.hidden, self.device)
        if start:
            self.model.load(start)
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
        return steps, {"loss": loss}

    def _next_shards(self) -> list[Shard]:
        options, tensors = self.options, self.model.tensors()
        blanks = np.concatenate([game.states for game in self.games])
        style = Style(options.trace, options.discount, options.exploration, options.redraws)
        stream = derive(self.settings.seed, self.rounds)
        return [
            Shard(self.settings.game, blanks, tensors, self.rival, style, options.shard_steps, seed)
            for seed in (derive(stream, shard) for shard in range(options.shards))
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
            loss = torch.nn.functional.cross_entropy(self.model(self.levels[batch]), targets)
            torch.autograd.backward(loss)
            self.optimizer.step(rate)
            losses.append(loss.item())
        return float(np.mean(losses))

    def _weights_of(self, agent: str | None) -> Tensors | None:
        if agent is None:
            return None
        policy = load_opponent(agent).policy(self.games[0])
        if not isinstance(policy, ValuePolicy):
            raise OptionError(f"{agent} is not a value network; use `expert` or a file made by td")
        return dict(policy.tensors)

    def opponent(self) -> OpponentFile:
        game = self.settings.game
        architecture = {"kind": KIND, "hidden": self.hidden}
        version = FEATURES[game].VERSION
        return OpponentFile(
            game, rules_of(*self.games), version, architecture, self.model.tensors()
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
