"""Seeds and sweeps: a plan of ordinary runs, which is checked and written before any trains."""

import os
import tempfile
import uuid
from collections.abc import Callable, Container, Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from faceup.arena.executor import Executor, executor_for
from faceup.errors import FaceupError, FileError, OptionError
from faceup.files import StrPath, as_path, write_atomically, write_together
from faceup.games import GameSpec, game_spec
from faceup.interrupts import catching_ctrl_c
from faceup.outputs import already_holds, claim
from faceup.training import plan as plans
from faceup.training import run
from faceup.training.progress import Progress
from faceup.training.run_folder import RunFolder
from faceup.training.settings import BUDGETS, Settings, rechecked, require_same_settings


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

    Args:
        settings: The runs' settings. The seeds count up from `settings.seed`.
        out: The experiment's folder. It must be new, empty or an earlier experiment's.
        seeds: How many runs to make.
        resume: Whether to carry on the experiment in `out`. More seeds or a larger budget add to
            it, and any other change is refused.
        overwrite: Whether to replace runs that are already there.
        workers: How many processes to use, or an `Executor`. The default is every core.

    Returns:
        An iterator that does the training, and yields each run's folder and progress as it ends.
        On Ctrl-C the runs in progress save and are yielded, and it raises `KeyboardInterrupt`.
    """
    new_plan = plans.plan_of(rechecked(settings))
    with opened(new_plan, seeds, as_path(out), resume, overwrite, workers) as runs:
        yield from runs


def train_sweep(
    game: str,
    out: StrPath,
    sweep: Mapping[str, Sequence[Any]] | None = None,
    seeds: int | None = None,
    *,
    recipe: StrPath | None = None,
    overrides: Mapping[str, Any] | None = None,
    resume: bool = False,
    overwrite: bool = False,
    workers: int | Executor | None = None,
) -> Iterator[tuple[Path, Progress]]:
    """Train every combination of some settings, each into `out/KEY=VALUE,.../seed-N`.

    Args:
        game: The game's name.
        out: The experiment's folder. It must be new, empty or an earlier experiment's.
        sweep: The values of each setting, by its dotted key: `{"td.gamma": [0.9, 1]}`. With
            none, the runs differ only by their seed, and go into `out/seed-N`.
        seeds: How many runs to make of each combination. The default is one.
        recipe: For all the runs, as in `settings_for`.
        overrides: For all the runs, as in `settings_for`.
        resume: Whether to carry on the sweep in `out`. What is left out stays as it was. More
            values, more seeds or a larger budget add to it.
        overwrite: Whether to replace runs that are already there.
        workers: How many processes to use, or an `Executor`. The default is every core.

    Returns:
        An iterator that does the training, and yields each run's folder and progress as it ends.
        On Ctrl-C the runs in progress save and are yielded, and it raises `KeyboardInterrupt`.
    """
    new_plan = plans.plan_for(game, sweep, recipe, overrides)
    with opened(new_plan, seeds, as_path(out), resume, overwrite, workers) as runs:
        yield from runs


@contextmanager
def opened(
    new_plan: plans.Plan,
    seeds: int | None,
    out: Path,
    resume: bool,
    overwrite: bool,
    workers: int | Executor | None,
) -> Iterator[Iterator[tuple[Path, Progress]]]:
    """Check and write the plan, and yield what trains its runs. `out` is held for the block."""
    if resume and overwrite:
        raise OptionError("give `resume=True` or `overwrite=True`, not both")
    mark, stored_plan = plans.mark_of(out), plans.read_plan(out)
    if mark and not (resume or overwrite):
        raise already_holds(out, "an experiment", "resume=True", overwrite=True)
    resumed_plan = (stored_plan or plans.plan_of_runs(plans.runs_in(out))) if resume else None
    plan, runs = plans.planned(resumed_plan, new_plan, seeds, out)
    new_runs = {path: runs[path] for path in runs if overwrite or not RunFolder(path).files()}
    _require_one_experiment(runs, new_runs)
    budget_given = any(new_plan.overrides.get(key) for key in BUDGETS)
    to_train = {
        path: settings
        for path in runs
        if (settings := new_runs.get(path) or _settings_to_resume(path, runs[path], budget_given))
    }
    new_variants, spec = {at.parent: new_runs[at] for at in new_runs}.values(), game_spec(plan.game)
    _require_agents_kept(new_variants, new_runs)

    with executor_for(workers) as executor:
        list(executor.map(partial(_rehearse, spec), new_variants))  # a cluster has its own devices
        with claim(out, "an experiment", str((mark or out / plans.PLAN).relative_to(out))):
            if plans.read_plan(out) != stored_plan:
                raise FileError(f"another job has just written in {out}; choose another `out=`")
            _clear_all([RunFolder(path) for path in new_runs if path.exists()])
            write_atomically(out / plans.PLAN, plan.model_dump_json(indent=1))
            for path in runs.keys() - to_train.keys():
                if RunFolder(path).checkpoint.exists():
                    run.resume(path)  # it has finished, and gets back any file that it lacks
            with closing(_train_all(spec, to_train, out, executor)) as training:
                yield training


def _require_one_experiment(runs: Mapping[Path, Settings], new: Container[Path]) -> None:
    """Every run that stays in a variant's folder must have that variant's settings."""
    for variant, settings in {path.parent: runs[path] for path in runs}.items():
        for folder in plans.runs_in(variant):
            if folder.files() and folder.path not in new:
                saved = folder.saved_settings()
                require_same_settings(saved, settings, folder.path, plans.OF_ONE_RUN)


def _settings_to_resume(path: Path, planned: Settings, budget_given: bool) -> Settings | None:
    """The settings with which a run goes on, if it does."""
    if not (folder := RunFolder(path)).checkpoint.exists():
        return None
    saved, progress, _ = folder.load()
    try:
        if run.budget_grown(saved, planned, progress):
            return planned
    except OptionError:
        if budget_given:  # otherwise this run has been given a larger budget of its own
            raise
    return None if progress.finished else saved.model_copy(update={"device": planned.device})


def _require_agents_kept(variants: Iterable[Settings], new: Iterable[Path]) -> None:
    """Runs are cleared before any trains, so none can be an agent that the new ones need."""
    cleared = {path.resolve() for path in new}
    for settings in variants:
        values = dict(settings.learner)
        named = [values["start_from"], values.get("against"), *values.get("opponents", ())]
        for agent in filter(None, [settings.check_against, *named]):
            if cleared & {(path := as_path(agent).resolve()), path.parent}:
                raise OptionError(f"{agent} would be replaced before use; choose another `out=`")


def _rehearse(_: GameSpec, settings: Settings) -> None:
    """Refuse settings that a worker can't run. Unpickling the spec registers its game there."""
    with run.prepared(settings):
        pass


