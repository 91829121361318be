"""Estimates with 95% intervals. The deal is always the unit: games on one deal are not apart."""

import math
from dataclasses import dataclass
from statistics import NormalDist
from typing import SupportsFloat

import numpy as np

Z = NormalDist().inv_cdf(0.975)


@dataclass(frozen=True)
class Estimate:
    """A figure and its 95% interval. It converts and orders as its `value` does.

    Attributes:
        value: The figure.
        low: The interval's lower end, which is infinite where the data say nothing.
        high: Its upper end.
    """

    value: float
    low: float
    high: float

    @property
    def interval(self) -> list[float | None]:
        """`[low, high]`, fit for JSON."""
        return [bound if math.isfinite(bound) else None for bound in (self.low, self.high)]

    def as_dict(self) -> dict[str, object]:
        """The `value` and its `interval`, fit for JSON."""
        return {"value": self.value, "interval": self.interval}

    def __float__(self) -> float:
        return self.value

    def __lt__(self, other: SupportsFloat) -> bool:
        return self.value < float(other)

    def __le__(self, other: SupportsFloat) -> bool:
        return self.value <= float(other)

    def __gt__(self, other: SupportsFloat) -> bool:
        return self.value > float(other)

    def __ge__(self, other: SupportsFloat) -> bool:
        return self.value >= float(other)

    def __format__(self, spec: str) -> str:
        """`f"{estimate:.1%}"` is, say, "61.0% (58.9% to 63.1%)"."""
        value, low, high = (format(at, spec or ".3g") for at in (self.value, self.low, self.high))
        return value if None in self.interval else f"{value} ({low} to {high})"


def wilson(successes: float, trials: float) -> Estimate:
    """A rate over independent trials."""
    rate = successes / trials
    centre = (successes + Z**2 / 2) / (trials + Z**2)
    reach = Z * math.sqrt(trials * rate * (1 - rate) + Z**2 / 4) / (trials + Z**2)
    return _around(rate, centre, reach, 0, 1)


def bounded_mean(values: np.ndarray, least: float = 0, most: float = 1) -> Estimate:
    """The mean of values within known bounds, such as the share of each deal's games won.

    As in Agresti and Coull's interval, about two imagined values are added at each bound. So it
    keeps some width when every deal went the same way, and honest cover when nearly all did.
    """
    padded = np.append(values, [least, most]).astype(float)
    weights = np.append(np.ones(len(values)), [Z**2 / 2] * 2)
    centre = np.average(padded, weights=weights)
    variance = np.average((padded - centre) ** 2, weights=weights)
    return _around(np.mean(values), centre, Z * math.sqrt(variance / weights.sum()), least, most)


def mean(values: np.ndarray) -> Estimate:
    """The mean of independent values, with Student's interval."""
    centre, freedom = float(np.mean(values)), len(values) - 1
    reach = _student(freedom) * np.std(values, ddof=1) / len(values) ** 0.5 if freedom else math.inf
    return _around(centre, centre, reach, -math.inf, math.inf)


def mean_count(counts: np.ndarray) -> Estimate:
    """The mean of small counts, whose interval stays above 0 and has width when all are 0."""
    return bounded_mean(counts, 0, max(1, int(counts.max())))


def clustered_rate(successes: np.ndarray, trials: np.ndarray) -> Estimate:
    """A rate over trials that come in clusters, such as a game's positions, from their counts.

    This is Wilson's interval for the number of independent trials that would vary as much.
    """
    total, clusters = trials.sum(), np.count_nonzero(trials)
    rate = successes.sum() / total
    spread = np.sum((successes - rate * trials) ** 2)
    if clusters > 1 and spread > 1e-9:
        variance = clusters / (clusters - 1) * spread / total**2
        effective = min(total, rate * (1 - rate) / variance)
    else:  # no spread to go by, so take each cluster to stand or fall as one
        effective = total**2 / np.sum(trials.astype(float) ** 2)
    return wilson(rate * effective, effective)


def clustered_mean(sums: np.ndarray, counts: np.ndarray) -> Estimate:
    """The mean of values that are never negative and come in clusters, from each cluster's sum."""
    sums, counts = sums[counts > 0], counts[counts > 0]
    centre = sums.sum() / counts.sum()
    spread = mean((sums - centre * counts) / counts.mean())
    return _around(centre, centre, spread.high - spread.value, 0, math.inf)


def across_runs(values: np.ndarray, least: float = -math.inf, most: float = math.inf) -> Estimate:
    """The mean of runs (rows) that played the same deals (columns), for other seeds and deals.

    One run says nothing of other seeds, so its interval covers only the deals.
    """
    if len(values) == 1:
        return bounded_mean(values[0], least, most) if most < math.inf else mean(values[0])
    found = _crossed([values], values.mean(axis=0), least, most)
    if most == math.inf:
        return found
    # Runs that all lose every game have no spread, but are not known exactly.
    floor = bounded_mean(np.full(values.size, found.value), least, most)
    return Estimate(found.value, min(found.low, floor.low), max(found.high, floor.high))


def between_runs(first: np.ndarray, second: np.ndarray) -> Estimate:
    """The difference of two means of `across_runs`, on the same deals but from other seeds."""
    gaps = first.mean(axis=0) - second.mean(axis=0)
    if min(len(first), len(second)) == 1:
        return Estimate(float(gaps.mean()), -math.inf, math.inf)
    return _crossed([first, second], gaps, -math.inf, math.inf)


def _crossed(groups: list[np.ndarray], by_deal: np.ndarray, least: float, most: float) -> Estimate:
    """Seeds and deals as crossed random effects, with Satterthwaite's degrees of freedom."""
    centre, deals = float(by_deal.mean()), len(by_deal)
    if deals == 1:
        return _around(centre, centre, math.inf, least, most)
    parts, shared = [], by_deal.var(ddof=1) / deals
    for values in groups:
        runs, by_run = len(values), values.mean(axis=1, keepdims=True)
        parts.append((by_run.var(ddof=1) / runs, runs - 1))
        residuals = values - by_run - values.mean(axis=0) + values.mean()
        shared -= np.sum(residuals**2) / (runs - 1) / (deals - 1) / values.size  # counted above
    parts.append((max(shared, 0), deals - 1))
    variance = sum(part for part, _ in parts)
    freedom = variance**2 / sum(part**2 / degrees for part, degrees in parts) if variance else 1
    reach = _student(max(1, int(freedom + 1e-9))) * variance**0.5
    # Runs that agree by chance must not make the interval narrower than the deals alone do.
    return _around(centre, centre, max(reach, mean(by_deal).high - centre), least, most)


def _student(freedom: int) -> float:
    from scipy.special import stdtrit  # slow to import, though much quicker than scipy.stats

    return float(stdtrit(freedom, 0.975))


def _around(value: float, centre: float, reach: float, least: float, most: float) -> Estimate:
    low, high = max(least, min(value, centre - reach)), min(most, max(value, centre + reach))
    return Estimate(float(value), float(low), float(high))
