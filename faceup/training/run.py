"""The training loop that every learner and game shares."""

import logging
import os
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from typing import Any

from numba.core.event import TimingListener, install_listener
from torch.utils.tensorboard import SummaryWriter

from faceup import __version__
from faceup.arena.executor import Executor, executor_for
from faceup.errors import FileError, OptionError
from faceup.files import StrPath, replacing
from faceup.interrupts import catching_ctrl_c
from faceup.outputs import already_holds
from faceup.training.checkpoint import Checkpoint, Tensors
from faceup.training.learner import BaseLearner, find_device
from faceup.training.progress import Check, Checker, Progress, Watcher, draw_curve
from faceup.training.recipes import overlaid
from faceup.training.run_folder import LOG_SUFFIX, RunFolder, write_and_play
from faceup.training.settings import CHANGEABLE, Settings, checked, rechecked

logger = logging.getLogger(__name__)


class StopRun(Exception):
    """A watcher raises this to make a run save and return, as Ctrl-C does."""


def train(
    settings: Settings,
    out: StrPath,
    *,
    overwrite: bool = False,
    workers: int | Executor = 1,
    watch: Watcher | None = None,
) -> Progress:
    """Train an opponent, and save it as `out/opponent.safetensors`.

    Args:
        settings: The run's settings, from `settings_for`.
        out: The run's folder. It must be new, empty or an earlier run's.
        overwrite: Whether to replace a run that is already there.
        workers: How many processes play TD's shards, or an `Executor` to play them on.
        watch: Called after each round, with the share of the budget spent and the progress.

    Returns:
        The run's progress. After Ctrl-C its `finished` is false, and `resume` carries on.
    """
    folder, settings = RunFolder(out), rechecked(settings)
    with prepared(settings, workers) as (learner, checker), folder.claimed():
        if folder.files() and not overwrite:
            cure = "resume()" if folder.checkpoint.exists() else None
            raise already_holds(folder.path, "a run", cure, overwrite=True)
        learner.start()
        run = _Run(folder, learner, checker, Progress())
        folder.clear()
        run.save()
        folder.write_settings(run.settings)
        if settings.learner.start_from:
            run.check()  # so that the curve starts there, and the best is never worse
        return run.to_the_end(watch)


def resume(
    out: StrPath,
    *,
    steps: int | None = None,
    minutes: float | None = None,
    device: str | None = None,
    workers: int | Executor = 1,
    watch: Watcher | None = None,
) -> Progress:
    """Carry on from a run's last checkpoint, with the settings that it had.

    Args:
        out: The run's folder.
        steps: A larger budget, counted from the run's start, with which a finished run goes on
            too. The learning rate follows the new budget.
        minutes: The same, in time.
        device: Another torch device. A run whose own is missing here goes on with the CPU.
        workers: How many processes play TD's shards, or an `Executor` to play them on.
        watch: Called after each round, with the share of the budget spent and the progress.

    Returns:
        The run's progress. With no larger budget a finished run is not trained further, but gets
        back any file that it has lost.
    """
    folder = RunFolder(out)
    changed = {"steps": steps, "minutes": minutes} | ({"device": device} if device else {})

    def load() -> tuple[Settings, Checkpoint]:
        earlier, progress, tensors = folder.load()
        settings = checked(overlaid(earlier.model_dump(), changed))
        if settings.device != earlier.device:
            find_device(settings.device)
        if budget_grown(earlier, settings, progress):
            progress.finished = _spent(settings, progress) == 1
        return earlier, Checkpoint(settings, progress, tensors)

    _, (_, progress, _) = load()
    has_every_file = folder.has_opponent() and folder.curve.exists() and folder.settings.exists()
    if progress.finished and has_every_file:
        return progress  # with no claim, so the folder may be read-only
    with folder.claimed():
        earlier, (settings, progress, tensors) = load()  # another job may have saved meanwhile
        with prepared(settings, workers, tensors) as (learner, checker):
            run = _Run(folder, learner, checker, progress)
            run.restore(tensors)
            if settings != earlier:
                run.save()  # so that the new budget outlives a kill
            folder.write_settings(settings, earlier)
            if progress.kept and not folder.has_opponent():
                logger.warning("%s is missing or damaged, so it is made anew", folder.opponent)
                progress.kept = None
                run.check()
            return run.to_the_end(watch)


def train_or_resume(settings: Settings, out: StrPath, **options: Any) -> Progress:
    """Start the run, or if `out` holds it, carry on with the budget and device of `settings`."""
    if RunFolder(out).files():
        return resume(out, **settings.model_dump(include=CHANGEABLE), **options)
    return train(settings, out, **options)


