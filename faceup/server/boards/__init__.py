"""Each game as the people at a table see and play it."""

from faceup.games import new_game, replay
from faceup.games.spec import Parts
from faceup.server.boards.base import Board

__all__ = ["Board", "board_for", "rehearse"]

_BOARDS = Parts("board")


def board_for(deal: str, seed: int) -> Board:
    """The board at a deal, given as a record. The seed drives the chance to come."""
    game = replay(deal, seed)
    board: Board = _BOARDS[game.name](game)
    return board


def rehearse() -> None:
    for name in _BOARDS:
        board_for(new_game(name, seed=0).record(), 0).rehearse()
