"""The files that a run leaves. Each is written whole or not at all."""

import logging
import os
from collections.abc import Iterable
from contextlib import AbstractContextManager, suppress
from pathlib import Path

import tomli_w

from faceup.agents import load_opponent
from faceup.agents.loader import OPPONENT
from faceup.agents.opponent_file import OpponentFile, read_opponent_file
from faceup.errors import FaceupError, FileError, OpponentError, OptionError
from faceup.files import StrPath, as_path, cause_of, write_atomically
from faceup.games import Game
from faceup.outputs import claim
from faceup.training.checkpoint import Checkpoint, read_checkpoint
from faceup.training.recipes import read_recipe
from faceup.training.settings import Settings, checked

LOG_SUFFIX = ".faceup"  # tells our event files from those of the user's other programs

logger = logging.getLogger(__name__)


class RunFolder:
    """A run's files. Whatever else the user has added to the folder is left alone."""

    def __init__(self, path: StrPath) -> None:
        self.path = as_path(path)
        self.opponent = self.path / OPPONENT
        self.settings = self.path / "settings.toml"
        self.curve = self.path / "curve.png"
        self.checkpoint = self.path / "checkpoint" / "state.safetensors"
        self.logs = self.path / "tensorboard"
        self._mark = self.path / ".faceup-run"

    def mark(self) -> Path | None:
        """What shows that this is a run's folder. Release 0.1 wrote no file for the purpose."""
        marks = [self._mark, self.checkpoint, self.checkpoint.with_name("lock")]
        if os.path.lexists(self.opponent):
            marks.append(self.settings)
        return next(filter(os.path.lexists, marks), None)

    def claimed(self) -> AbstractContextManager[Path]:
        """Keep other jobs out, and refuse a folder that is neither empty nor a run's."""
        return claim(self.path, "a run", str((self.mark() or self._mark).relative_to(self.path)))

    def files(self) -> list[Path]:
        """Those of the run's files that are there."""
        named = self.opponent, self.curve, self.settings, self.checkpoint
        return [*self.logs.glob(f"events.out.*{LOG_SUFFIX}"), *filter(os.path.exists, named)]

    def clear(self) -> None:
        """Make way for a new run, so that no file of an earlier one is taken for its own."""
        try:
            self._mark.touch()
            for file in self.files():
                file.resolve().unlink(missing_ok=True)  # a link stays, and its target is written
        except OSError as error:
            raise FileError(f"can't replace the run in {self.path}: {cause_of(error)}") from None

    def load(self) -> Checkpoint:
        if not os.path.lexists(self.checkpoint):
            raise OptionError(f"{self.path} has no checkpoint to resume; start a new run")
        return read_checkpoint(self.checkpoint)

    def saved_settings(self) -> Settings:
        """The checkpoint's, or those of `settings.toml` if the checkpoint has been removed."""
        if self.checkpoint.exists():
            return self.load().settings
        return checked(read_recipe(self.settings))

    def write_settings(self, settings: Settings, earlier: Settings | None = None) -> None:
        """Write `settings.toml`, unless it is there and isn't just as `earlier` gives it."""
        if not self.settings.is_file() or (
            earlier and self.settings.read_bytes() == _as_toml(earlier)
        ):
            write_atomically(self.settings, _as_toml(settings))
        elif settings != earlier:
            logger.warning("%s may have been edited, so it keeps its old budget", self.settings)

    def has_opponent(self) -> bool:
        """Whether there is one that loads."""
        with suppress(FaceupError):
            return bool(read_opponent_file(self.opponent))
        return False


def _as_toml(settings: Settings) -> bytes:
    values = settings.model_dump(exclude_none=True)
    return tomli_w.dumps({key: value for key, value in values.items() if value != {}}).encode()


def write_and_play(
    file: OpponentFile, scratch: Path, games: Iterable[Game]
) -> list[tuple[Game, str]]:
    """Write a file, and return the move that it makes, as read back, in each game.

    Raises an `OpponentError` if it doesn't load or play, so that nothing is replaced by it.
    """
    file.write(scratch)
    try:
        opponent = load_opponent(scratch, seed=0)
        return [(game, opponent.choose(game)) for game in games]
    except OpponentError as error:
        cause = str(error).removeprefix(f"can't load {scratch}: ").partition(";")[0]
        raise OpponentError(f"the opponent was not saved, since {cause}") from None