@contextmanager
def prepared(
    settings: Settings, workers: int | Executor = 1, saved: Tensors | None = None
) -> Iterator[tuple[BaseLearner, Checker]]:
    """A run's learner and checker. Making them shows that its agents and its device can be used."""
    checker, make_learner = Checker(settings), settings.learner_module().Learner
    with executor_for(workers) as pool, closing(make_learner(settings, pool, saved)) as learner:
        yield learner, checker


def budget_grown(earlier: Settings, given: Settings, progress: Progress) -> bool:
    """Whether a run that has come so far gets a new budget. Only a larger one is taken."""
    if (earlier.steps, earlier.minutes) == (given.steps, given.minutes):
        return False
    unit, had = "steps", float(earlier.steps or progress.steps)
    if not given.steps:
        unit, had = "minutes", earlier.minutes or progress.seconds / 60
    if getattr(given, unit) <= had:
        raise OptionError(
            f"the run has had a budget of {had:,.10g} {unit}, and a new one counts from its start; "
            f"give more than that, or leave `{unit}=` out"
        )
    return True


def _spent(settings: Settings, progress: Progress) -> float:
    if settings.steps:
        return min(1.0, progress.steps / settings.steps)
    return min(1.0, progress.seconds / 60 / (settings.minutes or 1))


class _Run:
    """A learner at work in a folder: rounds of learning, with checks and saves between them."""

    def __init__(
        self, folder: RunFolder, learner: BaseLearner, checker: Checker, progress: Progress
    ) -> None:
        self.folder, self.learner, self.checker, self.progress = folder, learner, checker, progress
        self.settings = learner.settings

    def to_the_end(self, watch: Watcher | None) -> Progress:
        with catching_ctrl_c() as interrupted:
            if not self.progress.finished:
                with suppress(StopRun):
                    self._learn(watch, interrupted)
                self.save()
            draw_curve(self.folder.curve, self.settings, self.progress.checks, self.checker)
        return self.progress

    def _learn(self, watch: Watcher | None, interrupted: threading.Event) -> None:
        progress, checks = self.progress, self.settings.checks
        spent = _spent(self.settings, progress)
        with self._open_log() as log, _stopwatch(progress.seconds) as seconds:
            self.folder.curve.resolve().unlink(missing_ok=True)  # a kill leaves no old one
            while not progress.finished and not interrupted.is_set():
                steps, figures = self.learner.learn(before := spent)
                progress.steps += steps
                progress.seconds = seconds()
                spent = _spent(self.settings, progress)
                progress.finished = spent == 1
                if int(spent * checks) > int(before * checks) or not progress.checks:
                    check = self.check()
                    figures |= {"win_rate": check.win_rate, "mean_score": check.mean_score}
                    figures["success_rate"] = check.success_rate or 0.0
                    for name, value in figures.items():
                        log.add_scalar(name, value, progress.steps)
                    log.flush()
                if watch:
                    watch(spent, progress)

    def _open_log(self) -> SummaryWriter:
        logs, step = self.folder.logs, self.progress.steps + 1
        with suppress(OSError):
            logs.mkdir()
        if not (logs.is_dir() and os.access(logs, os.W_OK)):
            raise FileError(f"can't write the log in {logs}; move it, or choose another `out=`")
        return SummaryWriter(str(logs), purge_step=step, filename_suffix=LOG_SUFFIX)

    def restore(self, tensors: Tensors) -> None:
        try:
            self.learner.restore(tensors)
        except (KeyError, RuntimeError, ValueError):
            raise FileError(
                f"{self.folder.checkpoint} is damaged, or an opponent file that the run's settings "
                "name has changed; put that back, or start again with `overwrite=True`"
            ) from None

    def check(self) -> Check:
        """Measure the learner, keep its opponent if it is the best so far, and save."""
        progress, opponent = self.progress, self.learner.opponent()
        check = self.checker.check(opponent.built, progress.steps, round(progress.seconds, 1))
        progress.checks.append(check)
        kept, worth = progress.kept, self.learner.worth
        if self.settings.keep == "last" or not kept or worth(check) >= worth(kept):
            settings = self.settings.model_dump(exclude_none=True)
            training = {"faceup": __version__, "settings": settings, "steps": check.steps}
            games = [game for game in self.settings.games() if not game.over]
            with replacing(self.folder.opponent) as scratch:
                write_and_play(replace(opponent, training=training), scratch, games)
            progress.kept = check
        self.save()
        return check

    def save(self) -> None:
        saved = Checkpoint(self.settings, self.progress, self.learner.checkpoint())
        saved.write(self.folder.checkpoint)


@contextmanager
def _stopwatch(start: float) -> Iterator[Callable[[], float]]:
    """A clock in seconds that stands still while Numba compiles, or loads what it has compiled."""
    began = time.monotonic() - start
    with install_listener("numba:compiler_lock", TimingListener()) as compiling:
        yield lambda: time.monotonic() - began - (compiling.duration if compiling.done else 0)
