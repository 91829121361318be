"""`champion` for 13: exact play once the rest of the game can be solved, and search until then."""

import numpy as np

from faceup.agents.base import Advice, Policy
from faceup.agents.thirteen import endgame, lookahead
from faceup.agents.valuation import Network, appraise_move
from faceup.games import Game
from faceup.games.state import MAX_MOVES, MAX_SEATS, State
from faceup.games.thirteen import rules

SEARCH_NODES = 4000
SOLVER_NODES = 60_000
SOLVER_DECK = 8  # with more cards in the deck, the solver would only waste its budget


class Champion(Policy):
    def __init__(
        self,
        network: Network,
        nodes: int = SEARCH_NODES,
        tune=(0.15, 0.15, 4, 1),
        sn=SOLVER_NODES,
        sd=SOLVER_DECK,
    ) -> None:
        self.network, self.nodes = network, nodes
        self.tune, self.sn, self.sd = np.array(tune, float), sn, sd

    def act(self, states: np.ndarray, seeds: np.ndarray) -> np.ndarray:
        return np.array([self._choose(*pair) for pair in zip(states, seeds, strict=True)], np.int64)

    def advise(self, game: Game, seed: int) -> list[Advice]:
        moves = game.legal_actions()
        values, exact = self._values(game.state, moves, seed)
        return [Advice(game.MOVES[move], v, exact) for move, v in zip(moves, values, strict=True)]

    def _choose(self, state: State, seed: int) -> int:
        room = np.empty(MAX_MOVES, np.int64)
        moves: list[int] = room[: rules.legal_moves(state, room)].tolist()
        if len(moves) == 1:
            return moves[0]
        values, _ = self._values(state, moves, seed)
        best = [move for move, v in zip(moves, values, strict=True) if v >= max(values) - 1e-6]
        # Among equals, as in a lost game, the network knows where an opponent may go wrong.
        return max(best, key=lambda move: self._first_impression(state, move))

    def _values(self, state: State, moves: list[int], seed: int) -> tuple[list[float], bool]:
        if state["deck_size"] <= self.sd and (exact := exact_values(state, moves, self.sn)):
            return exact, True
        tree = lookahead.new_tree(self.nodes, self.tune)
        lookahead.search(state, seed, self.network, tree)
        return tree.edges["values"][: len(moves), state["seat"]].tolist(), False

    def _first_impression(self, state: State, move: int) -> float:
        values = np.zeros(MAX_SEATS, np.float32)
        appraise_move(state, move, self.network, values)
        return float(values[state["seat"]])


def exact_values(state: State, moves: list[int], nodes: int = SOLVER_NODES) -> list[float] | None:
    """The mover's chance of winning after each move, unless that takes more than `nodes`."""
    solved, values = endgame.new_table(nodes), np.zeros((len(moves), MAX_SEATS), np.float32)
    for move, after, row in zip(moves, np.full(len(moves), state), values, strict=True):
        rules.begin(after, move)
        if not endgame.solve(after, solved, row):
            return None
    chances: list[float] = values[:, state["seat"]].clip(0, 1).tolist()
    return chances
