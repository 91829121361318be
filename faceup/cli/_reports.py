"""Positions, moves and advice as lines for a terminal."""

import sys
from typing import TYPE_CHECKING, Any

from rich.console import Console

from faceup.cli._tables import columns
from faceup.envs.render.base import renderer_for, seat_name
from faceup.envs.render.text import render_text
from faceup.games import Game, Played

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
    start = f"{game.name}, {_counted(len(game.history))}."
    if game.over:
        return f"{start} {renderer_for(game).outcome()}. {scores}."
    mover = seat_name(game.seat) if game.players > 1 else "Unfinished, and"
    return f"{start} {scores}. {mover} can play {', '.join(game.legal_moves())}."


def move_made(played: Played, mover: str) -> str:
    """A move with each point that it paid or cost."""
    items = ", ".join(f"{points:+} {label}" for label, points in played.points)
    return f"{mover}{played.line}" + (f"  ({items})" if items else "")


def ranking(game: Game, ranked: "list[Advice]") -> str:
    rows = [
        (advice.move, _value(game, advice.value), "exact" if advice.exact else "")
        for advice in ranked
    ]
    return columns([("Move", _value_name(game), ""), *rows], "<><")


def worst_moves(game: Game, reviewed: "list[Reviewed]", top: int) -> str:
    costly = [move for move in reviewed if move.loss >= _WORTH_LISTING]
    if not costly:
        return f"Nothing was lost in {_counted(len(reviewed))}."
    rows = [
        (
            str(move.number),
            str(move.seat + 1),
            move.move,
            _value(game, move.value),
            move.best,
            _value(game, move.best_value),
            _value(game, move.loss),
            "exact" if move.exact else "",
        )
        for move in sorted(costly, key=lambda move: -move.loss)[:top]
    ]
    value = _value_name(game)
    heads = ("Move", "Player", "Played", value, "Best", value, "Lost", "")
    return columns([heads, *rows], ">><><>><")


def _counted(moves: int) -> str:
    return "1 move" if moves == 1 else f"{moves} moves"


def _value_name(game: Game) -> str:
    return "Win chance" if game.spec.win_or_lose else "Value"


def _value(game: Game, value: float) -> str:
    return f"{value:.1%}" if game.spec.win_or_lose else f"{value:.3f}"
