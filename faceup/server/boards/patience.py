"""Patience and quicky at the table, and the game of Elevens that may follow."""

from collections.abc import Sequence

from faceup.errors import IllegalMoveError
from faceup.games import Game, replay
from faceup.games.cards import Card
from faceup.games.patience import moves, rules
from faceup.games.patience.elevens import Elevens
from faceup.games.patience.game import Patience
from faceup.server.boards import Board, Json, Move, itemise


class PatienceBoard(Board):
    OUT_OF_TIME = "time"
    game: Patience

    def __init__(self, game: Patience) -> None:
        super().__init__(game)
        self._elevens: Elevens | None = None
        # To the rules all empty columns are alike, so the one that a player picks is a matter of
        # where each is shown. These are the game's columns, from left to right.
        self._order = list(range(rules.MAX_COLUMNS))

    def check(self, move: str, picked: Sequence[int] = ()) -> Move:
        if self._elevens:
            if move != "gather" or tuple(sorted(picked)) not in self._elevens.pairs():
                raise IllegalMoveError("gather two cards that add to 11")
            return Move(move, tuple(picked))
        if move == "elevens" and self.game.over:
            return Move(move)
        after = self.game.copy()
        line = after.play(move).line
        if not picked or line not in moves.NAMES:
            return Move(line)
        if len(picked) > 1 or picked[0] not in self._choices(moves.NAMES.index(line), after):
            raise IllegalMoveError(
                f"can't play {line}: the place picked is no column that it may take"
            )
        return Move(line, tuple(picked))

    def _apply(self, move: Move) -> None:
        if self._elevens:
            self._elevens.gather(*move.picked)
        elif move.line == "elevens":
            self._elevens = Elevens(self.game)
        else:
            played = self.game.play(move.line)
            entry = {"move": played.name, "points": itemise(played.points)}
            self.log.append({"seat": 0, **entry, "stand_in": move.stand_in})
            for picked in move.picked:
                landed, order = self._place_of(moves.NAMES.index(move.line), self.game), self._order
                assert landed is not None
                order[landed], order[picked] = order[picked], order[landed]

    @property
    def _stopped_early(self) -> bool:
        """With cards in the pool only `time` ends a game, so a player who stops sends that too."""
        return any(entry["move"] == "time" and not entry["stand_in"] for entry in self.log[-1:])

    @property
    def ending(self) -> str | None:
        return "stopped" if self._stopped_early and self.game.winner is None else self.game.ending

    def record(self) -> str:
        """A game that was stopped early is left unfinished, which scores the same.

        If it was won, as a quicky with empty columns is, it is drawn out to its end.
        """
        if not self._stopped_early:
            return self.game.record()
        unfinished = self.game.record().removesuffix("time\n")
        if self.game.winner is None:
            return unfinished + "# stopped, and scored as it lies\n"
        game = replay(unfinished)
        while not game.over:
            game.play("draw" if game.why_not("stop") else "stop")
        return game.record()

    @property
    def shuffling(self) -> bool:
        return self._elevens is not None

    def next_deal(self) -> Game | None:
        return self._elevens.deal() if self._elevens and self._elevens.done else None

    def rehearse(self) -> None:
        super().rehearse()
        if not self.game.over:
            self.apply(self.check("time"))
        self.apply(self.check("elevens"))
        while not self.next_deal():
            self.apply(self.check("gather", self.payload()["elevens"]["pairs"][0]))

    def _payload(self) -> Json:
        game = self.game
        return {
            "columns": [_names(column) for column in self._columns(game)],
            "waste": _names(game.waste),
            "pool": game.pool_size,
            "foundations": game.foundations,
            "tens_out": _names(game.tens_out),
            "marks": game.marks,
            "moves": [self._card_move(move) for move in game.legal_actions() if move < moves.DRAW],
            "elevens": _elevens_payload(self._elevens) if self._elevens else None,
        }

    def _card_move(self, action: int) -> Json:
        """Where a legal move puts its card: in a column by number, `up` or `out`."""
        name, card = moves.NAMES[action], moves.CARD_LIST[moves.CARD[action]]
        after = self.game.copy()
        after.play(action)
        place = self._place_of(action, after)
        to = name.split()[-1] if place is None else place
        return {"move": name, "card": str(card), "to": to, "columns": self._choices(action, after)}

    def _columns(self, game: Patience) -> list[list[Card]]:
        columns = game.columns
        return [columns[number] for number in self._order[: len(columns)]]

    def _place_of(self, action: int, after: Patience) -> int | None:
        """The column in which a move has left its card."""
        card = moves.CARD_LIST[moves.CARD[action]]
        return next((n for n, column in enumerate(self._columns(after)) if card in column), None)

    def _choices(self, action: int, after: Patience) -> list[int]:
        """The columns among which a player may pick, for a move that puts a card alone."""
        if action >= moves.DRAW or moves.KIND[action] != moves.ALONE:
            return []
        empty = [place for place, column in enumerate(self._columns(self.game)) if not column]
        return [*empty, *range(len(self.game.columns), len(after.columns))]


def _elevens_payload(elevens: Elevens) -> Json:
    places = [card and str(card) for card in elevens.places]
    return {
        "places": places,
        "pairs": elevens.pairs(),
        "gathered": elevens.gathered,
        "done": elevens.done,
    }


def _names(cards: list[Card]) -> list[str]:
    return [str(card) for card in cards]
