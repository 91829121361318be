"""Results as one web page that needs no other file. Each piece escapes the text that it takes."""

import base64
import io
from collections.abc import Iterable, Sequence
from html import escape
from importlib import resources
from string import Template
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def page(title: str, *pieces: str) -> str:
    template = resources.files(__package__).joinpath("report.html").read_text(encoding="utf-8")
    return Template(template).substitute(title=escape(title), body="\n".join(pieces))


def element(tag: str, text: str, kind: str = "") -> str:
    return f"<{tag}{f' class={kind}' * bool(kind)}>{escape(text)}</{tag}>"


def table(headings: Iterable[str], rows: Iterable[tuple[str, Iterable[str]]], kind: str) -> str:
    """Each of the `rows` is a name, and cells that are already HTML."""
    lines = ["".join(f"<th scope=col>{escape(text)}</th>" for text in headings)]
    lines += [f"<th scope=row>{escape(name)}</th>{''.join(cells)}" for name, cells in rows]
    body = "\n".join(f"<tr>{line}</tr>" for line in lines)
    return f'<div class="scrolls"><table class="{kind}">{body}</table></div>'


def text_table(rows: Sequence[Sequence[str]]) -> str:
    """The first row heads it."""
    return table(rows[0], ((name, map(_cell, texts)) for name, *texts in rows[1:]), "figures")


def _cell(text: str) -> str:
    """An estimate's interval goes under its value."""
    value, _, interval = text.partition(" (")
    return f"<td>{escape(value)}{element('small', interval[:-1]) if interval else ''}</td>"


def picture(figure: "Figure", description: str) -> str:
    figure.savefig(svg := io.BytesIO(), format="svg", metadata={"Date": None})
    encoded = base64.b64encode(svg.getvalue()).decode()
    return f'<img alt="{escape(description)}" src="data:image/svg+xml;base64,{encoded}">'
