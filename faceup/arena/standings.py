"""A tournament's results: Bradley-Terry ratings on the Elo scale, as JSON and as a web page."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from faceup.agents.asking import Stopwatch
from faceup.arena import report
from faceup.arena.deals import Variant
from faceup.arena.intervals import Estimate, bounded_mean
from faceup.arena.json_form import as_json
from faceup.arena.matches import Forfeit, Match
from faceup.arena.report import element

FORMAT_VERSION = 1
GAMES_FILE, RESULTS_FILE, REPORT_FILE = "games.json", "results.json", "report.html"
_WINNING, _LOSING = "#2b7bba", "#d9822b"  # in the cross-table
_PLAYED = """{variant}. {games:,} games a pairing, on the held-out deals of seed {seed}, each played
from both seats. All intervals are 95%, and take the deal as the unit."""
_RATINGS = """Bradley-Terry ratings on the Elo scale, where a lead of 100 points wins 64% of games.
They average 0, so they compare only within this tournament."""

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


@dataclass(frozen=True)
class Standings:
    """A tournament's results.

    Attributes:
        variant: The `game` and its `rules`.
        games: How many each pairing played.
        seed: The block of held-out deals.
        agents: Best first. Each has its `agent`, `rating`, `win_rate`, its win rate `against`
            each other, `ms_per_move` and a count of `forfeits`.
        forfeits: The games lost by a fault, each with its `agent`, `deal`, `seat` and `reason`.
    """

    variant: Variant
    games: int
    seed: int
    agents: list[Standing]
    forfeits: list[Forfeit]

    @classmethod
    def of(cls, variant: Variant, seed: int, matches: Mapping[tuple[str, str], Match]) -> Self:
        """The standings after the `matches` of a `variant`, on the deals of this `seed`."""
        names = sorted({name for pairing in matches for name in pairing})
        deals = len(next(iter(matches.values())).outcomes["win_rate"])
        won = np.zeros((len(names), len(names), deals), np.int8)
        stopwatches = {name: Stopwatch() for name in names}
        for (agent, vs), match in matches.items():
            wins = match.outcomes["win_rate"].sum(axis=1)
            won[names.index(agent), names.index(vs)] = wins
            won[names.index(vs), names.index(agent)] = 2 - wins
            stopwatches[agent] += match.stopwatch
            stopwatches[vs] += match.vs_stopwatch
        forfeits = [forfeit for match in matches.values() for forfeit in match.forfeits]
        ratings = bootstrapped_ratings(won)
        ranked = sorted(range(len(names)), key=lambda at: -round(ratings[at].value, 6))
        agents = [
            Standing(
                names[at],
                ratings[at],
                bounded_mean(won[at].sum(axis=0) / (2 * len(names) - 2)),
                {names[other]: bounded_mean(won[at, other] / 2) for other in ranked if other != at},
                stopwatches[names[at]].ms_per_move,
                sum(forfeit.agent == names[at] for forfeit in forfeits),
            )
            for at in ranked
        ]
        return cls(variant, 2 * deals, seed, agents, forfeits)

    def as_dict(self) -> dict[str, Any]:
        """What `results.json` holds."""
        return {"format_version": FORMAT_VERSION, **as_json(vars(self))}

    def html(self) -> str:
        """A report with plots, as one page that needs no other file."""
        from faceup.arena import plots  # matplotlib would slow every worker's start

        names = [entry.agent for entry in self.agents]
        ratings = [entry.rating for entry in self.agents]
        times = [entry.ms_per_move for entry in self.agents]
        cross_rows = [
            (entry.agent, [_shaded(entry.against.get(name)) for name in names])
            for entry in self.agents
        ]
        variant = str(self.variant).capitalize()
        return report.page(
            f"Tournament: {variant}",
            element("h1", "Tournament"),
            element("p", _PLAYED.format(variant=variant, games=self.games, seed=self.seed)),
            *(element("p", note, "warning") for note in self.forfeit_notes()),
            element("h2", "Ratings"),
            element("p", _RATINGS),
            report.text_table(self.rating_rows()),
            report.picture(plots.ratings(names, ratings), "Each agent's rating"),
            element("h2", "Cross-table"),
            element("p", "How often the row's agent beat the column's."),
            report.table(["", *names], cross_rows, "cross"),
            element("h2", "Strength for the time taken"),
            element("p", "CPU time a move, on the machines that played these games."),
            report.picture(plots.ratings_by_time(names, ratings, times), "Rating by time"),
        )

    def rating_rows(self) -> list[list[str]]:
        """The ratings as text, under a row of headings."""
        return [["Agent", "Rating", "Games won", "Time a move", "Forfeits"]] + [
            [
                entry.agent,
                f"{entry.rating:+z.0f}",
                f"{entry.win_rate:.1%}",
                f"{entry.ms_per_move:.3f} ms",
                f"{entry.forfeits:,}",
            ]
            for entry in self.agents
        ]

    def forfeit_notes(self) -> list[str]:
        """A sentence on each agent that forfeited."""
        first = {forfeit.agent: forfeit for forfeit in reversed(self.forfeits)}
        return [
            f"{entry.agent} forfeited {entry.forfeits:,} of its "
            f"{self.games * len(entry.against):,} games. First, {first[entry.agent].reason}."
            for entry in self.agents
            if entry.forfeits
        ]


def bootstrapped_ratings(won: np.ndarray, seed: int = 0) -> list[Estimate]:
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


def _shaded(rate: Estimate | None) -> str:
    if rate is None:
        return "<td></td>"
    colour = _WINNING if rate.value > 0.5 else _LOSING
    opacity = round(300 * abs(rate.value - 0.5))
    figures = f"{rate.value:.1%}<small>{100 * rate.low:.1f} to {100 * rate.high:.1f}</small>"
    return f'<td style="background: {colour}{opacity:02x}">{figures}</td>'
