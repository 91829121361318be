"""A progress bar for work in shards."""

import sys
from collections.abc import Iterable
from typing import TypeVar

Result = TypeVar("Result")


def tracked(results: Iterable[Result], total: int, label: str) -> Iterable[Result]:
    """The results, with a bar on standard error for as long as they take, if that is a terminal."""
    if not sys.stderr.isatty():
        return results
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import track

    return track(results, escape(label), total, console=Console(stderr=True), transient=True)
