"""What the boards add to the rules."""

import pytest

from faceup.agents.thirteen.lost import why_lost
from faceup.errors import IllegalMoveError
from faceup.games import replay, replay_file
from faceup.games.base import positions
from faceup.server.boards import board_for
from tests.server.helpers import CLUBS_UP, GAPS, JOKERS

SOLO = JOKERS.replace("players 2\n", "")


def test_a_card_takes_the_empty_column_that_was_picked():
    board = board_for(GAPS, 0)
    for name in CLUBS_UP:
        board.apply(board.check(name))
    for name, picked in (("8h alone", [2]), ("8h alone", [5]), ("8h alone", [-1]), ("draw", [0])):
        with pytest.raises(IllegalMoveError, match="no column that it may take"):
            board.check(name, picked)
    for name, column in (("8h alone", 1), ("10s alone", 0), ("5s alone", 5)):
        board.apply(board.check(name, [column]))
        assert board.payload()["columns"][column] == [name.split()[0]]


@pytest.mark.parametrize(
    ("moves", "why"),
    [
        ("10+3\nrecall 10", None),  # a four would make it 14
        ("10+3\nrecall 3", "sets of 13"),  # it would take an eleven
        ("match", "sets of 13"),
        ("four K\nrecall K\n10+3\nrecall 10", "the odd king"),
    ],
)
def test_a_solo_game_is_called_lost_once_it_is(moves, why):
    said = why_lost(replay(SOLO + moves))
    assert why in said if why else said is None
    assert why_lost(replay(JOKERS + moves)) is None


def test_no_position_of_a_won_solo_game_is_called_lost(records):
    games = map(replay_file, records.glob("thirteen*.txt"))
    won = [game for game in games if game.players == 1 and game.winner == 0]
    assert won
    assert not any(why_lost(position) for game in won for position in positions(game))
