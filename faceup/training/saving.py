"""Putting an opponent file in place only once it has been read back and has played."""

from collections.abc import Iterable
from pathlib import Path

from faceup.agents import load_opponent
from faceup.agents.opponent_file import OpponentFile
from faceup.errors import OpponentError
from faceup.games import Game


def write_and_play(
    file: OpponentFile, scratch: Path, games: Iterable[Game]
) -> list[tuple[Game, str]]:
    """Write a file, and return the move that it makes, as read back, in each game.

    Raises an `OpponentError` if it doesn't load or play, so that nothing is replaced by it.
    """
    file.write(scratch)
    try:
        opponent = load_opponent(scratch, seed=0)
        return [(game, opponent.choose(game)) for game in games]
    except OpponentError as error:
        cause = str(error).removeprefix(f"can't load {scratch}: ").partition(";")[0]
        raise OpponentError(f"the opponent was not saved, since {cause}") from None
