"""What a run leaves on disk. Each file is written whole or not at all."""

import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path

import filelock
import numpy as np
import safetensors
import safetensors.numpy
import tomli_w

from faceup.errors import FileError, OptionError
from faceup.files import StrPath, replacing, write_atomically
from faceup.training.checks import Check
from faceup.training.settings import Settings

CHECKPOINT_VERSION = 1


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


class RunFolder:
    def __init__(self, path: StrPath) -> None:
        self.path = Path(path)
        self.opponent = self.path / "opponent.safetensors"
        self.settings = self.path / "settings.toml"
        self.curve = self.path / "curve.png"
        self.checkpoint = self.path / "checkpoint" / "state.safetensors"
        self.tensorboard = self.path / "tensorboard"

    @property
    def has_run(self) -> bool:
        return self.opponent.exists() or self.checkpoint.exists()

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keep a second run out of the folder. The lock dies with its process."""
        try:
            self.checkpoint.parent.mkdir(parents=True, exist_ok=True)
            lock = filelock.FileLock(self.checkpoint.with_name("lock")).acquire(timeout=0)
        except filelock.Timeout:
            raise FileError(f"another run is using {self.path}; choose another --out") from None
        except OSError as error:
            cause = str(error.strerror).lower()
            raise FileError(f"can't write to {self.path}: {cause}; choose another --out") from None
        with lock:
            yield

    def start(self, settings: Settings) -> None:
        """Begin anew. An earlier opponent stays until the new run has one to put in its place."""
        self.checkpoint.unlink(missing_ok=True)
        shutil.rmtree(self.tensorboard, ignore_errors=True)
        values = {
            key: value for key, value in settings.model_dump().items() if value not in (None, {})
        }
        write_atomically(self.settings, tomli_w.dumps(values))

    def save(self, settings: Settings, progress: Progress, tensors: dict[str, np.ndarray]) -> None:
        metadata = {
            "format": "faceup-checkpoint",
            "format_version": str(CHECKPOINT_VERSION),
            "settings": settings.model_dump_json(),
            "progress": json.dumps(asdict(progress)),
        }
        tensors = {name: np.ascontiguousarray(tensor) for name, tensor in tensors.items()}
        write_atomically(self.checkpoint, safetensors.numpy.save(tensors, metadata))

    def load(self) -> tuple[Settings, Progress, dict[str, np.ndarray]]:
        if not self.checkpoint.exists():
            raise OptionError(f"{self.path} has no checkpoint to resume; start without --resume")
        try:
            with safetensors.safe_open(self.checkpoint, "numpy") as file:
                metadata = file.metadata()
            if int(metadata["format_version"]) <= CHECKPOINT_VERSION:
                progress = Progress(**json.loads(metadata["progress"]))
                progress.checks = [Check(*check) for check in progress.checks]
                progress.kept = progress.kept and Check(*progress.kept)
                settings = Settings.model_validate_json(metadata["settings"])
                return settings, progress, safetensors.numpy.load_file(self.checkpoint)
        except (safetensors.SafetensorError, OSError, KeyError, TypeError, ValueError):
            raise FileError(f"{self.checkpoint} is damaged; start again with --overwrite") from None
        raise FileError(f"{self.checkpoint} was written by a newer faceup; upgrade faceup")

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
        with replacing(self.curve) as scratch:
            figure.savefig(scratch, dpi=110)
