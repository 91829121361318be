"""`champion` for 13: exact play once the rest of the game can be solved, and search until then."""

import numpy as np

from faceup.agents.base import Advice, Policy, check_states, checked_batch
from faceup.agents.thirteen import endgame, lookahead
from faceup.agents.valuation import appraise_move, hopeful_moves, loses
from faceup.agents.value_network import ValuePolicy
from faceup.games import Game
from faceup.games.kernels import listed
from faceup.games.state import MAX_SEATS, State
from faceup.games.thirteen import rules

# Nearly all that search gains is in close choices once the deck is short, or solo around `recall`.
CLOSE_NODES, EARLY_NODES, CLEAR_NODES = 16_000, 2000, 500
SHORT_DECK = 22
CLEAR_LEAD, HOPELESS = 0.12, 0.003

SOLVER_NODES = 60_000
SOLVER_DECK = 8  # with more cards in the deck, the solver would only waste its budget


class Champion(Policy):
    searches = compiled = True

    def __init__(self, expert: ValuePolicy) -> None:
        self.network, self.file = expert.network, expert.file

    def act(self, states: np.ndarray, seeds: np.ndarray) -> np.ndarray:
        states, _ = checked_batch(states, seeds, rules.STATE)
        return np.array([self._choose(state) for state in states], np.int64)

    def advise(self, game: Game, seed: int) -> list[Advice]:
        check_states(game.states, rules.STATE)
        moves = game.legal_actions()
        values, exact = self._values(game.state, moves)
        return [
            Advice(game.MOVES[move], 0.0, True)
            if loses(game.state, move, self.network.tables)
            else Advice(game.MOVES[move], value, exact)
            for move, value in zip(moves, values, strict=True)
        ]

    def _choose(self, state: State) -> int:
        hopeful = listed(hopeful_moves, state, self.network.tables)
        if len(hopeful) == 1:
            return hopeful[0]
        moves = listed(rules.legal_moves, state)
        values = dict(zip(moves, self._values(state, moves)[0], strict=True))
        highest = max(values[move] for move in hopeful)
        best = [move for move in hopeful if values[move] >= highest - 1e-6]
        # Among equals, as in a lost game, the network knows where an opponent may go wrong.
        return max(best, key=lambda move: self._network_value(state, move))

    def _values(self, state: State, moves: list[int]) -> tuple[list[float], bool]:
        if state["deck_size"] <= SOLVER_DECK and (exact := exact_values(state, moves)):
            return exact, True
        return lookahead.move_values(state, self.network, self._budget(state, moves)), False

    def _budget(self, state: State, moves: list[int]) -> int:
        *others, best = sorted(self._network_value(state, move) for move in moves)
        if not others or best - others[-1] > CLEAR_LEAD or best < HOPELESS:
            return CLEAR_NODES
        may_recall = state["players"] == 1 and state["recalls"] < state["recall_limit"]
        close = state["deck_size"] <= SHORT_DECK or (may_recall and state["decks"] == 1)
        return CLOSE_NODES if close else EARLY_NODES

    def _network_value(self, state: State, move: int) -> float:
        values = np.zeros(MAX_SEATS, np.float32)
        appraise_move(state, move, self.network, values)
        return float(values[state["seat"]])


def exact_values(state: State, moves: list[int], nodes: int = SOLVER_NODES) -> list[float] | None:
    """The mover's chance of winning after each move, unless that takes more than `nodes`."""
    return endgame.exact_values(state, moves, endgame.new_table(nodes))
