"""The `faceup` command. Its commands only parse and print.

So that `--help` is quick, they import the heavier parts of the package inside their functions.
`arena` and `training` import their own parts on first use.
"""

import atexit
import gc
import importlib
import io
import logging
import os
import sys
from collections.abc import Callable
from contextlib import nullcontext
from itertools import chain
from typing import Any, NoReturn

import typer
from typer.core import TyperGroup

from faceup.cli._options import in_flags, with_rule_flags
from faceup.cli.compare import compare
from faceup.cli.dataset import dataset
from faceup.cli.deploying import export, warmup
from faceup.cli.diagnosing import calibrate, regret
from faceup.cli.evaluate import evaluate
from faceup.cli.play import play
from faceup.cli.playtest import playtest
from faceup.cli.records import hint, replay, review, solve
from faceup.cli.serve import serve
from faceup.cli.surveying import stats, winnability
from faceup.cli.tournament import tournament
from faceup.cli.train import train
from faceup.errors import FaceupError, OptionError
from faceup.interrupts import termination_as_ctrl_c
from faceup.values import escape_log, printable

_COMMANDS: dict[str, list[Callable[..., None]]] = {
    "Train an agent": [train, compare, dataset],
    "Measure an agent": [evaluate, tournament, regret, calibrate],
    "Put an opponent to use": [export, warmup],
    "Play": [play, serve],
    "Look at one game": [replay, hint, review, solve],
    "Study the rules": [playtest, stats, winnability],
}
_ONLY_FOR = {"stats": "thirteen", "calibrate": "thirteen", "winnability": "patience"}


class _GroupedHelp(TyperGroup):
    def format_commands(self, ctx: Any, formatter: Any) -> None:
        """List the commands under their headings, each with the whole of its first line."""
        width = max(map(len, self.commands))
        for heading, commands in _COMMANDS.items():
            rows = [(at.__name__.ljust(width), str(at.__doc__).splitlines()[0]) for at in commands]
            with formatter.section(heading):
                formatter.write_dl(rows)


def build_app() -> typer.Typer:
    app = typer.Typer(add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)

    @app.callback(cls=_GroupedHelp)
    def faceup() -> None:
        """Train, measure and play opponents for 13 and a plannable patience."""

    for command in chain(*_COMMANDS.values()):
        app.command()(with_rule_flags(command, _ONLY_FOR.get(command.__name__)))
    return app


def main(arguments: list[str] | None = None) -> NoReturn:
    """Run a command. A user's mistake gets one line and exit status 2."""
    arguments = sys.argv[1:] if arguments is None else arguments
    handler = logging.StreamHandler()
    handler.addFilter(escape_log)
    logging.basicConfig(format="%(message)s", handlers=[handler])
    logging.getLogger("faceup").setLevel(logging.INFO)
    atexit.register(gc.freeze)  # or the last collection walks all of Numba and torch, for a second
    os.environ.pop("MPLBACKEND", None)  # a notebook's would stop an agent that imports SB3
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # as standard error has
    try:
        _import_games()
        with nullcontext() if arguments[:1] == ["serve"] else termination_as_ctrl_c():
            status = build_app()(arguments or ["--help"], prog_name="faceup", standalone_mode=False)
    except FaceupError as error:
        _refuse(in_flags(str(error)))
    except typer.TyperException as error:
        _refuse(f"{error.format_message().rstrip('.')}; see --help")
    except typer.Abort:
        sys.exit(130)
    sys.exit(status or 0)


def _import_games() -> None:
    """`FACEUP_GAMES` names the modules that register other games, with commas between."""
    for module in os.environ.get("FACEUP_GAMES", "").replace(",", " ").split():
        if (here := os.getcwd()) not in sys.path:  # noqa: PTH109
            sys.path.append(here)
        try:
            importlib.import_module(module)
        except ImportError as error:
            raise OptionError(f"can't import {module}: {error}; check FACEUP_GAMES") from None


def _refuse(message: str) -> NoReturn:
    print("faceup:", printable(message.replace("\n", " ")), file=sys.stderr)
    sys.exit(2)
