"""13: make sets that add to 13, alone or in turns against others."""

from dataclasses import dataclass

from faceup.games.config import Config, rule
from faceup.games.spec import MAX_SEATS
from faceup.games.thirteen.scores import PAIR_LIMITS


@dataclass(frozen=True)
class ThirteenConfig(Config):
    """The options of 13.

    Args:
        players: Seats, from 1 to 4.
        decks: Packs of 52, from 1 to 4. There are always two jokers.
        pair_limit: Uses of `pair` in a game, from 0 to 99. By default 2, 4, 6 or 10, by `decks`.
        face_points: Whether faces pay once for the `"set"` of four, or for each `"card"`.
    """

    players: int = rule(1, "seats", low=1, high=MAX_SEATS, size=True)
    decks: int = rule(1, "decks", low=1, high=len(PAIR_LIMITS), size=True)
    pair_limit: int | None = rule(None, "uses of `pair` in a game", high=99, optional=True)
    face_points: str = rule("set", "faces pay by the `set` or the `card`", choices=("set", "card"))

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.pair_limit is None:
            object.__setattr__(self, "pair_limit", PAIR_LIMITS[self.decks])
