import json
from dataclasses import asdict
from typing import Annotated

import typer

from faceup.cli._options import Json


def hint(
    file: Annotated[str, typer.Argument(metavar="FILE", help="The record of an unfinished game.")],
    agent: Annotated[str, typer.Option(help="A name or an opponent file.")] = "champion",
    seed: Annotated[int, typer.Option(help="Seeds the agent's search.")] = 0,
    as_json: Json = False,
) -> None:
    """Rank the legal moves of a position."""
    from faceup.agents import load_opponent
    from faceup.cli._terminal import reports
    from faceup.errors import OptionError
    from faceup.games import replay_file

    game = replay_file(file)
    if game.over:
        raise OptionError(f"the game in {file} is over; `faceup review` judges its moves")
    ranked = load_opponent(agent, seed).advise(game.sample(seed))
    if as_json:
        moves = [asdict(advice) for advice in ranked]
        print(json.dumps({"file": file, "agent": agent, "seat": game.seat, "moves": moves}))
    else:
        print(reports.table(game))
        print(reports.ranking(game, ranked))
