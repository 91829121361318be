"""`faceup playtest`."""

import json
import sys
import textwrap
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from faceup import arena, training
from faceup.cli import _options as shared
from faceup.cli._assignments import as_rule, lists
from faceup.cli._tables import markdown
from faceup.files import as_path


def playtest(
    game: shared.GameName,
    vary: Annotated[
        list[str] | None, Option(metavar="KEY=A,B", help="Values of a rule to try; repeatable.")
    ] = None,
    steps: Annotated[
        float | None, Option(metavar="N", help="Moves for each opponent.  [default: 4,000,000]")
    ] = None,
    seeds: Annotated[int | None, Option(help="Opponents for each variant.  [default: 3]")] = None,
    games: Annotated[int | None, Option(help="Deals to measure each on.  [default: 4000]")] = None,
    out: Annotated[Path, Option(metavar="DIR")] = Path("runs/playtest"),
    resume: Annotated[bool, Option("--resume", help="Carry on what is in --out.")] = False,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace what is in --out.")] = False,
    workers: shared.Workers = None,
    cluster: shared.Cluster = None,
    as_json: shared.Json = False,
    **rules: Any,
) -> None:
    """Play each variant of a game's rules well, and say which make the better game."""
    from faceup.training.plan import PLAN
    from faceup.training.playtesting import REPORT_FILE

    values = lists(vary or [], "--vary expects KEY=A,B, such as decks=1,2", as_rule)
    options = shared.given(steps=steps, seeds=seeds, games=games)
    options |= shared.given(resume=resume, overwrite=overwrite)
    again = shared.quoted("faceup", "playtest", game, "--out", out)
    stoppable = shared.resumable(as_path(out) / PLAN, again, sys.stderr)
    with stoppable, arena.Executor(workers, cluster) as executor:
        found = training.playtest(game, out, values, workers=executor, **options, **rules)
    if as_json:
        print(*map(json.dumps, found.as_dicts()), sep="\n")
        return
    *sentences, heading = map(_wrapped, [*found.sentences(), found.heading()])
    report = f"The report, with charts and what each row means, is {out / REPORT_FILE}"
    print(*sentences, markdown(found.rows()), heading, report, sep="\n\n")


def _wrapped(text: str) -> str:
    return "\n".join(textwrap.fill(line, 100, break_on_hyphens=False) for line in text.split("\n"))
