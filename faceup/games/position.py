"""Reading positions, whatever their game: JSON with no history, for programs with their own rules.

A game has positions if its spec names a `position` module. That has `FORMAT`, `schema()`,
`write(game)` and `read(fields, seed)`.
"""

import json
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any

from faceup.errors import FaceupError, PositionError, RecordError
from faceup.files import StrPath, read_text
from faceup.games.base import Game, replay
from faceup.games.records import MAX_RECORD_BYTES
from faceup.games.rng import checked_seed
from faceup.games.spec import Parts, game_name
from faceup.values import brief, plain, suggest, whole_number

POSITIONS = Parts("position")


class Fields:
    """The fields of a JSON object. One that is null counts as left out."""

    def __init__(self, values: object, source: str) -> None:
        if not isinstance(values, dict):
            raise PositionError(f"{source} must be a JSON object, not {brief(values)}")
        self._values, self._source = values, source

    def get(self, name: str, default: Any = None) -> Any:
        return default if self._values.get(name) is None else self._values[name]

    @contextmanager
    def at(self, name: str, default: Any = None) -> Iterator[Any]:
        """Yield a field's value, and give any error in the block the field's name."""
        try:
            yield self.get(name, default)
        except FaceupError as error:
            raise PositionError(f"{self._source}, `{name}`: {error}") from None

    def require_known(self, names: Iterable[str]) -> None:
        for name in self._values:
            if name not in names:
                with self.at(brief(name).strip("'")):
                    raise PositionError(f"there is no such field; {suggest(str(name), names)}")


def from_position(
    position: Mapping[str, Any] | str, seed: int | None = None, *, source: str = "position"
) -> Game:
    """The game at a position, with no history. An impossible one raises `PositionError`.

    Args:
        position: What `Game.position` returns, or the same as JSON text. Fields at their usual
            values may be left out. It is of 13 unless its `game` names another that has positions.
        seed: Decides the chance that comes after it. By default it is fresh.
        source: What errors call the position.
    """
    given = _parse(position, source) if isinstance(position, str) else position
    fields = Fields(plain(given), source)
    with fields.at("game", next(iter(POSITIONS))) as name:
        module = position_module(name)
    with fields.at("format", module.FORMAT) as version:
        if whole_number("it", version, 1) > module.FORMAT:
            raise PositionError(f"{brief(version)} is newer than this faceup reads; upgrade faceup")
    fields.require_known(module.schema()["properties"])
    game: Game = module.read(fields, checked_seed(seed))
    return game


def position_schema(game: str = "thirteen") -> dict[str, Any]:
    """The JSON Schema of the positions of a `game`. `from_position` also counts their cards."""
    schema: dict[str, Any] = position_module(game).schema()
    return schema


def position_module(game: object) -> Any:
    if (name := game_name(game)) not in POSITIONS:
        raise PositionError(f"{name} has no positions; use a record")
    return POSITIONS[name]


def read_game(path: StrPath) -> Game:
    """The game in a file, which holds either a record or a position."""
    text, source = read_text(path, MAX_RECORD_BYTES, "a record or a position"), str(path)
    if not text.lstrip().startswith("{") and '"table"' not in text:
        return replay(text, source=source)
    with suppress(RecordError):  # a record's headers may be written as JSON too
        return replay(text, source=source)
    return from_position(text, source=source)


def _parse(text: str, source: str) -> Any:
    def each_once(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        found: dict[str, Any] = {}
        for name, value in pairs:
            if name in found:
                raise ValueError(f"{brief(name)} is given twice")
            found[name] = value
        return found

    try:
        return json.loads(text.lstrip("\ufeff"), object_pairs_hook=each_once)
    except json.JSONDecodeError as error:
        rest = error.doc[error.pos :].partition("\n")[0].strip()
        raise PositionError(
            f"{source}, line {error.lineno}: can't read {brief(rest) if rest else 'its end'}; "
            "expected only JSON, with double quotes, no comments and no comma after a last item"
        ) from None
    except (ValueError, RecursionError) as error:
        raise PositionError(f"can't read {source}: {str(error)[:100]}; mend its JSON") from None
