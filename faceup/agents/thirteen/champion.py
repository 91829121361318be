"""`champion` for 13: exact play once the rest of the game can be solved, and search until then."""

import numpy as np

from faceup.agents.base import Advice, Policy, check_states, checked_batch
from faceup.agents.hash_table import new_table
from faceup.agents.thirteen import endgame, lookahead
from faceup.agents.thirteen.lost import hopeful_moves, is_hopeless
from faceup.agents.thirteen.search import Expert, SearchPolicy
from faceup.games import Game
from faceup.games.kernels import listed
from faceup.games.state import State
from faceup.games.thirteen import rules

# Nearly all that search gains is in close choices once the deck is short, or solo around `recall`.
CLOSE_NODES, EARLY_NODES, CLEAR_NODES = 16_000, 2000, 500
SHORT_DECK = 22
CLEAR_LEAD, HOPELESS = 0.12, 0.003

EFFORT = 8  # of playouts
_EQUAL = 5e-7  # less than the search puts between its choice and the next

SOLVER_NODES = 60_000
SOLVER_DECK = 8  # with more cards in the deck, the solver would only waste its budget


class Champion(Policy):
    """It searches by the expert's network where that plays alone, and else by more playouts."""

    searches = compiled = True

    def __init__(self, expert: Expert) -> None:
        self._expert, self.file = expert, expert.file

    def act(self, states: np.ndarray, seeds: np.ndarray) -> np.ndarray:
        states, _ = checked_batch(states, seeds, rules.STATE)
        return np.array([self._choose(state) for state in states], np.int64)

    def advise(self, game: Game, seed: int) -> list[Advice]:
        check_states(game.states, rules.STATE)
        values, exact = self._values(game.state)
        return [
            Advice(game.MOVES[move], 0.0, True)
            if is_hopeless(game.state, move)
            else Advice(game.MOVES[move], values[move], exact)
            for move in game.legal_actions()
        ]

    def _choose(self, state: State) -> int:
        hopeful = hopeful_moves(state)
        if len(hopeful) == 1:
            return hopeful[0]
        values, _ = self._values(state)
        highest = max(values[move] for move in hopeful)
        best = [move for move in hopeful if values[move] >= highest - _EQUAL]
        # Among equals, as in a lost game, the expert knows where an opponent may go wrong.
        return best[np.argmax(self._expert.move_values(state, best))] if len(best) > 1 else best[0]

    def _values(self, state: State) -> tuple[dict[int, float], bool]:
        """The mover's chance after each move that has any, and whether those are exact."""
        expert, moves = self._expert, listed(rules.legal_moves, state)
        solvable = state["deck_size"] <= SOLVER_DECK
        if solvable and (exact := endgame.exact_values(state, moves, new_table(SOLVER_NODES))):
            return dict(zip(moves, exact, strict=True)), True
        if isinstance(expert, SearchPolicy):
            moves = hopeful_moves(state)
            values = SearchPolicy(expert.guide, expert.weight, EFFORT).move_values(state, moves)
        else:
            nodes = _nodes_for(state, expert.move_values(state, moves))
            values = lookahead.move_values(state, expert.network, nodes)
        return dict(zip(moves, values, strict=True)), False


def _nodes_for(state: State, estimates: list[float]) -> int:
    *others, best = sorted(estimates)
    if not others or best - others[-1] > CLEAR_LEAD or best < HOPELESS:
        return CLEAR_NODES
    may_recall = state["players"] == 1 and state["recalls"] < state["recall_limit"]
    close = state["deck_size"] <= SHORT_DECK or (may_recall and state["decks"] == 1)
    return CLOSE_NODES if close else EARLY_NODES
