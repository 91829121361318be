"""The arena's plots. They use no pyplot, so they need no display and touch no global state."""

import os
import sys
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import astuple
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from faceup.arena.intervals import Estimate
from faceup.errors import OptionError
from faceup.files import StrPath, replacing
from faceup.outputs import output_file

# Importing matplotlib fails if this names a backend that isn't installed, as a notebook's may.
_backend = None if "matplotlib" in sys.modules else os.environ.pop("MPLBACKEND", None)
try:
    from matplotlib import rcParams
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure as Figure
    from matplotlib.ticker import PercentFormatter, StrMethodFormatter
finally:
    if _backend:
        os.environ["MPLBACKEND"] = _backend
        with suppress(ValueError):
            rcParams["backend"] = _backend

BLUE, GREY = "#2b7bba", "#8a94a3"
_DOTS: dict[str, Any] = {"fmt": "o", "color": BLUE, "capsize": 3}
PICTURES = (".png", ".svg", ".pdf")


def picture_path(path: StrPath, overwrite: bool = True) -> Path:
    if Path(path).suffix.lower() not in PICTURES:
        raise OptionError(f"can't draw {path}; expected a name that ends in {', '.join(PICTURES)}")
    return output_file(path, overwrite)


def save(figure: Figure, path: StrPath) -> None:
    with replacing(picture_path(path)) as scratch:
        figure.savefig(scratch)


def ratings(names: Sequence[str], estimates: Sequence[Estimate]) -> Figure:
    figure, axes = _canvas(8, 0.9 + 0.35 * len(names))
    values, reaches = _error_bars(estimates)
    axes.errorbar(values, range(len(names)), xerr=reaches, **_DOTS)
    axes.set_yticks(range(len(names)), [_label(name) for name in names])
    axes.set(xlabel="Rating", ylim=(len(names) - 0.5, -0.5))
    return figure


def ratings_by_time(
    names: Sequence[str], estimates: Sequence[Estimate], milliseconds: Sequence[float]
) -> Figure:
    figure, axes = _canvas(8, max(3.6, 0.25 * len(names)))
    for number, (name, rating, time) in enumerate(zip(names, estimates, milliseconds, strict=True)):
        value, reach = _error_bars([rating])
        marker = "osD^vP"[number % 6]
        axes.errorbar([max(time, 1e-3)], value, reach, fmt=marker, capsize=3, label=_label(name))
    axes.set(xlabel="Milliseconds a move", ylabel="Rating", xscale="log")
    axes.set_xlim(5e-4, max(1, 3 * max(milliseconds)))
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:g}"))
    figure.legend(loc="outside right upper", frameon=False)
    return figure


def calibration(agent: str, played: str, observed: Mapping[float, Estimate]) -> Figure:
    """`observed` has the share of games won after each predicted win chance."""
    figure, axes = _canvas(5, 5)
    axes.plot([0, 1], [0, 1], color=GREY, linewidth=1, label="Perfect calibration")
    points = list(observed), *_error_bars(observed.values())
    axes.errorbar(*points, ms=4, label="95% interval", clip_on=False, **_DOTS)
    axes.set(xlabel="Win chance given", ylabel="Games then won", xlim=(0, 1), ylim=(0, 1))
    axes.set_title(f"{_label(agent)} against itself\n{played}", fontsize=10)
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.legend(loc="upper left", frameon=False)
    return figure


class Curve(NamedTuple):
    label: str
    x: np.ndarray
    rates: Sequence[Estimate]


def learning_curves(panels: Mapping[str, Sequence[Curve]], x_label: str, y_label: str) -> Figure:
    """A panel for each title. A band is drawn where the intervals are finite."""
    across = min(2, len(panels))
    down = -(-len(panels) // across)
    legend = 0.2 * max(map(len, panels.values()))
    figure = Figure((6.2 * across, (3.6 + legend) * down), dpi=110, layout="constrained")
    for number, (title, curves) in enumerate(panels.items(), start=1):
        axes = _styled(figure.add_subplot(down, across, number))
        for place, (label, x, rates) in enumerate(curves):
            values, lows, highs = np.array([astuple(rate) for rate in rates]).T
            style, label = ("-", "--", ":")[place // 10 % 3], _label(label, longest=90)
            (line,) = axes.plot(x, values, style, marker="." if len(x) == 1 else "", label=label)
            if np.isfinite(highs).all():
                band = lows.clip(0, 1), highs.clip(0, 1)
                axes.fill_between(x, *band, color=line.get_color(), alpha=0.15, linewidth=0)
        axes.set(title=title, xlabel=x_label, ylabel=y_label)
        axes.yaxis.set_major_formatter(PercentFormatter(1))
        if curves:
            axes.legend(loc="upper left", bbox_to_anchor=(0, -0.18), frameon=False, fontsize=8)
    return figure


def matrix(rows: Mapping[str, Mapping[str, Estimate | None]], title: str) -> Figure:
    """Columns differ in how much can be won, so a cell is shaded against the best of its own."""
    columns = list(next(iter(rows.values())))
    values = np.array(
        [[cell.value if cell else 0 for cell in row.values()] for row in rows.values()]
    )
    size = 3.5 + 1.7 * len(columns), 1.8 + 0.7 * len(rows)
    figure = Figure(size, dpi=130, layout="constrained")
    axes = figure.add_subplot()
    axes.imshow(values / values.max(axis=0).clip(1e-9), "Blues", aspect="auto", vmin=0, vmax=1.8)
    for y, row in enumerate(rows.values()):
        for x, cell in enumerate(row.values()):
            text = f"{cell:.1%}".replace(" (", "\n(") if cell else "can't play"
            axes.text(x, y, text, ha="center", va="center", fontsize=9)
    axes.set_xticks(range(len(columns)), [column.replace(", ", "\n") for column in columns])
    axes.set_yticks(
        range(len(rows)), [_label(name, 90).replace(" ", "\n").strip() for name in rows]
    )
    axes.set(xlabel="Tested on", ylabel="Trained with")
    figure.suptitle(_label(title, 60), fontsize=11)
    return figure


def _canvas(width: float, height: float) -> tuple[Figure, Axes]:
    figure = Figure((width, height), dpi=130, layout="constrained")
    return figure, _styled(figure.add_subplot())


def _styled(axes: Axes) -> Axes:
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(color="#e6e9ee")
    return axes


def _error_bars(estimates: Iterable[Estimate]) -> tuple[np.ndarray, np.ndarray]:
    values, lows, highs = np.array([astuple(each) for each in estimates]).T
    return values, np.maximum(0, [values - lows, highs - values])


def _label(name: str, longest: int = 32) -> str:
    """A user's name for an agent, short enough to draw, and not to be read as mathematics."""
    if len(name) > longest:
        name = f"{name[: longest // 2]}…{name[-longest // 2 :]}"
    return " " + name.replace("$", r"\$")  # the legend would drop a name that starts with "_"
