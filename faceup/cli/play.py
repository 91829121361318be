"""`faceup play`: its flags, and the game that they mean."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from faceup.cli._options import flag_for, given
from faceup.errors import OptionError
from faceup.files import as_path
from faceup.games.spec import SPECS, game_name, game_spec

if TYPE_CHECKING:
    from faceup.games import Game

MAX_MINUTES = 24 * 60


def play(
    game: Annotated[
        str | None, Argument(metavar="GAME", help="thirteen (or 13), patience or quicky")
    ] = None,
    vs: Annotated[
        list[str] | None,
        Option(
            metavar="AGENT",
            help="13: level:1 to level:10, another agent's name or file, or `human`. "
            "Repeat for more seats.  [default: level:3]",
        ),
    ] = None,
    you: Annotated[
        str | None, Option("--as", metavar="AGENT", help="Watch this agent play your seat.")
    ] = None,
    seat: Annotated[int | None, Option(help="13: your place in the order of turns.")] = None,
    minutes: Annotated[
        float | None, Option(help="Patience, quicky: the clock; 0 for none.  [default: 4]")
    ] = None,
    hints: Annotated[
        str | None, Option(metavar="AGENT", help="Who answers `hint`.  [default: champion]")
    ] = None,
    open_discards: Annotated[
        bool, Option("--open-discards", help="13: keep every move's cards on show.")
    ] = False,
    seed: Annotated[int | None, Option(help="Repeats the deal and the agents.")] = None,
    resume: Annotated[
        Path | None, Option(metavar="FILE", help="Go on from a record, with its players.")
    ] = None,
    save: Annotated[
        Path | None, Option(metavar="FILE", help="Keep the record here.  [default: a new file]")
    ] = None,
    **rules: Any,
) -> None:
    """Play in the terminal. The game is saved as it goes."""
    from faceup.agents.loader import is_python_object
    from faceup.cli._saved_game import HUMAN, SavedGame
    from faceup.cli._terminal import Session
    from faceup.envs.render.base import renderer_for
    from faceup.games import new_game

    if resume:
        saved = SavedGame.resume(resume, seed)
        if saved.game.over:
            raise OptionError(f"the game in {resume} is over; `faceup replay` scores it")
        if game and game_name(game) != saved.game.name:
            raise OptionError(f"{resume} is a game of {saved.game.name}, not of {game}")
        for rule, value in rules.items():
            if saved.game.rules.get(rule) != value:
                raise OptionError(f"{resume} has its own rules; leave out {flag_for(rule)}")
        kept = ([] if vs else saved.setup.vs) + ([] if you else [saved.setup.you])
        if code := next(filter(is_python_object, kept), None):  # the file may be a stranger's
            raise OptionError(
                f"{resume} was played with {code}, and a file is not trusted to name code to run; "
                f"if you trust it, add {saved.setup.flags()}"
            )
    elif not game:
        raise OptionError(f"name a game ({', '.join(SPECS)}), or give --resume FILE")
    else:
        spec = game_spec(game)
        if vs and "players" in spec.rules:
            rules.setdefault("players", min(len(vs) + 1, spec.rules["players"].high))
        saved = SavedGame(new_game(game, seed=seed, **{**spec.usual, **spec.untimed, **rules}))
        saved.seconds_left = spec.clock and spec.clock.seconds

    if open_discards and not renderer_for(saved.game).FACE_DOWN:
        raise OptionError(f"{saved.game.name} hides no discards; leave out --open-discards")
    flags = given(you=you and _absolute(you), hints=hints and _absolute(hints), seat=seat)
    flags |= given(vs=[*map(_absolute, vs)] if vs else None, open_discards=open_discards)
    saved.setup = saved.setup.model_copy(update=flags)
    session = Session(saved, seed)
    seconds = _clock_for(saved.game, minutes, saved.seconds_left)
    saved.seconds_left = seconds if saved.setup.you.lower() == HUMAN else None
    if save:
        saved.move_to(save)
    session.run()


def _absolute(agent: str) -> str:
    """An agent as it can be named from any folder."""
    from faceup.agents import BUILT_IN

    is_file = agent.lower() not in (*BUILT_IN, "human") and os.path.lexists(as_path(agent))
    return str(as_path(agent).absolute()) if is_file else agent


def _clock_for(game: "Game", minutes: float | None, usual: float | None) -> float | None:
    """The seconds that `--minutes` gives a person, or else the usual. None is no clock."""
    if minutes and not game.spec.clock:
        raise OptionError(f"{(*game.spec.aliases, game.name)[0]} has no clock; leave out --minutes")
    if not game.spec.clock:
        return None
    if minutes is None:
        return usual
    if not 0 <= minutes <= MAX_MINUTES:
        raise OptionError(f"--minutes must be from 0 to {MAX_MINUTES}, not {minutes:g}")
    return 60 * minutes or None
