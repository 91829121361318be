"""`faceup tournament`."""

import json
import sys
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from faceup import arena
from faceup.cli import _options as shared
from faceup.cli._tables import markdown
from faceup.files import as_path


def tournament(
    game: shared.Thirteen,
    agents: Annotated[
        list[str], Argument(metavar="AGENT...", help="Names, files, runs or module:name.")
    ],
    games: Annotated[int, Option(help="Games in each pairing.")] = 1000,
    seed: shared.DealBlock = 0,
    out: Annotated[
        Path | None, Option(metavar="DIR", help="For the report.  [default: runs/tournament-N]")
    ] = None,
    resume: Annotated[
        bool, Option("--resume", help="Start or carry on --out, or else the latest.")
    ] = False,
    any_rules: shared.AnyRules = False,
    move_seconds: shared.MoveSeconds = None,
    workers: shared.Workers = None,
    cluster: shared.Cluster = None,
    as_json: shared.Json = False,
    **rules: Any,
) -> None:
    """Play a round robin of duels, and rate the agents."""
    from faceup.arena.standings import GAMES_FILE, REPORT_FILE

    out = as_path(out or _numbered_folder(resume))
    options = shared.given(games=games, seed=seed, move_seconds=move_seconds, any_rules=any_rules)
    options |= shared.given(resume=resume)
    stoppable = shared.resumable(out / GAMES_FILE, f"add --out {shared.quoted(out)}", sys.stderr)
    with stoppable, arena.Executor(workers, cluster) as executor:
        standings = arena.tournament(game, agents, out=out, workers=executor, **options, **rules)
    print(json.dumps(standings.as_dict()) if as_json else _tournament_text(standings) + "\n")
    print(f"Report: {out / REPORT_FILE}", file=sys.stderr if as_json else sys.stdout)


def _numbered_folder(latest: bool) -> Path:
    runs = Path("runs")
    numbers = [folder.name.removeprefix("tournament-") for folder in runs.glob("tournament-*")]
    last = max((int(number) for number in numbers if number.isdecimal()), default=0)
    return runs / f"tournament-{max(1, last) if latest else last + 1}"


def _tournament_text(standings: "arena.Standings") -> str:
    names = [entry.agent for entry in standings.agents]
    cross_table = [["Row beats column", *names]]
    for entry in standings.agents:
        rates = (entry.against.get(name) for name in names)
        cross_table.append([entry.agent, *(f"{rate.value:.1%}" if rate else "" for rate in rates)])
    heading = f"{standings.variant}: {standings.games:,} games a pairing; 95% intervals"
    tables = markdown(standings.rating_rows()), markdown(cross_table)
    return "\n\n".join([heading, *tables, *standings.forfeit_notes()])
