"""Many runs at once, each a shard for the executor: one experiment's seeds, or a sweep's."""

import re
import tempfile
from collections.abc import Container, Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import NamedTuple

from faceup.arena.executor import Executor, executor_for
from faceup.errors import OptionError
from faceup.files import StrPath, as_path, write_atomically
from faceup.games import GameSpec, game_spec
from faceup.games.rng import HELD_OUT
from faceup.outputs import OutputFolder
from faceup.training import run
from faceup.training.run_folder import CHECKPOINT, CURVE, OPPONENT, SETTINGS, Progress, RunFolder
from faceup.training.settings import BUDGETS, Settings, budget_grown, changes, rechecked
from faceup.values import plain, whole_number

MAX_RUNS = 10_000


class _Job(NamedTuple):
    settings: Settings
    files: dict[str, bytes]  # of the run to carry on, if there is one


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
        resume: Whether to skip the seeds that have finished, unless the budget is now larger. The
            others start again, or carry on if their folder has a checkpoint.
        overwrite: Whether to replace runs that are already there.
        workers: How many processes to use, or an `Executor`. The default is every core.

    Returns:
        An iterator that does the training, and yields each run's folder and progress as it ends.
    """
    settings, parent = rechecked(settings), OutputFolder(out, "run", {})
    with executor_for(plain(workers)) as executor, parent.locked():
        runs = planned({parent.path: settings}, seeds, resume, overwrite)
        yield from train_all(runs, overwrite, executor)


def planned(
    experiments: Mapping[Path, Settings], seeds: int, resume: bool, overwrite: bool
) -> dict[Path, Settings]:
    """The runs that have work left, seed by seed. Whatever would stop one is refused now."""
    if resume and overwrite:
        raise OptionError("give `resume=True` or `overwrite=True`, not both")
    room = HELD_OUT - max(settings.seed for settings in experiments.values())
    count = whole_number("seeds", plain(seeds), 1, min(MAX_RUNS // len(experiments), room))
    runs = {
        out / f"seed-{seed}": settings.model_copy(update={"seed": seed, "threads": 1})
        for number in range(count)
        for out, settings in experiments.items()
        for seed in [settings.seed + number]
    }
    begun = [path for path in runs if RunFolder(path).has_run and not overwrite]
    if begun and not resume:
        raise OptionError(
            f"{begun[0].parent} already holds runs; add `resume=True` or `overwrite=True`"
        )
    new = runs.keys() - set(begun)
    for out, settings in experiments.items():
        for path, earlier in earlier_runs(out, skip=new):
            _require_alike(path, earlier, settings, may_grow=path in runs)
    left = {path: runs[path] for path in runs if path in new or _has_work_left(path, runs[path])}
    for path in left:
        if path in new:
            RunFolder(path).require_room(runs[path], overwrite or resume)
        else:
            RunFolder(path).require_free()
        with RunFolder(path).locked():  # fails now, not after the training, if unwritable
            pass
    return left


def train_all(
    runs: Mapping[Path, Settings], overwrite: bool, executor: Executor
) -> Iterator[tuple[Path, Progress]]:
    """Train what `planned` gave, and yield each run as it ends."""
    folders, jobs = [RunFolder(path) for path in runs], []
    for folder, settings in zip(folders, runs.values(), strict=True):
        kept = [] if overwrite or not folder.has(CHECKPOINT) else [CHECKPOINT, OPPONENT]
        files = {name: (folder.path / name).read_bytes() for name in filter(folder.has, kept)}
        jobs.append(_Job(settings, files))
    if jobs:
        work = partial(_train_elsewhere, game_spec(jobs[0].settings.game))
        for index, (progress, files) in executor.as_finished(work, jobs):
            _deliver(folders[index], jobs[index], files, overwrite)
            yield folders[index].path, progress


def earlier_runs(out: StrPath, skip: Container[Path] = ()) -> Iterator[tuple[Path, Settings]]:
    """The folder and the settings of each seed's run in `out`, but for the folders in `skip`."""
    for path in sorted(as_path(out).glob("seed-*")):
        folder = RunFolder(path)
        if path in skip or not re.fullmatch(r"seed-\d+", path.name):
            continue
        if folder.has(CHECKPOINT) or (folder.has_run and folder.has(SETTINGS)):
            yield path, folder.saved_settings()


def _require_alike(path: Path, earlier: Settings, settings: Settings, may_grow: bool) -> None:
    free = {"seed", "threads", *(BUDGETS if may_grow and RunFolder(path).has(CHECKPOINT) else ())}
    for key, (was, wanted) in changes(earlier, settings).items():
        if key not in free:
            raise OptionError(
                f"{path} was trained with {key} {was}, not {wanted}, and a folder holds one "
                "experiment; use the same settings, or choose another `out=`"
            )


def _has_work_left(path: Path, wanted: Settings) -> bool:
    """A run that has none gets back any file that it lacks."""
    if not (folder := RunFolder(path)).has(CHECKPOINT):
        return False
    earlier, progress, _ = folder.load()
    if budget_grown(earlier, wanted, progress.steps, progress.seconds) or not progress.finished:
        return True
    run.resume(path)
    return False


def _deliver(folder: RunFolder, job: _Job, files: dict[str, bytes], overwrite: bool) -> None:
    with folder.locked():
        if job.files:
            overtaken = folder.checkpoint.read_bytes() != job.files[CHECKPOINT]
        else:
            overtaken = folder.has_run and not overwrite
        if overtaken:
            raise OptionError(f"another run has been saved in {folder.path}; choose another `out=`")
        if not job.files:
            folder.clear()
        for name in (SETTINGS, OPPONENT, CHECKPOINT, CURVE):
            folder.write(name, files.pop(name))
        for log, content in files.items():
            write_atomically(folder.path / log, content, new=True)


def _train_elsewhere(_: GameSpec, job: _Job) -> tuple[Progress, dict[str, bytes]]:
    """Unpickling the spec registers its game in the worker."""
    with tempfile.TemporaryDirectory() as out:
        for name, content in job.files.items():
            write_atomically(Path(out, name), content)
        if job.files:
            progress = run.resume(out, steps=job.settings.steps, minutes=job.settings.minutes)
        else:
            progress = run.train(job.settings, out)
        if not progress.finished:
            raise KeyboardInterrupt
        files = (path for path in Path(out).rglob("*") if path.is_file() and path.name != "lock")
        return progress, {path.relative_to(out).as_posix(): path.read_bytes() for path in files}
