from pathlib import Path
from typing import Annotated

import typer

from faceup.cli._options import Decks, FacePoints, Hard, PairLimit, Players, game_rules, given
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
    players: Players = None,
    decks: Decks = None,
    pair_limit: PairLimit = None,
    face_points: FacePoints = None,
    hard: Hard = False,
    minutes: Annotated[
        float | None, typer.Option(help="Patience, quicky: the clock; 0 for none.  [default: 4]")
    ] = None,
    hints: Annotated[str, typer.Option(metavar="AGENT", help="Who answers `hint`.")] = "champion",
    seed: Annotated[int | None, typer.Option(help="Repeats the deal and the agents.")] = None,
    resume: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Go on from a record.")
    ] = None,
    save: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Keep the record here.  [default: a new file]"),
    ] = None,
) -> None:
    """Play in the terminal. The game is saved as it goes."""
    from faceup.agents import load_opponent
    from faceup.cli._terminal.clock import DEFAULT_SECONDS, clock_for
    from faceup.cli._terminal.saving import SavedGame
    from faceup.cli._terminal.seats import HUMAN, fill_seats
    from faceup.cli._terminal.session import Session
    from faceup.games import game_name, new_game
    from faceup.games.state import MAX_SEATS

    flags = given(
        players=players, decks=decks, pair_limit=pair_limit, face_points=face_points, hard=hard
    )
    if resume:
        saved = SavedGame.resume(resume, seed)
        if saved.game.over:
            raise OptionError(f"the game in {resume} is over; `faceup replay` scores it")
        if name and game_name(name) != saved.game.name:
            raise OptionError(f"{resume} is a game of {saved.game.name}, not of {name}")
        for flag, value in flags.items():
            if saved.game.rules.get(flag) != value:
                raise OptionError(
                    f"{resume} has its own rules; leave out --{flag.replace('_', '-')}"
                )
    elif not name:
        raise OptionError("name a game (thirteen, patience or quicky), or give --resume FILE")
    else:
        name, rules = game_rules(name, **flags)
        if name != "thirteen":
            rules["limit"] = None  # the session keeps the time
        elif vs and not players:
            rules["players"] = min(len(vs) + 1, MAX_SEATS)
        saved = SavedGame(new_game(name, seed=seed, **rules))

    seats = fill_seats(saved.game, you, vs or [], seat, seed)
    seconds = clock_for(saved.game, minutes, saved.seconds_left if resume else DEFAULT_SECONDS)
    adviser = load_opponent(hints, seed)
    saved.seconds_left = seconds if you.lower() == HUMAN else None
    if save:
        saved.move_to(save)
    Session(saved, seats, adviser, seed).run()
