"""What is played: a game with its rules, and the held-out deals on which agents are measured."""

from dataclasses import dataclass
from typing import Any, Self

from faceup.games import Game, GameSpec, blank_state, game_spec, new_game
from faceup.games.base import stated_rules
from faceup.games.rng import HELD_OUT
from faceup.games.state import PLAYING, State
from faceup.values import counted, whole_number

BLOCK = 1 << 24
MAX_BLOCK = HELD_OUT // BLOCK - 1
MAX_GAMES = 10_000_000


@dataclass(frozen=True)
class Variant:
    """A game and the options of `new_game` for it."""

    game: str
    rules: dict[str, Any]

    @classmethod
    def of(cls, game: str, **rules: Any) -> Self:
        """Check the rules, and fill in the rest with the game's usual ones."""
        spec = game_spec(game)
        return cls(spec.name, dict(vars(spec.configure({**spec.usual, **rules}))))

    @classmethod
    def like(cls, played: Game, /, **rules: Any) -> Self:
        """The variant of a game, but for these `rules`."""
        stated = stated_rules(played.name, played.rules, {})
        # An env may have no move limit, but then an agent's game might never end.
        own = {rule: value for rule, value in stated.items() if value is not None}
        return cls.of(played.name, **own | rules)

    @property
    def spec(self) -> GameSpec:
        return game_spec(self.game)

    @property
    def players(self) -> int:
        return int({**self.spec.fixed, **self.rules}["players"])

    @property
    def endings(self) -> dict[int, str]:
        """The ways in which a game may end, by their codes in its state."""
        names = self.spec.load("game").ENDINGS
        return {code: name for code, name in enumerate(names) if code != PLAYING}

    def blank(self) -> State:
        return blank_state(self.game, **self.rules)

    def deal(self, seed: int = HELD_OUT) -> Game:
        return new_game(self.game, seed=seed, **self.rules)

    def __str__(self) -> str:
        """Say, "thirteen, 2 players, 1 deck": the size, and any rule that is not the usual one."""
        words = [self.game]
        for name, value in stated_rules(self.game, self.rules, {}).items():
            if self.spec.rules[name].size:
                words.append(counted(value, name))
            else:
                words.append(name if value is True else f"{name} {value}")
        return ", ".join(words)

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickled, (self.spec, self.rules)  # a worker may not know the game by name yet


def _unpickled(spec: GameSpec, rules: dict[str, Any]) -> Variant:
    return Variant(spec.name, rules)


def held_out_deals(games: int, seed: int = 0, seats: int = 1) -> range:
    """Seeds for `new_game` that training never meets.

    Args:
        games: How many games are wanted.
        seed: Which block of deals. No two blocks share a deal.
        seats: How many of the games each deal gives, one from each seat.
    """
    count = -(-whole_number("games", games, 1, MAX_GAMES) // whole_number("seats", seats, 1))
    first = HELD_OUT + whole_number("seed", seed, 0, MAX_BLOCK) * BLOCK
    return range(first, first + count)


def in_shards(deals: range, large: bool = False) -> list[range]:
    """The deals in pieces that depend on nothing but their number, whoever is to play them."""
    size = 1000 if large else min(max(8, -(-len(deals) // 128)), 250)
    return [deals[start : start + size] for start in range(0, len(deals), size)]
