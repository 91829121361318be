from pathlib import Path
from typing import Annotated, Any

import typer

from faceup.errors import OptionError


def play(
    name: Annotated[
        str | None, typer.Argument(metavar="GAME", help="thirteen (or 13), patience or quicky")
    ] = None,
    vs: Annotated[
        list[str] | None,
        typer.Option(
            metavar="AGENT",
            help="13: an agent's name or file, or `human`. Repeat for more seats.  "
            "[default: medium]",
        ),
    ] = None,
    you: Annotated[
        str, typer.Option("--as", metavar="AGENT", help="Watch this agent play your seat.")
    ] = "human",
    seat: Annotated[int, typer.Option(help="13: your place in the order of turns.")] = 1,
    minutes: Annotated[
        float | None, typer.Option(help="Patience, quicky: the clock; 0 for none.  [default: 4]")
    ] = None,
    hints: Annotated[str, typer.Option(metavar="AGENT", help="Who answers `hint`.")] = "champion",
    open_discards: Annotated[
        bool, typer.Option("--open-discards", help="13: keep every move's cards on show.")
    ] = False,
    seed: Annotated[int | None, typer.Option(help="Repeats the deal and the agents.")] = None,
    resume: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Go on from a record.")
    ] = None,
    save: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Keep the record here.  [default: a new file]"),
    ] = None,
    **rules: Any,
) -> None:
    """Play in the terminal. The game is saved as it goes."""
    from faceup.agents import load_opponent
    from faceup.cli._terminal.clock import clock_for
    from faceup.cli._terminal.saving import SavedGame
    from faceup.cli._terminal.seats import HUMAN, fill_seats
    from faceup.cli._terminal.session import Session
    from faceup.envs.render.base import renderer_for
    from faceup.games import game_name, game_spec, new_game
    from faceup.games.spec import SPECS

    if resume:
        saved = SavedGame.resume(resume, seed)
        if saved.game.over:
            raise OptionError(f"the game in {resume} is over; `faceup replay` scores it")
        if name and game_name(name) != saved.game.name:
            raise OptionError(f"{resume} is a game of {saved.game.name}, not of {name}")
        for flag, value in rules.items():
            if saved.game.rules.get(flag) != value:
                raise OptionError(
                    f"{resume} has its own rules; leave out --{flag.replace('_', '-')}"
                )
    elif not name:
        raise OptionError(f"name a game ({', '.join(SPECS)}), or give --resume FILE")
    else:
        spec = game_spec(name)
        if vs and "players" in spec.rules:
            rules.setdefault("players", min(len(vs) + 1, spec.rules["players"].high))
        saved = SavedGame(new_game(name, seed=seed, **{**spec.usual, **spec.untimed, **rules}))
        saved.seconds_left = spec.clock and spec.clock.seconds

    if open_discards and not renderer_for(saved.game).FACE_DOWN:
        raise OptionError(f"{saved.game.name} hides no discards; leave out --open-discards")
    seats = fill_seats(saved.game, you, vs or [], seat)
    seconds = clock_for(saved.game, minutes, saved.seconds_left)
    adviser = load_opponent(hints, seed)
    saved.seconds_left = seconds if you.lower() == HUMAN else None
    if save:
        saved.move_to(save)
    Session(saved, seats, adviser, seed, open_discards).run()
