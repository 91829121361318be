"""Each game as the people at a table see and play it."""

import random

from faceup.games import new_game, replay
from faceup.games.patience.game import Patience
from faceup.games.thirteen.game import Thirteen
from faceup.server.boards.base import Board
from faceup.server.boards.patience import PatienceBoard
from faceup.server.boards.thirteen import ThirteenBoard

__all__ = ["Board", "board_for", "rehearse"]


def board_for(deal: str, seed: int) -> Board:
    """The board at a deal, given as a record. The seed drives the chance to come."""
    game = replay(deal, seed)
    if isinstance(game, Thirteen):
        return ThirteenBoard(game)
    assert isinstance(game, Patience)
    return PatienceBoard(game)


def rehearse() -> None:
    """Try each game out, so that no kernel is left for the event loop to compile."""
    choose = random.Random(0).choice
    for name in ("thirteen", "patience"):
        board = board_for(new_game(name, seed=0).record(), 0)
        for move in board.game.sample().MOVES:
            board.game.why_not(move)
        for _ in range(30):
            if legal := board.game.legal_moves():
                board.payload()
                board.apply(board.check(choose(legal)))
    board = board_for(new_game("patience", seed=0).record(), 0)
    for move in ("time", "elevens"):
        board.apply(board.check(move))
    while not board.next_deal():
        board.apply(board.check("gather", board.payload()["elevens"]["pairs"][0]))
