"""`faceup tournament`"""

import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from faceup.cli import _options as shared
from faceup.cli._tables import markdown

if TYPE_CHECKING:
    from faceup.arena import Standings


def tournament(
    game: Annotated[str, typer.Argument(metavar="GAME", help="thirteen (or 13)")],
    agents: Annotated[
        list[str], typer.Argument(metavar="AGENT...", help="Names, files, runs or module:name.")
    ],
    games: Annotated[int, typer.Option(help="Games in each pairing.")] = 1000,
    seed: shared.DealBlock = 0,
    out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="For the report.  [default: runs/tournament-N]"),
    ] = None,
    resume: Annotated[
        bool, typer.Option("--resume", help="Carry on with the one in --out, or else the latest.")
    ] = False,
    move_seconds: shared.MoveSeconds = None,
    workers: shared.Workers = None,
    cluster: shared.Cluster = None,
    as_json: shared.Json = False,
    **rules: Any,
) -> None:
    """Play a round robin of duels, and rate the agents."""
    from faceup import arena
    from faceup.arena.standings import GAMES_FILE, REPORT_FILE
    from faceup.files import as_path

    out = as_path(out or _numbered_folder(resume))
    try:
        with arena.Executor(workers, cluster) as pool:
            standings = arena.tournament(
                game,
                agents,
                games=games,
                seed=seed,
                out=out,
                resume=resume,
                workers=pool,
                move_seconds=move_seconds,
                **rules,
            )
    except KeyboardInterrupt:
        if (out / GAMES_FILE).exists():
            print(f"Stopped. To carry on, add: --out {out} --resume", file=sys.stderr)
        raise
    print(json.dumps(standings.as_dict()) if as_json else _text(standings) + "\n")
    print(f"Report: {out / REPORT_FILE}", file=sys.stderr if as_json else sys.stdout)


def _numbered_folder(latest: bool) -> Path:
    runs = Path("runs")
    numbers = [folder.name.removeprefix("tournament-") for folder in runs.glob("tournament-*")]
    last = max((int(number) for number in numbers if number.isdecimal()), default=0)
    return runs / f"tournament-{max(1, last) if latest else last + 1}"


def _text(standings: "Standings") -> str:
    names = [entry.agent for entry in standings.agents]
    cross_table = [["Row beats column", *names]]
    for entry in standings.agents:
        rates = (entry.against.get(name) for name in names)
        cross_table.append([entry.agent, *(f"{rate.value:.1%}" if rate else "" for rate in rates)])
    heading = f"{standings.variant}: {standings.games:,} games a pairing; 95% intervals"
    tables = markdown(standings.rating_rows()), markdown(cross_table)
    return "\n\n".join([heading, *tables, *standings.forfeit_notes()])
