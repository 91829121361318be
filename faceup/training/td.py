"""Self-play TD(lambda) on afterstates, as in backgammon. It never meets a baseline.

Each round, compiled code plays the next games while torch fits the last ones.
"""

import itertools
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import Any

import numpy as np
import torch
from torch import nn

from faceup.agents import PolicyAgent, load_opponent
from faceup.agents.features import MOVER, OUTCOME_STEPS, features_read, versions_for
from faceup.agents.opponent_file import AFTERSTATE_VALUE, ALWAYS, OpponentFile
from faceup.agents.runner import play_out
from faceup.agents.valuation import OUTPUTS
from faceup.agents.value_network import ValuePolicy, afterstate_file, rounded, thermometer_inputs
from faceup.arena.executor import Executor
from faceup.envs import observe
from faceup.envs.move_network import NEVER, Seen
from faceup.errors import OptionError
from faceup.games import Game, GameArray
from faceup.games.rng import derive
from faceup.training.checkpoint import Tensors
from faceup.training.learner import BaseLearner, Optimizer, quick_type
from faceup.training.settings import Settings, TDSettings
from faceup.training.td_targets import Hyperparameters, Shard, play_shard


class ValueModel(nn.Module):
    """A value network as torch trains it. `agents.value_network` runs the same weights."""

    def __init__(
        self, highest_levels: np.ndarray, hidden: Sequence[int], device: torch.device
    ) -> None:
        super().__init__()
        self._highest_levels = highest_levels
        widths = [int(highest_levels.sum()), *hidden, OUTPUTS]
        self.layers = nn.ModuleList(nn.Linear(*pair) for pair in itertools.pairwise(widths))
        self.to(device)
        self.device, self.quick_type = device, quick_type(device)

    def forward(self, levels: np.ndarray) -> torch.Tensor:
        inputs = thermometer_inputs(levels, self._highest_levels).view(np.uint8)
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
        super().__init__(settings, executor, saved)
        options: TDSettings = settings.learner
        self.options = options
        self.games = settings.games()
        self.frozen = self._frozen_weights()
        teacher = load_opponent(options.start_from) if options.start_from and not saved else None
        start = self._weights_of(teacher, options.features) if teacher else None
        weights = saved or start
        hidden = self.hidden_layers(options.hidden, weights)
        self.features = (
            features_read(settings.game, weights) if weights else options.features_for(settings)
        )

        torch.set_num_threads(max(1, settings.threads - 1))  # one is for self-play
        torch.manual_seed(settings.seed)
        self.model = ValueModel(self.features.LEVELS, hidden, self.device)
        if start:
            self.model.load(start)
        self.teacher = None if start else teacher
        self.optimizer = Optimizer(self.model, options.weight_decay)
        self.player = ThreadPoolExecutor(1)
        self.rounds = 0

    def start(self) -> None:
        if self.teacher:
            self.announce_imitation()
            steps, seed = self.options.imitation_steps, self.settings.seed
            _imitate(self.model, self.features, self.teacher, self.games, steps, seed)
        self._warm_workers()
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

    def _warm_workers(self) -> None:
        """Have each start and compile now, since the run's clock can't see into other processes."""
        self._play([replace(self._next_shards()[0], steps=1)] * self.executor.workers)

    def _fit(self, rate: float) -> float:
        """One pass over the latest games, in batches of one size so that torch reuses its plans."""
        chance = np.random.default_rng([self.settings.seed, self.rounds])
        order = chance.permutation(len(self.levels))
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
        for policy in [agent.policy(game) for game in self.games]:
            policy = getattr(policy, "guide", policy)  # the network of one that searches
            if not isinstance(policy, ValuePolicy):
                return None
            read = features_read(self.settings.game, policy.tensors).VERSION
            if read in ([version] if version else versions_for(self.games)):
                return dict(policy.tensors)
        return None

    def opponent(self) -> OpponentFile:
        file = afterstate_file(AFTERSTATE_VALUE, self.games, self._tensors_to_play())
        return file.with_search(ALWAYS if self.options.search else None)

    def checkpoint(self) -> Tensors:
        games = {"rounds": np.array([self.rounds]), "levels": self.levels, "targets": self.targets}
        return self.model.tensors() | self.optimizer.tensors() | games

    def restore(self, tensors: Tensors) -> None:
        self.model.load(tensors)
        self.optimizer.load(tensors)
        self.rounds = int(tensors["rounds"][0])
        self.levels, self.targets = tensors["levels"], tensors["targets"]
        self._warm_workers()

    def close(self) -> None:
        self.player.shutdown()


