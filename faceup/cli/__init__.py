"""The `faceup` command. Each public module here is one command, and only parses and prints.

They import the rest of the package inside their functions, so that `--help` is quick.
"""

import importlib
import logging
import pkgutil
import sys
from typing import NoReturn

import typer

from faceup.errors import FaceupError, in_flags


def build_app() -> typer.Typer:
    app = typer.Typer(add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)

    @app.callback()
    def faceup() -> None:
        """Train, measure and play opponents for 13 and a plannable patience."""

    for module in pkgutil.iter_modules(__path__):
        if not module.name.startswith("_"):
            command = getattr(importlib.import_module(f"{__name__}.{module.name}"), module.name)
            app.command(module.name)(command)
    return app


def main(arguments: list[str] | None = None) -> NoReturn:
    """Run a command. A user's mistake gets one line and exit status 2."""
    arguments = sys.argv[1:] if arguments is None else arguments
    logging.basicConfig(format="%(message)s")
    logging.getLogger("faceup").setLevel(logging.INFO)
    try:
        status = build_app()(arguments or ["--help"], prog_name="faceup", standalone_mode=False)
    except FaceupError as error:
        _refuse(in_flags(str(error)))
    except typer.TyperException as error:
        _refuse(f"{error.format_message().rstrip('.')}; see --help")
    except typer.Abort:
        sys.exit(130)
    sys.exit(status or 0)


def _refuse(message: str) -> NoReturn:
    print("faceup:", *message.split("\n"), file=sys.stderr)
    sys.exit(2)
