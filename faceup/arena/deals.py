"""What is played: a game with its rules, and the held-out deals on which agents are measured."""

from dataclasses import dataclass
from typing import Any, Self

from faceup.errors import whole_number
from faceup.games import Game, blank_state, game_at, game_name, new_game
from faceup.games.rng import HELD_OUT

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
        """Check the rules and fill in the rest. In the arena 13 is a duel unless they say not."""
        name = game_name(game)
        defaults = {"players": 2} if name == "thirteen" else {}
        return cls(name, game_at(blank_state(name, **defaults | rules)).rules)

    @property
    def players(self) -> int:
        return int(self.rules.get("players", 1))

    def deal(self, seed: int = HELD_OUT) -> Game:
        return new_game(self.game, seed=seed, **self.rules)

    def __str__(self) -> str:
        """Say, "thirteen, 2 players, 1 deck": the size, and any rule that is not the usual one."""
        size = {name: self.rules[name] for name in ("players", "decks") if name in self.rules}
        words = [f"{count} {name[:-1] if count == 1 else name}" for name, count in size.items()]
        usual = self.of(self.game, **size).rules
        for name, rule in self.rules.items():
            if rule != usual[name]:
                words.append(name if rule is True else f"{name} {rule}")
        return ", ".join([self.game, *words])


def held_out_deals(games: int, seed: int = 0, seats: int = 1) -> range:
    """Seeds for `new_game`, enough for `games` if each is played from `seats` seats.

    Each `seed` names its own block of deals, and training never meets any of them.
    """
    count = -(-whole_number("games", games, 1, MAX_GAMES) // seats)
    first = HELD_OUT + whole_number("seed", seed, 0, MAX_BLOCK) * BLOCK
    return range(first, first + count)


def in_shards(deals: range) -> list[range]:
    """The deals in pieces that depend on nothing but their number, whoever is to play them."""
    size = min(max(8, -(-len(deals) // 128)), 250)
    return [deals[start : start + size] for start in range(0, len(deals), size)]