# Starting as an agent that has no value network. The network learns how the teacher's games end,
# and to value the teacher's move above the others.

IMITATION_RATE = 0.02
GAMES_A_STEP = 16
SHARPNESS = 10  # a move's logit for each unit of its value


def _imitate(
    model: ValueModel,
    features: Any,
    teacher: PolicyAgent,
    games: Sequence[Game],
    steps: int,
    seed: int,
) -> None:
    """Fit the model to about so many of the teacher's moves, under these games' rules."""
    optimizer, done, number = Optimizer(model, weight_decay=0.01), 0, 0
    while done < steps:
        game, stream = games[number % len(games)], derive(derive(seed, -1), number)
        positions, actions, ends = _lesson(teacher, game, stream)
        torch.autograd.backward(_loss(model, features, positions, actions, ends))
        optimizer.step(IMITATION_RATE * (1 - done / steps))
        done, number = done + len(actions), number + 1


def _lesson(teacher: PolicyAgent, game: Game, stream: int) -> tuple[GameArray, Any, GameArray]:
    """Each position of some games, the teacher's move in it, and that game's last state."""
    moves: list[list[np.ndarray]] = []
    ends = play_out(
        game.state,
        [teacher.policy(game)] * game.players,
        [derive(stream, deal) for deal in range(GAMES_A_STEP)],
        stream,
        lambda *batch: moves.append([array.copy() for array in batch]),
    )
    rows, states, actions = map(np.concatenate, zip(*moves, strict=True))
    return GameArray(states.astype(ends.dtype)), actions, GameArray(ends)[rows]


def _loss(
    model: ValueModel, features: Any, games: GameArray, actions: np.ndarray, ends: GameArray
) -> torch.Tensor:
    shown, masks = observe(games, move_features=features.VERSION)
    seen = Seen.of({key: torch.from_numpy(array) for key, array in shown.items()})
    logits = model(seen.moves[:, :MOVER].numpy())
    mover, outcome = seen.moves[:, MOVER:].to(model.device).long().T
    values = logits.softmax(1).gather(1, mover[:, None])[:, 0]
    values = torch.where(outcome > 0, (outcome - 1) / OUTCOME_STEPS, values)
    preferences = values.new_full(masks.shape, NEVER)
    preferences = preferences.masked_scatter(seen.masks.to(model.device), SHARPNESS * values)

    # A move that the mask leaves out teaches nothing, so these sums may be of no terms.
    rows, moves = masks.nonzero()
    taught = np.flatnonzero(moves == actions[rows])
    rows, moves = rows[taught], moves[taught]
    targets = _outputs_for(games[rows].afterstates(moves).seat, ends[rows]).to(model.device)
    errors = nn.functional.cross_entropy(logits[taught], targets, reduction="none")
    unlike = -preferences.log_softmax(1)[rows, moves]
    loss: torch.Tensor = (errors[outcome[taught] == 0].sum() + unlike.sum()) / len(games)
    return loss


def _outputs_for(seats: np.ndarray, ends: GameArray) -> torch.Tensor:
    """The results of these finished games as a network gives them, from each of `seats` on."""
    results, outputs = ends.results, np.zeros((len(ends), OUTPUTS), np.float32)
    players = results.shape[1]
    in_order = (seats[:, None] + np.arange(players)) % players
    outputs[:, :players] = np.take_along_axis(results, in_order, axis=1)
    outputs[:, -1] = 1 - outputs.sum(axis=1)
    return torch.from_numpy(outputs)
