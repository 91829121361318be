"""Arguments and flags that several commands share."""

import functools
import inspect
import json
import os
import re
import shlex
import subprocess
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any, TextIO

from typer import Argument, Option

from faceup.cli._assignments import as_rule, split
from faceup.errors import OptionError
from faceup.files import read_toml
from faceup.games.config import Rule
from faceup.games.spec import SPECS, game_spec
from faceup.values import brief, nested, one_of

GameName = Annotated[str, Argument(metavar="GAME", help="thirteen (or 13), patience or quicky")]
AgentName = Annotated[str, Argument(metavar="AGENT", help="A name, a file, a run or module:name.")]
Thirteen = Annotated[str, Argument(metavar="GAME", help="thirteen (or 13)")]
DealBlock = Annotated[int, Option(help="Which block of held-out deals to play.")]
MoveSeconds = Annotated[
    float | None, Option(help="The most that a Python agent may take for a move.")
]
AnyRules = Annotated[
    bool, Option("--any-rules", help="Let a file play rules that it wasn't trained for.")
]
Overwrite = Annotated[bool, Option("--overwrite", help="Replace an earlier output.")]
Json = Annotated[bool, Option("--json", help="Print JSON.")]
Workers = Annotated[int | None, Option(help="Processes to use.  [default: every core]")]
Cluster = Annotated[
    str | None, Option(metavar="ADDRESS", help="Run on this Dask scheduler's workers.")
]
Nodes = Annotated[
    int | None, Option(help="Positions that the solver may visit.  [default: 1000000]")
]
_RulesFile = Annotated[
    Path | None, Option("--rules", metavar="FILE", help="Rules in TOML. Flags beat them.")
]

_RULE_USAGE = "--rule expects KEY=VALUE, such as decks=2"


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
    added |= {"rule_assignments": _rule_flag(declared), "rules_file": _RulesFile}

    @functools.wraps(command)
    def run(rule_assignments: list[str] | None, rules_file: Path | None, **arguments: Any) -> None:
        rules = {name: value for name in flagged if (value := arguments.pop(name)) is not None}
        for assignment in rule_assignments or []:
            name, value = as_rule(*split(assignment, _RULE_USAGE))
            if rules.setdefault(name, value) != value:
                raise OptionError(f"the rule {brief(name)} is given twice; give it once")
        for name, value in {**(_read_rules(rules_file) if rules_file else {}), **rules}.items():
            if name not in declared:
                named = arguments.get("game")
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
    names = f"{flag_for(name)}/{flag_for(f'no_{name}')}" if rule.default is True else flag_for(name)
    text = f"{rule.help}, {rule.values}" if rule.kind is int else rule.help
    metavar, hidden = "|".join(rule.choices) or None, bool(rule.group)
    flag = Option(names, help=f"{games.capitalize()}: {text}.", metavar=metavar, hidden=hidden)
    kind: Any = rule.kind | None
    return Annotated[kind, flag]


def _rule_flag(declared: dict[str, Rule]) -> Any:
    unlisted = ", ".join(name for name, rule in declared.items() if rule.group)
    text = f"Any rule; repeatable. Those with no flag here are {unlisted}."
    flag = Option("--rule", metavar="KEY=VALUE", help=text if unlisted else "Any rule.")
    return Annotated[list[str] | None, flag]


def _read_rules(path: Path) -> dict[str, Any]:
    """The rules in a file of their own, or in a recipe."""
    from faceup.training.settings import Settings

    if "rules" in (rules := read_toml(path, "rules in TOML", "decks = 2")):
        beside = rules.keys() - {*Settings.model_fields, "start_from"}
        rules = {name: rules[name] for name in beside} | nested("[rules]", rules["rules"])
    if not rules:
        raise OptionError(f"{path} has no rules; expected lines like decks = 2")
    return dict(as_rule(name, value) for name, value in rules.items())


def in_flags(message: str) -> str:
    """A message for the command line. `out=`, `resume=True` and `resume()` become flags."""
    message = message.replace("`resume()`", "--resume")
    return re.sub(r"`(\w+)=(True)?`", lambda found: flag_for(found[1]), message)


def flag_for(name: str) -> str:
    return "--" + name.replace("_", "-")


def quoted(*words: str | Path) -> str:
    """Part of a command, as this system's shell would take it."""
    join = subprocess.list2cmdline if os.name == "nt" else shlex.join
    return join(map(str, words))


def json_lines(results: Iterable[Any]) -> str:
    return "\n".join(json.dumps(result.as_dict()) for result in results)


@contextmanager
def resumable(mark: Path, cure: str, file: TextIO) -> Iterator[None]:
    """If Ctrl-C stops a job that has written its `mark`, say how to carry it on."""
    try:
        yield
    except KeyboardInterrupt:
        if mark.exists():
            print(f"Stopped early. To carry on: {cure} --resume", file=file)
        raise


def given(**flags: Any) -> dict[str, Any]:
    """The flags that the user gave."""
    return {
        name: value for name, value in flags.items() if value is not None and value is not False
    }