def _clear_all(folders: list[RunFolder]) -> None:
    """Clear the folders of new runs, but only once all are known to be free."""
    for folder in folders:
        with folder.claimed():
            pass
    for folder in folders:
        folder.clear()


# Training the runs


class _Job(NamedTuple):
    """A run for a worker to go on with. Paths are text, since the worker's system may differ."""

    path: str
    settings: Settings
    files: dict[str, bytes]  # what it has saved, for a worker on another disk
    token: str  # a file that lasts while the experiment runs, and shows a worker that disk


class _Outcome(NamedTuple):
    progress: Progress | FaceupError  # a run that fails stops no other
    interrupted: bool
    files: Mapping[str, bytes] = {}  # from a worker on another disk


def _train_all(
    spec: GameSpec, to_train: dict[Path, Settings], out: Path, executor: Executor
) -> Generator[tuple[Path, Progress], None, None]:
    token, failures = out.absolute() / f".faceup-job-{uuid.uuid4().hex}", []
    for stale in out.glob(".faceup-job-*"):  # which a kill leaves
        stale.unlink()
    write_atomically(token, "")
    try:
        while paths := list(to_train):
            jobs = [
                _Job(str(path.absolute()), to_train[path], _read_files(path), str(token))
                for path in paths
            ]
            for index, outcome in executor.as_finished(partial(_do_job, spec), jobs):
                path, progress = paths[index], outcome.progress
                _write_files(path, outcome.files)
                if isinstance(progress, FaceupError):
                    del to_train[path]
                    failures.append(f"{path}: {progress}")
                elif progress.finished or outcome.interrupted:
                    del to_train[path]
                    yield path, progress
                if outcome.interrupted and executor.workers == 1:
                    raise KeyboardInterrupt  # which the run has caught, in this very process
    finally:
        token.unlink(missing_ok=True)
    if failures:
        raise OptionError(f"{len(failures)} of the runs failed, such as {failures[0]}")


def _do_job(_: GameSpec, job: _Job) -> _Outcome:
    """Train a run where it lives. On another disk, train a copy to its next check, for sending."""
    if os.path.lexists(job.token):
        return _train_until(Path(job.path), job.settings, lambda _: not os.path.lexists(job.token))
    with tempfile.TemporaryDirectory() as scratch:
        _write_files((folder := RunFolder(scratch)).path, job.files)
        checks = len(folder.load().progress.checks) if job.files else 0
        outcome = _train_until(folder.path, job.settings, lambda now: len(now.checks) > checks)
        return outcome._replace(files=_read_files(folder.path))


def _train_until(path: Path, settings: Settings, enough: Callable[[Progress], bool]) -> _Outcome:
    def watch(_: float, progress: Progress) -> None:
        if interrupted.is_set() or enough(progress):
            raise run.StopRun

    with catching_ctrl_c() as interrupted:
        try:
            return _Outcome(run.train_or_resume(settings, path, watch=watch), interrupted.is_set())
        except FaceupError as error:
            return _Outcome(error, interrupted.is_set())


def _read_files(folder: Path) -> dict[str, bytes]:
    files = RunFolder(folder).files()
    return {file.relative_to(folder).as_posix(): file.read_bytes() for file in files}


def _write_files(folder: Path, files: Mapping[str, bytes]) -> None:
    write_together({folder / name: content for name, content in files.items()})
