"""Bradley-Terry ratings on the Elo scale, with bootstrap intervals."""

import math
from dataclasses import dataclass

import numpy as np

from faceup.arena.intervals import Estimate

ELO = 400 / math.log(10)  # 400 points are odds of ten to one
RESAMPLES = 1000
IMAGINED = 0.5  # wins for each side of every pairing, without which a clean sweep is infinite


@dataclass(frozen=True)
class Standing:
    agent: str
    rating: Estimate
    win_rate: Estimate  # over all its games
    against: dict[str, Estimate]  # its win rate against each other agent
    ms_per_move: float
    forfeits: int


def rate(won: np.ndarray, seed: int = 0) -> list[Estimate]:
    """Ratings that average 0, from `won[i, j, deal]`: how many games i won against j there.

    Whole deals are resampled, for all pairings at once since they share them. The imagined wins
    are redrawn too, as under Jeffreys' prior, or else a sweep's interval would have no width.
    """
    agents, _, deals = won.shape
    random, won = np.random.default_rng(seed), won.astype(float)
    ratings = fit(won.sum(axis=2) + IMAGINED)
    resampled = []
    for _ in range(RESAMPLES):
        copies = np.bincount(random.integers(deals, size=deals), minlength=deals)
        resampled.append(fit(won @ copies + random.gamma(IMAGINED, size=(agents, agents))))
    lows, highs = np.percentile(resampled, [2.5, 97.5], axis=0)
    return [Estimate(*map(float, figures)) for figures in zip(ratings, lows, highs, strict=True)]


def fit(wins: np.ndarray) -> np.ndarray:
    """The likeliest ratings, by Newton's method, given that i beat j `wins[i, j]` times."""
    games, strengths = wins + wins.T, np.zeros(len(wins))
    for _ in range(200):
        chance = 1 / (1 + np.exp(strengths - strengths[:, None]))
        slope = (wins - games * chance).sum(axis=1)
        weights = games * chance * (1 - chance)
        # Adding 1 throughout keeps the mean at 0; the likelihood alone leaves it free.
        step = np.linalg.solve(np.diag(weights.sum(axis=1)) - weights + 1, slope)
        strengths += step / max(1, longest := np.abs(step).max())
        if longest < 1e-7:
            break
    return ELO * strengths
