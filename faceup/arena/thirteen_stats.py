"""What 13 is like when it is played well: figures from one agent in every seat."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from typing import Any, Self

import numpy as np

from faceup.agents.loader import AgentLike
from faceup.agents.runner import play_out
from faceup.arena.deals import Variant, held_out_deals, in_shards
from faceup.arena.executor import Executor, executor_for, tracked
from faceup.arena.intervals import Estimate, mean, mean_count, wilson
from faceup.arena.named_agent import NamedAgent, load_for, policy_of
from faceup.games.thirteen import moves, rules

JOKER_MOVES = ("pair", "rescue", "recall", "match")
_VERBS = np.array([name.split()[0] for name in moves.NAMES])
_SUMMARY = np.dtype(
    [(field, "i2") for field in ("winner", "ending", "turn", "moves", *JOKER_MOVES)]
)


@dataclass(frozen=True)
class SelfPlayStats:
    """The games of one size.

    Attributes:
        agent: Who played every seat.
        variant: The `game` and its `rules`.
        games: How many were played.
        win_rate_by_seat: Each seat's share of them.
        turns: A game's length, where every player's turn is one.
        moves: Its length in moves.
        endings: Each one's share of the games.
        joker_moves: Each one's uses in a game, by all players together.
    """

    agent: str
    variant: Variant
    games: int
    win_rate_by_seat: list[Estimate]
    turns: Estimate
    moves: Estimate
    endings: dict[str, Estimate]
    joker_moves: dict[str, Estimate]

    @classmethod
    def of(cls, agent: str, variant: Variant, games: np.ndarray) -> Self:
        """The figures of an `agent` in a `variant`, from a summary of each of its `games`."""

        def share(field: str, value: int) -> Estimate:
            return wilson(int(np.sum(games[field] == value)), len(games))

        return cls(
            agent,
            variant,
            len(games),
            [share("winner", seat) for seat in range(variant.players)],
            mean(games["turn"]),
            mean(games["moves"]),
            {name: share("ending", code) for code, name in enumerate(rules.ENDINGS) if code},
            {verb: mean_count(games[verb]) for verb in JOKER_MOVES},
        )

    def as_dict(self) -> dict[str, Any]:
        """What `faceup stats --json` prints."""
        return {
            "agent": self.agent,
            "game": self.variant.game,
            "rules": self.variant.rules,
            "games": self.games,
            "win_rate_by_seat": [rate.as_dict() for rate in self.win_rate_by_seat],
            "turns": self.turns.as_dict(),
            "moves": self.moves.as_dict(),
            "endings": {name: rate.as_dict() for name, rate in self.endings.items()},
            "joker_moves": {name: uses.as_dict() for name, uses in self.joker_moves.items()},
        }


def self_play_stats(
    agent: AgentLike = "expert",
    *,
    decks: Iterable[int] = (1, 2, 3, 4),
    players: Iterable[int] = (1, 2, 3, 4),
    games: int = 2000,
    seed: int = 0,
    workers: int | Executor | None = 1,
    **house_rules: Any,
) -> list[SelfPlayStats]:
    """Play 13 with a built-in `agent` or a file in every seat, at each size.

    The sizes are each of `decks` with each of `players`, and each gets `games` games. `seed`,
    `workers` and `house_rules` are as in `evaluate`.
    """
    shards, seat_counts = in_shards(held_out_deals(games, seed)), _sizes(players)
    variants = [
        Variant.of("thirteen", decks=deck_count, players=seat_count, **house_rules)
        for deck_count in _sizes(decks)
        for seat_count in seat_counts
    ]
    agents = [load_for(agent, variant) for variant in variants]
    figures = []
    with executor_for(workers) as executor:
        for variant, named in zip(variants, agents, strict=True):
            results = executor.map(partial(_summarise, variant, named), shards)
            summaries = np.concatenate(list(tracked(results, len(shards), str(variant))))
            figures.append(SelfPlayStats.of(named.name, variant, summaries))
    return figures


def _sizes(given: Any) -> list[Any]:
    return list(given) if isinstance(given, Iterable) else [given]


def _summarise(variant: Variant, named: NamedAgent, deals: range) -> np.ndarray:
    uses = np.zeros((len(deals), moves.MOVES), np.int16)
    last_turn = np.zeros(len(deals), np.int16)  # a final `end` would begin one that nobody plays

    def note(rows: np.ndarray, samples: np.ndarray, actions: np.ndarray) -> None:
        last_turn[rows] = samples["turn"]
        uses[rows, actions] += 1

    seats = [policy_of(named, variant)] * variant.players
    finals = play_out(variant.blank(), seats, deals, watch=note)
    summaries = np.zeros(len(deals), _SUMMARY)
    summaries["turn"] = last_turn
    for field in "winner", "ending", "moves":
        summaries[field] = finals[field]
    for verb in JOKER_MOVES:
        summaries[verb] = uses[:, verb == _VERBS].sum(axis=1)
    return summaries
