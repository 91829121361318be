"""`mcts:N`, the yardstick that does not learn: UCT with N playouts a move. Its play is frozen.

Positions share a transposition table, chance is sampled anew for each playout, and playouts are
greedy with 30% random moves.
"""

from typing import NamedTuple

import numpy as np

from faceup.agents.base import Policy, checked_batch
from faceup.agents.hash_table import EMPTY, find_slot, new_keys
from faceup.agents.thirteen.baselines import greedy_among
from faceup.agents.thirteen.endgame import position_key
from faceup.games.rng import below, derive, uniform
from faceup.games.state import MAX_MOVES, PLAYING, Array, State
from faceup.games.thirteen import rules
from faceup.jit import clone, kernel, scratch

EXPLORATION = 0.7
RANDOM_SHARE = 0.3
MAX_DEPTH = 512
EDGES_A_NODE = 12  # on average; a tree that fills its edges stops growing


class Tree(NamedTuple):
    keys: np.ndarray
    first_edge: np.ndarray  # by slot; a node's edges are its legal moves, in order
    visits: np.ndarray  # by edge
    wins: np.ndarray


class MctsPolicy(Policy):
    searches = compiled = True

    def __init__(self, playouts: int) -> None:
        self.playouts = playouts

    def act(self, states: np.ndarray, seeds: np.ndarray) -> np.ndarray:
        states, seeds = checked_batch(states, seeds, rules.STATE)
        keys, edges = new_keys(self.playouts), self.playouts * EDGES_A_NODE + 2 * MAX_MOVES
        tree = Tree(keys, *(np.empty(n, np.int32) for n in (len(keys), edges, edges)))
        chosen = [_search(*pair, self.playouts, tree) for pair in zip(states, seeds, strict=True)]
        return np.array(chosen, np.int64)


@kernel
def _search(root: State, seed: int, playouts: int, tree: Tree) -> int:
    moves = scratch(MAX_MOVES, np.int64)
    count = rules.legal_moves(root, moves)
    if count == 1:
        return int(moves[0])
    tree.keys.fill(EMPTY)
    edges = 0
    for playout in range(playouts):
        edges = _play_once(root, derive(seed, playout), tree, edges)
    best = 0
    for edge in range(count):  # the root's edges come first
        if (tree.visits[edge], tree.wins[edge]) > (tree.visits[best], tree.wins[best]):
            best = edge
    return int(moves[best])


@kernel
def _play_once(root: State, stream: int, tree: Tree, edges: int) -> int:
    """Descend, add one node, play to the end and credit the winner. Returns the edges in use."""
    state = clone(root)
    rules.resample(state, stream)
    moves = scratch(MAX_MOVES, np.int64)
    path, movers = scratch(MAX_DEPTH, np.int64), scratch(MAX_DEPTH, np.int64)
    depth, grown = 0, False
    while state.ending == PLAYING and not grown and depth < MAX_DEPTH:
        count = rules.legal_moves(state, moves)
        choice = 0
        if count > 1:
            key = position_key(state)
            slot = find_slot(tree.keys, key)
            if tree.keys[slot] == EMPTY:
                if edges + count > len(tree.visits):
                    break
                tree.keys[slot], tree.first_edge[slot] = key, edges
                tree.visits[edges : edges + count].fill(0)
                tree.wins[edges : edges + count].fill(0)
                edges, grown = edges + count, True
            first = tree.first_edge[slot]
            choice = _most_promising(tree.visits[first : first + count], tree.wins[first:])
            path[depth], movers[depth] = first + choice, state.seat
            depth += 1
        rules.play(state, moves[choice])
    _play_out(state, derive(stream, 1))
    for step in range(depth):
        tree.visits[path[step]] += 1
        tree.wins[path[step]] += movers[step] == state.winner
    return edges


@kernel
def _most_promising(visits: Array, wins: Array) -> int:
    tried = 0
    for edge in range(len(visits)):
        if visits[edge] == 0:
            return edge
        tried += visits[edge]
    log_tried = np.log(tried)
    best, best_bound = 0, -1.0
    for edge in range(len(visits)):
        bound = wins[edge] / visits[edge] + EXPLORATION * np.sqrt(log_tried / visits[edge])
        if bound > best_bound:
            best, best_bound = edge, bound
    return best


@kernel
def _play_out(state: State, stream: int) -> None:
    moves = scratch(MAX_MOVES, np.int64)
    while state.ending == PLAYING:
        count = rules.legal_moves(state, moves)
        if count > 1 and uniform(stream, 2 * state.moves) < RANDOM_SHARE:
            move = moves[below(stream, 2 * state.moves + 1, count)]
        else:
            move = greedy_among(state, moves, count)
        rules.play(state, move)
