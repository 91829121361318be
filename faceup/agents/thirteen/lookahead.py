"""A best-first search over moves and chance, guided by a value network.

A node is a position with a player to move, and is worth its best move. A move is first worth what
the network says of its afterstate. That estimate then gives way to the position the move leads
to or, where chance has a part, to the mean over the outcomes sampled so far.
"""

from typing import NamedTuple

import numpy as np

from faceup.agents.thirteen.keys import EMPTY, find_slot, position_key, table_length
from faceup.agents.valuation import Network, appraise, appraise_move
from faceup.games.rng import derive
from faceup.games.state import MAX_MOVES, MAX_SEATS, PLAYING, Array, State
from faceup.games.thirteen import rules
from faceup.games.thirteen.moves import FILL, RECALL
from faceup.jit import clone, kernel, scratch

MAX_DEPTH = 256

EDGE = np.dtype([("values", np.float32, MAX_SEATS), ("visits", np.int32), ("move", np.int32)])


class Tree(NamedTuple):
    keys: np.ndarray
    spans: np.ndarray  # by slot: where a node's edges start and stop
    edges: np.ndarray  # the root's come first
    tune: np.ndarray


def new_tree(nodes: int, tune) -> Tree:
    slots = table_length(nodes + MAX_MOVES)
    edges = np.empty(nodes + MAX_MOVES, EDGE)
    return Tree(np.zeros(slots, np.int64), np.empty((slots, 2), np.int32), edges, tune)


@kernel
def search(root: State, seed: int, network: Network, tree: Tree) -> None:
    """Grow the tree until its edges are used up, each of which costs one run of the network."""
    used, nodes = 0, len(tree.edges) - MAX_MOVES
    for descent in range(nodes):
        used = _descend(root, derive(seed, descent), network, tree, used)
        if used >= nodes:
            return


@kernel
def _descend(root: State, stream: int, network: Network, tree: Tree, used: int) -> int:
    state = clone(root)
    rules.resample(state, stream)
    slots, taken = scratch(MAX_DEPTH, np.int64), scratch(MAX_DEPTH, np.int64)
    movers = scratch(MAX_DEPTH, np.int64)
    values = scratch(MAX_SEATS, np.float32)
    values.fill(0)
    depth = 0
    while True:
        if state.ending != PLAYING or depth == MAX_DEPTH:
            appraise(state, network, values)
            break
        key = position_key(state)
        slot = find_slot(tree.keys, key)
        is_new = tree.keys[slot] == EMPTY
        if is_new:
            tree.keys[slot], tree.spans[slot, 0] = key, used
            tree.spans[slot, 1] = used = used + _expand(state, network, tree.edges[used:])
        edges = tree.edges[tree.spans[slot, 0] : tree.spans[slot, 1]]
        if is_new:
            _best_values(edges, state.seat, values)
            break
        choice = _most_promising(edges, state.seat, tree.tune[0] if depth else tree.tune[1])
        slots[depth], taken[depth], movers[depth] = slot, choice, state.seat
        rules.play(state, edges[choice].move)
        depth += 1
    for step in range(depth - 1, -1, -1):
        edges = tree.edges[tree.spans[slots[step], 0] : tree.spans[slots[step], 1]]
        _revise(edges[taken[step]], values, tree.tune[2], tree.tune[3])
        _best_values(edges, movers[step], values)
    return used


@kernel
def _expand(state: State, network: Network, edges: Array) -> int:
    moves, values = scratch(MAX_MOVES, np.int64), scratch(MAX_SEATS, np.float32)
    values.fill(0)
    count = rules.legal_moves(state, moves)
    for number in range(count):
        edge = edges[number]
        edge.move, edge.visits = moves[number], 0
        appraise_move(state, moves[number], network, values)
        for seat in range(MAX_SEATS):
            edge.values[seat] = values[seat]
    return count


@kernel
def _most_promising(edges: Array, seat: int, exploration: float) -> int:
    tried = 1
    for edge in edges:
        tried += edge.visits
    spread = exploration * np.sqrt(np.log(tried))
    best, best_bound = 0, -1.0
    for number, edge in enumerate(edges):
        bound = edge.values[seat] + spread / np.sqrt(1 + edge.visits)
        if bound > best_bound:
            best, best_bound = number, bound
    return best


@kernel
def _revise(edge: State, values: Array, trust: float, recency: float) -> None:
    edge.visits += 1
    by_chance = edge.move == FILL or edge.move == RECALL
    weight = recency / (edge.visits + trust) if by_chance else 1.0
    for seat in range(MAX_SEATS):
        edge.values[seat] += weight * (values[seat] - edge.values[seat])


@kernel
def _best_values(edges: Array, seat: int, values: Array) -> None:
    best = 0
    for number, edge in enumerate(edges):
        if edge.values[seat] > edges[best].values[seat]:
            best = number
    for other in range(MAX_SEATS):
        values[other] = edges[best].values[other]
