"""`faceup warmup`"""

import time
from typing import Annotated

import typer

from faceup.cli import _options as shared


def warmup(
    games: Annotated[
        list[str] | None, typer.Argument(metavar="[GAME]...", help="By default, every game.")
    ] = None,
    workers: shared.Workers = None,
) -> None:
    """Compile now, so that nothing has to wait for it later."""
    from faceup.arena import Executor
    from faceup.games.spec import SPECS
    from faceup.warming import warm_up

    began = time.monotonic()
    with Executor(workers) as executor:
        for variant, part in warm_up(games or SPECS, executor):
            print(f"{time.monotonic() - began:4.0f} s  {variant}: {part}", flush=True)
    print("Ready.")
