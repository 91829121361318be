"""Self-play with a value network, and the TD(lambda) targets of its afterstates. No torch here."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from faceup.agents.features import chosen_version, describe, features_read, solve_if_near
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
from faceup.games import Game, game_at
from faceup.games.array import states_of
from faceup.games.kernels import begin, deal, finish, play, resample, useful_moves
from faceup.games.rng import below, checked_seed, derive, uniform
from faceup.games.state import MAX_MOVES, MAX_SEATS, NOBODY, NOTHING, PLAYING, Array, State
from faceup.jit import assign, clone, kernel, scratch
from faceup.training.settings import TDSettings

LONGEST_GAME = 1024  # in moves; a longer one is cut off, and valued where it stands
_LUCK_ROOM = LONGEST_GAME * MAX_SEATS
_RULES, _MOVES, _WHETHER_TO_SKIP, _SKIP = -1, -2, -3, -4  # counters of a game's random stream


class Hyperparameters(NamedTuple):
    """Those of the `TDSettings` that kernels read."""

    td_lambda: float
    gamma: float
    exploration: float
    exploring_starts: float
    redraws: int
    solver_nodes: int


def afterstate_targets(
    games: Sequence[Game],
    weights: Mapping[str, Any],
    options: TDSettings,
    seed: int | None = None,
    against: Mapping[str, Any] | None = None,
) -> tuple[np.ndarray, np.ndarray]:
    """Play whole games with a value network, in compiled code, and say what it should learn.

    This is all the self-play of our `td` learner, which only fits its network to the answer.

    Args:
        games: Each game that is played is dealt anew, by the rules of one of these.
        weights: Those of an `afterstate-value` network: arrays or tensors, named
            `layers.0.weight`, `layers.0.bias` and so on, as in an opponent file.
        options: How to explore and to make the targets. At least `shard_steps` moves are played.
        seed: Decides the deals and every random choice. By default it is fresh.
        against: The weights of another network, which takes all the seats but one.

    Returns:
        A row for each move: its afterstate's `faceup.envs.features`, and the TD(lambda) target for
        the softmax of the network's outputs.
    """
    blanks, options = states_of(games), TDSettings.model_validate(options)
    network = _network(blanks, weights)
    room = options.shard_steps + LONGEST_GAME
    levels = np.empty((room, len(network.first_input)), np.uint8)
    targets = np.zeros((room, OUTPUTS), np.float32)
    count = _play_games(
        blanks,
        network,
        _network(blanks, against) if against else network,
        bool(against),
        Hyperparameters(*(options[name] for name in Hyperparameters._fields)),
        new_table(options.solver_nodes),
        checked_seed(seed),
        levels,
        targets,
    )
    return levels[:count], targets[:count]


def _network(blanks: np.ndarray, weights: Mapping[str, Any]) -> Network:
    """Refuses one whose features are not for these rules, since kernels check no bounds."""
    games = [game_at(blank) for blank in blanks]
    tensors = {name: np.asarray(tensor, np.float32) for name, tensor in weights.items()}
    version = features_read(games[0].name, tensors).VERSION
    chosen_version("the version of the network's features", version, games)
    return value_network(games[0].name, tensors)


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
        state = clone(blanks[below(stream, _RULES, len(blanks))])
        deal(state, stream)
        if uniform(stream, _WHETHER_TO_SKIP) < params.exploring_starts:
            skip_ahead(state, derive(stream, _SKIP))
        learner = games % state.players if has_opponent else NOBODY
        count += _play_game(
            state,
            network,
            opponent,
            learner,
            params,
            solved,
            derive(stream, _MOVES),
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
