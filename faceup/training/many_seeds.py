"""The same run from several seeds, each a shard for the executor."""

import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from faceup.arena.executor import Executor, executor_for
from faceup.errors import OptionError, whole_number
from faceup.files import StrPath, write_atomically
from faceup.games import GameSpec, game_spec
from faceup.training.run import train
from faceup.training.run_folder import Progress, RunFolder
from faceup.training.settings import Settings


def train_seeds(
    settings: Settings,
    out: StrPath,
    seeds: int,
    *,
    resume: bool = False,
    overwrite: bool = False,
    workers: int | Executor | None = None,
) -> Iterator[tuple[Path, Progress]]:
    """Train the same run from several seeds, each into `out/seed-N`.

    Workers need no shared disk: a run's files come back when it ends.

    Args:
        settings: The runs' settings. The seeds count up from `settings.seed`.
        out: The folder for the runs' folders.
        seeds: How many runs to make.
        resume: Whether to skip the seeds that have finished. The others start again.
        overwrite: Whether to replace runs that are already there.
        workers: How many processes to use, or an `Executor`. The default is every core.

    Returns:
        An iterator that does the training, and yields each run's folder and progress as it ends.
    """
    numbers = range(settings.seed, settings.seed + whole_number("seeds", seeds, 1, 10_000))
    folders = {seed: RunFolder(Path(out, f"seed-{seed}")) for seed in numbers}
    waiting = [seed for seed in numbers if overwrite or not folders[seed].has_run]
    if len(waiting) < seeds and not resume:
        raise OptionError(f"{out} already holds runs; add --resume or --overwrite")
    runs = [settings.model_copy(update={"seed": seed, "threads": 1}) for seed in waiting]
    for seed in waiting:
        with folders[seed].locked():  # fails now, not after the training, if `out` is unwritable
            pass
    work = partial(_train_elsewhere, game_spec(settings.game))
    with executor_for(workers) as executor:
        for index, (progress, files) in executor.as_finished(work, runs):
            folder = folders[waiting[index]].path
            for name, content in files.items():
                write_atomically(folder / name, content)
            yield folder, progress


def _train_elsewhere(_: GameSpec, settings: Settings) -> tuple[Progress, dict[str, bytes]]:
    """Unpickling the spec registers its game in the worker."""
    with tempfile.TemporaryDirectory() as out:
        progress = train(settings, out)
        if not progress.finished:
            raise KeyboardInterrupt
        files = (path for path in Path(out).rglob("*") if path.is_file())
        return progress, {path.relative_to(out).as_posix(): path.read_bytes() for path in files}
