import json
import sys
from pathlib import Path
from typing import Annotated

import typer

from faceup.cli._options import Json
from faceup.errors import FaceupError, OptionError


def replay(
    files: Annotated[list[str], typer.Argument(metavar="FILE...", help="Records of any game.")],
    as_json: Json = False,
    show: Annotated[bool, typer.Option("--show", help="Draw the last position.")] = False,
    gif: Annotated[
        Path | None, typer.Option(metavar="OUT", help="Animate the game, a frame a move.")
    ] = None,
) -> None:
    """Check records, and say how each game stands."""
    from faceup.cli._terminal import reports
    from faceup.games import replay_file

    if show and as_json:
        raise OptionError("--show and --json don't go together; give one")
    if gif and len(files) > 1:
        raise OptionError(f"--gif animates one record, not {len(files)}")
    if gif and gif.suffix.lower() != ".gif":
        raise OptionError(f"--gif expects a name that ends in .gif, not {gif}")
    failed = False
    for file in files:
        try:
            game = replay_file(file)
            if gif:
                from faceup.envs.render.image import save_gif

                save_gif(game, gif)
        except FaceupError as error:
            failed = True
            if as_json:
                print(json.dumps({"file": file, "error": str(error)}))
            else:
                print(f"faceup: {error}", file=sys.stderr)
            continue
        if as_json:
            print(json.dumps({"file": file, **reports.facts(game)}))
        else:
            print(f"{file}: {reports.standing(game)}")
        if show:
            print(reports.table(game))
    if failed:
        raise typer.Exit(2)
