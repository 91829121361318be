"""What a run leaves on disk. Each file is written whole or not at all."""

import json
import re
import tomllib
from contextlib import suppress
from dataclasses import asdict, dataclass, field

import tomli_w
from pydantic import TypeAdapter

from faceup.agents.loader import OPPONENT as OPPONENT
from faceup.agents.opponent_file import OpponentFile, read_opponent_file
from faceup.errors import FaceupError, OptionError
from faceup.files import StrPath
from faceup.outputs import OutputFolder, Recognizer
from faceup.training import format_1
from faceup.training.checkpoint import Tensors, checkpoint_bytes, damaged, read_checkpoint
from faceup.training.checks import Check
from faceup.training.saving import write_and_play
from faceup.training.settings import Settings, completed, read_recipe

SETTINGS, CURVE = "settings.toml", "curve.png"
CHECKPOINT, LOGS = "checkpoint/state.safetensors", "tensorboard"
LOG_SUFFIX = ".faceup"  # tells our event files from those of the user's other programs


@dataclass
class Progress:
    """How far a run has got.

    Args:
        steps: Moves learned from.
        seconds: Time spent.
        checks: Each measurement so far, with its `steps`, `seconds`, `win_rate` and `mean_score`.
        kept: The check of the opponent on disk, if there is one yet.
        finished: Whether the whole budget is spent.
    """

    steps: int = 0
    seconds: float = 0.0
    checks: list[Check] = field(default_factory=list)
    kept: Check | None = None
    finished: bool = False


def _is_our_settings(head: bytes) -> bool:
    """Every setting, laid out as we write them. A user's recipe has fewer, or has comments."""
    with suppress(ValueError, RecursionError):
        values = tomllib.loads(text := head.decode().replace("\r\n", "\n"))
        return {"game", "device", "check_against"} <= set(values) and tomli_w.dumps(values) == text
    return False


_FILES: dict[str, Recognizer] = {
    OPPONENT: re.compile(rb'"format": ?"faceup-opponent"').search,
    CHECKPOINT: re.compile(rb'"format": ?"faceup-checkpoint"').search,
    SETTINGS: _is_our_settings,
    # The first release's curves are unsigned, and known by their size of 990 by 385.
    CURVE: re.compile(
        rb"Software\0faceup|IHDR\0\0\x03\xde\0\0\x01\x81.{17}Software\0Matplotlib", re.DOTALL
    ).search,
}


class RunFolder(OutputFolder):
    """A run's files. Whatever else is in the folder is left alone."""

    def __init__(self, path: StrPath) -> None:
        super().__init__(path, "run", _FILES, lock="checkpoint/lock")
        self.opponent = self.path / OPPONENT
        self.settings = self.path / SETTINGS
        self.curve = self.path / CURVE
        self.checkpoint = self.path / CHECKPOINT
        self.tensorboard = self.path / LOGS

    @property
    def has_run(self) -> bool:
        return self.has(OPPONENT) or self.has(CHECKPOINT)

    def owns(self, name: str) -> bool:
        """Beside our settings or checkpoint, a file too damaged to be known is the run's too."""
        owns = super().owns
        if name in (OPPONENT, CHECKPOINT) and self.head(name) and not owns(name):
            return any(self.head(mark) and owns(mark) for mark in (SETTINGS, CHECKPOINT))
        return owns(name)

    def require_room(self, settings: Settings, overwrite: bool) -> None:
        """Refuse to start a run over the user's files, or unasked over another run's."""
        self.require_free()
        others = self.head(SETTINGS) not in (None, b"", _as_toml(settings).encode())
        if (self.has_run or others or self.head(CURVE)) and not overwrite:
            cure = "go on with `resume()`, " if self.has(CHECKPOINT) else ""
            raise OptionError(
                f"{self.path} already holds a run; {cure}replace it with `overwrite=True`, "
                "or choose another `out=`"
            )

    def clear(self) -> None:
        """Make way for a new run. An earlier opponent stays until there is one to replace it."""
        self.remove(CURVE)
        for log in self.tensorboard.glob(f"events.out.tfevents.*{LOG_SUFFIX}"):
            with suppress(OSError):
                log.unlink()

    def write_settings(self, settings: Settings) -> None:
        self.write(SETTINGS, _as_toml(settings))

    def write_opponent(self, settings: Settings, opponent: OpponentFile) -> None:
        with self.replacing(OPPONENT) as scratch:
            write_and_play(opponent, scratch, [game for game in settings.games() if not game.over])

    def has_opponent(self) -> bool:
        """Whether there is one that loads."""
        with suppress(FaceupError):
            return bool(read_opponent_file(self.opponent))
        return False

    def save(self, settings: Settings, progress: Progress, tensors: Tensors) -> None:
        fields = {"settings": settings.model_dump_json(), "progress": json.dumps(asdict(progress))}
        self.write(CHECKPOINT, checkpoint_bytes(fields, tensors))

    def load(self) -> tuple[Settings, Progress, Tensors]:
        if not self.has(CHECKPOINT):
            raise OptionError(f"{self.path} has no checkpoint to resume; start a new run")
        version, fields, tensors = read_checkpoint(self.checkpoint)
        try:
            settings = completed(json.loads(fields["settings"]))
            progress = TypeAdapter(Progress).validate_json(fields["progress"])
            if version == 1:
                tensors = format_1.upgraded(settings.game, tensors)
        except (KeyError, TypeError, ValueError) as error:
            if version > 1 and isinstance(error, OptionError):  # such as a game not yet registered
                raise OptionError(f"can't resume {self.path}: {error}") from None
            raise damaged(self.checkpoint) from None
        return settings, progress, tensors

    def saved_settings(self) -> Settings:
        """The checkpoint's, or those of `settings.toml` if the checkpoint has been removed."""
        return self.load()[0] if self.has(CHECKPOINT) else completed(read_recipe(self.settings))

    def draw_curve(self, settings: Settings, checks: list[Check]) -> None:
        from matplotlib.figure import Figure

        figure = Figure(figsize=(9, 3.5), layout="constrained")
        wins, scores = figure.subplots(1, 2)
        millions = [check.steps / 1e6 for check in checks]
        wins.plot(millions, [100 * check.win_rate for check in checks], marker=".")
        scores.plot(millions, [check.mean_score for check in checks], marker=".")
        for axes, label in ((wins, "games won, %"), (scores, "mean score")):
            axes.set(xlabel="steps, millions", ylabel=label)
            axes.grid(alpha=0.3)
        figure.suptitle(
            f"{settings.game} by {settings.algo}: {settings.check_games:,} games a point"
        )
        with self.replacing(CURVE) as scratch:
            figure.savefig(scratch, dpi=110, metadata={"Software": "faceup"})


def _as_toml(settings: Settings) -> str:
    values = settings.model_dump()
    return tomli_w.dumps({key: value for key, value in values.items() if value not in (None, {})})
