"""How a game is shown and explained to people."""

from collections.abc import Mapping
from typing import Any, ClassVar

from faceup.envs.render.felt import MARGIN, Felt
from faceup.games import Game


class Renderer:
    """Shows any game plainly. A game's own subclass overrides what it can do better.

    Args:
        game: The position to show. Nothing that is shown may depend on its unseen cards.

    Attributes:
        ENDINGS: Each ending in words, for a game with one player or no winner.
        WINS: Each ending in words, as it follows "Player 1 wins: ".
        SHORT_FORMS: What a person may type for a move.
        FACE_DOWN: Whether a player is meant to remember the cards of earlier moves.
    """

    ENDINGS: ClassVar[Mapping[str, str]] = {}
    WINS: ClassVar[Mapping[str, str]] = {}
    SHORT_FORMS: ClassVar[Mapping[str, str]] = {}
    FACE_DOWN: ClassVar[bool] = False

    def __init__(self, game: Any) -> None:
        self.game = game

    def lines(self, colour: bool) -> list[str]:
        """The position as text. With `colour` it may have ANSI styles and suits' symbols."""
        return [f"{self.game.name}, scores {', '.join(map(str, self.game.scores))}"]

    def picture(self) -> Felt:
        """The position as a picture, whose size never changes in a game."""
        felt = Felt((480, 320))
        for number, line in enumerate(self.lines(colour=False)):
            felt.write(MARGIN, MARGIN + 24 * number, line)
        return felt

    def welcome(self) -> str:
        """What the terminal says as a game starts."""
        return "Type a move, or `help`."

    def help(self) -> str:
        """The moves and the rules, for the terminal."""
        return f"The moves are {', '.join(self.game.MOVES)}."

    def moves_face_down(self) -> int:
        """How many of the first moves are now too old for the terminal's log to list."""
        return 0

    def meant_by(self, line: str) -> str:
        """The name of the move on a `line` that a person typed, perhaps in short."""
        return self.SHORT_FORMS.get(line.lower()) or str(self.game.name_of(line))

    def moment(self) -> str:
        """How far the game has got, in the words of its table."""
        return f"Move {self.game.state['moves'] + 1}"

    def points(self, move: str) -> str:
        """What a legal `move` pays or costs, as far as its mover can foresee."""
        seat = self.game.seat
        change = self.game.afterstate(move).scores[seat] - self.game.scores[seat]
        return f"{change:+}" if change else "0"

    def reason(self, move: str) -> str:
        """What the rules say for or against a legal `move`, in a few words, or nothing."""
        after = self.game.afterstate(move)
        if not after.over:
            return ""
        return "wins" if after.winner == self.game.seat else "ends the game without a win"

    def outcome(self) -> str:
        """How the game ended, or nothing while it goes on."""
        game, ending = self.game, self.game.ending or ""
        if game.players == 1 or game.winner is None:
            return self.ENDINGS.get(ending, ending.capitalize())
        return f"{seat_name(game.winner)} wins: {self.WINS.get(ending, ending)}"


def renderer_for(game: Game) -> Renderer:
    renderer: Renderer = (game.spec.load("renderer") or Renderer)(game)
    return renderer


def seat_name(seat: int) -> str:
    return f"Player {seat + 1}"
