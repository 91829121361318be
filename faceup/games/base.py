"""A game in progress, new or replayed, as Python sees it. The rules themselves are compiled."""

import copy
import functools
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from faceup.errors import IllegalMoveError, NotationError, OptionError, PositionError, RecordError
from faceup.files import StrPath, read_text
from faceup.games import kernels
from faceup.games.config import read_rules
from faceup.games.records import MAX_RECORD_BYTES, RECORD_FORMAT, Record, parse
from faceup.games.rng import checked_seed, derive
from faceup.games.spec import GameSpec, Parts, game_spec, spec_of
from faceup.games.state import ALLOWED, NOBODY, NOTHING, PLAYING, State, blank_state, copied
from faceup.games.tokens import words
from faceup.values import brief, suggest, true_or_false, whole_number

Points = tuple[tuple[str, int], ...]

# Samples have their own counter of a seed's stream, or one with the deal's seed would be the truth.
SAMPLES = -7919
_MOVES_LISTED = 8  # in an error


@dataclass(frozen=True)
class Played:
    """A move that was made.

    Attributes:
        seat: Who made it, from 0.
        name: The move without chance's part, such as `fill`.
        line: The move as a record has it, such as `fill 8 8`.
        points: What it paid or cost, as pairs of a label and an amount.
        ranks: In 13, those of the cards that chance brought.
    """

    seat: int
    name: str
    line: str
    points: Points = ()
    ranks: tuple[int, ...] = ()


