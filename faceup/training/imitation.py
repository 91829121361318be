"""Starting a learner as an agent whose weights it can't take, by learning that agent's moves."""

import itertools
import logging
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from faceup.agents import Policy, load_opponent
from faceup.agents.runner import MoveLog, play_out
from faceup.agents.value_network import ValuePolicy
from faceup.games import Game, GameArray
from faceup.games.rng import derive
from faceup.training.learner import Optimizer
from faceup.training.settings import Settings

RATE = 0.02
GAMES_A_STEP = 16
TEMPERATURE = 0.02  # a move that is worth this much less is wanted a third as much

logger = logging.getLogger(__name__)


class Lesson(NamedTuple):
    """Some whole games of a teacher's. Each part has a row for each of their positions."""

    teacher: Policy
    positions: GameArray
    actions: np.ndarray
    ends: GameArray

    def move_loss(self, logits: Tensor, masks: np.ndarray) -> Tensor:
        """The cross-entropy from the teacher's preferences, among the moves in `masks`."""
        weights = self._preferences(masks).to(logits.device)
        return -(weights * logits.log_softmax(1)).sum() / weights.sum().clamp(min=1e-8)

    def _preferences(self, masks: np.ndarray) -> Tensor:
        if not isinstance(self.teacher, ValuePolicy):
            return torch.tensor(masks * np.eye(masks.shape[1], dtype=np.float32)[self.actions])
        # Most choices are near ties, which no pupil could copy. Values say which ones matter.
        rows, actions = masks.nonzero()
        by_seat = self.teacher.values(self.positions[rows].afterstates(actions).states)
        values = np.full(masks.shape, -np.inf, np.float32)
        values[masks] = by_seat[np.arange(len(rows)), self.positions.seat[rows]]
        stakes = values.max(1) - values.min(1, where=masks, initial=1)
        return torch.tensor(values / TEMPERATURE).softmax(1) * torch.tensor(stakes[:, None])


def policies_of(agent: str, games: Sequence[Game]) -> list[Policy]:
    """An agent's for the rules of each game. One that searches gives the network that guides it."""
    policies = map(load_opponent(agent).policy, games)
    return [getattr(policy, "guide", policy) for policy in policies]


def teachers_for(settings: Settings, resuming: bool) -> list[Policy]:
    """Those of the run's `start_from`, if it has one. A resumed run needs none."""
    agent = settings.learner.start_from
    return policies_of(agent, settings.games()) if agent and not resuming else []


def imitate(
    settings: Settings,
    teachers: Sequence[Policy],
    optimizer: Optimizer,
    loss: Callable[[Lesson], Tensor],
) -> None:
    """Lower a pupil's `loss` on about `imitation_steps` moves. Each set of rules has a teacher."""
    name, steps = settings.learner.start_from, settings.learner.imitation_steps
    logger.info("Learning to play as %s does, from %s of its moves.", name, f"{steps:,}")
    done, stream = 0, derive(settings.seed, -1)
    courses = itertools.cycle(zip(teachers, settings.games(), strict=True))
    while done < steps:
        lesson = _lesson(*next(courses), derive(stream, done))
        torch.autograd.backward(loss(lesson))
        optimizer.step(RATE * (1 - done / steps))
        done += len(lesson.actions)


def _lesson(teacher: Policy, game: Game, stream: int) -> Lesson:
    deals, log = [derive(stream, deal) for deal in range(GAMES_A_STEP)], MoveLog()
    ends = GameArray(play_out(game.state, [teacher] * game.players, deals, stream, log))
    rows, states, actions = log.columns()
    return Lesson(teacher, GameArray(states), actions, ends[rows])
