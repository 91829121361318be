"""Each game as the people at a table see and play it."""

from collections.abc import Iterable

from faceup.games import new_game, replay
from faceup.games.spec import Parts
from faceup.server.boards.base import Board
from faceup.server.store import Move

__all__ = ["Board", "board_for", "rehearse"]

_BOARDS = Parts("board")


def board_for(deal: str, seed: int, moves: Iterable[Move] = ()) -> Board:
    """The board some moves after a deal, which is a record. The seed drives chance."""
    game = replay(deal, seed)
    board: Board = _BOARDS[game.name](game)
    for move in moves:
        board.apply(move)
    return board


def rehearse() -> None:
    for name in _BOARDS:
        board_for(new_game(name, seed=0).record(), 0).rehearse()
