"""A game in the terminal with its clock and its players, kept in a file as it is played."""

import json
import os
import re
from contextlib import suppress
from datetime import datetime
from itertools import count
from math import ceil
from pathlib import Path
from typing import Annotated, Self

from pydantic import BaseModel, Field, ValidationError

from faceup.cli._options import quoted
from faceup.errors import FileError
from faceup.files import as_path, read_text, write_atomically
from faceup.games import Game, replay
from faceup.games.records import MAX_RECORD_BYTES
from faceup.outputs import output_file

HUMAN = "human"

_CLOCK = re.compile(r"^# clock ([0-9]{1,4}):([0-5][0-9])\s*^", re.MULTILINE)
_PRACTICE = "# practice"
_SETUP = re.compile(r"^# setup (\{.*)", re.MULTILINE)

_AgentName = Annotated[str, Field(pattern=r"^\P{Cc}*$")]  # it is printed, so it has no escapes


class Setup(BaseModel):
    """The flags of `faceup play` that a resumed game keeps."""

    you: _AgentName = HUMAN
    vs: list[_AgentName] = []
    seat: int = 1
    hints: _AgentName = "champion"
    open_discards: bool = False

    def flags(self) -> str:
        """Those that seat the same players again."""
        words = [word for agent in self.vs for word in ("--vs", agent)]
        words += ["--seat", str(self.seat)] if self.seat != 1 else []
        words += ["--as", self.you] if self.you != HUMAN else []
        words += ["--open-discards"] if self.open_discards else []
        return quoted(*words)


class SavedGame:
    """A game and its file. It never writes over a file that holds anything else."""

    def __init__(self, game: Game) -> None:
        self.game = game
        self.setup = Setup()
        self.seconds_left: float | None = None
        self.practice = False  # a move was taken back
        self.path: Path | None = None
        self._written = ""

    @classmethod
    def resume(cls, path: Path, seed: int | None) -> Self:
        path = as_path(path)
        text = read_text(path, MAX_RECORD_BYTES, "a record")
        saved = cls(replay(text, seed, source=str(path)))
        if clock := _CLOCK.search(text):
            saved.seconds_left = 60 * int(clock[1]) + int(clock[2])
        saved.practice = _PRACTICE in text.splitlines()
        if setup := _SETUP.search(text):
            try:
                saved.setup = Setup.model_validate_json(setup[1])
            except ValidationError:
                raise FileError(f"the `# setup` line of {path} is damaged; delete it") from None
        # A record that a person typed or annotated is left as it is.
        if text == saved.text() and path.is_file() and not path.is_symlink():
            saved.path, saved._written = path, text
        return saved

    def text(self) -> str:
        notes = [_PRACTICE] if self.practice else []
        if self.seconds_left is not None and not self.game.over:
            notes.insert(0, f"# clock {clock_face(self.seconds_left)}")
        if self.setup != Setup():
            notes.append(f"# setup {json.dumps(self.setup.model_dump(exclude_defaults=True))}")
        return "\n".join([*notes, self.game.record()])

    def write(self) -> Path:
        return self.move_to(self._own_file() or self._unused_name())

    def move_to(self, path: Path) -> Path:
        """Write the record here, from now on."""
        path, own, text = as_path(path), self._own_file(), self.text()
        new = not (own and own.absolute() == path.absolute() and os.path.lexists(path))
        if new and os.path.lexists(path):
            raise FileError(f"{path} exists; choose a new name, or go on from it with --resume")
        write_atomically(output_file(path, overwrite=True), text, new=new)
        self.path, self._written = path, text
        return path

    def _own_file(self) -> Path | None:
        """The game's file, unless an editor or another game has written to it since."""
        with suppress(FileError):
            if self.path and read_text(self.path, MAX_RECORD_BYTES, "a record") != self._written:
                return None
        return self.path

    def _unused_name(self) -> Path:
        stem = f"faceup-{self.game.name}-{datetime.now():%Y%m%d-%H%M%S}"
        names = (Path(f"{stem}-{n}.txt" if n > 1 else f"{stem}.txt") for n in count(1))
        return next(name for name in names if not os.path.lexists(name))


def clock_face(seconds: float) -> str:
    return "{}:{:02}".format(*divmod(ceil(seconds), 60))
