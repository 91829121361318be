"""`faceup calibrate`"""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from faceup.cli import _options as shared
from faceup.cli._tables import markdown

if TYPE_CHECKING:
    from faceup.arena import Calibration

GAME = "thirteen"


def calibrate(
    agent: Annotated[
        str, typer.Argument(metavar="AGENT", help="expert, champion or a value network's file.")
    ],
    games: Annotated[int, typer.Option(help="Games of self-play.")] = 10_000,
    seed: shared.DealBlock = 0,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Draw a plot: .png, .svg or .pdf.")
    ] = None,
    workers: shared.Workers = None,
    cluster: shared.Cluster = None,
    as_json: shared.Json = False,
    **rules: Any,
) -> None:
    """Check an agent's win chances in 13 against what then happens."""
    from faceup import arena
    from faceup.arena.calibration import picture_path

    picture = out and picture_path(out)
    with arena.Executor(workers, cluster) as executor:
        calibration = arena.calibrate(agent, games=games, seed=seed, workers=executor, **rules)
    print(json.dumps(calibration.as_dict()) if as_json else _text(calibration), flush=True)
    if picture:
        calibration.plot(picture)


def _text(calibration: "Calibration") -> str:
    rows = [["Win chance", "Moves", "In games", "Mean chance", "Then won", "Gap, points"]] + [
        [
            f"{decile.low:.0%} to {decile.high:.0%}",
            f"{decile.positions:,}",
            f"{decile.games:,}",
            f"{decile.predicted:.1%}",
            f"{decile.observed:.1%}",
            f"{100 * decile.gap:+.1f}",
        ]
        for decile in calibration.deciles
    ]
    worst = calibration.worst
    return (
        f"{calibration.variant}: {calibration.agent} in {calibration.games:,} games against "
        f"itself; 95% intervals, clustered by game\n\n{markdown(rows)}\n\n"
        f"The largest gap is {100 * abs(worst.gap):.1f} points, "
        f"for chances of {worst.low:.0%} to {worst.high:.0%}."
    )
