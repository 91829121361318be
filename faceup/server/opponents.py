"""The opponents that a client may name. Nothing a client sends is ever used as a path."""

import logging
import re
import threading
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

from faceup.agents import BUILT_IN, LEVELS, PolicyAgent, load_opponent
from faceup.agents.loader import read_file
from faceup.errors import FaceupError, OpponentError
from faceup.games import Game
from faceup.server.messages import PERSON, ListedOpponent
from faceup.values import brief, suggest

_NAMED = (*BUILT_IN, *LEVELS)
_SEARCH = re.compile(r"mcts:([1-9][0-9]{0,8})")

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class _File:
    path: Path
    changed: int
    size: int


class Opponents:
    """The built-in agents, and the files in a folder as it is now. Its methods read the disk."""

    def __init__(self, folder: Path | None, max_playouts: int) -> None:
        self._folder, self._max_playouts = folder, max_playouts
        self._examined: dict[_File, ListedOpponent | None] = {}
        self._files: dict[str, _File] = {}
        self._scanning = threading.Lock()

    def listed(self) -> list[ListedOpponent]:
        with self._scanning:
            examined: dict[_File, ListedOpponent | None] = {}
            files: dict[str, _File] = {}
            for name, file in self._scan():
                if file in self._examined:
                    examined[file] = self._examined[file]
                else:
                    examined[file] = _examine(name, file.path, taken=name in files)
                if examined[file]:
                    files[name] = file
            self._examined, self._files = examined, files
        built_in = [ListedOpponent(name=name) for name in _NAMED]
        return built_in + [entry for entry in examined.values() if entry]

    def find(self, name: str, game: Game, *, rescan: bool = False) -> PolicyAgent:
        """The opponent of this name, ready to play this game."""
        rules = (game.name, *game.rules.values())
        if search := _SEARCH.fullmatch(name):
            if int(search[1]) > self._max_playouts:
                raise OpponentError(f"this server searches at most mcts:{self._max_playouts}")
        elif name not in _NAMED:
            if rescan or name not in self._files:
                self.listed()
            return self._from_file(name, game, rules)
        opponent = _load(name, rules)
        opponent.policy(game)
        return opponent

    def _from_file(self, name: str, game: Game, rules: tuple[Any, ...]) -> PolicyAgent:
        files = self._files
        if name not in files:
            cure = suggest(name, [*_NAMED, "mcts:N", *files])
            raise OpponentError(f"no opponent is named {brief(name)}; {cure}")
        try:
            opponent = _load(files[name], rules)
            opponent.policy(game)
        except FaceupError as error:  # where the server keeps its files is its own business
            raise OpponentError(str(error).replace(str(files[name].path), name)) from None
        return opponent

    def _scan(self) -> list[tuple[str, _File]]:
        if self._folder is None:
            return []
        loose, runs = [], []
        for kind in "safetensors", "onnx":
            loose += [(path.stem, path) for path in self._folder.glob(f"[!.]*.{kind}")]
            runs += [(path.parent.name, path) for path in self._folder.glob(f"*/opponent.{kind}")]
        found = []
        for name, path in sorted(loose + runs, key=lambda at: (at[0], at[1].suffix == ".onnx", at)):
            try:
                status = path.stat()
            except OSError:
                continue  # gone since the folder was read
            if path.is_file():
                found.append((name, _File(path, status.st_mtime_ns, status.st_size)))
        return found


def searches(name: str) -> bool:
    """Whether an opponent thinks long enough to hold others up."""
    return name == "champion" or name.startswith("mcts:")


def _examine(name: str, path: Path, taken: bool) -> ListedOpponent | None:
    try:
        if taken or name in (PERSON, *_NAMED) or searches(name) or not name.isprintable():
            raise OpponentError(f"the name {name!r} is not free for {path}; rename it")
        file = read_file(path)
    except FaceupError as error:
        logger.warning("skipped an opponent: %s", error)
        return None
    return ListedOpponent(name=name, game=file.game, rules=file.rules)


@lru_cache(maxsize=64)
def _load(source: str | _File, rules: tuple[Any, ...]) -> PolicyAgent:
    """One opponent to a set of rules, since each keeps a policy for every set that it meets."""
    return load_opponent(source.path if isinstance(source, _File) else source)
