"""13 at the table: cards in their places, and the price of every move."""

from collections.abc import Sequence

from faceup.agents.thirteen.lost import why_lost
from faceup.errors import NotationError
from faceup.games.cards import ACE, JACK, TEN, Card
from faceup.games.thirteen import moves
from faceup.games.thirteen.game import Thirteen
from faceup.games.thirteen.layout import Layout, Space
from faceup.server.boards import Board, Json, Move, itemise
from faceup.values import brief


class ThirteenBoard(Board):
    REVIEWED = True
    game: Thirteen

    def __init__(self, game: Thirteen) -> None:
        super().__init__(game)
        self._layout = Layout(game)

    def check(self, move: str, picked: Sequence[int] = ()) -> Move:
        if move not in moves.NAMES:  # a record's `fill 8 8` would let a player choose the cards
            raise NotationError(f"{brief(move)} is no move's name; expected one from `legal`")
        played = self.game.copy().play(move)
        return Move(played.line, tuple(self._layout.places_for(played.name, picked)))

    def _apply(self, move: Move) -> None:
        turn, before, faces = self._layout.turn, self._cards(), self._faces_in_the_deck()
        played = self.game.play(move.line)
        self._layout.show_move(played, move.picked)
        after = self._cards()
        self.log.append(
            {
                "seat": played.seat,
                "turn": turn,
                "move": played.name,
                "picked": move.picked,
                "taken": [before[place] for place in move.picked],
                "laid": [new for old, new in zip(before, after, strict=True) if new and new != old],
                "from_deck": 0 if played.ranks else faces - self._faces_in_the_deck(),
                "points": itemise(played.points),
                "stand_in": move.stand_in,
            }
        )

    @property
    def won_by_stand_in(self) -> bool:
        own = [entry for entry in self.log if entry["seat"] == self.game.winner]
        finished_by_stand_in = {entry["turn"]: entry["stand_in"] for entry in own}
        return 2 * sum(map(bool, finished_by_stand_in.values())) > len(finished_by_stand_in)

    def restarts_clock(self, move: Move) -> bool:
        return move.line == "end"

    def _payload(self) -> Json:
        state = self.game.state
        deck, seats = int(state["deck_size"]), range(self.game.players)
        spaces_cost = bool(deck and state["space_penalty"])
        return {
            "places": [self._place(lying, spaces_cost) for lying in self._layout.places],
            "deck": deck,
            "discards": int(state["discards"].sum()),
            "turn": int(state["turn"]),
            "set_made": bool(state["set_made"]),
            # A seat that was stuck may still win on points.
            "out": [bool(state["out"][seat]) and seat != self.game.winner for seat in seats],
            "uses_left": self.game.uses_left,
            "set": {"sum": moves.TARGET, "points": self._pay(0)},
            "moves": {
                moves.NAMES[action]: {
                    "points": self._pay(action),
                    "why_not": self.game.why_not(moves.NAMES[action]),
                }
                for action in range(moves.SETS, moves.MOVES)
            },
            "penalties": itemise(self.game.points("end")),
            "bust": int(state["bust"]),
            "why_lost": why_lost(self.game),
        }

    def places_for(self, move: str) -> list[int]:
        return self._layout.places_for(move)

    def _pay(self, action: int) -> int:
        return int(sum(amount for _, amount in self.game.points(moves.NAMES[action])))

    def _faces_in_the_deck(self) -> int:
        return int(self.game.state["deck"][JACK:].sum())

    def _cards(self) -> list[str | None]:
        return [str(lying) if isinstance(lying, Card) else None for lying in self._layout.places]

    def _place(self, lying: Card | Space, spaces_cost: bool) -> Json:
        if isinstance(lying, Card):
            return {"card": str(lying), "counts": lying.rank if ACE <= lying.rank <= TEN else None}
        return {"card": None, "due_in": self._layout.turns_left(lying) if spaces_cost else None}
