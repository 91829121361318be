"""Self-play TD(lambda) on afterstates, as in backgammon. It never meets a baseline.

Each round, compiled code plays the next games while torch fits the last ones.
"""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import torch
from torch import Tensor, nn

from faceup.agents import Policy
from faceup.agents.features import MOVER, OUTCOME_STEPS, features_read, versions_for
from faceup.agents.opponent_file import AFTERSTATE_VALUE, ALWAYS, OpponentFile
from faceup.agents.valuation import OUTPUTS
from faceup.agents.value_network import ValuePolicy, afterstate_file, rounded, thermometer_inputs
from faceup.arena.executor import Executor
from faceup.envs import observe
from faceup.envs.move_network import NEVER, Seen, last_hidden, linear_layers
from faceup.errors import OptionError
from faceup.games import GameArray
from faceup.games.rng import derive
from faceup.training.checkpoint import Tensors
from faceup.training.imitation import Lesson, imitate, policies_of, teachers_for
from faceup.training.learner import BaseLearner, Optimizer, load_weights, quick_type, weights_of
from faceup.training.settings import Settings, TDSettings
from faceup.training.td_targets import afterstate_targets

IMITATION_SHARPNESS = 10  # a move's logit for each unit of its value


class ValueModel(nn.Module):
    """A value network as torch trains it. `agents.value_network` runs the same weights."""

    def __init__(
        self, highest_levels: np.ndarray, hidden: Sequence[int], device: torch.device
    ) -> None:
        super().__init__()
        self._highest_levels = highest_levels
        self.layers = linear_layers(int(highest_levels.sum()), *hidden, OUTPUTS).to(device)
        self.device, self.quick_type = device, quick_type(device)

    def forward(self, levels: np.ndarray) -> Tensor:
        inputs = thermometer_inputs(levels, self._highest_levels).view(np.uint8)
        units = torch.from_numpy(inputs).to(self.device, self.quick_type)
        logits: Tensor = self.layers[-1](last_hidden(self.layers, units, self.quick_type).float())
        return logits


