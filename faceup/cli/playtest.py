"""`faceup playtest`."""

import json
import shlex
import sys
import textwrap
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Option

from faceup.cli import _options as shared
from faceup.cli._tables import markdown
from faceup.errors import OptionError
from faceup.values import brief


def playtest(
    game: Annotated[str, typer.Argument(metavar="GAME", help="thirteen (or 13)")],
    vary: Annotated[
        list[str] | None, Option(metavar="KEY=A,B", help="Values of a rule to try; repeatable.")
    ] = None,
    steps: Annotated[
        float | None, Option(metavar="N", help="Moves for each opponent.  [default: 4,000,000]")
    ] = None,
    seeds: Annotated[int | None, Option(help="Opponents for each variant.  [default: 3]")] = None,
    games: Annotated[int, Option(help="Deals on which each is measured.")] = 4000,
    out: Annotated[Path, Option(metavar="DIR")] = Path("runs/playtest"),
    resume: Annotated[bool, Option("--resume", help="Carry on what is in --out.")] = False,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace what is in --out.")] = False,
    workers: shared.Workers = None,
    cluster: shared.Cluster = None,
    as_json: shared.Json = False,
    **rules: Any,
) -> None:
    """Train an opponent for each variant of the rules, and compare the games that they make."""
    from faceup.arena import Executor
    from faceup.training import playtesting

    values = _values_of(vary or [])
    options = shared.given(steps=steps, seeds=seeds, resume=resume, overwrite=overwrite)
    try:
        with Executor(workers, cluster) as executor:
            found = playtesting.playtest(
                game, out, values, games=games, workers=executor, **options, **rules
            )
    except KeyboardInterrupt:
        again = f"faceup playtest thirteen --out {shlex.quote(str(out))} --resume"
        print(f"Stopped early. To carry on: {again}", file=sys.stderr)
        raise typer.Exit(130) from None
    if as_json:
        print(*map(json.dumps, found.as_dicts()), sep="\n")
        return
    heading, *sentences = (
        textwrap.fill(text, 100) for text in [found.heading(), *found.sentences()]
    )
    report = f"The report, with plots, is {out / playtesting.REPORT_FILE}"
    print(heading, markdown(found.rows()), *sentences, report, sep="\n\n")


def _values_of(texts: list[str]) -> dict[str, list[Any]]:
    values: dict[str, list[Any]] = {}
    for text in texts:
        key, _, listed = text.partition("=")
        pairs = [shared.meant(key, each) for each in listed.split(",") if each.strip()]
        if not pairs:
            raise OptionError(f"--vary expects KEY=A,B, such as decks=1,2, not {brief(text)}")
        if (name := pairs[0][0]) in values:
            raise OptionError(f"{name} is varied twice; list all its values once")
        values[name] = [value for _, value in pairs]
    return values
