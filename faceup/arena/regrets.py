"""The distance to perfect play: how much win chance an agent gives away in solved positions."""

import io
import json
from dataclasses import dataclass
from functools import cache, cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np

from faceup.agents.asking import AGENTS, Seeds
from faceup.agents.base import RecurrentPolicy
from faceup.agents.loader import AgentLike
from faceup.arena.deals import Variant, in_shards
from faceup.arena.entrants import Entrant, load_for
from faceup.arena.executor import Executor, map_shards
from faceup.arena.intervals import Estimate, clustered_mean, clustered_rate
from faceup.arena.json_form import as_json
from faceup.arena.matches import repeatable, repeats
from faceup.errors import FileError, OpponentError, OptionError
from faceup.games import game_at, game_name
from faceup.games.rng import derive
from faceup.values import whole_number

FOLDER = Path(__file__).parent / "solved"
FORMAT, FORMAT_VERSION = "faceup-solved", 1
SEARCH_SAMPLE = 1000  # positions
MISTAKE = 0.01  # of win chance
_ROUNDING = 2e-6  # the solver takes values so near for the same


@dataclass(frozen=True)
class SolvedPositions:
    """Positions whose every move has an exact value, in the order of the games that they are from.

    They are for measuring, and never for training.
    """

    version: int
    variant: Variant
    states: np.ndarray
    games: np.ndarray  # which game each is from
    values: np.ndarray  # by position and action: the mover's chance of winning, or NaN if illegal
    about: dict[str, Any]  # how they were made

    @cached_property
    def blunder(self) -> float:
        """What the worst move costs in the average position."""
        return float(np.mean(np.nanmax(self.values, axis=1) - np.nanmin(self.values, axis=1)))

    def as_bytes(self) -> bytes:
        """An .npz with an array for each field of the states, and the legal moves' values."""
        head = {"format": FORMAT, "format_version": FORMAT_VERSION, "version": self.version}
        head |= {"game": self.variant.game, "rules": self.variant.rules, "about": self.about}
        legal, file = ~np.isnan(self.values), io.BytesIO()
        fields = [name for name in self.states.dtype.names or () if name != "stream"]
        np.savez_compressed(
            file,
            head=json.dumps(head),
            games=self.games,
            legal=legal,
            values=self.values[legal],
            **{f"states.{name}": self.states[name] for name in fields},  # type: ignore[arg-type]
        )
        return file.getvalue()


@cache
def solved_positions(game: str) -> SolvedPositions:
    """The newest set that ships for a game."""
    if not (paths := list(FOLDER.glob(f"{game}-*.npz"))):
        games = sorted({path.stem.rpartition("-")[0] for path in FOLDER.glob("*.npz")})
        raise OptionError(f"{game} has no solved positions; try {', '.join(games)}")
    newest = max(paths, key=lambda path: int(path.stem.rpartition("-")[2]))
    try:
        with np.load(newest) as arrays:
            head = json.loads(arrays["head"].item())
            variant, legal = Variant.of(head["game"], **head["rules"]), arrays["legal"]
            states = np.full(len(legal), variant.deal(0).state)
            for name in arrays:
                if name.startswith("states."):
                    states[name.removeprefix("states.")] = arrays[name]
            values = np.full(legal.shape, np.nan, np.float32)
            values[legal], games = arrays["values"], arrays["games"]
    except Exception as error:  # a damaged zip raises many kinds
        raise FileError(f"{newest} is damaged; install faceup again") from error
    return SolvedPositions(head["version"], variant, states, np.array(games), values, head["about"])


@dataclass(frozen=True, kw_only=True)
class RegretPart:
    """The regret in some of the positions. Its intervals take each game as one sample.

    Attributes:
        positions: How many.
        regret: The mean win chance lost a decision, against perfect play from there on.
        mistake_rate: The share of the decisions that lose more than one point of it.
    """

    positions: int
    regret: Estimate
    mistake_rate: Estimate

    def as_dict(self) -> dict[str, Any]:
        """The figures, as `faceup regret --json` prints them."""
        return as_json(vars(self), flat=True)


@dataclass(frozen=True)
class Mistake:
    """A move that loses win chance.

    Attributes:
        position: Where, as `from_position` takes it.
        move: What the agent played.
        best: A move that loses nothing.
        loss: The win chance between the two.
        values: Every legal move's exact win chance.
    """

    position: dict[str, Any]
    move: str
    best: str
    loss: float
    values: dict[str, float]


