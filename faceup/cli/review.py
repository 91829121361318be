import json
from dataclasses import asdict
from typing import Annotated

import typer

from faceup.cli._options import Json


def review(
    file: Annotated[str, typer.Argument(metavar="FILE", help="The record of a game.")],
    agent: Annotated[str, typer.Option(help="A name or an opponent file.")] = "champion",
    top: Annotated[int, typer.Option(help="How many moves to list.")] = 5,
    player: Annotated[int | None, typer.Option(help="Only this player's moves, from 1.")] = None,
    seed: Annotated[int, typer.Option(help="Seeds the agent's search.")] = 0,
    as_json: Json = False,
) -> None:
    """List the moves of a game that lost the most. JSON has every move."""
    from faceup.agents import load_opponent
    from faceup.agents.review import review
    from faceup.cli._terminal import reports
    from faceup.games import replay_file
    from faceup.values import whole_number

    whole_number("--top", top, 1)
    game = replay_file(file)
    if player is not None:
        whole_number("--player", player, 1, game.players)
    every_move = review(game, load_opponent(agent, seed), seed)
    reviewed = [move for move in every_move if player in (None, move.seat + 1)]
    if as_json:
        moves = [asdict(move) | {"loss": move.loss} for move in reviewed]
        print(json.dumps({"file": file, "agent": agent, "moves": moves}))
    else:
        print(f"{file}: {reports.standing(game)}")
        print(reports.worst_moves(game, reviewed, top))
