"""Arguments and flags that several commands share."""

from typing import Annotated, Any

import typer

GameName = Annotated[
    str, typer.Argument(metavar="GAME", help="thirteen (or 13), patience or quicky")
]
Players = Annotated[int | None, typer.Option(help="13: seats, 1 to 4.  [default: 2]")]
Decks = Annotated[int | None, typer.Option(help="13: decks, 1 to 4.  [default: 1]")]
PairLimit = Annotated[int | None, typer.Option(help="13, house rule: uses of `pair` in a game.")]
FacePoints = Annotated[
    str | None, typer.Option(help="13, house rule: faces pay by the `set` or by the `card`.")
]
Hard = Annotated[
    bool, typer.Option("--hard", help="Patience, quicky: no waste card takes an empty column.")
]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Workers = Annotated[int | None, typer.Option(help="Processes to use.  [default: every core]")]
Cluster = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask scheduler's workers.")
]


def given(**flags: Any) -> dict[str, Any]:
    """The flags that the user gave."""
    return {
        name: value for name, value in flags.items() if value is not None and value is not False
    }


def game_rules(game: str, **flags: Any) -> tuple[str, dict[str, Any]]:
    """A game's name and its checked options for `new_game`. On the command line 13 is a duel."""
    from faceup.games import blank_state, game_name

    name = game_name(game)
    rules = ({"players": 2} if name == "thirteen" else {}) | given(**flags)
    blank_state(name, **rules)
    return name, rules