class Game(ABC):
    """A game in progress. Make one with `new_game` or `replay`.

    A move is given by its name, in any form that a record takes, or by its action: its index in
    `MOVES`. A new game's class sets the constants, and writes `from_headers` and `deal_lines`.

    Args:
        state: The position to take up, which is copied. Only one at its first move has a record.

    Attributes:
        MOVES: Every move's name, in action order.
        ENDINGS: The ways in which the game can end, after `"playing"`.
        REFUSALS: Each code that the kernel `refusal` gives, in words.
        DEAL_HEADERS: The headers of a record's deal, each with the number of cards that it holds,
            or the rule that sets that.
        CARDS: The name of each card that chance may turn, by its number in `reveal`.
        has_record: Whether it was taken up at its first move, which `record` needs.
        history: The moves made so far.
        spec: The game's declaration.
        states: The state as a batch of one, for a `Policy`.
    """

    MOVES: ClassVar[tuple[str, ...]]
    ENDINGS: ClassVar[tuple[str, ...]]
    REFUSALS: ClassVar[Mapping[int, str]] = {}
    DEAL_HEADERS: ClassVar[Mapping[str, int | str]] = {}
    CARDS: ClassVar[tuple[str, ...]] = ()
    _NOT_IN_KEY: ClassVar[tuple[str, ...]] = ()  # fields that only tell how a position arose
    _TALLIES: ClassVar[tuple[str, ...]] = ()  # fields that count something other than cards

    def __init__(self, state: State) -> None:
        self.spec = spec_of(state)
        if not isinstance(self, self.spec.load("game")):
            raise OptionError(f"this is a state of {self.spec.name}; use `game_at`")
        self.states = np.empty(1, self.spec.load("kernels").STATE)
        self.states[0] = state
        self.history: list[Played] = []
        self.has_record = bool(state["moves"] == 0)
        self._sample_seeds: _SampleSeeds | None = None

    @classmethod
    @abstractmethod
    def from_headers(cls, name: str, record: Record, seed: int) -> Self:
        """The game of this `name` as the headers of `record` deal it. `seed` drives its chance."""

    @abstractmethod
    def deal_lines(self) -> list[str]:
        """The lines of a record that give the deal. They may name unseen cards."""

    @property
    def name(self) -> str:
        """Which game this is."""
        return self.spec.name

    @property
    def rules(self) -> dict[str, Any]:
        """The options with which `new_game` deals a game like this one."""
        return read_rules(self.spec.rules, self.state)

    @property
    def state(self) -> State:
        """The live state, for kernels. Its layout may change between releases."""
        return self.states[0]

    @property
    def players(self) -> int:
        """The number of seats."""
        return int(self.state["players"])

    @property
    def seat(self) -> int:
        """Who is to move, from 0."""
        return int(self.state["seat"])

    @property
    def over(self) -> bool:
        """Whether the game has ended."""
        return bool(self.state["ending"] != PLAYING)

    @property
    def ending(self) -> str | None:
        """How the game ended: one of `ENDINGS`, or None while it goes on."""
        return self.ENDINGS[self.state["ending"]] if self.over else None

    @property
    def winner(self) -> int | None:
        """The seat that won, if any has."""
        winner = int(self.state["winner"])
        return None if winner == NOBODY else winner

    @property
    def scores(self) -> list[int]:
        """Each seat's points, by the game's own score table."""
        return [int(score) for score in self.state["scores"][: self.players]]

    @property
    def pending(self) -> bool:
        """Whether this is an afterstate that waits for chance. It has `outcomes`, and no moves."""
        return bool(self.state["pending"] != NOTHING)

    @property
    def results(self) -> list[float] | None:
        """What a finished game is worth to each seat, from 0 to 1, or None while it goes on."""
        if not self.over:
            return None
        return [float(kernels.result(self.state, seat)) for seat in range(self.players)]

    def legal_actions(self) -> list[int]:
        """The actions that can be played now, in order."""
        return [] if self.pending else kernels.listed(kernels.legal_moves, self.state)

    def legal_moves(self) -> list[str]:
        """The names of the moves that can be played now, in action order."""
        return [self.MOVES[action] for action in self.legal_actions()]

    def useful_actions(self) -> list[int]:
        """The actions of `useful_moves`, in order."""
        return [] if self.pending else kernels.listed(kernels.useful_moves, self.state)

    def useful_moves(self) -> list[str]:
        """The names of the moves in an env's mask, in action order. In 13, all the legal ones.

        In patience it leaves out those that could go round in a circle, or give up early.
        """
        return [self.MOVES[action] for action in self.useful_actions()]

    def name_of(self, move: str | int) -> str:
        """The name of a `move` as a player gave it, legal or not. It may not dictate chance."""
        action, chance = self._action_and_chance(move)
        name = self.MOVES[action]
        if chance:
            raise IllegalMoveError(f"chance picks the cards; expected `{name}` alone")
        return name

    def why_not(self, move: str | int) -> str | None:
        """Why a `move` is illegal now, or None if it is legal."""
        action, _ = self._action_and_chance(move)
        if self.over:
            return "the game is over"
        if self.pending:
            return "chance is to move; go on from one of `outcomes()`"
        refusal = kernels.refusal(self.state, action)
        return None if refusal == ALLOWED else self._explain(action, refusal)

    def play(self, move: str | int) -> Played:
        """Make a `move`, or raise `IllegalMoveError`. Chance may be given, as in `fill 8 8`."""
        action, chance = self._action_and_chance(move)
        self._require_legal(action)
        self.history.append(self._apply(action, chance))
        return self.history[-1]

    def play_recorded(self, line: str) -> Played:
        """Make the move on a record's `line`, which may leave nothing to chance."""
        return self.play(line)

    @staticmethod
    def moves_in(line: str) -> list[str]:
        """The moves on a record's `line`, if this game lets it have several."""
        return [line]

    def copy(self) -> Self:
        """A copy with the same unseen cards and the same chance to come. Show no agent this."""
        twin = copy.copy(self)
        twin.states = self.states.copy()
        twin.history = self.history.copy()
        return twin

    def sample(self, seed: int | None = None) -> Self:
        """A determinization: a copy with the unseen cards and all future chance drawn anew.

        Args:
            seed: Decides them. Without one they are fresh, except that the samples of a sample
                follow from its seed, so an agent that searches repeats when its caller does.
        """
        if seed is None and self._sample_seeds:
            seed = self._sample_seeds.draw()
        twin, stream = self.copy(), derive(checked_seed(seed), SAMPLES)
        kernels.resample(twin.state, stream)
        twin._sample_seeds = _SampleSeeds(stream)
        return twin

    def key(self, *, cards_only: bool = False) -> bytes:
        """The position, for a dictionary. Unseen cards and the order of moves don't count.

        Args:
            cards_only: Whether to leave out the scores, turns, marks and moves left too. With
                these, patience has a new key even after a run has gone there and back.
        """
        return bytes(keys_of(self.spec, self.rules, self.states, cards_only)[0])

    def afterstate(self, move: str | int) -> Self:
        """A new game, with no history, after a `move` as far as the mover can foresee it.

        If chance has a part in the move, that game is `pending`.
        """
        action = self.MOVES.index(self.name_of(move))
        self._require_legal(action)
        kernels.begin(state := self.states.copy()[0], action)
        return self._game_at(state)

    def outcomes(self) -> list["Outcome"]:
        """Each card that a `pending` game may turn next. A game that is not pending has none."""
        _, cards, odds, states = kernels.all_outcomes(self.states, len(self.CARDS))
        return [
            Outcome(self.CARDS[card], probability, self._game_at(state))
            for card, probability, state in zip(cards, odds.tolist(), states, strict=True)
        ]

    def record(self) -> str:
        """The game so far, as text that `replay` reads."""
        if not self.has_record:
            raise RecordError("this game was taken up after its first move, so it has no record")
        lines = [f"format {RECORD_FORMAT}", f"game {self.name}"]
        for name, value in stated_rules(self.name, self.rules, self.spec.untimed).items():
            if self.spec.rules[name].header:
                lines.append(f"{name} {self.spec.rules[name].written(value)}")
        return "\n".join(lines + self.deal_lines() + [move.line for move in self.history]) + "\n"

    def position(self) -> dict[str, Any]:
        """The game as it stands, with no history, as JSON values that `from_position` reads."""
        if self.spec.position is None:
            raise PositionError(f"{self.name} has no positions; use a record")
        if self.pending:
            raise PositionError("a pending game has no position; take one of its `outcomes()`")
        position: dict[str, Any] = self.spec.load("position").write(self)
        return position

    def _parse_move(self, move: str) -> tuple[int, tuple[int, ...]]:
        """A typed move's action, and the cards that it says chance brought."""
        typed = " ".join(move.lower().split())
        for action, name in enumerate(self.MOVES):
            if name.lower() == typed:
                return action, ()
        raise NotationError(f"{brief(move)} is not a move; {suggest(typed, self.MOVES)}")

    @staticmethod
    def _is_move(cards: list[Any]) -> bool:
        """Whether a line of nothing but these cards could be a move, and not a row of the deal."""
        return False

    def _explain(self, action: int, refusal: int) -> str:
        return self.REFUSALS.get(refusal, "the rules refuse it")

    def _apply(self, action: int, chance: tuple[int, ...]) -> Played:
        """Make a legal move."""
        seat, name, before = self.seat, self.MOVES[action], self.scores
        kernels.play(self.state, action)
        change = self.scores[seat] - before[seat]
        return Played(seat, name, name, ((name, change),) if change else ())

    def _action_and_chance(self, move: str | int) -> tuple[int, tuple[int, ...]]:
        if isinstance(move, str):
            return self._parse_move(move)
        if isinstance(move, int | np.integer):
            return whole_number("an action", move, 0, len(self.MOVES) - 1), ()
        raise NotationError(f"expected a move's name, not {brief(move)}")

    def _require_legal(self, action: int) -> None:
        if reason := self.why_not(action):
            if legal := self.legal_moves():
                listed = [*legal[:_MOVES_LISTED], "..."] if legal[_MOVES_LISTED:] else legal
                reason += f"; expected one of {', '.join(listed)}"
            raise IllegalMoveError(f"can't play {self.MOVES[action]}: {reason}")

    def _game_at(self, state: State) -> Self:
        game = type(self)(state)
        game._sample_seeds = self._sample_seeds
        return game

    def __repr__(self) -> str:
        return f"<{self.name}, {self.state['moves']} moves made, scores {self.scores}>"


