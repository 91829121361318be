"""Starting a game by name: from a seed, a record or a state."""

import inspect
from collections.abc import Iterator
from typing import Any

from faceup.errors import IllegalMoveError, OptionError, one_of, suggest
from faceup.files import StrPath, read_text
from faceup.games import kernels
from faceup.games.base import Game
from faceup.games.patience.game import Patience
from faceup.games.records import MAX_RECORD_BYTES, parse
from faceup.games.rng import checked_seed
from faceup.games.state import State
from faceup.games.thirteen.game import Thirteen
from faceup.games.tokens import words

GAMES: dict[str, type[Game]] = {"thirteen": Thirteen, "patience": Patience, "quicky": Patience}
_BY_STATE = {kind._rules.STATE: kind for kind in GAMES.values()}


def game_name(name: object) -> str:
    """The key in `GAMES` for a name as people give it."""
    written = str(name).strip().lower()
    return one_of("game", "thirteen" if written == "13" else written, GAMES)


def blank_state(name: str, **options: Any) -> State:
    """A state that holds a game's rules, ready for `kernels.deal`."""
    name = game_name(name)
    blank = GAMES[name].blank
    known = list(inspect.signature(blank).parameters)[1:]
    for option in options:
        if option not in known:
            raise OptionError(f"{name} has no option {option!r}; {suggest(option, known)}")
    return blank(name, **options)


def new_game(name: str, *, seed: int | None = None, **options: Any) -> Game:
    """Deal a game.

    13 takes `players`, `decks`, `pair_limit` and `face_points`. Patience and quicky take `hard`,
    `limit` and `shuffle`.
    """
    state = blank_state(name, **options)
    kernels.deal(state, checked_seed(seed))
    return game_at(state)


def game_at(state: State) -> Game:
    """The game at a copy of a state."""
    return _BY_STATE[state.dtype](state)


def replay(text: str, seed: int | None = None, *, source: str = "record") -> Game:
    """The game that a record describes. The seed drives later chance; errors name `source`."""
    *_, game = _steps(text, seed, source)
    return game


def replay_file(path: StrPath, seed: int | None = None) -> Game:
    return replay(read_text(path, MAX_RECORD_BYTES, "a record"), seed, source=str(path))


def positions(game: Game) -> Iterator[Game]:
    """A game as it stood before each of its moves, and then as it stands."""
    return (position.copy() for position in _steps(game.record(), 0, "record"))


def _steps(text: str, seed: int | None, source: str) -> Iterator[Game]:
    record = parse(text, source)
    with record.at(record.required("game", "game 13")) as written:
        name = game_name(" ".join(words(written)))
    game = GAMES[name].from_headers(name, record, checked_seed(seed))
    yield game
    for line in record.moves:
        with record.at(line) as move:
            if line.seat not in (None, game.seat) and not game.over:
                raise IllegalMoveError(
                    f"this move is another player's; expected player {game.seat + 1} "
                    f"of {game.players}"
                )
            game.play_recorded(move)
        yield game
