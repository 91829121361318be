"""Whether the win chances that an agent gives in 13 come true in its own games."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from faceup.agents import Policy
from faceup.agents.loader import AgentLike
from faceup.agents.runner import play_out
from faceup.arena.deals import Variant, held_out_deals, in_shards
from faceup.arena.executor import Executor, executor_for, tracked
from faceup.arena.intervals import Estimate, clustered_rate
from faceup.arena.named_agent import NamedAgent, load_for, policy_of
from faceup.errors import OptionError
from faceup.files import StrPath, replacing
from faceup.games import game_at

BINS = 10
PICTURES = (".png", ".svg", ".pdf")
_TALLY = np.dtype([("positions", "i4"), ("won", "i4"), ("promised", "f8")])


@dataclass(frozen=True)
class Decile:
    """The moves that were given a win chance from `low` up to `high`."""

    low: float
    high: float
    positions: int
    games: int  # in which they arose
    predicted: float  # their mean win chance
    observed: Estimate  # how often their mover went on to win

    @property
    def gap(self) -> float:
        return self.observed.value - self.predicted


@dataclass(frozen=True)
class Calibration:
    """How often an agent's win chances came true.

    Attributes:
        agent: Its name.
        variant: The `game` and its `rules`.
        games: How many it played against itself.
        deciles: For each tenth of the chances that arose, the `predicted` and `observed` wins.
    """

    agent: str
    variant: Variant
    games: int
    deciles: list[Decile]

    @property
    def worst(self) -> Decile:
        """The decile with the largest gap."""
        return max(self.deciles, key=lambda decile: abs(decile.gap))

    def as_dict(self) -> dict[str, Any]:
        """What `faceup calibrate --json` prints."""
        return {
            "agent": self.agent,
            "game": self.variant.game,
            "rules": self.variant.rules,
            "games": self.games,
            "largest_gap": abs(self.worst.gap),
            "deciles": [
                vars(decile) | {"observed": decile.observed.as_dict(), "gap": decile.gap}
                for decile in self.deciles
            ],
        }

    def plot(self, path: StrPath) -> None:
        """Save a picture at `path`, of the kind that its name ends in."""
        from faceup.arena import plots

        figure = plots.calibration(
            self.agent,
            f"{self.variant}; {self.games:,} games",
            [decile.predicted for decile in self.deciles],
            [decile.observed for decile in self.deciles],
        )
        with replacing(picture_path(path)) as scratch:
            figure.savefig(scratch)


def picture_path(path: StrPath) -> Path:
    if Path(path).suffix.lower() not in PICTURES:
        raise OptionError(f"can't draw {path}; expected a name that ends in {', '.join(PICTURES)}")
    return Path(path)


def calibrate(
    agent: AgentLike,
    *,
    games: int = 10_000,
    seed: int = 0,
    workers: int | Executor | None = 1,
    **rules: Any,
) -> Calibration:
    """Play the moves of 13 that an `agent` values most, and set those values beside who then won.

    `games`, `seed`, `workers` and `rules` are as in `evaluate`.
    """
    variant = Variant.of("thirteen", **rules)
    shards = in_shards(held_out_deals(games, seed))
    named = load_for(agent, variant)
    policy_of(named, variant).advise(variant.deal().sample(0), 0)  # refuse now if it gives none
    with executor_for(workers) as executor:
        results = executor.map(partial(_tally, variant, named), shards)
        tallies = np.concatenate(list(tracked(results, len(shards), "Calibration")))
    deciles = [
        Decile(
            low=number / BINS,
            high=(number + 1) / BINS,
            positions=int(tally["positions"].sum()),
            games=int(np.count_nonzero(tally["positions"])),
            predicted=float(tally["promised"].sum() / tally["positions"].sum()),
            observed=clustered_rate(tally["won"], tally["positions"]),
        )
        for number, tally in enumerate(tallies.T)
        if tally["positions"].any()
    ]
    return Calibration(named.name, variant, len(tallies), deciles)


class _Adviser(Policy):
    """Makes the move that a policy values most, and keeps the values of the last batch."""

    def __init__(self, policy: Policy) -> None:
        self._policy = policy
        self.chances: list[float] = []

    def act(self, states: np.ndarray, seeds: np.ndarray) -> np.ndarray:
        actions, self.chances = [], []
        for position, seed in zip(map(game_at, states), seeds.tolist(), strict=True):
            best = max(self._policy.advise(position, seed), key=lambda advice: advice.value)
            actions.append(position.MOVES.index(best.move))
            self.chances.append(best.value)
        return np.array(actions)


def _tally(variant: Variant, named: NamedAgent, deals: range) -> np.ndarray:
    """Counts by game and by decile."""
    adviser = _Adviser(policy_of(named, variant))
    promises: list[tuple[int, int, float]] = []

    def note(rows: np.ndarray, samples: np.ndarray, _: np.ndarray) -> None:
        promises.extend(zip(rows.tolist(), samples["seat"].tolist(), adviser.chances, strict=True))

    finals = play_out(variant.blank(), [adviser] * variant.players, deals, watch=note)
    games, seats, chances = map(np.array, zip(*promises, strict=True))
    cells = games, np.clip((chances * BINS).astype(int), 0, BINS - 1)
    tallies = np.zeros((len(deals), BINS), _TALLY)
    np.add.at(tallies["positions"], cells, 1)
    np.add.at(tallies["won"], cells, finals["winner"][games] == seats)
    np.add.at(tallies["promised"], cells, chances)
    return tallies
