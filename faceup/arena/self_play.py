"""One agent in every seat: what its games are like, and whether its win chances in 13 hold."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from typing import Any, Self

import numpy as np

from faceup.agents import Policy
from faceup.agents.loader import AgentLike
from faceup.agents.runner import Watcher, play_out
from faceup.arena.deals import Variant, held_out_deals, in_shards
from faceup.arena.executor import Executor, executor_for, map_shards
from faceup.arena.intervals import Estimate, as_json, clustered_rate, mean, mean_count, rate
from faceup.arena.named_agent import NamedAgent, line_up
from faceup.errors import OpponentError
from faceup.files import StrPath, replacing
from faceup.games import GameSpec, game_at
from faceup.games.kernels import successes
from faceup.games.state import NOBODY
from faceup.games.thirteen.rules import ENDINGS

JOKER_MOVES = ("pair", "rescue", "recall", "match")
SHORT_GAME = 5  # turns, at most
_SUMMARISED = (
    "winner",
    "ending",
    "turn",
    "moves",
    "lead_changes",
    "top_score_won",
    "score",
    "success",
)
BINS = 10
_TALLY = np.dtype([("positions", "i4"), ("won", "i4"), ("promised", "f8")])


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
    def of(cls, agent: str, variant: Variant, games: np.ndarray) -> Self:
        """The figures of an `agent` in a `variant`, from a summary of each of its `games`."""
        endings = list(enumerate(ENDINGS))[1:]
        return cls(
            agent,
            variant,
            len(games),
            [rate(games["winner"] == seat) for seat in range(variant.players)],
            mean(games["turn"]),
            mean(games["moves"]),
            {name: rate(games["ending"] == code) for code, name in endings},
            {verb: mean_count(games["uses"][verb]) for verb in JOKER_MOVES},
            mean_count(games["uses"]["four"]),
            rate(games["turn"] <= SHORT_GAME),
            mean_count(games["lead_changes"]),
            rate(games["top_score_won"]),
        )

    def as_dict(self) -> dict[str, Any]:
        """What `faceup stats --json` prints."""
        return dict(as_json(self))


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
        for variant, (named,) in line_ups:
            parts = map_shards(executor, partial(summarise, variant, named), shards, str(variant))
            figures.append(SelfPlayStats.of(named.name, variant, np.concatenate(list(parts))))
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
    variant: Variant, named: NamedAgent, deals: range, watch: Watcher | None = None
) -> np.ndarray:
    """A record of each deal's game, with this agent in every seat.

    Its `score` and `success` are the first seat's. `uses` and `metrics` are records too.
    """
    spec, players, verbs = variant.spec, variant.players, counted_moves(variant.spec)
    fields: list[Any] = [(name, "i4") for name in _SUMMARISED]
    fields.append(("uses", [(verb, "i4") for verb in verbs]))
    fields.append(("metrics", [(metric.name, "f8") for metric in spec.metrics]))
    summaries = np.zeros(len(deals), fields)
    uses = np.zeros((len(deals), len(spec.load("game").MOVES)), np.int32)
    leaders = np.full(len(deals), NOBODY)
    counts_turns = has_turns(spec)

    def note_leaders(rows: np.ndarray, states: np.ndarray) -> None:
        scores = states["scores"][:, :players]
        alone = (scores == scores.max(axis=1, keepdims=True)).sum(axis=1) == 1
        rows, new = rows[alone], scores.argmax(axis=1)[alone]
        summaries["lead_changes"][rows] += (leaders[rows] != NOBODY) & (leaders[rows] != new)
        leaders[rows] = new

    def note(rows: np.ndarray, samples: np.ndarray, actions: np.ndarray) -> None:
        # Within a round the lead would only follow whoever made the last set.
        turns = samples["turn"] if counts_turns else samples["moves"] + 1
        new_round = (turns != summaries["turn"][rows]) & ((turns - 1) % players == 0)
        note_leaders(rows[new_round], samples[new_round])
        summaries["turn"][rows] = turns  # a final `end` would begin one that nobody plays
        uses[rows, actions] += 1
        if watch:
            watch(rows, samples, actions)

    finals = play_out(variant.blank(), [_policy_of(named, variant)] * players, deals, watch=note)
    note_leaders(games := np.arange(len(deals)), finals)
    for field in "winner", "ending", "moves":
        summaries[field] = finals[field]
    for verb, actions in verbs.items():
        summaries["uses"][verb] = uses[:, actions].sum(axis=1)
    for metric in spec.metrics:
        summaries["metrics"][metric.name] = metric.measure(finals)
    scores, winners = finals["scores"][:, :players], finals["winner"]
    summaries["top_score_won"] = (winners != NOBODY) & (scores[games, winners] == scores.max(1))
    summaries["score"], summaries["success"] = scores[:, 0], successes(finals, 0)
    return summaries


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
        deciles = [as_json(decile) | {"gap": decile.gap} for decile in self.deciles]
        return {**as_json(self), "deciles": deciles, "largest_gap": abs(self.worst.gap)}

    def plot(self, path: StrPath) -> None:
        """Save a picture at `path`, of the kind that its name ends in."""
        from faceup.arena import plots

        figure = plots.calibration(
            self.agent,
            f"{self.variant}; {self.games:,} games",
            [decile.predicted for decile in self.deciles],
            [decile.observed for decile in self.deciles],
        )
        with replacing(plots.picture_path(path)) as scratch:
            figure.savefig(scratch)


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
    variant, (named,) = line_up("thirteen", [agent], rules)
    shards = in_shards(held_out_deals(games, seed))
    _policy_of(named, variant).advise(variant.deal().sample(0), 0)  # refuse now if it gives none
    parts = map_shards(workers, partial(_tally, variant, named), shards, "Calibration")
    tallies = np.concatenate(list(parts))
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
    adviser = _Adviser(_policy_of(named, variant))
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


def _policy_of(named: NamedAgent, variant: Variant) -> Policy:
    """The policy of an agent that must have one."""
    if (policy := named.seated(variant).policy) is None:
        raise OpponentError(
            f"{named.name} is not a built-in agent, an opponent file or a BatchAgent"
        )
    return policy
