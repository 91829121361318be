"""Arguments and flags that several commands share."""

import functools
import inspect
import os
import re
import shlex
import subprocess
import tomllib
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer

from faceup.errors import OptionError
from faceup.files import read_text
from faceup.games.config import Rule
from faceup.games.spec import SPECS, game_spec
from faceup.values import brief, nested, one_of

GameName = Annotated[
    str, typer.Argument(metavar="GAME", help="thirteen (or 13), patience or quicky")
]
DealBlock = Annotated[int, typer.Option(help="Which block of held-out deals to play.")]
MoveSeconds = Annotated[
    float | None, typer.Option(help="The most that a Python agent may take for a move.")
]
AnyRules = Annotated[
    bool, typer.Option("--any-rules", help="Let a file play rules that it wasn't trained for.")
]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace an earlier output.")]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Workers = Annotated[int | None, typer.Option(help="Processes to use.  [default: every core]")]
Cluster = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask scheduler's workers.")
]
Nodes = Annotated[
    int | None, typer.Option(help="Positions that the solver may visit.  [default: 1000000]")
]
_RulesFile = Annotated[
    Path | None, typer.Option("--rules", metavar="FILE", help="Rules in TOML. Flags beat them.")
]

MAX_RULES_BYTES = 64 * 1024
_WORDS = {"yes": True, "true": True, "no": False, "false": False, "none": None}


def with_rule_flags(command: Callable[..., None], game: str | None) -> Callable[..., None]:
    """Give a command that takes `**rules` a flag for each rule of `game`, or of every game.

    It also gets `--rule` and `--rules`. Only the rules that the user gives are passed on.
    """
    *own, last = inspect.signature(command).parameters.values()
    if last.kind is not last.VAR_KEYWORD:
        return command
    specs = [SPECS[game]] if game else list(SPECS.values())
    declared = {name: rule for spec in specs for name, rule in spec.rules.items()}
    flagged = [name for name in declared if name not in [each.name for each in own]]
    added = {name: _flag(name, declared[name]) for name in flagged}
    added |= {"rule_assignments": _assignments(declared), "rules_file": _RulesFile}

    @functools.wraps(command)
    def run(rule_assignments: list[str] | None, rules_file: Path | None, **arguments: Any) -> None:
        flags = {name: arguments.pop(name) for name in flagged}
        rules = {name: value for name, value in flags.items() if value is not None}
        for name, value in map(_assigned, rule_assignments or []):
            if rules.setdefault(name, value) != value:
                raise OptionError(f"the rule {brief(name)} is given twice; give it once")
        for name, value in {**(_read_rules(rules_file) if rules_file else {}), **rules}.items():
            if name not in declared:
                named = arguments.get("game") or arguments.get("name")
                one_of("rule", name, game_spec(named).rules if named else declared)
            if name in flagged:
                arguments[name] = value
            else:  # the command has a repeatable flag of its own for it
                arguments[name] = arguments[name] or [value]
        command(**arguments)

    parameters = [
        inspect.Parameter(name, last.KEYWORD_ONLY, default=None, annotation=annotation)
        for name, annotation in added.items()
    ]
    run.__signature__ = inspect.Signature([*own, *parameters])  # type: ignore[attr-defined]
    return run


def _flag(name: str, rule: Rule) -> Any:
    games = ", ".join(spec.name for spec in SPECS.values() if name in spec.rules)
    flag = typer.Option(
        f"--{name.replace('_', '-')}" + f"/--no-{name.replace('_', '-')}" * (rule.default is True),
        help=f"{games.capitalize()}: {rule.help}{f', {rule.values}' * (rule.kind is int)}.",
        metavar="|".join(rule.choices) or None,
        hidden=bool(rule.group),
    )
    kind: Any = rule.kind | None
    return Annotated[kind, flag]


def _assignments(declared: dict[str, Rule]) -> Any:
    unlisted = ", ".join(name for name, rule in declared.items() if rule.group)
    text = f"Any rule; repeatable. Those with no flag here are {unlisted}."
    flag = typer.Option("--rule", metavar="KEY=VALUE", help=text if unlisted else "Any rule.")
    return Annotated[list[str] | None, flag]


def _assigned(assignment: str) -> tuple[str, Any]:
    name, equals, text = assignment.partition("=")
    if not equals:
        raise OptionError(f"--rule expects KEY=VALUE, such as decks=2, not {brief(assignment)}")
    return meant(name, text)


def _read_rules(path: Path) -> dict[str, Any]:
    """The rules in a file of their own, or in a recipe."""
    from faceup.training.settings import Settings

    cure = "expected lines like decks = 2"
    try:
        rules = tomllib.loads(read_text(path, MAX_RULES_BYTES, "rules in TOML"))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise OptionError(f"can't read {path}: {error}; {cure}") from None
    if "rules" in rules:
        beside = rules.keys() - {*Settings.model_fields, "start_from"}
        rules = {name: rules[name] for name in beside} | nested("[rules]", rules["rules"])
    if not rules:
        raise OptionError(f"{path} has no rules; {cure}")
    return dict(meant(name, value) for name, value in rules.items())


def meant(name: str, value: Any) -> tuple[str, Any]:
    """A rule and its value, from the ways in which people type them."""
    if isinstance(value, str):
        text = value.strip().lower()
        value = int(text) if re.fullmatch(r"-?[0-9]{1,18}", text) else _WORDS.get(text, text)
    return name.strip().lower().replace("-", "_"), value


def in_flags(message: str) -> str:
    """A message for the command line. `out=`, `resume=True` and `resume()` become flags."""
    return re.sub(r"`(\w+=|\w+=True|resume\(\))`", _as_flag, message)


def _as_flag(found: re.Match[str]) -> str:
    return "--" + re.split("[=(]", found[1])[0].replace("_", "-")


def quoted(*words: str | Path) -> str:
    """Part of a command, as this system's shell would take it."""
    join = subprocess.list2cmdline if os.name == "nt" else shlex.join
    return join(map(str, words))


def given(**flags: Any) -> dict[str, Any]:
    """The flags that the user gave."""
    return {
        name: value for name, value in flags.items() if value is not None and value is not False
    }
