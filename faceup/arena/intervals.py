"""Estimates with 95% intervals. The deal is always the unit: games on one deal are not apart."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import NormalDist
from typing import SupportsFloat

import numpy as np

Z = NormalDist().inv_cdf(0.975)
UNSEEN = -math.log(0.025)  # an outcome that is expected this often may still never be seen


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

    def __neg__(self) -> "Estimate":
        return Estimate(-self.value, -self.high, -self.low)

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
    share = successes / trials
    centre = (successes + Z**2 / 2) / (trials + Z**2)
    reach = Z * math.sqrt(trials * share * (1 - share) + Z**2 / 4) / (trials + Z**2)
    return _around(share, centre, reach, 0, 1)


def rate(outcomes: np.ndarray) -> Estimate:
    """The share of independent outcomes that are true."""
    return wilson(int(outcomes.sum()), len(outcomes))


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


def mean(values: np.ndarray, surprise: float = 0) -> Estimate:
    """The mean of independent values, with Student's interval.

    A strong agent's scores may all be alike but for a rare loss, which Student's interval misses.
    So it is at least wide enough for an outcome that is `surprise` away and too rare to be seen.
    """
    centre, count = float(np.mean(values)), len(values)
    reach = _student(count - 1) * np.std(values, ddof=1) / count**0.5 if count > 1 else math.inf
    return _around(centre, centre, max(reach, UNSEEN * surprise / count), -math.inf, math.inf)


def mean_score(scores: np.ndarray) -> Estimate:
    """The mean of scores, which allows for a rare game that scores nothing."""
    return mean(scores, surprise=abs(float(np.mean(scores))))


def mean_difference(first: np.ndarray, second: np.ndarray) -> Estimate:
    """The mean gap between two agents' wins, scores or counts on the same deals."""
    gaps = first.astype(float) - second
    if first.dtype == bool:
        return bounded_mean(gaps, -1, 1)
    return mean(gaps, surprise=max(1, abs(first.mean()), abs(second.mean())))


def mean_count(counts: np.ndarray) -> Estimate:
    """The mean of small counts, whose interval stays above 0 and has width when all are 0."""
    return bounded_mean(counts, 0, max(1, int(counts.max())))


def rise(x: np.ndarray, y: np.ndarray, least_noise: float = 0) -> Estimate:
    """How far a straight line through three or more points rises, from the first to the last.

    The noise of a point is their scatter about the line, but no less than `least_noise`.
    """
    x, y, freedom = (x - x.mean()) / np.ptp(x), y - y.mean(), len(x) - 2
    slope = float(x @ y / (x @ x))
    noise = max(least_noise, math.sqrt(np.square(y - slope * x).sum() / freedom))
    reach = _student(freedom) * noise / math.sqrt(x @ x)
    return Estimate(slope, slope - reach, slope + reach)


def clustered_rate(successes: np.ndarray, trials: np.ndarray) -> Estimate:
    """A rate over trials that come in clusters, such as a game's positions, from their counts.

    This is Wilson's interval for the number of independent trials that would vary as much.
    """
    total, clusters = trials.sum(), np.count_nonzero(trials)
    share = successes.sum() / total
    spread = np.sum((successes - share * trials) ** 2)
    if clusters > 1 and spread > 1e-9:
        variance = clusters / (clusters - 1) * spread / total**2
        effective = min(total, share * (1 - share) / variance)
    else:  # no spread to go by, so take each cluster to stand or fall as one
        effective = total**2 / np.sum(trials.astype(float) ** 2)
    return wilson(share * effective, effective)


def clustered_mean(sums: np.ndarray, counts: np.ndarray, surprise: float) -> Estimate:
    """The mean of losses that come in clusters, from each cluster's sum and count.

    A few large losses make most of the total, so this is a gamma interval, after Fay and Feuer.
    Its upper end allows for one more loss: the largest seen, or `surprise` if that is larger.
    """
    sums, counts = sums[counts > 0], counts[counts > 0]
    total, size, clusters = float(sums.sum()), float(counts.sum()), len(sums)
    if clusters == 1:
        return Estimate(total / size, 0, math.inf)
    variance = clusters * np.var(sums - total / size * counts, ddof=1)
    extra = max(surprise, sums.max())
    low = _gamma_quantile(0.025, total, variance)
    high = _gamma_quantile(0.975, total + extra, variance + extra**2)
    return Estimate(total / size, low / size, high / size)


def across_runs(values: np.ndarray, least: float = -math.inf, most: float = math.inf) -> Estimate:
    """The mean of runs (rows) that played the same deals (columns), for other seeds and deals.

    One run says nothing of other seeds, so its interval covers only the deals.
    """
    if len(values) == 1:
        return bounded_mean(values[0], least, most) if most < math.inf else mean_score(values[0])
    found = _crossed([values], values.mean(axis=0), least, most)
    # Runs that all lose every game have no spread, but are not known exactly.
    alike = np.full(values.size, found.value)
    floor = bounded_mean(alike, least, most) if most < math.inf else mean_score(alike)
    return Estimate(found.value, min(found.low, floor.low), max(found.high, floor.high))


def between_runs(first: np.ndarray, second: np.ndarray) -> Estimate:
    """The difference of two means of `across_runs`, on the same deals but from other seeds."""
    gaps = first.mean(axis=0) - second.mean(axis=0)
    if min(len(first), len(second)) == 1:
        return Estimate(float(gaps.mean()), -math.inf, math.inf)
    found = _crossed([first, second], gaps, -math.inf, math.inf)
    reach = max(found.high - found.value, UNSEEN / min(first.size, second.size))
    return _around(found.value, found.value, reach, -math.inf, math.inf)


def least_of(estimates: Sequence[Estimate]) -> Estimate:
    """The least of several figures, any of which may truly be the least.

    Where they are alike, the least of their upper ends is too low by luck, so each is first moved
    up by Bonferroni's correction.
    """
    wider = NormalDist().inv_cdf(1 - 0.025 / len(estimates)) / Z
    highs = (each.value + wider * (each.high - each.value) for each in estimates)
    high = min(*highs, max(each.high for each in estimates))
    return Estimate(min(estimates).value, min(each.low for each in estimates), high)


def difference(first: Estimate, second: Estimate) -> Estimate:
    """One figure less another, from their intervals alone, as in Newcombe's method.

    Figures from the same deals tend to err alike, and then it is wider than it need be.
    """
    gap = first.value - second.value
    down = math.hypot(first.value - first.low, second.high - second.value)
    up = math.hypot(first.high - first.value, second.value - second.low)
    return Estimate(gap, gap - down, gap + up)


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


def _gamma_quantile(share: float, centre: float, variance: float) -> float:
    from scipy.special import gammaincinv

    return float(gammaincinv(centre**2 / variance, share) * variance / centre) if variance else 0.0


def _around(value: float, centre: float, reach: float, least: float, most: float) -> Estimate:
    low, high = max(least, min(value, centre - reach)), min(most, max(value, centre + reach))
    return Estimate(float(value), float(low), float(high))
