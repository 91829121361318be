"""A tournament's results."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any, Self

import numpy as np

from faceup.arena.deals import Variant
from faceup.arena.intervals import bounded_mean
from faceup.arena.matches import Forfeit, Match
from faceup.arena.ratings import Standing, rate
from faceup.arena.stopwatch import Stopwatch

FORMAT_VERSION = 1
GAMES_FILE, RESULTS_FILE, REPORT_FILE = "games.json", "results.json", "report.html"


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
        deals = len(next(iter(matches.values())).outcomes)
        won = np.zeros((len(names), len(names), deals), np.int8)
        stopwatches = {name: Stopwatch() for name in names}
        for (agent, rival), match in matches.items():
            wins = match.outcomes["won"].sum(axis=1)
            won[names.index(agent), names.index(rival)] = wins
            won[names.index(rival), names.index(agent)] = 2 - wins
            stopwatches[agent] += match.stopwatch
            stopwatches[rival] += match.rival_stopwatch
        forfeits = [forfeit for match in matches.values() for forfeit in match.forfeits]
        ratings = rate(won)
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
        return {
            "format_version": FORMAT_VERSION,
            "game": self.variant.game,
            "rules": self.variant.rules,
            "games": self.games,
            "seed": self.seed,
            "agents": [
                {
                    "agent": entry.agent,
                    "rating": entry.rating.as_dict(),
                    "win_rate": entry.win_rate.as_dict(),
                    "against": {name: rate.as_dict() for name, rate in entry.against.items()},
                    "ms_per_move": entry.ms_per_move,
                    "forfeits": entry.forfeits,
                }
                for entry in self.agents
            ],
            "forfeits": [asdict(forfeit) for forfeit in self.forfeits],
        }

    def html(self) -> str:
        """A report with plots, as one page that needs no other file."""
        from faceup.arena.report import page

        return page(
            str(self.variant),
            self.games,
            self.seed,
            self.forfeit_notes(),
            self.rating_rows(),
            self.agents,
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
