"""Arguments and flags that several commands share."""

import functools
import inspect
from collections.abc import Callable
from typing import Annotated, Any

import typer

from faceup.games.spec import game_spec, variant_rules

GameName = Annotated[
    str, typer.Argument(metavar="GAME", help="thirteen (or 13), patience or quicky")
]
DealBlock = Annotated[int, typer.Option(help="Which block of held-out deals to play.")]
MoveSeconds = Annotated[
    float | None, typer.Option(help="The most that a Python agent may take for a move.")
]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Workers = Annotated[int | None, typer.Option(help="Processes to use.  [default: every core]")]
Cluster = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask scheduler's workers.")
]


def with_rule_flags(command: Callable[..., None], game: str | None) -> Callable[..., None]:
    """A command that takes `**rules` gets a flag for each rule of `game`, or of every game.

    Only those that the user gives are passed on.
    """
    *own, last = inspect.signature(command).parameters.values()
    if last.kind is not last.VAR_KEYWORD:
        return command
    flags = []
    for name, (rule, text) in variant_rules().items():
        if name not in [each.name for each in own] and (not game or name in game_spec(game).rules):
            option = typer.Option(f"--{name.replace('_', '-')}", help=text)
            kind: Any = Annotated[rule.kind | None, option]
            flags.append(inspect.Parameter(name, last.KEYWORD_ONLY, default=None, annotation=kind))

    @functools.wraps(command)
    def run(**arguments: Any) -> None:
        rules = {flag.name: arguments.pop(flag.name) for flag in flags}
        command(**arguments, **given(**rules))

    run.__signature__ = inspect.Signature([*own, *flags])  # type: ignore[attr-defined]
    return run


def given(**flags: Any) -> dict[str, Any]:
    """The flags that the user gave."""
    return {
        name: value for name, value in flags.items() if value is not None and value is not False
    }
