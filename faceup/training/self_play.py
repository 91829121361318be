"""Playing games with a value network, and working out what it should have said. No torch here."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from faceup.agents.features import candidates, describe
from faceup.agents.valuation import (
    OUTPUTS,
    Network,
    appraise,
    appraise_move,
    best_move,
    choose_by_value,
)
from faceup.agents.value_network import lay_out
from faceup.games.kernels import begin, deal, finish, resample
from faceup.games.rng import below, derive, uniform
from faceup.games.state import MAX_MOVES, MAX_SEATS, NOBODY, NOTHING, PLAYING, Array, State
from faceup.jit import clone, kernel, scratch

LONGEST_GAME = 1024  # in moves; a longer one is cut off, and valued where it stands
_LUCK_ROOM = LONGEST_GAME * MAX_SEATS


class Style(NamedTuple):
    trace: float  # TD's lambda
    discount: float
    exploration: float  # the share of moves made at random
    redraws: int  # how many other outcomes of chance are valued, to take luck out of the targets


@dataclass(frozen=True)
class Shard:
    """Some self-play that any worker can do."""

    game: str
    blanks: np.ndarray  # the rules to draw from
    tensors: dict[str, np.ndarray]
    rival: dict[str, np.ndarray] | None  # a frozen network that takes the other seats
    style: Style
    steps: int
    seed: int


def play_shard(shard: Shard) -> tuple[np.ndarray, np.ndarray]:
    """At least `steps` afterstates from whole games: their features, and their target outputs."""
    network = lay_out(shard.game, shard.tensors)
    rival = lay_out(shard.game, shard.rival) if shard.rival else network
    room = shard.steps + LONGEST_GAME
    levels = np.empty((room, len(network.first_row) - 1), np.uint8)
    targets = np.zeros((room, OUTPUTS), np.float32)
    count = _play_games(
        shard.blanks, network, rival, bool(shard.rival), shard.style, shard.seed, levels, targets
    )
    return levels[:count], targets[:count]


@kernel
def _play_games(
    blanks: Array,
    network: Network,
    rival: Network,
    has_rival: bool,
    style: Style,
    seed: int,
    levels: Array,
    targets: Array,
) -> int:
    count = games = 0
    while count + LONGEST_GAME < len(levels):
        stream = derive(seed, games)
        state = clone(blanks[below(stream, -1, len(blanks))])
        deal(state, stream)
        learner = games % state.players if has_rival else NOBODY
        count += _play_game(
            state,
            network,
            rival,
            learner,
            style,
            derive(stream, -2),
            levels[count:],
            targets[count:],
        )
        games += 1
    return count


@kernel
def _play_game(
    state: State,
    network: Network,
    rival: Network,
    learner: int,
    style: Style,
    stream: int,
    levels: Array,
    targets: Array,
) -> int:
    """Play one game. Row i of `targets` first holds the best value on offer before move i."""
    moves = scratch(MAX_MOVES, np.int64)
    seats, explored = scratch(LONGEST_GAME, np.int8), scratch(LONGEST_GAME, np.int8)
    luck = scratch(_LUCK_ROOM, np.float32)  # by step, and then by seat
    step = 0
    while state.ending == PLAYING and step < LONGEST_GAME:
        explored[step] = False
        if learner == NOBODY or learner == state.seat:
            count = candidates(state, moves)
            move = best = best_move(state, moves[:count], network, targets[step])
            if uniform(stream, 2 * step) < style.exploration:
                move = moves[below(stream, 2 * step + 1, count)]
                explored[step] = move != best
        else:
            move = choose_by_value(state, rival)
            appraise_move(state, move, network, targets[step])
        begin(state, move)
        describe(state, network.tables, levels[step])
        seats[step] = state.seat
        _let_chance_speak(
            state, network, style.redraws, derive(stream, -1 - step), luck[step * MAX_SEATS :]
        )
        step += 1
    _look_back(state, network, style, seats[:step], explored, luck, targets)
    return step


@kernel
def _let_chance_speak(
    state: State, network: Network, redraws: int, stream: int, luck: Array
) -> None:
    """Finish a move. Its luck is how much better that went than the mean of several outcomes."""
    luck[:MAX_SEATS].fill(0)
    pending, values = clone(state), scratch(MAX_SEATS, np.float32)
    finish(state)
    if pending.pending == NOTHING or not redraws:
        return
    _best_on_offer(state, network, values)
    for seat in range(state.players):
        luck[seat] = values[seat] * redraws / (redraws + 1)
    for redraw in range(redraws):
        other = clone(pending)
        resample(other, derive(stream, redraw))
        finish(other)
        _best_on_offer(other, network, values)
        for seat in range(state.players):
            luck[seat] -= values[seat] / (redraws + 1)


@kernel
def _best_on_offer(state: State, network: Network, values: Array) -> None:
    moves = scratch(MAX_MOVES, np.int64)
    if state.ending == PLAYING:
        best_move(state, moves[: candidates(state, moves)], network, values)
    else:
        appraise(state, network, values)


@kernel
def _look_back(
    end: State,
    network: Network,
    style: Style,
    seats: Array,
    explored: Array,
    luck: Array,
    targets: Array,
) -> None:
    """Turn `targets` into lambda-returns. A random move cuts the trace, so they stay on-policy."""
    returns, on_offer = scratch(MAX_SEATS, np.float32), scratch(MAX_SEATS, np.float32)
    appraise(end, network, returns)
    for step in range(len(seats) - 1, -1, -1):
        target = targets[step]
        for seat in range(end.players):
            on_offer[seat] = target[seat]
            returns[seat] -= luck[step * MAX_SEATS + seat]  # which averages nothing
        target[MAX_SEATS] = 1
        for ahead in range(end.players):
            target[ahead] = returns[(seats[step] + ahead) % end.players]
            target[MAX_SEATS] -= target[ahead]
        target[MAX_SEATS] = max(target[MAX_SEATS], 0)
        trace = 0.0 if explored[step] else style.trace
        for seat in range(end.players):
            returns[seat] = style.discount * (trace * returns[seat] + (1 - trace) * on_offer[seat])
