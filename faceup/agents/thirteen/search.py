"""The search that plays 13 under any rules, with or without a network to guide it.

The moves at hand are compared by sequential halving: each round gives them all the same playouts,
and drops the worse half. Below them the playouts share a tree, in which a position first makes its
`quick_move`, and tries the others as it is visited more. So the rules of thumb only save time:
where house rules make them wrong, the tree finds that out.

It uses only arithmetic that JavaScript repeats exactly, and no seed: a position has one answer.
"""

import math
from typing import NamedTuple

import numpy as np

from faceup.agents.base import Advice, Policy, as_batch, check_states, checked_batch
from faceup.agents.hash_table import EMPTY, find_slot, new_keys
from faceup.agents.mcts import EDGES_A_NODE, MAX_DEPTH
from faceup.agents.ranking import sort_by_value
from faceup.agents.thirteen import quick_play
from faceup.agents.thirteen.lost import hopeful_moves, is_hopeless
from faceup.agents.thirteen.quick_play import Outlook, goes_on, outlook_from, play, quick_move
from faceup.agents.value_network import ValuePolicy
from faceup.errors import OpponentError
from faceup.games import Game
from faceup.games.state import MAX_MOVES, MAX_SEATS, PLAYING, Array, State
from faceup.games.thirteen import rules
from faceup.games.thirteen.moves import RANKS
from faceup.jit import clone, dot, kernel, scratch

PLAYOUTS_A_MOVE, MOST_PLAYOUTS = 400, 3000  # for one choice, at an effort of 1
MOST_STEPS = 50_000  # the moves of all those playouts, which bounds the time in a long game
VALUE_PLAYOUTS = 200  # for the value of a position
WEIGHT, SOLO_WEIGHT = 0.5, 2.0  # of a network's opinion, beside 1 for the playouts'

EXPLORATION = 0.5
QUICK_VISITS = 2  # those in which a position makes only its `quick_move`
_TIE = 1e-6

# Numbers that look random, one for each rank: the powers of a multiplier, modulo a prime.
_KEYS = np.array([pow(48271, power + 2, 2**31 - 1) for power in range(2 * RANKS)], np.int32)
_TABLE_KEYS, _DECK_KEYS = _KEYS[:RANKS].copy(), _KEYS[RANKS:].copy()


class Tree(NamedTuple):
    keys: np.ndarray
    first_edge: np.ndarray  # by slot; a node's edges are its legal moves, in order
    quick_edge: np.ndarray  # by slot, from its first edge
    visits: np.ndarray  # by edge
    results: np.ndarray  # summed, for the edge's mover
    edges_used: np.ndarray  # one number


class SearchPolicy(Policy):
    """Makes the move that the search values most.

    Args:
        guide: A value network.
        weight: How much its opinion of a move counts, beside 1 for the playouts'.
        effort: What the playouts of `expert` are multiplied by.
    """

    searches = compiled = True

    def __init__(self, guide: ValuePolicy, weight: float, effort: int = 1) -> None:
        self.guide, self.weight, self.effort, self.file = guide, weight, effort, guide.file

    def act(self, states: np.ndarray, seeds: np.ndarray) -> np.ndarray:
        states, _ = checked_batch(states, seeds, rules.STATE)
        return np.array([self._choose(state) for state in states], np.int64)

    def advise(self, game: Game, seed: int) -> list[Advice]:
        check_states(game.states, rules.STATE)
        moves = [move for move in game.legal_actions() if not is_hopeless(game.state, move)]
        values = dict(zip(moves, self.move_values(game.state, moves), strict=True))
        return [Advice(game.MOVES[move], values.get(move, 0.0)) for move in game.legal_actions()]

    def values(self, states: np.ndarray) -> np.ndarray:
        states = as_batch(states)
        if states.ndim != 1 or states.dtype != rules.STATE:
            raise OpponentError("expected an array of states of the game that this policy plays")
        values = np.zeros((len(states), states["players"].max(initial=1)))
        _average_playouts(states, quick_play.winning_heaps(), values)
        if self.weight:
            values = (values + self.weight * self.guide.values(states)) / (1 + self.weight)
        return values.astype(np.float32)

    def move_values(self, state: State, moves: list[int]) -> list[float]:
        """The mover's chance of winning after each of these moves. The best's is the surest."""
        if not moves:
            return []
        opinions = self.guide.move_values(state, moves) if self.weight else [0.0] * len(moves)
        playouts = self.effort * min(PLAYOUTS_A_MOVE * len(moves), MOST_PLAYOUTS)
        playouts *= min(int(state["decks"]), 2)  # a long game has many playouts that are cut short
        values = np.empty(len(moves))
        _sequential_halving(
            state,
            np.array(moves),
            np.array(opinions),
            float(self.weight),
            playouts,
            self.effort * MOST_STEPS,
            _new_tree(playouts),
            quick_play.winning_heaps(),
            values,
        )
        return list(values.clip(0).tolist())

    def _choose(self, state: State) -> int:
        moves = hopeful_moves(state)
        return moves[np.argmax(self.move_values(state, moves))] if len(moves) > 1 else moves[0]


Expert = ValuePolicy | SearchPolicy


def searching(network: ValuePolicy, game: Game, always: bool) -> Expert:
    """How a file that may search plays by the rules of a `game`.

    Alone, playouts seldom win and so tell little, and a network knows much that holds under most
    rules. With others, one that has not learnt the rules is worse than none.
    """
    unlearnt = set() if always else set(network.file.unlearnt_rules(game))
    if not always and not unlearnt:
        return network
    if game.players > 1:
        return SearchPolicy(network, 0 if unlearnt else WEIGHT)
    return SearchPolicy(network, 0 if unlearnt & {"players", "decks", "solo_win"} else SOLO_WEIGHT)


