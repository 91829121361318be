"""`faceup dataset`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

from faceup import arena
from faceup.cli import _options as shared
from faceup.errors import OptionError
from faceup.files import replacing
from faceup.outputs import output_file


def dataset(
    game: shared.GameName,
    agent: shared.AgentName,
    out: Annotated[Path, Option(metavar="FILE.npz", help="The file to write.")],
    games: Annotated[int, Option(help="Games to play.")] = 1000,
    vs: Annotated[
        str | None, Option(metavar="AGENT", help="Plays the other seats.  [default: AGENT]")
    ] = None,
    seed: Annotated[int, Option(help="Decides the deals.")] = 0,
    reward: Annotated[str, Option(help="shaped, win or score.")] = "shaped",
    memory: Annotated[bool, Option(help="Observe what a player must remember.")] = True,
    mask: Annotated[str, Option(help="useful or legal.")] = "useful",
    values: Annotated[bool, Option(help="Keep each move's value, if it has one.")] = True,
    overwrite: shared.Overwrite = False,
    workers: shared.Workers = None,
    cluster: shared.Cluster = None,
    **rules: Any,
) -> None:
    """Write an agent's games as arrays, for imitation and offline learning."""
    import numpy as np

    if out.suffix != ".npz":
        raise OptionError(f"--out expects a name that ends in .npz, not {out}")
    options = shared.given(games=games, seed=seed, reward=reward)
    options.update(memory=memory, mask=mask, values=values)
    # The file is opened first, in case it can't be written.
    with replacing(output_file(out, overwrite)) as scratch, scratch.open("wb") as file:
        with arena.Executor(workers, cluster) as executor:
            arrays: Any = arena.dataset(game, agent, vs, workers=executor, **options, **rules)
        np.savez_compressed(file, **arrays)
    print(f"Wrote {len(arrays['actions']):,} moves from {games:,} games to {out}")
