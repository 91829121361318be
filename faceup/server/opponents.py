"""The opponents that a client may name. Nothing a client sends is ever used as a path."""

import re
import stat
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

from faceup.agents import BUILT_IN, LEVELS, PolicyAgent, load_opponent
from faceup.agents.loader import read_file
from faceup.agents.opponent_file import mismatch
from faceup.errors import FaceupError, OpponentError
from faceup.games import Game
from faceup.server import logger
from faceup.server.messages import PERSON, ListedOpponent
from faceup.values import brief, suggest

_NAMED = (*LEVELS, *BUILT_IN)
_SEARCH = re.compile(r"mcts:([1-9][0-9]{0,8})")


@dataclass(frozen=True)
class _File:
    path: Path
    changed: int
    size: int


class Opponents:
    """The built-in agents, and the files in a folder as it is now. Its methods read the disk."""

    def __init__(self, folder: Path | None, max_playouts: int) -> None:
        self._folder, self._max_playouts = folder, max_playouts

    def listed(self, game: Game | None = None) -> list[ListedOpponent]:
        """Given a `game`, each file says whether it plays that."""
        files = [entry for _, entry in self._files().values()]
        if game is not None:
            files = [entry.model_copy(update={"plays": _plays(entry, game)}) for entry in files]
        return [ListedOpponent(name=name) for name in _NAMED] + files

    def find(self, name: str, game: Game) -> PolicyAgent:
        """The opponent of this name, ready to play this game."""
        search = _SEARCH.fullmatch(name)
        if search and int(search[1]) > self._max_playouts:
            raise OpponentError(f"this server searches at most mcts:{self._max_playouts}")
        if search or name in _NAMED:
            return _ready(name, game)
        if name not in (files := self._files()):
            cure = suggest(name, [*_NAMED, "mcts:N", *files])
            raise OpponentError(f"no opponent is named {brief(name)}; {cure}")
        file, _ = files[name]
        try:
            return _ready(file, game)
        except FaceupError as error:  # where the server keeps its files is its own business
            raise OpponentError(str(error).replace(str(file.path), name)) from None

    def _files(self) -> dict[str, tuple[_File, ListedOpponent]]:
        files: dict[str, tuple[_File, ListedOpponent]] = {}
        for name, file in self._scan():
            if entry := _examine(name, file, taken=name in files):
                files[name] = file, entry
        return files

    def _scan(self) -> list[tuple[str, _File]]:
        if self._folder is None:
            return []
        named = []
        for kind in "safetensors", "onnx":
            named += [(path.stem, path) for path in self._folder.glob(f"[!.]*.{kind}")]
            named += [(path.parent.name, path) for path in self._folder.glob(f"*/opponent.{kind}")]
        found = []
        # Of two files with one name the first is offered, and an ONNX model comes last.
        for name, path in sorted(named, key=lambda at: (at[0], at[1].suffix == ".onnx", at)):
            with suppress(OSError):  # gone since the folder was read
                if stat.S_ISREG((status := path.stat()).st_mode):
                    found.append((name, _File(path, status.st_mtime_ns, status.st_size)))
        return found


def searches(name: str) -> bool:
    """Whether an opponent thinks long enough to hold others up."""
    return name == "champion" or name.startswith("mcts:")


@lru_cache(maxsize=4096)  # so that a file is read, or complained of, once until it changes
def _examine(name: str, file: _File, taken: bool) -> ListedOpponent | None:
    try:
        if taken or name in (PERSON, *_NAMED) or searches(name) or not name.isprintable():
            raise OpponentError(f"the name {name!r} is not free for {file.path}; rename it")
        read = read_file(file.path)
    except FaceupError as error:
        logger.warning("skipped an opponent: %s", error)
        return None
    return ListedOpponent(name=name, game=read.game, rules=read.rules, free_rules=read.free_rules)


def _plays(file: ListedOpponent, game: Game) -> bool:
    """From its listing alone, so that a change of rules reads no file."""
    return not mismatch(file.game or "", file.rules or {}, file.free_rules or [], game)


def _ready(source: str | _File, game: Game) -> PolicyAgent:
    opponent = _load(source, (game.name, *game.rules.values()))
    opponent.policy(game)
    return opponent


@lru_cache(maxsize=64)
def _load(source: str | _File, rules: tuple[Any, ...]) -> PolicyAgent:
    """One opponent to a set of rules, since each keeps a policy for every set that it meets."""
    return load_opponent(source.path if isinstance(source, _File) else source)
