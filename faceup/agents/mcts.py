"""`mcts:N`, the yardstick that does not learn: UCT with N playouts a move. Its play is frozen.

Positions share a transposition table, and chance is sampled anew for each playout. It tries only
the useful moves, and seeks the game's result.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from faceup.agents.base import Policy, checked_batch
from faceup.agents.hash_table import EMPTY, find_slot, new_keys
from faceup.games.kernels import play, resample, result, useful_moves
from faceup.games.rng import below, derive
from faceup.games.state import MAX_MOVES, PLAYING, Array, State
from faceup.jit import batch_of, clone, kernel, scratch

EXPLORATION = 0.7
MAX_DEPTH = 512
EDGES_A_NODE = 12  # on average; a tree that fills its edges stops growing


class Tree(NamedTuple):
    keys: np.ndarray
    first_edge: np.ndarray  # by slot; a node's edges are its useful moves, in order
    visits: np.ndarray  # by edge
    results: np.ndarray  # summed, for the edge's mover


@kernel
def _key_of_bytes(state: State) -> int:
    known = clone(state)
    resample(known, 0)  # so that nothing hidden tells two positions apart
    key = 0
    for byte in batch_of(known).view(np.uint8):
        key = derive(key, byte)
    return key | 1


@kernel
def _any_move(state: State, moves: Array, stream: int) -> int:
    return int(moves[below(stream, state.moves, len(moves))])


class MctsPolicy(Policy):
    """The game may give two kernels.

    `position_key(state)` is an odd hash of what the players know, and `playout_move(state, moves,
    stream)` picks one of the useful moves. By default it hashes the whole state, and picks any.
    """

    searches = compiled = True

    def __init__(
        self,
        playouts: int,
        state_type: Any,
        position_key: Callable[..., int] = _key_of_bytes,
        playout_move: Callable[..., int] = _any_move,
    ) -> None:
        self.playouts, self.state_type = playouts, state_type
        self._kernels = position_key, playout_move

    def act(self, states: np.ndarray, seeds: np.ndarray) -> np.ndarray:
        states, seeds = checked_batch(states, seeds, self.state_type)
        keys, edges = new_keys(self.playouts), self.playouts * EDGES_A_NODE + 2 * MAX_MOVES
        tree = Tree(keys, np.empty(len(keys), np.int32), np.empty(edges, np.int32), np.empty(edges))
        chosen = [
            _search(state, seed, self.playouts, tree, *self._kernels)
            for state, seed in zip(states, seeds, strict=True)
        ]
        return np.array(chosen, np.int64)


@kernel
def _search(
    root: State, seed: int, playouts: int, tree: Tree, position_key: Any, playout_move: Any
) -> int:
    moves = scratch(MAX_MOVES, np.int64)
    count = useful_moves(root, moves)
    if count == 1:
        return int(moves[0])
    tree.keys.fill(EMPTY)
    edges = 0
    for playout in range(playouts):
        edges = _play_once(root, derive(seed, playout), tree, edges, position_key, playout_move)
    best = 0
    for edge in range(count):  # the root's edges come first
        if (tree.visits[edge], tree.results[edge]) > (tree.visits[best], tree.results[best]):
            best = edge
    return int(moves[best])


@kernel
def _play_once(
    root: State, stream: int, tree: Tree, edges: int, position_key: Any, playout_move: Any
) -> int:
    """Descend, add one node, play to the end and credit the movers. Returns the edges in use."""
    state = clone(root)
    resample(state, stream)
    moves = scratch(MAX_MOVES, np.int64)
    path, movers = scratch(MAX_DEPTH, np.int64), scratch(MAX_DEPTH, np.int64)
    depth, grown = 0, False
    while state.ending == PLAYING and not grown and depth < MAX_DEPTH:
        count = useful_moves(state, moves)
        choice = 0
        if count > 1:
            key = position_key(state)
            slot = find_slot(tree.keys, key)
            if tree.keys[slot] == EMPTY:
                if edges + count > len(tree.visits):
                    break
                tree.keys[slot], tree.first_edge[slot] = key, edges
                tree.visits[edges : edges + count].fill(0)
                tree.results[edges : edges + count].fill(0)
                edges, grown = edges + count, True
            first = tree.first_edge[slot]
            choice = _most_promising(tree.visits[first : first + count], tree.results[first:])
            path[depth], movers[depth] = first + choice, state.seat
            depth += 1
        play(state, moves[choice])
    luck = derive(stream, 1)
    while state.ending == PLAYING:
        play(state, playout_move(state, moves[: useful_moves(state, moves)], luck))
    for step in range(depth):
        tree.visits[path[step]] += 1
        tree.results[path[step]] += result(state, movers[step])
    return edges


@kernel
def _most_promising(visits: Array, results: Array) -> int:
    tried = 0
    for edge in range(len(visits)):
        if visits[edge] == 0:
            return edge
        tried += visits[edge]
    log_tried = np.log(tried)
    best, best_bound = 0, -1.0
    for edge in range(len(visits)):
        bound = results[edge] / visits[edge] + EXPLORATION * np.sqrt(log_tried / visits[edge])
        if bound > best_bound:
            best, best_bound = edge, bound
    return best