class Outcome(NamedTuple):
    """One way in which a chance step may go.

    Attributes:
        card: The card that is turned.
        odds: Its probability, from 0 to 1.
        game: The game that follows, which is still `pending` if more cards are to be turned.
    """

    card: str
    odds: float
    game: Game


class _SampleSeeds:
    """The seeds for a sample's own samples. Its copies draw on the same, so that none repeats."""

    def __init__(self, stream: int) -> None:
        self._stream, self._drawn = stream, 0

    def draw(self) -> int:
        self._drawn += 1
        return derive(self._stream, SAMPLES - self._drawn)

    def __reduce__(self) -> tuple[Any, ...]:
        return _SampleSeeds, (self.draw(),)  # a deep copy can't share it, so it gets its own


GAMES: Mapping[str, type[Game]] = Parts("game")
"""The class of each registered game, by its name."""


def new_game(name: str, *, seed: int | None = None, **options: Any) -> Game:
    """Deal a game.

    Args:
        name: `thirteen` (or `13`), `patience`, `quicky`, or a game that you have registered.
        seed: Decides the deal and all the chance that follows it. By default it is fresh.
        **options: The game's rules, as in `ThirteenConfig` and `PatienceConfig`.
    """
    state = blank_state(name, **options)
    kernels.deal(state, checked_seed(seed))
    return game_at(state)


