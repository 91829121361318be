"""Starting TD as an agent that has no value network, by imitation.

The network learns how the teacher's games end, and to value the teacher's move above the others.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import nn

from faceup.agents import PolicyAgent
from faceup.agents.features import candidates, describe
from faceup.agents.runner import play_out
from faceup.agents.valuation import OUTPUTS
from faceup.games import Game
from faceup.games.kernels import begin, result
from faceup.games.rng import derive
from faceup.games.state import MAX_MOVES, PLAYING, Array
from faceup.jit import clone, kernel, scratch
from faceup.training.optimizer import Optimizer

IMITATION_RATE = 0.02
GAMES_A_STEP = 16
SHARPNESS = 10  # a move's logit for each unit of its value

_ROW = np.dtype(
    [
        ("choice", np.int64),  # which of the positions this move is from
        ("place", np.int64),  # among its candidates
        ("output", np.int64),  # the mover's, in the afterstate
        ("result", np.float32),  # the mover's, if the move ends the game, and else NaN
        ("taught", np.bool_),
    ],
    align=True,
)


def imitate(
    model: Any, features: Any, teacher: PolicyAgent, games: Sequence[Game], steps: int, seed: int
) -> None:
    """Fit a `ValueModel` to about so many of the teacher's moves, under these games' rules."""
    optimizer, done, number = Optimizer(model, weight_decay=0.01), 0, 0
    while done < steps:
        game, stream = games[number % len(games)], derive(derive(seed, -1), number)
        states, actions, ends = _lesson(teacher, game, stream)
        torch.autograd.backward(_loss(model, features, game, states, actions, ends))
        optimizer.step(IMITATION_RATE * (1 - done / steps))
        done, number = done + len(actions), number + 1


def _lesson(teacher: PolicyAgent, game: Game, stream: int) -> list[np.ndarray]:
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
    return [states.astype(ends.dtype), actions, ends[rows]]


def _loss(
    model: Any, features: Any, game: Game, states: Array, actions: Array, ends: Array
) -> torch.Tensor:
    room = len(states) * len(game.MOVES)
    levels, rows = np.empty((room, len(features.LEVELS)), np.uint8), np.empty(room, _ROW)
    targets = np.empty((room, OUTPUTS), np.float32)
    count = _list_afterstates(states, actions, ends, features.tables(), levels, rows, targets)
    choice, place, output, ending, taught = (
        torch.tensor(rows[name][:count].copy(), device=model.device) for name in _ROW.names or ()
    )
    logits, going = model(levels[:count]), ending.isnan()
    values = torch.where(going, logits.softmax(1).gather(1, output[:, None])[:, 0], ending)
    by_choice = values.new_full((len(states), int(place.max()) + 1), -torch.inf)
    logs = by_choice.index_put((choice, place), SHARPNESS * values).log_softmax(1)
    wanted = torch.from_numpy(targets[:count]).to(model.device)
    errors = nn.functional.cross_entropy(logits, wanted, reduction="none")
    # A move that is no candidate teaches nothing, so these sums may be of no terms.
    return (errors[taught & going].sum() - logs[choice[taught], place[taught]].sum()) / len(states)


@kernel
def _list_afterstates(
    states: Array,
    actions: Array,
    ends: Array,
    tables: Array,
    levels: Array,
    rows: Array,
    targets: Array,
) -> int:
    moves, count = scratch(MAX_MOVES, np.int64), 0
    for choice, state in enumerate(states):
        for place in range(candidates(state, moves)):
            after, row, target = clone(state), rows[count], targets[count]
            begin(after, moves[place])
            row.choice, row.place, row.taught = choice, place, moves[place] == actions[choice]
            row.output = (state.seat - after.seat + state.players) % state.players
            if after.ending == PLAYING:
                row.result = np.nan
                describe(after, tables, levels[count])
            else:
                row.result = result(after, state.seat)
                levels[count].fill(0)
            target.fill(0)
            target[-1] = 1
            for ahead in range(state.players):
                target[ahead] = result(ends[choice], (after.seat + ahead) % state.players)
                target[-1] -= target[ahead]
            count += 1
    return count
