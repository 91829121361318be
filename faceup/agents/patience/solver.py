"""The solver of patience and quicky. It sees the pool's order, so it is a ceiling, not a player."""

import math
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from faceup.agents.hash_table import new_keys
from faceup.agents.patience import depth_first
from faceup.agents.patience.depth_first import ANY_MARKS, EMPTY_COLUMNS, PROGRESS, Search
from faceup.errors import OptionError
from faceup.games import Game
from faceup.games.encoding import Mask, checked_mask
from faceup.games.patience.game import Patience
from faceup.games.patience.moves import DRAW, NO_CARD, STOP
from faceup.values import brief, whole_number

NODES = 1_000_000
MAX_NODES = 50_000_000  # the table of positions then takes 512 MB
PROBE_NODES = 1000

Status = Literal["won", "impossible", "unknown"]


@dataclass(frozen=True)
class Solution:
    """What the solver found. It is true if the game was won."""

    status: Status
    game: Patience | None
    """The game played on to a win."""
    best: Patience | None
    """The best ending found: in quicky the highest score, in patience the win."""
    proved: bool
    """No ending beats `best`: none scores more in quicky, or wins with fewer marks in patience."""
    nodes: int

    @property
    def record(self) -> str | None:
        """The win from the deal on, as text that `replay` reads."""
        return self.game.record() if self.game else None

    @property
    def best_score(self) -> int | None:
        return self.best.scores[0] if self.best else None

    def __bool__(self) -> bool:
        return self.status == "won"


def solve(
    game: Game, nodes: int = NODES, max_marks: int | None = None, *, mask: Mask = "legal"
) -> Solution:
    """Look for a win from where a `game` stands, visiting at most `nodes` positions.

    `max_marks` counts the marks already made too, so 0 asks for a clean win. With
    `mask="useful"` it makes only useful moves, and `impossible` means impossible with those.
    """
    if not isinstance(game, Patience):
        what = game.name if isinstance(game, Game) else brief(game)
        raise OptionError(f"the solver takes a game of patience or quicky, not {what}")
    if game.pending or not game.state["open_columns"]:
        raise OptionError("this game is pending or not dealt, so there is nothing to solve")
    solver = _Solver(game, whole_number("nodes", nodes, 1, MAX_NODES), checked_mask(mask))
    allowed = ANY_MARKS
    if max_marks is not None:
        allowed = whole_number("max_marks", max_marks, 0, ANY_MARKS)
    if game.state["quicky"]:
        return solver.highest_score()
    return solver.fewest_marks(allowed)


def winnability(game: Game, nodes: int) -> dict[str, Any]:
    """What the solver makes of one deal, for `faceup winnability`."""
    clean = solve(game, nodes, max_marks=0)
    figures = {status: clean.status == status for status in ("won", "impossible", "unknown")}
    if game.state["quicky"]:
        return figures | {"best_score": clean.best_score, "best_proved": clean.proved}
    return figures | {"won_with_marks": bool(clean or solve(game, nodes))}


class _Solver:
    """Shares one budget among several searches from the same position."""

    def __init__(self, game: Patience, budget: int, mask: Mask) -> None:
        self._game, self._budget, self._spent = game, budget, 0
        self._useful_only = mask == "useful"
        self._line: list[int] = []  # that of the latest search to reach its goal
        self._most_up, self._line_with_most_up = 0, self._line

    def fewest_marks(self, allowed: int) -> Solution:
        status: Status = "impossible"
        fewest = self._game.marks  # no win has fewer
        if fewest > allowed:
            return Solution(status, None, None, True, self._spent)
        for marks in sorted({min(marks, allowed) for marks in (fewest, fewest + 1, ANY_MARKS)}):
            status = self._seek(EMPTY_COLUMNS, marks, share=1 if marks == allowed else 0.9)
            if status == "won":
                won = self._played_out(self._line)
                return Solution(status, won, won, won.marks == fewest, self._spent)
            if status == "impossible":
                fewest = marks + 1
        return Solution(status, None, None, status == "impossible", self._spent)

    def highest_score(self) -> Solution:
        status = self._seek(EMPTY_COLUMNS, 0, share=0.5)
        won = self._played_out(self._line) if status == "won" else None
        # Aiming at the bound prunes hardest. Failing that, climb a card at a time.
        ceiling = depth_first.most_up(self._game.state)
        if self._most_up < ceiling and self._seek(ceiling, 0, share=0.3) == "impossible":
            ceiling -= 1
        while self._most_up < ceiling:
            outcome = self._seek(self._most_up + 1, 0, share=1)
            if outcome == "unknown":
                break
            if outcome == "impossible":
                ceiling = self._most_up
        best = self._played_out(self._line_with_most_up)
        if best.winner == 0:
            status, won = "won", best
        return Solution(status, won, best, self._most_up >= ceiling, self._spent)

    def _seek(self, goal: int, max_marks: int, share: float) -> Status:
        """Pursue a goal with a share of the nodes that are left.

        A search that errs early can spend all its nodes below that error. So half of them go on
        short probes, each with its own order of moves, and the rest on one search for a proof.
        """
        allowance = math.ceil(share * (self._budget - self._spent))
        last_node = self._spent + allowance
        for jitter in range(allowance // 2 // PROBE_NODES):
            if (status := self._search(goal, max_marks, PROBE_NODES, jitter)) != "unknown":
                return status
        return self._search(goal, max_marks, last_node - self._spent, 0)

    def _search(self, goal: int, max_marks: int, nodes: int, jitter: int) -> Status:
        progress = np.zeros(1, PROGRESS)
        progress["complete"], progress["most_up"] = True, self._most_up
        seen = new_keys(nodes, spare=1 / 3)
        search = Search(goal, max_marks, nodes, jitter, self._useful_only, seen, progress)
        reached = depth_first.explore(self._game.state, search, 0, NO_CARD)
        (found,) = progress
        self._spent += int(found["nodes"])
        if found["most_up"] > self._most_up:
            self._most_up = int(found["most_up"])
            self._line_with_most_up = found["best"][: found["best_length"]].tolist()
        if reached:
            self._line = found["line"][: found["length"]].tolist()
            return "won"
        return "impossible" if found["complete"] else "unknown"

    def _played_out(self, line: list[int]) -> Patience:
        game = self._game.copy()
        for action in line:
            game.play(action)
        while not game.over:
            giving_up = DRAW if game.pool_size else STOP
            game.play(game.useful_actions()[-1] if self._useful_only else giving_up)
        return game
