"""The same run from several seeds, each a shard for the executor."""

import re
import tempfile
from collections.abc import Container, Iterator
from functools import partial
from pathlib import Path

from faceup.arena.executor import Executor, executor_for
from faceup.errors import OptionError, whole_number
from faceup.files import StrPath, as_path, write_atomically
from faceup.games import GameSpec, game_spec
from faceup.games.rng import HELD_OUT
from faceup.outputs import OutputFolder
from faceup.training import run
from faceup.training.run_folder import CHECKPOINT, CURVE, OPPONENT, SETTINGS, Progress, RunFolder
from faceup.training.settings import Settings, changes, completed, read_recipe, rechecked
from faceup.values import plain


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
        out: The folder for the runs' folders. It holds one experiment, so runs that are there
            and stay must have the same settings.
        seeds: How many runs to make.
        resume: Whether to skip the seeds that have finished. The others start again, or carry on
            if their folder has a checkpoint.
        overwrite: Whether to replace runs that are already there.
        workers: How many processes to use, or an `Executor`. The default is every core.

    Returns:
        An iterator that does the training, and yields each run's folder and progress as it ends.
    """
    if resume and overwrite:
        raise OptionError("give `resume=True` or `overwrite=True`, not both")
    settings, parent = rechecked(settings), OutputFolder(out, "run", {})
    count = whole_number("seeds", plain(seeds), 1, min(10_000, HELD_OUT - settings.seed))
    runs = {
        parent.path / f"seed-{seed}": settings.model_copy(update={"seed": seed, "threads": 1})
        for seed in range(settings.seed, settings.seed + count)
    }
    with executor_for(plain(workers)) as executor, parent.locked():
        done = [path for path in runs if RunFolder(path).has_run and not overwrite]
        if done and not resume:
            raise OptionError(f"{out} already holds runs; add `resume=True` or `overwrite=True`")
        waiting = [path for path in runs if path not in done]
        for path, earlier in earlier_runs(out, skip=waiting):
            _require_alike(path, earlier, settings)
        for path in waiting:
            RunFolder(path).require_room(runs[path], overwrite or resume)
            with RunFolder(path).locked():  # fails now, not after the training, if unwritable
                pass
        yield from _carried_on(done)
        work = partial(_train_elsewhere, game_spec(settings.game))
        shards = [runs[path] for path in waiting]
        for index, (progress, files) in executor.as_finished(work, shards):
            _deliver(RunFolder(waiting[index]), files, overwrite)
            yield waiting[index], progress


def earlier_runs(out: StrPath, skip: Container[Path] = ()) -> Iterator[tuple[Path, Settings]]:
    """The folder and the settings of each seed's run in `out`, but for the folders in `skip`."""
    for path in sorted(as_path(out).glob("seed-*")):
        folder = RunFolder(path)
        if path in skip or not re.fullmatch(r"seed-\d+", path.name):
            continue
        if folder.has(CHECKPOINT):
            yield path, folder.load()[0]
        elif folder.has_run and folder.has(SETTINGS):
            yield path, completed(read_recipe(folder.settings))


def _require_alike(path: Path, earlier: Settings, settings: Settings) -> None:
    for key, (was, wanted) in changes(earlier, settings).items():
        if key not in ("seed", "threads"):
            raise OptionError(
                f"{path} was trained with {key} {was}, not {wanted}, and a folder holds one "
                "experiment; use the same settings, or choose another `out=`"
            )


def _carried_on(paths: list[Path]) -> Iterator[tuple[Path, Progress]]:
    """Finish the runs that stopped midway, and give the others any file that they lack."""
    for folder in map(RunFolder, paths):
        if folder.has(CHECKPOINT):
            was_finished, progress = folder.load()[1].finished, run.resume(folder.path)
            if not progress.finished:
                raise KeyboardInterrupt
            if not was_finished:
                yield folder.path, progress


def _deliver(folder: RunFolder, files: dict[str, bytes], overwrite: bool) -> None:
    with folder.locked():
        if folder.has_run and not overwrite:
            raise OptionError(f"another run has been saved in {folder.path}; choose another `out=`")
        folder.clear()
        for name in (SETTINGS, OPPONENT, CHECKPOINT, CURVE):
            folder.write(name, files.pop(name))
        for log, content in files.items():
            write_atomically(folder.path / log, content, new=True)


def _train_elsewhere(_: GameSpec, settings: Settings) -> tuple[Progress, dict[str, bytes]]:
    """Unpickling the spec registers its game in the worker."""
    with tempfile.TemporaryDirectory() as out:
        progress = run.train(settings, out)
        if not progress.finished:
            raise KeyboardInterrupt
        files = (path for path in Path(out).rglob("*") if path.is_file() and path.name != "lock")
        return progress, {path.relative_to(out).as_posix(): path.read_bytes() for path in files}
