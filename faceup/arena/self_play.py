"""What games are like with one agent in every seat."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from typing import Any, Self

import numpy as np

from faceup.agents.loader import AgentLike
from faceup.agents.runner import Watcher, play_out
from faceup.arena.deals import Variant, held_out_deals, in_shards
from faceup.arena.entrants import Entrant, line_up
from faceup.arena.executor import Executor, executor_for, map_shards
from faceup.arena.intervals import Estimate, mean, mean_count, rate
from faceup.arena.json_form import as_json
from faceup.arena.matches import Samples, concatenated
from faceup.games import GameSpec
from faceup.games.state import NOBODY

JOKER_MOVES = ("pair", "rescue", "recall", "match")
SHORT_GAME = 5  # turns, at most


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
        fours: The same, for `four`.
        short_games: The share that are over in five turns or fewer.
        lead_changes: How often in a game another seat has the most points after a round of turns,
            or at the end.
        top_score_wins: The share won by a seat with the most points.
    """

    agent: str
    variant: Variant
    games: int
    win_rate_by_seat: list[Estimate]
    turns: Estimate
    moves: Estimate
    endings: dict[str, Estimate]
    joker_moves: dict[str, Estimate]
    fours: Estimate
    short_games: Estimate
    lead_changes: Estimate
    top_score_wins: Estimate

    @classmethod
    def of(cls, agent: str, variant: Variant, games: Samples) -> Self:
        """The figures of an `agent` in a `variant`, from their values in each of its `games`."""
        return cls(
            agent,
            variant,
            len(games["turns"]),
            [rate(games[f"seat_{seat + 1}_wins"]) for seat in range(variant.players)],
            mean(games["turns"]),
            mean(games["moves"]),
            {name: rate(games[name]) for name in variant.endings.values()},
            {verb: mean_count(games[verb]) for verb in JOKER_MOVES},
            mean_count(games["four"]),
            rate(games["short_games"]),
            mean_count(games["lead_changes"]),
            rate(games["top_score_wins"]),
        )

    def as_dict(self) -> dict[str, Any]:
        """What `faceup stats --json` prints."""
        return as_json(vars(self))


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
    line_ups = [
        line_up("thirteen", [agent], house_rules | {"decks": deck_count, "players": seat_count})
        for deck_count in _sizes(decks)
        for seat_count in seat_counts
    ]
    figures = []
    with executor_for(workers) as executor:
        for variant, (entrant,) in line_ups:
            parts = map_shards(executor, partial(summarise, variant, entrant), shards, str(variant))
            samples = concatenated(samples for samples, _ in parts)
            figures.append(SelfPlayStats.of(entrant.name, variant, samples))
    return figures


def _sizes(given: Any) -> list[Any]:
    return list(given) if isinstance(given, Iterable) else [given]


def counted_moves(spec: GameSpec) -> dict[str, np.ndarray]:
    """The kinds of move in a game's glossary, each with a mask of its actions."""
    verbs = np.array([name.split()[0] for name in spec.load("game").MOVES])
    return {term: verbs == term for term in spec.glossary if term in verbs}


def has_turns(spec: GameSpec) -> bool:
    """Whether a game's state counts its turns. If not, each move is taken for one."""
    return "turn" in spec.load("kernels").STATE.names


def summarise(
    variant: Variant, entrant: Entrant, deals: range, watch: Watcher | None = None
) -> tuple[Samples, np.ndarray]:
    """What each deal's game is like with this agent in every seat, and its final state."""
    spec, players, games = variant.spec, variant.players, np.arange(len(deals))
    turns, lead_changes = np.zeros((2, len(deals)), int)
    uses = np.zeros((len(deals), len(spec.load("game").MOVES)), int)
    leaders, counts_turns = np.full(len(deals), NOBODY), has_turns(spec)

    def update_leaders(rows: np.ndarray, states: np.ndarray) -> None:
        scores = states["scores"][:, :players]
        untied = (scores == scores.max(axis=1, keepdims=True)).sum(axis=1) == 1
        rows, new = rows[untied], scores.argmax(axis=1)[untied]
        lead_changes[rows] += (leaders[rows] != NOBODY) & (leaders[rows] != new)
        leaders[rows] = new

    def count_moves(rows: np.ndarray, samples: np.ndarray, actions: np.ndarray) -> None:
        # Within a round the lead would only follow whoever made the last set.
        turn = samples["turn"] if counts_turns else samples["moves"] + 1
        new_round = (turn != turns[rows]) & ((turn - 1) % players == 0)
        update_leaders(rows[new_round], samples[new_round])
        turns[rows] = turn  # not the final state's: its last `end` begins one that nobody plays
        uses[rows, actions] += 1
        if watch:
            watch(rows, samples, actions)

    seats = [entrant.policy(variant)] * players
    finals = play_out(variant.blank(), seats, deals, watch=count_moves)
    update_leaders(games, finals)
    scores, winners = finals["scores"][:, :players], finals["winner"]
    share_of_a_draw = (winners == NOBODY) / players if players > 1 else 0
    samples = {
        **{f"seat_{seat + 1}_wins": (winners == seat) + share_of_a_draw for seat in range(players)},
        **{name: finals["ending"] == code for code, name in variant.endings.items()},
        **{verb: uses[:, actions].sum(axis=1) for verb, actions in counted_moves(spec).items()},
        **({"turns": turns} if counts_turns else {}),
        "moves": finals["moves"],
        "short_games": turns <= SHORT_GAME,
        "lead_changes": lead_changes,
        "top_score_wins": (winners != NOBODY) & (scores[games, winners] == scores.max(axis=1)),
    }
    return samples, finals
