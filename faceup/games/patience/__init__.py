"""The plannable patience, and its one-pass form, quicky."""

from dataclasses import dataclass
from typing import Any

from faceup.games.config import Config, rule


@dataclass(frozen=True)
class PatienceConfig(Config):
    """The options of patience and quicky.

    Args:
        hard: Whether a waste card is barred from an empty column.
        limit: The moves allowed, up to 1,000,000, or None for no limit.
        one_pass: Whether `flip` is barred, so that patience is won with no mark or not at all.
        shuffle: `"random"`, or `"elevens"` to gather the last game's cards in pairs.
    """

    hard: bool = rule(
        False,
        "no waste card takes an empty column",
        words=("the standard game", "the hard game"),
        major=True,
    )
    limit: int | None = rule(
        240,
        "moves",
        low=1,
        high=1_000_000,
        optional=True,
        variant=False,
        words=("a limit of {} moves",),
    )
    one_pass: bool = rule(
        False,
        "the waste is never turned over",
        variant=False,
        words=("any number of passes", "one pass through the pool"),
    )
    shuffle: str = rule(
        "random", "how to shuffle", choices=("random", "elevens"), variant=False, header=False
    )

    def recommended_rules(self) -> dict[str, Any]:
        """The rules that reward planning."""
        return {"hard": True}
