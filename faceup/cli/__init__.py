"""The `faceup` command. Each public module here is one command, and only parses and prints.

They import the rest of the package inside their functions, so that `--help` is quick.
"""

import importlib
import logging
import os
import pkgutil
import re
import sys
from typing import NoReturn

import typer

from faceup.cli._options import with_rule_flags
from faceup.errors import FaceupError, OptionError


def build_app() -> typer.Typer:
    app = typer.Typer(add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)

    @app.callback()
    def faceup() -> None:
        """Train, measure and play opponents for 13 and a plannable patience."""

    for module in pkgutil.iter_modules(__path__):
        if not module.name.startswith("_"):
            names = vars(importlib.import_module(f"{__name__}.{module.name}"))
            app.command(module.name)(with_rule_flags(names[module.name], names.get("GAME")))
    return app


def main(arguments: list[str] | None = None) -> NoReturn:
    """Run a command. A user's mistake gets one line and exit status 2."""
    arguments = sys.argv[1:] if arguments is None else arguments
    logging.basicConfig(format="%(message)s")
    logging.getLogger("faceup").setLevel(logging.INFO)
    try:
        _import_games()
        status = build_app()(arguments or ["--help"], prog_name="faceup", standalone_mode=False)
    except FaceupError as error:
        _refuse(_in_flags(str(error)))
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


def _in_flags(message: str) -> str:
    """A message for the command line. `out=`, `resume=True` and `resume()` become flags."""
    return re.sub(r"`(\w+=|\w+=True|resume\(\))`", _flag, message)


def _flag(found: re.Match[str]) -> str:
    return "--" + re.split("[=(]", found[1])[0].replace("_", "-")


def _refuse(message: str) -> NoReturn:
    print("faceup:", *message.split("\n"), file=sys.stderr)
    sys.exit(2)
