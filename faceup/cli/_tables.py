"""Rows of text as a table. The first row heads it."""

from collections.abc import Sequence
from typing import Any

Rows = Sequence[Sequence[str]]


def markdown(rows: Rows) -> str:
    """A table that reads well in a terminal and pastes as Markdown."""
    from rich.box import MARKDOWN

    return _drawn(rows, "<" * len(rows[0]), box=MARKDOWN)


def columns(rows: Rows, aligns: str) -> str:
    """A table with no lines. `aligns` has a `<` or a `>` for each column."""
    return _drawn(rows, aligns, box=None, pad_edge=False)


def _drawn(rows: Rows, aligns: str, **style: Any) -> str:
    from rich.console import Console
    from rich.table import Table

    table = Table(**style)
    for heading, align in zip(rows[0], aligns, strict=True):
        table.add_column(heading, justify="left" if align == "<" else "right")
    for row in rows[1:]:
        table.add_row(*row)
    console = Console(width=100_000, color_system=None, markup=False, emoji=False)  # never wraps
    with console.capture() as captured:
        console.print(table)
    return "\n".join(line.rstrip() for line in captured.get().splitlines() if line.strip())
