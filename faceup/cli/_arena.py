"""What the commands that measure agents share."""

from collections.abc import Sequence
from typing import Annotated

import typer

DealBlock = Annotated[int, typer.Option(help="Which block of held-out deals to play.")]


def markdown(rows: Sequence[Sequence[str]]) -> str:
    """A table that reads well in a terminal and pastes as Markdown. The first row heads it."""
    widths = [max(3, *map(len, column)) for column in zip(*rows, strict=True)]
    ruled = [rows[0], ["-" * width for width in widths], *rows[1:]]
    return "\n".join(f"| {' | '.join(map(str.ljust, row, widths))} |" for row in ruled)
