"""Positions, moves and advice as lines for a terminal."""

import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from rich.console import Console

from faceup.cli._tables import columns
from faceup.envs.render.base import renderer_for, seat_name
from faceup.envs.render.text import render_text
from faceup.games import Game, Played, positions
from faceup.values import counted

if TYPE_CHECKING:  # `faceup replay` starts sooner without the agents
    from faceup.agents import Advice
    from faceup.agents.review import Reviewed

_WORTH_LISTING = 0.005  # a smaller loss is within any agent's error


def table(game: Game) -> str:
    """The position, in colour if the terminal has it."""
    console = Console(file=sys.stdout)
    colour = console.color_system and not console.no_color and console.encoding.startswith("utf")
    return render_text(game, bool(colour) and not console.legacy_windows)


def facts(game: Game) -> dict[str, Any]:
    return {
        "game": game.name,
        "moves": len(game.history),
        "over": game.over,
        "ending": game.ending,
        "winner": game.winner,
        "scores": game.scores,
        "seat": None if game.over else game.seat,
        "legal": game.legal_moves(),
    }


def standing(game: Game) -> str:
    """One line on how a game stands."""
    scores = f"Score{'s' if game.players > 1 else ''} {', '.join(map(str, game.scores))}"
    start = f"{game.name}, {counted(len(game.history), 'moves')}."
    if game.over:
        return f"{start} {renderer_for(game).outcome()}. {scores}."
    mover = seat_name(game.seat) if game.players > 1 else "Unfinished, and"
    return f"{start} {scores}. {mover} can play {', '.join(game.legal_moves())}."


def move_made(played: Played, mover: str) -> str:
    """A move with each point that it paid or cost."""
    items = ", ".join(f"{points:+} {label}" for label, points in played.points)
    return f"{mover}{played.line}" + (f"  ({items})" if items else "")


def ranking(game: Game, ranked: "list[Advice]") -> str:
    rows = [_explained(game, advice.move, advice.value, advice.exact) for advice in ranked]
    heads = "Move", _value_name(game), "", "Points", ""
    return f"Hints for {_moment(game).lower()}:\n{columns([heads, *rows], '<><><')}"


def worst_moves(game: Game, reviewed: "list[Reviewed]", top: int) -> str:
    """The costliest moves, each beside the best one and under the table as it then stood."""
    costly = [move for move in reviewed if move.loss >= _WORTH_LISTING]
    if not costly:
        return f"Nothing was lost in {counted(len(reviewed), 'moves')}."
    worst = sorted(costly, key=lambda move: -move.loss)[:top]
    earlier = list(positions(game))
    return "\n\n".join(_mistake(earlier[move.number - 1], move) for move in worst)


def _mistake(game: Game, move: "Reviewed") -> str:
    rows = [
        ("", "Move", _value_name(game), "", "Points", ""),
        ("Played", *_explained(game, move.move, move.value, move.exact)),
        ("Best", *_explained(game, move.best, move.best_value, move.exact)),
    ]
    heading = f"{_moment(game)}: {move.move} lost {_value(game, move.loss)}"
    return f"{heading}\n{table(game)}{columns(rows, '<<><><')}"


def steps(game: Game) -> Iterator[str]:
    """Each position of a game, with the move that was made in it, and then the last."""
    for position, played in zip(positions(game), game.history, strict=False):
        yield table(position) + move_made(played, f"{_moment(position)}: ")
    yield table(game).rstrip("\n")


def _explained(game: Game, move: str, value: float, exact: bool) -> tuple[str, ...]:
    renderer = renderer_for(game)
    certainty = "exact" if exact else ""
    return move, _value(game, value), certainty, renderer.points(move), renderer.reason(move)


def _moment(game: Game) -> str:
    return renderer_for(game).moment() + (f", {seat_name(game.seat)}" if game.players > 1 else "")


def _value_name(game: Game) -> str:
    return "Win chance" if game.spec.win_or_lose else "Value"


def _value(game: Game, value: float) -> str:
    return f"{value:.1%}" if game.spec.win_or_lose else f"{value:.3f}"