@dataclass(frozen=True, kw_only=True)
class Regret(RegretPart):
    """An agent's regret in all the positions that it was asked about, and in parts of them.

    Attributes:
        agent: Its name.
        variant: The `game` and its `rules`.
        version: That of the set of positions. Compare figures only within one.
        set_size: How many positions the set has.
        regret_a_game: The sum over one seat's solved decisions in a game.
        by_deck_size: By the cards left in the deck.
        by_move: By the kind of move that the agent made.
        worst: Its largest mistakes.
    """

    agent: str
    variant: Variant
    version: int
    set_size: int
    regret_a_game: Estimate
    by_deck_size: dict[int, RegretPart]
    by_move: dict[str, RegretPart]
    worst: list[Mistake]


def regret(
    game: str,
    agent: AgentLike,
    *,
    positions: int | None = None,
    worst: int = 5,
    workers: int | Executor | None = 1,
    move_seconds: float | None = None,
) -> Regret:
    """Ask an agent for its move in solved positions, and add up the win chance that it loses.

    Args:
        game: The game's name. Only the duel of 13 has such positions.
        agent: As `evaluate` takes one. The positions have no history, so one with a memory is
            refused.
        positions: How many to ask about, from the first on. The default is all of them, and 1,000
            for `champion` and `mcts:N`.
        worst: How many of its largest mistakes to list.
        workers: A number of processes, None for one a core, or an open `Executor`.
        move_seconds: The most that an agent written in Python may take for a move.
    """
    solved, worst = solved_positions(game_name(game)), whole_number("worst", worst, 0)
    variant, size = solved.variant, len(solved.states)
    entrant = load_for(agent, variant, move_seconds)
    if isinstance(entrant.seated(variant).policy, RecurrentPolicy):
        raise OpponentError(
            f"{entrant.name} has a memory, and solved positions have no history; use `evaluate`"
        )
    if positions is None:
        positions = min(size, SEARCH_SAMPLE) if entrant.searches else size
    rows = np.arange(whole_number("positions", positions, 1, size))
    shards = in_shards(range(len(rows)), large=entrant.batched)
    answers = map_shards(workers, partial(_choose_moves, variant, entrant), shards, entrant.name)
    actions = np.concatenate(list(answers))
    repeats(variant, entrant, len(np.unique(solved.games[rows])))

    losses = np.nanmax(solved.values[rows], axis=1) - solved.values[rows, actions].astype(float)
    losses[losses < _ROUNDING] = 0
    games, moves = solved.games[rows], variant.deal().MOVES
    kinds = np.array(["set" if "+" in move else move.split()[0] for move in moves])[actions]

    def figures(chosen: np.ndarray) -> dict[str, Any]:
        counts, lost = np.bincount(games[chosen]), losses[chosen]
        return {
            "positions": len(lost),
            "regret": clustered_mean(np.bincount(games[chosen], lost), counts, solved.blunder),
            "mistake_rate": clustered_rate(np.bincount(games[chosen], lost > MISTAKE), counts),
        }

    def split(labels: np.ndarray) -> dict[Any, RegretPart]:
        return {each: RegretPart(**figures(labels == each)) for each in np.unique(labels).tolist()}

    by_game = np.bincount(games, losses)
    largest = [row for row in np.argsort(-losses, kind="stable")[:worst] if losses[row]]
    return Regret(
        **figures(rows),
        agent=entrant.name,
        variant=variant,
        version=solved.version,
        set_size=size,
        regret_a_game=clustered_mean(
            by_game, np.full(len(by_game), variant.players), solved.blunder
        ),
        by_deck_size=split(solved.states["deck_size"][rows]),
        by_move=split(kinds),
        worst=[_mistake(solved, row, moves[actions[row]]) for row in largest],
    )


def _choose_moves(variant: Variant, entrant: Entrant, rows: range) -> np.ndarray:
    solved, agent = solved_positions(variant.game), entrant.seated(variant)
    streams = [derive(AGENTS, row) for row in rows]
    with repeatable(streams[0]):
        if agent.policy is None:
            actions = np.empty(len(rows), np.int64)
            for place, (row, stream) in enumerate(zip(rows, streams, strict=True)):
                game = game_at(solved.states[row])
                try:
                    actions[place] = agent.ask(game, Seeds.of(game, stream, first=True))
                except OpponentError as error:
                    raise type(error)(f"{error}, in solved position {row + 1}") from error.__cause__
            return actions
        actions = agent.act(solved.states[rows], np.array(streams))
    for row, action in zip(rows, actions.tolist(), strict=True):
        if not 0 <= action < solved.values.shape[1] or np.isnan(solved.values[row, action]):
            agent.checked(game_at(solved.states[row]), action)
    return actions


def _mistake(solved: SolvedPositions, row: int, move: str) -> Mistake:
    game = game_at(solved.states[row])
    exact = solved.values[row, game.legal_actions()].tolist()
    values = dict(zip(game.legal_moves(), exact, strict=True))
    best = max(values, key=values.__getitem__)
    return Mistake(game.position(), move, best, values[best] - values[move], values)
