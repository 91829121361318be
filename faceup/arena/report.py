"""A tournament as one web page."""

import base64
import io
from collections.abc import Iterable, Sequence
from html import escape
from importlib import resources
from string import Template

from matplotlib.figure import Figure

from faceup.arena import plots
from faceup.arena.intervals import Estimate
from faceup.arena.ratings import Standing


def page(
    title: str,
    games: int,
    seed: int,
    notes: list[str],
    rating_rows: list[list[str]],
    agents: Sequence[Standing],
) -> str:
    names = [entry.agent for entry in agents]
    ratings = [entry.rating for entry in agents]
    times = [entry.ms_per_move for entry in agents]
    headings, *rows = rating_rows
    template = resources.files(__package__).joinpath("report.html").read_text(encoding="utf-8")
    return Template(template).substitute(
        variant=escape(title.capitalize()),
        games=f"{games:,}",
        seed=seed,
        forfeits="\n".join(f'<p class="warning">{escape(note)}</p>' for note in notes),
        ratings=_headings(headings)
        + "".join(_row(name, (f"<td>{escape(text)}</td>" for text in row)) for name, *row in rows),
        cross_table=_headings(["", *names])
        + "".join(
            _row(entry.agent, (_shaded(entry.against.get(name)) for name in names))
            for entry in agents
        ),
        ratings_plot=_picture(plots.ratings(names, ratings), "Each agent's rating and interval"),
        time_plot=_picture(plots.ratings_by_time(names, ratings, times), "Rating by time a move"),
    )


def _headings(texts: Iterable[str]) -> str:
    return f"<tr>{''.join(f'<th scope=col>{escape(text)}</th>' for text in texts)}</tr>"


def _row(name: str, cells: Iterable[str]) -> str:
    return f"\n<tr><th scope=row>{escape(name)}</th>{''.join(cells)}</tr>"


def _shaded(rate: Estimate | None) -> str:
    if rate is None:
        return "<td></td>"
    colour = plots.BLUE if rate.value > 0.5 else plots.ORANGE
    opacity = round(300 * abs(rate.value - 0.5))
    figures = f"{rate.value:.1%}<small>{100 * rate.low:.1f} to {100 * rate.high:.1f}</small>"
    return f'<td style="background: {colour}{opacity:02x}">{figures}</td>'


def _picture(figure: Figure, description: str) -> str:
    figure.savefig(svg := io.BytesIO(), format="svg", metadata={"Date": None})
    encoded = base64.b64encode(svg.getvalue()).decode()
    return f'<img alt="{escape(description)}" src="data:image/svg+xml;base64,{encoded}">'
