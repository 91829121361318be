"""How many deals can be won by a player who sees the unseen cards."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from faceup.agents.patience.solver import MAX_NODES
from faceup.agents.patience.solver import NODES as NODES
from faceup.arena.deals import Variant, held_out_deals, in_shards
from faceup.arena.executor import Executor, executor_for, tracked
from faceup.arena.intervals import Estimate, mean, wilson
from faceup.errors import OptionError
from faceup.games.spec import Parts
from faceup.values import whole_number


@dataclass(frozen=True)
class Winnability:
    """Shares of the deals. The first three add up to 1; an unknown is never counted as a win."""

    variant: Variant
    games: int
    seed: int
    nodes: int
    won: Estimate  # with no mark
    impossible: Estimate
    unknown: Estimate
    won_with_marks: Estimate | None = None  # patience: with any number of them, or none
    best_score: Estimate | None = None  # quicky: the mean of the best found
    best_proved: Estimate | None = None

    def as_dict(self) -> dict[str, Any]:
        """What `faceup winnability --json` prints."""
        figures = {"game": self.variant.game, "rules": self.variant.rules}
        return figures | {
            name: value.as_dict() if isinstance(value, Estimate) else value
            for name, value in vars(self).items()
            if name != "variant" and value is not None
        }


def winnability(
    game: str,
    *,
    games: int = 1000,
    seed: int = 0,
    nodes: int = NODES,
    workers: int | Executor | None = 1,
    **rules: Any,
) -> Winnability:
    """Solve the held-out deals that `evaluate` plays with the same `games` and `seed`."""
    variant, nodes = Variant.of(game, **rules), whole_number("nodes", nodes, 1, MAX_NODES)
    if variant.spec.solver is None:
        games_solved = " or ".join(Parts("solver"))
        raise OptionError(f"the solver takes a game of {games_solved}, not {variant.game}")
    shards = in_shards(held_out_deals(games, seed))
    with executor_for(workers) as executor:
        results = executor.map(partial(_solve_all, variant, nodes), shards)
        deals = [deal for shard in tracked(results, len(shards), str(variant)) for deal in shard]
    figures = {}
    for name in deals[0]:
        values = np.array([deal[name] for deal in deals])
        figures[name] = wilson(values.sum(), len(deals)) if values.dtype == bool else mean(values)
    return Winnability(variant, len(deals), int(seed), nodes, **figures)


def _solve_all(variant: Variant, nodes: int, seeds: range) -> list[dict[str, Any]]:
    return [variant.spec.load("solver")(variant.deal(seed), nodes) for seed in seeds]
