"""A game of 13 in progress."""

from typing import Any, ClassVar, Self

import numpy as np

from faceup.errors import IllegalMoveError, NotationError
from faceup.games.base import Game, Played, Points
from faceup.games.cards import JOKER, RANK_NAMES, RANK_WORDS
from faceup.games.records import Record
from faceup.games.rng import shuffle
from faceup.games.state import NOBODY, NOTHING, State
from faceup.games.thirteen import moves, notation, rules
from faceup.games.tokens import only_cards, tokenize


class Thirteen(Game):
    """A game of 13."""

    MOVES = moves.NAMES
    ENDINGS = rules.ENDINGS
    DEAL_HEADERS: ClassVar = {"board": "table_size"}
    CARDS = tuple(RANK_NAMES)
    _NOT_IN_KEY = ("drawn",)
    _TALLIES = ("turn",)

    def __init__(self, state: State, board: list[int] | None = None) -> None:
        super().__init__(state)
        self.board = board or _scatter(state)
        """The ranks first laid out, row by row."""
        self.first_turn = int(state["turn"])
        self.first_spaces: list[int] = state["spaces"].tolist()
        """The spaces beside them, by age, in a game that is taken up after its deal."""

    @classmethod
    def from_headers(cls, name: str, record: Record, seed: int) -> Self:
        state = record.blank(name)
        rules.gather(state, seed)
        with record.at(record.required("board", "board K Q 10 8 ...")) as text:
            board = [card.rank for card in only_cards(tokenize(text))]
            if len(board) != (places := state["table_size"]):
                raise NotationError(
                    f"the board has {len(board)} cards; expected {places}, or another `table_size`"
                )
            for rank in board:
                if not state["deck"][rank]:
                    raise NotationError(
                        f"the board has {board.count(rank)} × {RANK_NAMES[rank]}; "
                        f"expected at most {state['table'][rank]} with `decks {state['decks']}`"
                    )
                rules.lay(state, rank)
        rules.settle(state)
        state["winner"] = NOBODY  # nobody wins a deal that is over before its first move
        return cls(state, board)

    @property
    def uses_left(self) -> dict[str, int]:
        """Of `pair`, `rescue` and `recall`, for all the players together."""
        state = self.state
        return {
            "pair": int(state["pair_limit"] - state["pairs"]),
            "rescue": int(rules.rescue_limit(state) - state["rescues"]),
            "recall": int(state["recall_limit"] - state["recalls"]),
        }

    def points(self, move: str | int) -> Points:
        """What a move would pay or cost now, item by item. A recalled card's value comes on top."""
        action, _ = self._action_and_chance(move)
        if action == moves.END:
            costs = rules.penalties(self.state)
            items = zip(("overdue spaces", "faces", "jokers"), costs, strict=True)
            return tuple((label, -cost) for label, cost in items if cost)
        paid = rules.points(self.state, action)
        return (("set" if action < moves.SETS else self.MOVES[action], paid),) if paid else ()

    def play_recorded(self, line: str) -> Played:
        action, chance = self._parse_move(line)
        if action in (moves.FILL, moves.RECALL) and not chance and not self.why_not(action):
            name = self.MOVES[action]
            raise NotationError(f"a record names what `{name}` brought; expected, say, `{name} 8`")
        return self.play(line)

    def deal_lines(self) -> list[str]:
        return [f"board {' '.join(RANK_NAMES[rank] for rank in self.board)}"]

    @staticmethod
    def _is_move(cards: list[Any]) -> bool:
        return bool(sum(card.rank for card in cards) == moves.TARGET)

    def _parse_move(self, move: str) -> tuple[int, tuple[int, ...]]:
        return notation.read_move(move)

    def _explain(self, action: int, refusal: int) -> str:
        return notation.explain(self.state, action, refusal)

    def _apply(self, action: int, chance: tuple[int, ...]) -> Played:
        if chance:
            self._check_chance(action, chance)
        state, seat, name, points = self.state, self.seat, self.MOVES[action], self.points(action)
        rules.begin(state, action)
        ranks: list[int] = []
        while state["pending"] != NOTHING:
            ranks.append(chance[len(ranks)] if chance else rules.chance(state))
            rules.reveal(state, ranks[-1])
        if action == moves.RECALL:
            points += ((f"the {RANK_WORDS[ranks[0]]}", rules.card_points(state, ranks[0])),)
        line = " ".join([name, *(RANK_NAMES[rank] for rank in ranks)])
        return Played(seat, name, line, points, tuple(ranks))

    def _check_chance(self, action: int, chance: tuple[int, ...]) -> None:
        state, name = self.state, self.MOVES[action]
        if action == moves.FILL:
            pile, holder = state["deck"], "the deck has"
            count = rules.cards_to_fill(state)
        else:
            pile, holder, count = state["discards"], "the discards have", 1
            if JOKER in chance:
                raise IllegalMoveError("`recall` never brings a joker; expected another card")
        if len(chance) != count:
            cards = "1 card" if count == 1 else f"{count} cards"
            raise IllegalMoveError(f"this `{name}` brings {cards}, not {len(chance)}")
        for rank in chance:
            if chance.count(rank) > pile[rank]:
                there = " ".join(RANK_NAMES[other] for other in np.flatnonzero(pile))
                raise IllegalMoveError(
                    f"`{name}` names {chance.count(rank)} × {RANK_NAMES[rank]}, but {holder} "
                    f"{pile[rank] or 'none'}; expected cards from {there}"
                )


def _scatter(state: State) -> list[int]:
    """The table's ranks in an order that looks dealt, yet depends on nothing hidden."""
    ranks = np.repeat(np.arange(moves.RANKS), state["table"])
    shuffle(ranks, int(ranks @ 13 ** np.arange(len(ranks))))  # on a large table it wraps round
    return [int(rank) for rank in ranks]
