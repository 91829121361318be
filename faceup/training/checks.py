"""Measuring an opponent while it trains, on deals of the run's own and never the held-out ones."""

from typing import NamedTuple

import numpy as np

from faceup.agents import Policy, load_opponent
from faceup.agents.runner import play_out
from faceup.games.kernels import results
from faceup.games.rng import derive
from faceup.training.settings import Settings


class Check(NamedTuple):
    """How an opponent did at one point of its training.

    Attributes:
        steps: The moves trained on by then.
        seconds: The time spent by then.
        win_rate: Its share of the games.
        mean_score: By the game's own score table.
        mean_result: From 0 to 1, as the `win` reward ranks endings. It decides which is best.
    """

    steps: int
    seconds: float
    win_rate: float
    mean_score: float
    mean_result: float


class Checker:
    """Plays the same deals each time, from every seat and under each of the run's rules."""

    def __init__(self, settings: Settings) -> None:
        games, opponent = settings.games(), load_opponent(settings.check_against)
        self._variants = []
        for number, game in enumerate(games):
            count = -(-settings.check_games // (len(games) * game.players))
            stream = derive(settings.seed, -1 - number)
            deals = np.array([derive(stream, deal) for deal in range(count)])
            others = [opponent.policy(game) for _ in range(game.players - 1)]
            self._variants.append((game.state, others, deals))

    def check(self, policy: Policy, steps: int, seconds: float) -> Check:
        outcomes = []
        for blank, others, deals in self._variants:
            for seat in range(len(others) + 1):
                ends = play_out(blank, [*others[:seat], policy, *others[seat:]], deals, 0)
                won, scores = ends["winner"] == seat, ends["scores"][:, seat]
                outcomes.append([won, scores, results(ends, seat)])
        return Check(steps, seconds, *np.concatenate(outcomes, axis=1).mean(axis=1).tolist())
