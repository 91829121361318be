"""`faceup dataset`"""

from pathlib import Path
from typing import Annotated, Any

import typer

from faceup.cli import _options as shared
from faceup.errors import OptionError


def dataset(
    game: shared.GameName,
    agent: Annotated[
        str, typer.Argument(metavar="AGENT", help="A name, an opponent file or module:name.")
    ],
    out: Annotated[Path, typer.Option(metavar="FILE.npz", help="The file to write.")],
    games: Annotated[int, typer.Option(help="Games to play.")] = 1000,
    vs: Annotated[
        str | None, typer.Option(metavar="AGENT", help="Plays the other seats.  [default: AGENT]")
    ] = None,
    seed: Annotated[int, typer.Option(help="Decides the deals.")] = 0,
    reward: Annotated[str, typer.Option(help="shaped, win or score.")] = "shaped",
    memory: Annotated[bool, typer.Option(help="Observe what a player must remember.")] = True,
    values: Annotated[bool, typer.Option(help="Keep each move's value, if it has one.")] = True,
    workers: shared.Workers = None,
    cluster: shared.Cluster = None,
    **rules: Any,
) -> None:
    """Write an agent's games as arrays, for imitation and offline learning."""
    import numpy as np

    from faceup import arena
    from faceup.files import replacing

    if out.suffix != ".npz":
        raise OptionError(f"--out expects a name that ends in .npz, not {out}")
    options: dict[str, Any] = {
        "games": games,
        "seed": seed,
        "reward": reward,
        "memory": memory,
        "values": values,
    }
    with (
        replacing(out) as scratch,
        scratch.open("wb") as file,
    ):  # first, in case it can't be written
        with arena.Executor(workers, cluster) as executor:
            arrays: Any = arena.dataset(game, agent, vs, workers=executor, **options, **rules)
        np.savez_compressed(file, **arrays)
    print(f"Wrote {len(arrays['actions']):,} moves from {games:,} games to {out}")
