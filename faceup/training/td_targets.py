"""Self-play with a value network, and the TD(lambda) targets of its afterstates. No torch here."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from faceup.agents.features import describe, solve_if_near
from faceup.agents.hash_table import EMPTY, Solved, new_table
from faceup.agents.valuation import (
    OUTPUTS,
    Network,
    appraise,
    appraise_move,
    best_move,
    choose_by_value,
)
from faceup.agents.value_network import value_network
from faceup.games.kernels import begin, deal, finish, play, resample, useful_moves
from faceup.games.rng import below, derive, uniform
from faceup.games.state import MAX_MOVES, MAX_SEATS, NOBODY, NOTHING, PLAYING, Array, State
from faceup.jit import assign, clone, kernel, scratch

LONGEST_GAME = 1024  # in moves; a longer one is cut off, and valued where it stands
_LUCK_ROOM = LONGEST_GAME * MAX_SEATS


class Hyperparameters(NamedTuple):
    td_lambda: float
    gamma: float
    exploration: float  # the share of moves made at random
    redraws: int  # how many other outcomes of chance are valued, to take luck out of the targets
    solver_nodes: int = 0  # for each game's end
    exploring_starts: float = 0.0  # the share of games that begin part of the way through


@dataclass(frozen=True)
class Shard:
    """A piece of self-play, with all that a worker needs to play it."""

    game: str
    blanks: np.ndarray  # the rules to draw from
    tensors: dict[str, np.ndarray]
    opponent: dict[str, np.ndarray] | None  # a frozen network that takes the other seats
    params: Hyperparameters
    steps: int
    seed: int


def play_shard(shard: Shard) -> tuple[np.ndarray, np.ndarray]:
    """At least `steps` afterstates from whole games: their features, and their target outputs."""
    network = value_network(shard.game, shard.tensors)
    opponent = value_network(shard.game, shard.opponent) if shard.opponent else network
    room = shard.steps + LONGEST_GAME
    levels = np.empty((room, len(network.first_input)), np.uint8)
    targets = np.zeros((room, OUTPUTS), np.float32)
    count = _play_games(
        shard.blanks,
        network,
        opponent,
        bool(shard.opponent),
        shard.params,
        new_table(shard.params.solver_nodes),
        shard.seed,
        levels,
        targets,
    )
    return levels[:count], targets[:count]


@kernel
def _play_games(
    blanks: Array,
    network: Network,
    opponent: Network,
    has_opponent: bool,
    params: Hyperparameters,
    solved: Solved,
    seed: int,
    levels: Array,
    targets: Array,
) -> int:
    count = games = 0
    while count + LONGEST_GAME < len(levels):
        stream = derive(seed, games)
        state = clone(blanks[below(stream, -1, len(blanks))])
        deal(state, stream)
        if uniform(stream, -3) < params.exploring_starts:
            skip_ahead(state, derive(stream, -4))
        learner = games % state.players if has_opponent else NOBODY
        count += _play_game(
            state,
            network,
            opponent,
            learner,
            params,
            solved,
            derive(stream, -2),
            levels[count:],
            targets[count:],
        )
        games += 1
    return count


@kernel
def skip_ahead(state: State, stream: int) -> None:
    """Go to a random position of a game whose players keep to one random order of the moves.

    They hoard what good players spend, so they reach positions that self-play never does.
    """
    moves, ahead = scratch(MAX_MOVES, np.int64), clone(state)
    for step in range(LONGEST_GAME):
        if ahead.ending != PLAYING:
            return
        if below(stream, -1 - step, step + 1) == 0:
            assign(state, ahead)
        count = useful_moves(ahead, moves)
        move = moves[0]
        for other in moves[:count]:
            move = other if derive(stream, other) > derive(stream, move) else move
        play(ahead, move)


@kernel
def _play_game(
    state: State,
    network: Network,
    opponent: Network,
    learner: int,
    params: Hyperparameters,
    solved: Solved,
    stream: int,
    levels: Array,
    targets: Array,
) -> int:
    """Play one game. Row i of `targets` first holds the greedy move's values before move i."""
    moves = scratch(MAX_MOVES, np.int64)
    seats, cut = scratch(LONGEST_GAME, np.int8), scratch(LONGEST_GAME, np.int8)
    exact = scratch(MAX_SEATS, np.float32)
    solved.keys.fill(EMPTY)
    solved.nodes_left[0] = params.solver_nodes
    luck = scratch(_LUCK_ROOM, np.float32)  # by step, and then by seat
    step = 0
    while state.ending == PLAYING and step < LONGEST_GAME:
        cut[step] = False
        if learner == NOBODY or learner == state.seat:
            count = useful_moves(state, moves)
            move = best = best_move(state, moves[:count], network, targets[step])
            if uniform(stream, 2 * step) < params.exploration:
                move = moves[below(stream, 2 * step + 1, count)]
                cut[step] = move != best
        else:
            move = choose_by_value(state, opponent)
            appraise_move(state, move, network, targets[step])
        if params.solver_nodes and solve_if_near(state, solved, exact):
            cut[step] = True
            for seat in range(state.players):
                targets[step, seat] = exact[seat]
        begin(state, move)
        describe(state, network.tables, levels[step])
        seats[step] = state.seat
        resolve_chance(
            state, network, params.redraws, derive(stream, -1 - step), luck[step * MAX_SEATS :]
        )
        step += 1
    lambda_returns(state, network, params, seats[:step], cut, luck, targets)
    return step


@kernel
def resolve_chance(state: State, network: Network, redraws: int, stream: int, luck: Array) -> None:
    """Take an afterstate's chance step. `luck` gets its value less the mean of several draws."""
    luck[:MAX_SEATS].fill(0)
    pending, values = clone(state), scratch(MAX_SEATS, np.float32)
    finish(state)
    if pending.pending == NOTHING or not redraws:
        return
    _greedy_values(state, network, values)
    for seat in range(state.players):
        luck[seat] = values[seat] * redraws / (redraws + 1)
    for redraw in range(redraws):
        other = clone(pending)
        resample(other, derive(stream, redraw))
        finish(other)
        _greedy_values(other, network, values)
        for seat in range(state.players):
            luck[seat] -= values[seat] / (redraws + 1)


@kernel
def _greedy_values(state: State, network: Network, values: Array) -> None:
    moves = scratch(MAX_MOVES, np.int64)
    if state.ending == PLAYING:
        best_move(state, moves[: useful_moves(state, moves)], network, values)
    else:
        appraise(state, network, values)


@kernel
def lambda_returns(
    end: State,
    network: Network,
    params: Hyperparameters,
    seats: Array,
    cut: Array,
    luck: Array,
    targets: Array,
) -> None:
    """Turn `targets` into lambda-returns.

    A random move cuts the trace, so that they stay on-policy. So does an exact value.
    """
    returns, greedy = scratch(MAX_SEATS, np.float32), scratch(MAX_SEATS, np.float32)
    appraise(end, network, returns)
    for step in range(len(seats) - 1, -1, -1):
        target = targets[step]
        for seat in range(end.players):
            greedy[seat] = target[seat]
            returns[seat] -= luck[step * MAX_SEATS + seat]  # a control variate, of mean zero
        target[MAX_SEATS] = 1
        for ahead in range(end.players):
            target[ahead] = returns[(seats[step] + ahead) % end.players]
            target[MAX_SEATS] -= target[ahead]
        target[MAX_SEATS] = max(target[MAX_SEATS], 0)
        trace = 0.0 if cut[step] else params.td_lambda
        for seat in range(end.players):
            returns[seat] = params.gamma * (trace * returns[seat] + (1 - trace) * greedy[seat])
