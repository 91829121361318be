"""Whether an agent's win chances in 13 come true."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from faceup.agents import Policy
from faceup.agents.loader import AgentLike
from faceup.agents.runner import MoveLog, play_out
from faceup.arena.deals import Variant, held_out_deals, in_shards
from faceup.arena.entrants import Entrant, line_up
from faceup.arena.executor import Executor, map_shards
from faceup.arena.intervals import Estimate, clustered_rate
from faceup.arena.json_form import as_json
from faceup.files import StrPath
from faceup.games import game_at

BINS = 10
_TALLY = np.dtype([("positions", "i4"), ("won", "i4"), ("predicted", "f8")])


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
        deciles = [vars(decile) | {"gap": decile.gap} for decile in self.deciles]
        return as_json(vars(self) | {"deciles": deciles, "largest_gap": abs(self.worst.gap)})

    def plot(self, path: StrPath) -> None:
        """Save a picture at `path`, of the kind that its name ends in."""
        from faceup.arena import plots

        played = f"{self.variant}; {self.games:,} games"
        points = {decile.predicted: decile.observed for decile in self.deciles}
        plots.save(plots.calibration(self.agent, played, points), path)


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
    variant, (entrant,) = line_up("thirteen", [agent], rules)
    shards = in_shards(held_out_deals(games, seed))
    entrant.policy(variant).advise(variant.deal().sample(0), 0)  # refuse now if it gives none
    parts = map_shards(workers, partial(_tally, variant, entrant), shards, "Calibration")
    tallies = np.concatenate(list(parts))
    deciles = [
        Decile(
            low=number / BINS,
            high=(number + 1) / BINS,
            positions=int(tally["positions"].sum()),
            games=int(np.count_nonzero(tally["positions"])),
            predicted=float(tally["predicted"].sum() / tally["positions"].sum()),
            observed=clustered_rate(tally["won"], tally["positions"]),
        )
        for number, tally in enumerate(tallies.T)
        if tally["positions"].any()
    ]
    return Calibration(entrant.name, variant, len(tallies), deciles)


class _Adviser(Policy):
    """Makes the move that a policy values most, and keeps each such value."""

    def __init__(self, policy: Policy) -> None:
        self._policy = policy
        self.chances: list[float] = []

    def act(self, states: np.ndarray, seeds: np.ndarray) -> np.ndarray:
        actions = []
        for position, seed in zip(map(game_at, states), seeds.tolist(), strict=True):
            best = max(self._policy.advise(position, seed), key=lambda advice: advice.value)
            actions.append(position.MOVES.index(best.move))
            self.chances.append(best.value)
        return np.array(actions)


def _tally(variant: Variant, entrant: Entrant, deals: range) -> np.ndarray:
    """Counts by game and by decile."""
    adviser, log = _Adviser(entrant.policy(variant)), MoveLog()
    finals = play_out(variant.blank(), [adviser] * variant.players, deals, watch=log)
    (games, samples, _), chances = log.columns(), np.array(adviser.chances)
    cells = games, np.clip((chances * BINS).astype(int), 0, BINS - 1)
    tallies = np.zeros((len(deals), BINS), _TALLY)
    np.add.at(tallies["positions"], cells, 1)
    np.add.at(tallies["won"], cells, finals["winner"][games] == samples["seat"])
    np.add.at(tallies["predicted"], cells, chances)
    return tallies
