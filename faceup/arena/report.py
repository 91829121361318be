"""Results as one web page that needs no other file. Each piece escapes the text that it takes."""

import base64
import io
from collections.abc import Iterable, Sequence
from html import escape
from importlib import resources
from string import Template
from typing import TYPE_CHECKING, NamedTuple

from faceup.arena.intervals import Estimate

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def page(title: str, *pieces: str) -> str:
    template = resources.files(__package__).joinpath("report.html").read_text(encoding="utf-8")
    return Template(template).substitute(title=escape(title), body="\n".join(pieces))


def element(tag: str, text: str, kind: str = "") -> str:
    return within(tag, escape(text), kind=kind)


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


def bullets(texts: Iterable[str]) -> str:
    return within("ul", *(element("li", text) for text in texts))


def within(tag: str, *pieces: str, kind: str = "") -> str:
    """An element round pieces that are already HTML."""
    opening = f"{tag} class={kind}" if kind else tag
    return f"<{opening}>{''.join(pieces)}</{tag}>"


class Bar(NamedTuple):
    name: str
    text: str  # its figure, or why there is none
    estimate: Estimate | None = None
    mark: tuple[float, str] | None = None  # a place on its scale, and what to call that


def bars(rows: Sequence[Bar], most: float) -> str:
    """A chart from 0 to at least `most`. Its words are the page's own, so any screen shows them."""
    ends = [end for row in rows if row.estimate for end in (row.estimate.low, row.estimate.high)]
    left, right = min([0, *ends]), max([most, *ends])

    def line(kind: str, start: float, end: float, top: int = 8, bottom: int = 8) -> str:
        return f'<line class="{kind}" x1="{at(start)}" x2="{at(end)}" y1="{top}" y2="{bottom}"/>'

    def at(value: float) -> str:
        return f"{(value - left) / (right - left or 1):.2%}"

    pieces, last_with = [], {row.mark: row for row in rows if row.estimate}
    for row in rows:
        name, text, estimate, mark = row
        pieces.append(within("div", element("span", name), element("b", text), kind="bar"))
        if estimate:
            drawn = line("scale", left, right) + line("value", 0, estimate.value)
            drawn += line("range", estimate.low, estimate.high)
            height = 18
            if mark and last_with[mark] is row:  # a mark is named once, under its last bar
                height = 32
                drawn += f'<text x="{at(mark[0])}" dx="4" y="30">{escape(mark[1])}</text>'
            if mark:
                drawn += line("mark", mark[0], mark[0], -2, height)
            pieces.append(f'<svg height="{height}" aria-hidden="true">{drawn}</svg>')
    return "\n".join(pieces)


def picture(figure: "Figure", description: str) -> str:
    figure.savefig(svg := io.BytesIO(), format="svg", metadata={"Date": None})
    encoded = base64.b64encode(svg.getvalue()).decode()
    return f'<img alt="{escape(description)}" src="data:image/svg+xml;base64,{encoded}">'
