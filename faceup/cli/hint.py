import json
from dataclasses import asdict
from typing import Annotated

import typer

from faceup.cli._options import Json


def hint(
    file: Annotated[
        str, typer.Argument(metavar="FILE", help="An unfinished game: a record or a JSON position.")
    ],
    agent: Annotated[str, typer.Option(help="A name or an opponent file.")] = "champion",
    seed: Annotated[int, typer.Option(help="Seeds the agent's search.")] = 0,
    as_json: Json = False,
) -> None:
    """Rank the legal moves of a position."""
    from faceup.agents import load_opponent
    from faceup.cli._terminal import reports
    from faceup.errors import OptionError
    from faceup.games.position import read_game

    game = read_game(file)
    if game.over:
        cure = "`faceup review` judges its moves" if game.history else "it has no move to rank"
        raise OptionError(f"the game in {file} is over; {cure}")
    ranked = load_opponent(agent, seed).advise(game.sample(seed))
    if as_json:
        moves = [asdict(advice) for advice in ranked]
        print(json.dumps({"file": file, "agent": agent, "seat": game.seat, "moves": moves}))
    else:
        print(reports.table(game))
        print(reports.ranking(game, ranked))
