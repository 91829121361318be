"""Patience and quicky at the table, and the game of Elevens that may follow."""

from collections.abc import Sequence

from faceup.errors import IllegalMoveError
from faceup.games import Game
from faceup.games.cards import Card
from faceup.games.patience import moves
from faceup.games.patience.elevens import Elevens
from faceup.games.patience.game import Patience
from faceup.server.boards.base import Board, Json, itemise
from faceup.server.store import Move


class PatienceBoard(Board):
    OUT_OF_TIME = "time"
    game: Patience

    def __init__(self, game: Patience) -> None:
        super().__init__(game)
        self._elevens: Elevens | None = None

    def check(self, move: str, picked: Sequence[int] = ()) -> Move:
        if self._elevens:
            if move != "gather" or tuple(sorted(picked)) not in self._elevens.pairs():
                raise IllegalMoveError("gather two cards that add to 11")
            return Move(move, tuple(picked))
        if move == "elevens" and self.game.over:
            return Move(move)
        return Move(self.game.copy().play(move).line)

    def _apply(self, move: Move) -> None:
        if self._elevens:
            self._elevens.gather(*move.picked)
        elif move.line == "elevens":
            self._elevens = Elevens(self.game)
        else:
            played = self.game.play(move.line)
            self.log.append({"seat": 0, "move": played.name, "points": itemise(played.points)})

    def next_deal(self) -> Game | None:
        return self._elevens.deal() if self._elevens and self._elevens.done else None

    def rehearse(self) -> None:
        super().rehearse()
        for move in ("time", "elevens")[self.game.over :]:
            self.apply(self.check(move))
        while not self.next_deal():
            self.apply(self.check("gather", self.payload()["elevens"]["pairs"][0]))

    def _payload(self) -> Json:
        game, elevens = self.game, self._elevens
        return {
            "columns": [_names(column) for column in game.columns],
            "waste": _names(game.waste),
            "pool": game.pool_size,
            "foundations": game.foundations,
            "tens_out": _names(game.tens_out),
            "marks": game.marks,
            "moves": [self._card_move(move) for move in game.legal_actions() if move < moves.DRAW],
            "elevens": elevens
            and {
                "places": [card and str(card) for card in elevens.places],
                "pairs": elevens.pairs(),
                "gathered": elevens.gathered,
                "done": elevens.done,
            },
        }

    def _card_move(self, action: int) -> Json:
        """Where a legal move puts its card: in a column by number, `up` or `out`."""
        name, card = moves.NAMES[action], moves.CARD_LIST[moves.CARD[action]]
        after = self.game.copy()
        after.play(action)
        columns = (number for number, column in enumerate(after.columns) if card in column)
        return {"move": name, "card": str(card), "to": next(columns, name.split()[-1])}


def _names(cards: list[Card]) -> list[str]:
    return [str(card) for card in cards]
