"""The commands that show where an agent errs: `regret` and `calibrate`."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from faceup import arena
from faceup.cli import _options as shared
from faceup.cli._tables import markdown


def regret(
    game: shared.Thirteen,
    agent: shared.AgentName,
    positions: Annotated[
        int | None, Option(help="Ask about so many.  [default: all; 1,000 for a search]")
    ] = None,
    worst: Annotated[int, Option(help="Show so many of the largest mistakes.")] = 5,
    move_seconds: shared.MoveSeconds = None,
    workers: shared.Workers = None,
    cluster: shared.Cluster = None,
    as_json: shared.Json = False,
) -> None:
    """Measure the win chance that an agent gives away in solved positions."""
    options = shared.given(positions=positions, worst=worst, move_seconds=move_seconds)
    with arena.Executor(workers, cluster) as executor:
        found = arena.regret(game, agent, workers=executor, **options)
    print(json.dumps(found.as_dict()) if as_json else _regret_text(found))


def _regret_text(found: "arena.Regret") -> str:
    sample = f" of the {found.set_size:,}" if found.positions < found.set_size else ""
    parts = [
        f"{found.variant}: {found.agent} in {found.positions:,}{sample} solved positions of set "
        f"{found.version}; 95% intervals",
        f"It gives away {found.regret:.3%} of win chance a decision, and {found.regret_a_game:.2%} "
        f"a game.\n{found.mistake_rate:.1%} of its moves lose more than a point.",
        _regret_table("Cards in the deck", found.by_deck_size),
        _regret_table("Its move", found.by_move),
    ]
    if found.worst:
        parts += ["The largest mistakes, each with a position that `faceup hint` reads:"]
    return "\n\n".join([*parts, *map(_mistake_text, found.worst)])


def _regret_table(heading: str, parts: Mapping[Any, "arena.RegretPart"]) -> str:
    rows = [
        [str(label), f"{part.positions:,}", f"{part.regret:.2%}", f"{part.mistake_rate:.1%}"]
        for label, part in parts.items()
    ]
    return markdown([[heading, "Positions", "Lost a decision", "Lose over a point"], *rows])


def _mistake_text(mistake: "arena.Mistake") -> str:
    played, best = (
        f"{move} wins {mistake.values[move]:.1%}" for move in (mistake.move, mistake.best)
    )
    return f"Its {played}, and {best}.\n{json.dumps(mistake.position)}"


def calibrate(
    agent: Annotated[
        str, Argument(metavar="AGENT", help="expert, champion or a value network's file.")
    ],
    games: Annotated[int, Option(help="Games of self-play.")] = 10_000,
    seed: shared.DealBlock = 0,
    out: Annotated[
        Path | None, Option(metavar="FILE", help="Draw a plot: .png, .svg or .pdf.")
    ] = None,
    overwrite: shared.Overwrite = False,
    workers: shared.Workers = None,
    cluster: shared.Cluster = None,
    as_json: shared.Json = False,
    **rules: Any,
) -> None:
    """Check an agent's win chances in 13 against what then happens."""
    from faceup.arena.plots import picture_path

    picture = out and picture_path(out, overwrite)
    with arena.Executor(workers, cluster) as executor:
        found = arena.calibrate(agent, games=games, seed=seed, workers=executor, **rules)
    print(json.dumps(found.as_dict()) if as_json else _calibration_text(found), flush=True)
    if picture:
        found.plot(picture)


def _calibration_text(calibration: "arena.Calibration") -> str:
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
