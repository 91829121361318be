"""A best-first expectimax search, guided by a value network.

A node is a position. It is first worth what the network says. Once expanded, it is worth its best
move or, if a card is pending, the mean over every card that could come. Chance is never sampled:
one fill's luck is far larger than the network's error, and would drown it.
"""

from typing import Any, NamedTuple

import numpy as np

from faceup.agents.hash_table import EMPTY, find_slot, new_keys
from faceup.agents.mcts import MAX_DEPTH
from faceup.agents.thirteen import endgame
from faceup.agents.thirteen.endgame import add_values, copy_values, list_steps, take_step
from faceup.agents.valuation import Network, appraise
from faceup.games.state import MAX_MOVES, MAX_SEATS, NOTHING, PLAYING, State
from faceup.games.thirteen.moves import RANKS
from faceup.jit import clone, kernel, scratch

EXPLORATION = 0.3
LEAST_VARIANCE = 0.02  # even a value near 0 or 1 is in some doubt
EDGES_A_NODE = 3  # on average; a tree that fills its edges stops growing
_ONE_EXPANSION = RANKS * (MAX_MOVES + 1)  # the most nodes or edges that it can add
_CHANCE = -1  # in place of a node's mover

NODE = np.dtype(
    [
        ("values", np.float32, MAX_SEATS),
        ("visits", np.int32),
        ("first_edge", np.int32),
        ("edges", np.int16),  # none until it is expanded
        ("mover", np.int8),
        ("settled", np.bool_),  # no more search could change its value
    ],
    align=True,
)
EDGE = np.dtype([("node", np.int32), ("step", np.int32), ("odds", np.float32)])  # a move or a card


class Tree(NamedTuple):
    keys: np.ndarray
    node_at: np.ndarray  # by a key's slot
    nodes: np.ndarray  # the root comes first
    edges: np.ndarray
    used: np.ndarray  # nodes, and edges


def move_values(root: State, network: Network, nodes: int) -> list[float]:
    """What each legal move is worth to its mover. A node costs one run of the network."""
    keys = new_keys(nodes + _ONE_EXPANSION)
    tree = Tree(
        keys,
        np.empty(len(keys), np.int32),
        np.empty(nodes + _ONE_EXPANSION, NODE),
        np.empty(EDGES_A_NODE * nodes + _ONE_EXPANSION, EDGE),
        np.zeros(2, np.int64),
    )
    _search(root, network, tree, nodes)
    moves = tree.edges["node"][: tree.nodes[0]["edges"]]
    values: list[float] = tree.nodes["values"][moves, root["seat"]].clip(0, 1).tolist()
    return values


@kernel
def _search(root: State, network: Network, tree: Tree, nodes: int) -> None:
    _expand(root, _node_for(root, network, tree), network, tree)
    for _ in range(nodes):
        if tree.used[0] >= nodes or tree.used[1] >= EDGES_A_NODE * nodes or tree.nodes[0].settled:
            return
        _descend(root, network, tree)


@kernel
def _descend(root: State, network: Network, tree: Tree) -> None:
    """Go down to the leaf that matters most, expand it, and back its value up."""
    state, path = clone(root), scratch(MAX_DEPTH, np.int64)
    depth = at = 0
    while tree.nodes[at].edges and not tree.nodes[at].settled and depth < MAX_DEPTH:
        path[depth] = at
        depth += 1
        edge = tree.edges[_most_promising(tree.nodes[at], tree)]
        take_step(state, edge.step)
        at = edge.node
    if not (tree.nodes[at].edges or tree.nodes[at].settled):
        _expand(state, at, network, tree)
    for step in range(depth - 1, -1, -1):
        _back_up(tree.nodes[path[step]], tree)


@kernel
def _node_for(state: State, network: Network, tree: Tree) -> int:
    """A position's node, which is added if it is new."""
    # Finished games differ only by their winner. Their keys are even, and all others odd.
    key = endgame.position_key(state) if state.ending == PLAYING else 2 * (state.winner + 2)
    slot = find_slot(tree.keys, key)
    if tree.keys[slot] == EMPTY:
        tree.keys[slot], tree.node_at[slot] = key, tree.used[0]
        node = tree.nodes[tree.used[0]]
        tree.used[0] += 1
        node.values.fill(0)
        appraise(state, network, node.values)
        node.visits = node.edges = 0
        node.mover = state.seat if state.pending == NOTHING else _CHANCE
        node.settled = state.ending != PLAYING
    return int(tree.node_at[slot])


@kernel
def _expand(state: State, at: int, network: Network, tree: Tree) -> None:
    """Give a node an edge for each move, or for each card that may come."""
    node, steps, odds = tree.nodes[at], scratch(MAX_MOVES, np.int64), scratch(RANKS, np.float64)
    node.first_edge, node.edges = tree.used[1], list_steps(state, steps, odds)
    tree.used[1] += node.edges
    for number in range(node.edges):
        after, edge = clone(state), tree.edges[node.first_edge + number]
        take_step(after, steps[number])
        edge.node, edge.step = _node_for(after, network, tree), steps[number]
        if node.mover == _CHANCE:
            edge.odds, child = odds[number], tree.nodes[edge.node]
            # The network learns only positions that a move leads to, so it can't judge this one.
            if child.mover != _CHANCE and not (child.edges or child.settled):
                index: Any = np.int64(edge.node)  # a kernel calls itself only with its own types
                _expand(after, index, network, tree)
    _back_up(node, tree)


@kernel
def _most_promising(node: State, tree: Tree) -> int:
    """The edge to follow: a move that may be the best, or a card whose value is most in doubt."""
    best, best_priority = node.first_edge, -1.0
    spread = EXPLORATION * np.sqrt(np.log(1 + node.visits))
    for number in range(node.first_edge, node.first_edge + node.edges):
        child = tree.nodes[tree.edges[number].node]
        if child.settled:
            continue
        chance = child.values[max(node.mover, 0)]
        doubt = np.sqrt(max(0, chance * (1 - chance)) + LEAST_VARIANCE)
        if node.mover == _CHANCE:
            priority = tree.edges[number].odds * doubt / (1 + child.visits)
        else:
            priority = chance + spread * doubt / np.sqrt(1 + child.visits)
        if priority > best_priority:
            best, best_priority = number, priority
    return int(best)


@kernel
def _back_up(node: State, tree: Tree) -> None:
    """Give a node the value of its best move, or the mean of its cards'."""
    edges = tree.edges[node.first_edge : node.first_edge + node.edges]
    node.visits += 1
    node.values.fill(0)
    node.settled = True
    best = tree.nodes[edges[0].node]
    for edge in edges:
        child = tree.nodes[edge.node]
        node.settled &= child.settled
        if node.mover == _CHANCE:
            add_values(node.values, child.values, edge.odds)
        elif child.values[node.mover] > best.values[node.mover]:
            best = child
    if node.mover != _CHANCE:
        copy_values(node.values, best.values)
        node.settled |= best.settled and best.values[node.mover] >= endgame.CERTAIN
