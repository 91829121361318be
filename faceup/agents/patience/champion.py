"""`champion` for patience: try each move in imagined pools, and let the network play on.

All moves meet the same pools, so luck cancels from their differences. A round is one shuffle of
the unseen cards in each of its rotations, so that every card is drawn first once. When no card is
unseen, the solver takes over, since it then knows no more than the player.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from faceup.agents.base import Advice, KernelPolicy, as_batch
from faceup.agents.patience.solver import solve
from faceup.agents.ranking import sort_by_value
from faceup.agents.valuation import Network, appraise, appraise_move, choose_by_value
from faceup.agents.value_network import as_advice
from faceup.games import Game, game_at
from faceup.games.patience import rules
from faceup.games.patience.useful import useful_moves
from faceup.games.rng import checked_seed, derive
from faceup.games.state import MAX_MOVES, MAX_SEATS, NOTHING, PLAYING, Array, State
from faceup.jit import clone, kernel, scratch

SAME = 1e-6  # values this close are taken to be of one position, reached in two ways
_LONGEST_PLAYOUT = 400  # in moves


class Effort(NamedTuple):
    nodes: int  # positions played through for one choice; the last round may go over
    draws: int  # how many unseen cards a playout turns
    decay: float  # the weight of each draw's estimate, as a share of the one before
    margin: float  # a move this far behind the best is not tried further
    settled: float  # from this value up, the network's own choice stands


EFFORT = Effort(nodes=2000, draws=4, decay=0.7, margin=0.05, settled=0.998)
ADVICE_ROUNDS = 8
SOLVER_NODES = 5000  # for each move


class Champion(KernelPolicy):
    searches = True

    def __init__(self, network: Network, effort: Effort = EFFORT) -> None:
        super().__init__(act_by_playouts, network, effort, state_type=rules.STATE)
        self.network, self.effort = network, effort

    def act(self, states: np.ndarray, seeds: np.ndarray) -> np.ndarray:
        actions, states = super().act(states, seeds), as_batch(states)
        for row in np.flatnonzero(states["unseen"] == 0):
            game = game_at(states[row])
            useful = game.useful_actions()
            exact = _exact_values(game, useful) if len(useful) > 1 else None
            if exact and exact[useful.index(actions[row])] < max(exact):
                actions[row] = useful[np.argmax(exact)]
        return actions

    def advise(self, game: Game, seed: int) -> list[Advice]:
        self.check(game.states)
        if not game.state["unseen"] and (exact := _exact_values(game, game.legal_actions())):
            return [replace(advice, exact=True) for advice in as_advice(game, exact)]
        seed = checked_seed(seed)
        moves = np.array(game.legal_actions())
        values = np.zeros(MAX_MOVES)
        for rounds in range(ADVICE_ROUNDS):
            add_round(game.state, moves, values, rounds, seed, self.network, self.effort)
        return as_advice(game, values[moves].tolist())


def _exact_values(game: Game, actions: list[int]) -> list[float] | None:
    """The best result after each action, if the solver can prove them all."""
    values = []
    for action in actions:
        best = after = game.afterstate(action)
        if not after.over:
            solution = solve(after, SOLVER_NODES, mask="useful")
            if not (solution.proved and solution.best):
                return None
            best = solution.best
        values.append(float(rules.result(best.state, 0)))
    return values


@kernel
def act_by_playouts(
    states: Array, seeds: Array, actions: Array, network: Network, effort: Effort
) -> None:
    for index in range(len(states)):
        actions[index] = _choose(states[index], seeds[index], network, effort)


@kernel
def _choose(state: State, seed: int, network: Network, effort: Effort) -> int:
    moves, values = scratch(MAX_MOVES, np.int64), scratch(MAX_MOVES, np.float64)
    count = useful_moves(state, moves)
    if count == 1:
        return int(moves[0])
    estimate = scratch(MAX_SEATS, np.float32)
    for move in moves[:count]:
        appraise_move(state, move, network, estimate)
        values[move] = estimate[0]
    count = _shortlist(moves[:count], values, effort.margin)
    nodes = rounds = 0
    worth_a_search = values[moves[0]] < effort.settled
    while worth_a_search and count > 1 and nodes < effort.nodes:
        nodes += add_round(state, moves[:count], values, rounds, seed, network, effort)
        rounds += 1
        count = _shortlist(moves[:count], values, effort.margin / (1 + rounds))
        worth_a_search = state.unseen > 2  # or one round has tried every order
    return int(moves[0])


@kernel
def _shortlist(moves: Array, values: Array, margin: float) -> int:
    """Bring to the front, best first, one move for each value within `margin` of the best."""
    sort_by_value(moves, values)
    count = 1
    for move in moves[1:]:
        if values[moves[0]] - margin <= values[move] < values[moves[count - 1]] - SAME:
            moves[count] = move
            count += 1
    return count


@kernel
def add_round(
    state: State,
    moves: Array,
    values: Array,
    rounds: int,
    seed: int,
    network: Network,
    effort: Effort,
) -> int:
    """Fold a round into each `values[move]`, a mean of earlier `rounds`. Returns the nodes used."""
    pools, nodes = max(1, state.unseen), 0
    for move in moves:
        start = clone(state)
        rules.resample(start, derive(seed, rounds))
        rules.begin(start, move)
        nodes += _play_to_a_draw(start, network)
        total = 0.0
        for _ in range(pools):
            value, played = _play_out(start, network, effort)
            total += value
            nodes += played
            _rotate_unseen(start)
        values[move] = (rounds * values[move] + total / pools) / (rounds + 1)
    return nodes


@kernel
def _play_out(start: State, network: Network, effort: Effort) -> tuple[float, int]:
    """A weighted mean of the network's estimates before each draw, and the nodes used."""
    state, estimate = clone(start), scratch(MAX_SEATS, np.float32)
    value, weight, nodes = 0.0, 1.0, 0
    for draw in range(1, effort.draws + 1):
        rules.finish(state)
        nodes += 1 + _play_to_a_draw(state, network)
        appraise(state, network, estimate)
        if state.ending != PLAYING or draw == effort.draws:
            break
        value += weight * (1 - effort.decay) * estimate[0]
        weight *= effort.decay
    return value + weight * estimate[0], nodes


@kernel
def _play_to_a_draw(state: State, network: Network) -> int:
    """Play the network's moves until an unseen card is due, and return how many that took."""
    played = 0
    while state.ending == PLAYING and state.pending == NOTHING and played < _LONGEST_PLAYOUT:
        rules.begin(state, choose_by_value(state, network))
        played += 1
    return played


@kernel
def _rotate_unseen(state: State) -> None:
    for place in range(state.stock_size - state.unseen, state.stock_size - 1):
        state.stock[place], state.stock[place + 1] = state.stock[place + 1], state.stock[place]