class Learner(BaseLearner):
    def __init__(
        self, settings: Settings, executor: Executor, saved: Tensors | None = None
    ) -> None:
        super().__init__(settings, executor, saved)
        options: TDSettings = settings.learner
        self.options = options
        self.frozen = self._frozen_weights()
        self.teachers = teachers_for(settings, resuming=bool(saved))
        start = self._weights_of(self.teachers, options.features)
        weights = saved or start
        hidden = self.hidden_layers(weights)
        if weights:
            self.features = features_read(settings.game, weights)
        else:
            self.features = options.features_for(settings)

        torch.set_num_threads(max(1, settings.threads - 1))  # one is for self-play
        torch.manual_seed(settings.seed)
        self.model = ValueModel(self.features.LEVELS, hidden, self.device)
        if start:
            load_weights(self.model, start)
            self.teachers = []
        self.optimizer = Optimizer(self.model, options.weight_decay)
        self.player = ThreadPoolExecutor(1)

    def start(self) -> None:
        if self.teachers:
            optimizer = Optimizer(self.model, weight_decay=0.01)
            imitate(self.settings, self.teachers, optimizer, self._imitation_loss)
        self._warm_workers()
        self.levels, self.targets = self._play(self._tensors_to_play())

    def learn(self, progress: float) -> tuple[int, dict[str, float]]:
        self.rounds += 1
        playing = self.player.submit(self._play, self._tensors_to_play())
        if self.settings.threads == 1:
            playing.result()
        steps, loss = len(self.levels), self._fit(self.options.learning_rate * (1 - progress))
        self.levels, self.targets = playing.result()
        self.optimizer.require_finite()
        return steps, {"loss": loss}

    def _tensors_to_play(self) -> Tensors:
        tensors = weights_of(self.model)
        return rounded(tensors) if getattr(self.features, "ROUNDED", False) else tensors

    def _play(self, weights: Tensors) -> tuple[np.ndarray, np.ndarray]:
        """This round's shards of self-play."""
        play = partial(afterstate_targets, self.games, weights, self.options, against=self.frozen)
        stream = derive(self.settings.seed, self.rounds)
        seeds = [derive(stream, shard) for shard in range(self.options.shards)]
        levels, targets = zip(*self.executor.map(play, seeds), strict=True)
        return np.concatenate(levels), np.concatenate(targets)

    def _warm_workers(self) -> None:
        """Have each start and compile now, since the run's clock can't see into other processes."""
        one_game = self.options.model_copy(update={"shard_steps": 1})
        play = partial(afterstate_targets, self.games, self._tensors_to_play(), one_game)
        list(self.executor.map(play, range(self.executor.workers)))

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

    def _imitation_loss(self, lesson: Lesson) -> Tensor:
        """The network learns to value the teacher's moves highest, and how its games end."""
        shown, masks = observe(lesson.positions, move_features=self.features.VERSION)
        seen = Seen.of(shown)
        logits = self.model(seen.moves[:, :MOVER].numpy())
        mover, outcome = seen.moves[:, MOVER:].to(self.device).long().T
        values = logits.softmax(1).gather(1, mover[:, None])[:, 0]
        values = torch.where(outcome > 0, (outcome - 1) / OUTCOME_STEPS, values)
        preferences = values.new_full(masks.shape, NEVER)
        preferences[seen.masks] = IMITATION_SHARPNESS * values

        rows, actions = masks.nonzero()
        played = np.flatnonzero((actions == lesson.actions[rows]) & (outcome == 0).cpu().numpy())
        afterstates = lesson.positions[rows[played]].afterstates(actions[played])
        results = _as_outputs(lesson.ends[rows[played]], afterstates.seat).to(self.device)
        value_loss = nn.functional.cross_entropy(logits[played], results, reduction="sum")
        return lesson.move_loss(preferences, masks) + value_loss / len(masks)

    def _frozen_weights(self) -> Tensors | None:
        if (agent := self.options.against) is None:
            return None
        if not (weights := self._weights_of(policies_of(agent, self.games))):
            raise OptionError(f"{agent} is not a value network; use `expert` or a file made by td")
        return weights

    def _weights_of(self, policies: list[Policy], version: int | None = None) -> Tensors | None:
        """Those of the first value network whose features suit all of the run's games."""
        suitable = [version] if version else versions_for(self.games)
        for policy in policies:
            if isinstance(policy, ValuePolicy) and policy.features.VERSION in suitable:
                return dict(policy.tensors)
        return None

    def opponent(self) -> OpponentFile:
        file = afterstate_file(AFTERSTATE_VALUE, self.games, self._tensors_to_play())
        return file.with_search(ALWAYS if self.options.search else None)

    def checkpoint(self) -> Tensors:
        games = {"rounds": np.array([self.rounds]), "levels": self.levels, "targets": self.targets}
        return weights_of(self.model) | self.optimizer.tensors() | games

    def restore(self, tensors: Tensors) -> None:
        load_weights(self.model, tensors)
        self.optimizer.load(tensors)
        self.rounds = int(tensors["rounds"][0])
        self.levels, self.targets = tensors["levels"], tensors["targets"]
        self._warm_workers()

    def close(self) -> None:
        self.player.shutdown()


def _as_outputs(ends: GameArray, seats: np.ndarray) -> Tensor:
    """The results of these finished games as a network gives them, from each of `seats` on."""
    results, outputs = ends.results, np.zeros((len(ends), OUTPUTS), np.float32)
    players = results.shape[1]
    in_order = (seats[:, None] + np.arange(players)) % players
    outputs[:, :players] = np.take_along_axis(results, in_order, axis=1)
    outputs[:, -1] = 1 - outputs.sum(axis=1)
    return torch.from_numpy(outputs)