def _new_tree(nodes: int) -> Tree:
    keys, edges = new_keys(nodes + MAX_MOVES), EDGES_A_NODE * nodes
    first_edge, quick_edge = np.empty((2, len(keys)), np.int32)
    visits, results = np.zeros(edges, np.int32), np.zeros(edges)
    return Tree(keys, first_edge, quick_edge, visits, results, np.zeros(1, np.int64))


# ---- The moves at hand


@kernel
def _sequential_halving(
    root: State,
    moves: Array,
    opinions: Array,
    weight: float,
    playouts: int,
    most_steps: int,
    tree: Tree,
    winning: Array,
    values: Array,
) -> None:
    """Write each move's value. None that was dropped gets as much as the one that is left."""
    totals, ranking = scratch(MAX_MOVES, np.float64), scratch(MAX_MOVES, np.int64)
    for place in range(len(moves)):
        totals[place], ranking[place] = 0, place
    outlook, quick = outlook_from(root), quick_move(root, 0, winning)
    count, played, rounds = len(moves), 0, 1
    while 1 << rounds < count:
        rounds += 1
    for _ in range(rounds):
        goal, steps = played + max(playouts // (rounds * count), 1), 0
        while played < goal and steps < most_steps // rounds:
            for place in ranking[:count]:
                result, length = _try_move(root, moves[place], played, outlook, tree, winning)
                totals[place] += result
                steps += length
            played += 1
        for place in ranking[:count]:
            values[place] = (totals[place] / played + weight * opinions[place]) / (1 + weight)
            if moves[place] != quick:
                values[place] -= _TIE
        sort_by_value(ranking[:count], values)
        count = (count + 1) // 2
    values[ranking[0]] = max(values[ranking[0]], _TIE)
    for place in ranking[1 : len(moves)]:
        values[place] = min(values[place], values[ranking[0]] - _TIE)


# ---- The tree below them


@kernel
def _try_move(
    root: State, move: int, playout: int, outlook: Outlook, tree: Tree, winning: Array
) -> tuple[float, int]:
    """Descend, add one node, play on and credit the movers. Returns the result and the steps."""
    state, moves = clone(root), scratch(MAX_MOVES, np.int64)
    path, movers = scratch(MAX_DEPTH, np.int64), scratch(MAX_DEPTH, np.int64)
    play(state, move, playout)
    depth, grown = 0, False
    while goes_on(state, outlook) and not grown and depth < MAX_DEPTH:
        count, choice = rules.legal_moves(state, moves), 0
        if count > 1:
            key = _node_key(state, count)
            slot = find_slot(tree.keys, key)
            if tree.keys[slot] == EMPTY:
                if tree.edges_used[0] + count > len(tree.visits):
                    break
                _add_node(tree, slot, key, moves[:count], quick_move(state, playout, winning))
                grown = True
            choice = _most_promising(tree, slot, count)
            path[depth], movers[depth] = tree.first_edge[slot] + choice, state.seat
            depth += 1
        play(state, moves[choice], playout)
    results = scratch(MAX_SEATS, np.float64)
    quick_play.play_on(state, playout, outlook, winning, results)
    for step in range(depth):
        tree.visits[path[step]] += 1
        tree.results[path[step]] += results[movers[step]]
    return results[root.seat], state.moves - root.moves


@kernel
def _node_key(state: State, moves: int) -> int:
    """A hash of the cards, uses and scores. Two positions that share one have as many `moves`."""
    key = ((state.pairs * 3 + state.rescues) * 3 + state.recalls) * 2 + state.set_made
    key = key * MAX_SEATS + state.seat
    for seat in range(state.players):
        key = (key * 1_000_003 + 2 * state.scores[seat] + state.out[seat]) & 0xFFFFFFFF
    key += dot((state.table,), _TABLE_KEYS) + dot((state.deck,), _DECK_KEYS)
    return int(moves << 33 | (key & 0xFFFFFFFF) << 1)


@kernel
def _add_node(tree: Tree, slot: int, key: int, moves: Array, quick: int) -> None:
    tree.keys[slot], tree.first_edge[slot] = key, tree.edges_used[0]
    tree.edges_used[0] += len(moves)
    for place, move in enumerate(moves):
        if move == quick:
            tree.quick_edge[slot] = place


@kernel
def _most_promising(tree: Tree, slot: int, count: int) -> int:
    """An upper confidence bound, in which a move starts with one visit at the position's mean."""
    first, quick = tree.first_edge[slot], tree.quick_edge[slot]
    visits, total = 0, 0.0
    for edge in range(first, first + count):
        visits += tree.visits[edge]
        total += tree.results[edge]
    if visits < QUICK_VISITS:
        return int(quick)
    # A fourth root stands in for the usual root of a logarithm, which no two languages agree on.
    mean, reach = total / visits, EXPLORATION * math.sqrt(math.sqrt(visits))
    best, best_bound = 0, -1.0
    for place in range(count):
        tries = tree.visits[first + place] + 1
        bonus = (reach if place == quick else reach / 2) / math.sqrt(tries)
        bound = (tree.results[first + place] + mean) / tries + bonus
        if bound > best_bound:
            best, best_bound = place, bound
    return best


# ---- The value of a position


@kernel
def _average_playouts(states: Array, winning: Array, values: Array) -> None:
    results = scratch(MAX_SEATS, np.float64)
    for row, start in enumerate(states):
        outlook = outlook_from(start) if start.ending == PLAYING else Outlook(0, 0.0)
        for playout in range(VALUE_PLAYOUTS):
            state = clone(start)
            quick_play.turn_cards(state, playout)
            quick_play.play_on(state, playout, outlook, winning, results)
            for seat in range(start.players):
                values[row, seat] += results[seat] / VALUE_PLAYOUTS
