"""The `faceup` command. Its commands only parse and print.

They import the rest of the package inside their functions, so that `--help` is quick.
"""

import importlib
import io
import logging
import os
import sys
from collections.abc import Callable
from contextlib import nullcontext
from typing import NoReturn

import typer

from faceup.cli import compare, deploying, measuring, play, playtest, records, serve, train
from faceup.cli._options import in_flags, with_rule_flags
from faceup.errors import FaceupError, OptionError
from faceup.interrupts import termination_as_ctrl_c
from faceup.values import escape_log, printable

_COMMANDS: list[Callable[..., None]] = [
    train.train,
    compare.compare,
    playtest.playtest,
    measuring.evaluate,
    measuring.tournament,
    measuring.regret,
    measuring.stats,
    measuring.calibrate,
    measuring.winnability,
    measuring.dataset,
    play.play,
    serve.serve,
    records.replay,
    records.hint,
    records.review,
    records.solve,
    deploying.export,
    deploying.warmup,
]
_ONLY_FOR = dict.fromkeys(["stats", "calibrate"], "thirteen")
_ONLY_FOR["winnability"] = "patience"


def build_app() -> typer.Typer:
    app = typer.Typer(add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)

    @app.callback()
    def faceup() -> None:
        """Train, measure and play opponents for 13 and a plannable patience."""

    for command in _COMMANDS:
        app.command()(with_rule_flags(command, _ONLY_FOR.get(command.__name__)))
    return app


def main(arguments: list[str] | None = None) -> NoReturn:
    """Run a command. A user's mistake gets one line and exit status 2."""
    arguments = sys.argv[1:] if arguments is None else arguments
    handler = logging.StreamHandler()
    handler.addFilter(escape_log)
    logging.basicConfig(format="%(message)s", handlers=[handler])
    logging.getLogger("faceup").setLevel(logging.INFO)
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
