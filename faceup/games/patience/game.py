"""A game of patience or quicky in progress."""

from typing import ClassVar, Self

import numpy as np

from faceup.errors import IllegalMoveError, NotationError
from faceup.games.base import Game, Played
from faceup.games.cards import SUITS, Card
from faceup.games.patience import moves, notation, rules
from faceup.games.records import Record
from faceup.games.state import State
from faceup.games.tokens import tokenize


class Patience(Game):
    """A game of patience or quicky."""

    MOVES = moves.NAMES
    ENDINGS = rules.ENDINGS
    DEAL_HEADERS: ClassVar = {"columns": moves.CARDS - rules.POOL, "pool": rules.POOL}
    CARDS = tuple(map(str, moves.CARD_LIST))
    _NOT_IN_KEY = ("column_of", "place_of", "shifted", "idle_passes", "pass_size")
    _TALLIES = ("marks",)

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._dealt_columns = _columns(state)
        self._drawn: list[Card] = []

    @classmethod
    def from_headers(cls, name: str, record: Record, seed: int) -> Self:
        state = record.blank(name)
        rules.resample(state, seed)
        with record.at(record.required("columns", "columns 6s | 4c 2s | ...")) as text:
            deck = _each_once(notation.read_columns(text))
        with record.at(record.required("pool", "pool 5c Ah 2h ...")) as text:
            pool = notation.read_cards(tokenize(text))
            deck = _each_once(deck + pool)
            if len(pool) != rules.POOL:
                missing = " ".join(str(c) for n, c in enumerate(moves.CARD_LIST) if n not in deck)
                raise NotationError(f"the pool has {len(pool)} cards; expected 25, with {missing}")
        rules.lay_out(state, np.array(deck, np.int8))
        return cls(state)

    @property
    def columns(self) -> list[list[Card]]:
        """Each from its head to its uncovered card."""
        return _columns(self.state)

    @property
    def waste(self) -> list[Card]:
        """From the bottom to the top."""
        return _cards(self.state["stock"][: self.state["waste"]])

    @property
    def pool_size(self) -> int:
        return int(self.state["stock_size"] - self.state["waste"])

    @property
    def foundations(self) -> dict[str, int]:
        """How many cards of each suit are up."""
        up = int(self.state["up"])
        return {suit: (up >> 10 * n & 0x3FF).bit_count() for n, suit in enumerate(SUITS)}

    @property
    def tens_out(self) -> list[Card]:
        return [card for n, card in enumerate(moves.CARD_LIST) if int(self.state["out"]) >> n & 1]

    @property
    def marks(self) -> int:
        return int(self.state["marks"])

    def play(self, move: str | int) -> Played:
        """Make a move, or say with `time` that a person's clock has run out."""
        if not isinstance(move, str) or move in self.MOVES or tokenize(move) != ["time"]:
            return super().play(move)
        if self.ending == "time" and self.history and self.history[-1].name != "time":
            return self.history[-1]  # the move limit got there first
        if self.over or self.pending:
            raise IllegalMoveError(f"can't play time: {self.why_not(moves.DRAW)}")
        before = self.scores[0]
        rules.end(self.state, rules.TIME)
        self.history.append(self._played("time", before))
        return self.history[-1]

    def play_recorded(self, line: str) -> Played:
        match [] if line in self.MOVES else tokenize(line):
            case ["draw", Card() as named]:  # only here: in play it would be a way to peek
                if not self.why_not(moves.DRAW):
                    card = moves.CARD_LIST[self.state["stock"][self.state["waste"]]]
                    if card != named:
                        raise IllegalMoveError(f"the pool's next card is {card}, not {named}")
                return self.play(moves.DRAW)
        return self.play(line)

    @staticmethod
    def moves_in(line: str) -> list[str]:
        return notation.moves_in(line)

    def copy(self) -> Self:
        twin = super().copy()
        twin._drawn = self._drawn.copy()
        return twin

    def deal_lines(self) -> list[str]:
        state = self.state
        unseen = state["stock"][state["stock_size"] - state["unseen"] : state["stock_size"]]
        columns = " | ".join(" ".join(map(str, column)) for column in self._dealt_columns)
        return [f"columns {columns}", f"pool {' '.join(map(str, self._drawn + _cards(unseen)))}"]

    def _parse_move(self, move: str) -> tuple[int, tuple[int, ...]]:
        return notation.read_move(move), ()

    def _explain(self, action: int, refusal: int) -> str:
        return notation.explain(self.state, action, refusal)

    def _apply(self, action: int, chance: tuple[int, ...]) -> Played:
        state = self.state
        before, unseen = self.scores[0], state["unseen"]
        rules.play(state, action)
        if state["unseen"] < unseen:
            self._drawn.append(moves.CARD_LIST[state["stock"][state["waste"] - 1]])
        return self._played(self.MOVES[action], before)

    def _played(self, name: str, score_before: int) -> Played:
        change = self.scores[0] - score_before
        label = "mark" if name == "flip" else "win" if self.winner == 0 else "card up"
        return Played(0, name, name, ((label, change),) if change else ())


def _cards(numbers: np.ndarray) -> list[Card]:
    return [moves.CARD_LIST[number] for number in numbers.tolist()]


def _columns(state: State) -> list[list[Card]]:
    heights = state["heights"][: state["open_columns"]]
    return [_cards(state["columns"][column, :height]) for column, height in enumerate(heights)]


def _each_once(cards: list[int]) -> list[int]:
    for place, card in enumerate(cards):
        if card in cards[:place]:
            raise NotationError(f"{moves.CARD_LIST[card]} is dealt twice; expected each card once")
    return cards