def replay(text: str, seed: int | None = None, *, source: str = "record") -> Game:
    """The game after the last move of a record. A mistake in it raises `RecordError`.

    Args:
        text: The record.
        seed: Decides the chance that comes after it. By default it is fresh.
        source: What errors call the record.
    """
    *_, game = _replay_steps(text, seed, source)
    return game


def replay_file(path: StrPath, seed: int | None = None) -> Game:
    """`replay` the record at `path`, as any editor saves it, with this `seed`."""
    return replay(read_text(path, MAX_RECORD_BYTES, "a record"), seed, source=str(path))


def positions(game: Game) -> Iterator[Game]:
    """A `game` as it stood before each of its moves, and then as it stands."""
    return (position.copy() for position in _replay_steps(game.record(), 0, "record"))


def _replay_steps(text: str, seed: int | None, source: str) -> Iterator[Game]:
    """One game, yielded as it is dealt and again after each move of the record."""
    record = parse(text, source)
    with record.at(record.required("game", "game 13")) as written:
        name = game_spec(" ".join(words(written))).name
    game = GAMES[name].from_headers(name, record, checked_seed(seed))
    yield game
    for line in record.moves:
        for move in game.moves_in(line.text):
            with record.at(line):
                if line.seat not in (None, game.seat) and not game.over:
                    raise NotationError(
                        f"this move is another player's; expected player {game.seat + 1} "
                        f"of {game.players}"
                    )
                game.play_recorded(move)
            yield game


def game_at(state: State) -> Game:
    """The game at a copy of `state`, with no history."""
    game: Game = spec_of(state).load("game")(state)
    return game


def stated_rules(name: str, rules: Mapping[str, Any], given: Mapping[str, Any]) -> dict[str, Any]:
    """A game's sizes, and the other rules that are not the default at those sizes, or `given`."""
    spec = game_spec(name)
    sizes = {rule: value for rule, value in rules.items() if spec.rules[rule].size}
    default = vars(spec.configure({**sizes, **given}))
    return sizes | {rule: value for rule, value in rules.items() if value != default[rule]}


def keys_of(
    spec: GameSpec, rules: Mapping[str, Any], states: np.ndarray, cards_only: bool
) -> np.ndarray:
    """Each state's `Game.key`."""
    timed = bool(spec.clock and rules[spec.clock.rule])
    columns = _keyed_bytes(spec, timed, true_or_false("cards_only", cards_only))
    kernels.sort_unseen(states := copied(states))
    # They end in a 1, since NumPy drops zeros from the end of bytes.
    keys = np.ones((len(states), len(columns) + 1), np.uint8)
    keys[:, :-1] = states.view(np.uint8).reshape(-1, states.itemsize)[:, columns]
    return keys.view(f"S{keys.shape[1]}").ravel()


@functools.cache
def _keyed_bytes(spec: GameSpec, timed: bool, cards_only: bool) -> np.ndarray:
    """Where in a state the bytes lie that make its key."""
    game, fields = spec.load("game"), spec.load("kernels").STATE.fields
    left_out = {"stream", *game._NOT_IN_KEY}
    if cards_only:
        left_out |= {"scores", *game._TALLIES}
    if cards_only or not timed:
        left_out.add("moves")
    kept = [fields[name] for name in fields if name not in left_out]
    return np.concatenate([start + np.arange(kind.itemsize) for kind, start in kept])
