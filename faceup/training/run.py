"""The training loop that every learner and game shares."""

import logging
import os
import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from typing import Any

from torch.utils.tensorboard import SummaryWriter

from faceup import __version__
from faceup.arena.executor import Executor, executor_for
from faceup.errors import FileError
from faceup.files import StrPath
from faceup.training.checkpoint import Tensors
from faceup.training.checks import Checker
from faceup.training.learner import BaseLearner
from faceup.training.run_folder import (
    CURVE,
    LOG_SUFFIX,
    LOGS,
    OPPONENT,
    SETTINGS,
    Progress,
    RunFolder,
)
from faceup.training.settings import Settings, budget_grown, completed, overlaid, rechecked
from faceup.values import plain

Watcher = Callable[[float, Progress], None]
"""Called after each round, with the share of the budget that is spent and the progress."""

logger = logging.getLogger(__name__)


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
        out: The run's folder, which is made if need be. Files of your own in it are left alone.
        overwrite: Whether to replace a run that is already there.
        workers: How many processes play TD's shards, or an `Executor` to play them on.
        watch: Called after each round, with the share of the budget spent and the progress.

    Returns:
        The run's progress. After Ctrl-C its `finished` is false, and `resume` carries on.
    """
    folder, settings = RunFolder(out), rechecked(settings)
    folder.require_room(settings, overwrite)
    with _running(folder, settings, Progress(), workers) as run, folder.locked():
        folder.require_room(settings, overwrite)  # another run may have come and gone meanwhile
        folder.make_folder(LOGS)
        run.save()
        folder.write_settings(run.settings)
        folder.clear()
        if getattr(settings, settings.algo).get("start_from"):
            run.check()  # so that the curve starts there, and the best is never worse
        return run.to_the_end(watch)


def resume(
    out: StrPath,
    *,
    steps: int | None = None,
    minutes: float | None = None,
    workers: int | Executor = 1,
    watch: Watcher | None = None,
) -> Progress:
    """Carry on from a run's last checkpoint, with the settings that it had.

    Args:
        out: The run's folder.
        steps: A larger budget, counted from the run's start, with which a finished run goes on
            too. The learning rate follows the new budget.
        minutes: The same, in time.
        workers: How many processes play TD's shards, or an `Executor` to play them on.
        watch: Called after each round, with the share of the budget spent and the progress.

    Returns:
        The run's progress. With no larger budget a finished run is not trained further, but gets
        back any file that it has lost.
    """
    folder, budget = RunFolder(out), plain({"steps": steps, "minutes": minutes})
    progress = _loaded(folder, budget)[1]
    if progress.finished and folder.has_opponent() and folder.has(CURVE) and folder.has(SETTINGS):
        return progress
    if not progress.finished:
        folder.require_free(OPPONENT, CURVE)
    with folder.locked():
        settings, progress, tensors = _loaded(folder, budget)  # another run may have saved
        if not folder.has(SETTINGS) or (not progress.finished and folder.owns(SETTINGS)):
            folder.write_settings(settings)
        if progress.finished and folder.has_opponent():
            if not folder.has(CURVE):
                folder.draw_curve(settings, progress.checks)
            return progress
        with _running(folder, settings, progress, workers, tensors) as run:
            if any(budget.values()):
                run.save()  # so that it outlives a kill
            if progress.kept and not folder.has_opponent():
                logger.warning("%s is missing or damaged, so it is made anew", folder.opponent)
                progress.kept = None
                run.check()
            return run.to_the_end(watch)


def _loaded(folder: RunFolder, budget: dict[str, Any]) -> tuple[Settings, Progress, Tensors]:
    earlier, progress, tensors = folder.load()
    settings = completed(overlaid(earlier.model_dump(), budget))
    if budget_grown(earlier, settings, progress.steps, progress.seconds):
        progress.finished = _spent(settings, progress) == 1
    return settings, progress, tensors


def _spent(settings: Settings, progress: Progress) -> float:
    if settings.steps:
        return min(1.0, progress.steps / settings.steps)
    return min(1.0, progress.seconds / 60 / (settings.minutes or 1))


class _Run:
    def __init__(self, folder: RunFolder, learner: BaseLearner, progress: Progress) -> None:
        self.folder, self.learner, self.progress = folder, learner, progress
        self.settings = learner.settings
        self.checker = Checker(self.settings)

    def spent(self) -> float:
        return _spent(self.settings, self.progress)

    def to_the_end(self, watch: Watcher | None) -> Progress:
        progress, checks = self.progress, self.settings.checks
        began = time.monotonic() - progress.seconds
        self.folder.remove(CURVE)  # so that a kill leaves none, rather than an old one
        with _catching_ctrl_c() as interrupted, self._log() as log:
            while not progress.finished and not interrupted.is_set():
                before = self.spent()
                steps, figures = self.learner.learn(before)
                progress.steps += steps
                progress.seconds = time.monotonic() - began
                progress.finished = self.spent() == 1
                if int(self.spent() * checks) > int(before * checks) or not progress.checks:
                    for name, value in (figures | self.check()).items():
                        log.add_scalar(name, value, progress.steps)
                    log.flush()
                if watch:
                    watch(self.spent(), progress)
            self.save()
            self.folder.draw_curve(self.settings, progress.checks)
        return progress

    def _log(self) -> SummaryWriter:
        logs, step = self.folder.make_folder(LOGS), self.progress.steps + 1
        if not os.access(logs, os.W_OK):
            raise FileError(f"can't write to {logs}: permission denied; choose another `out=`")
        return SummaryWriter(str(logs), purge_step=step, filename_suffix=LOG_SUFFIX)

    def restore(self, tensors: Tensors) -> None:
        try:
            self.learner.restore(tensors)
        except (KeyError, RuntimeError, ValueError):
            raise FileError(
                f"{self.folder.checkpoint} is damaged, or an opponent file that the run's settings "
                "name has changed; put that back, or start again with `overwrite=True`"
            ) from None

    def check(self) -> dict[str, float]:
        """Measure the learner, keep its opponent if it is the best so far, and save."""
        progress, opponent = self.progress, self.learner.opponent()
        check = self.checker.check(opponent.built, progress.steps, round(progress.seconds, 1))
        progress.checks.append(check)
        kept = progress.kept
        if self.settings.keep == "last" or not kept or check.mean_result >= kept.mean_result:
            training = {
                "faceup": __version__,
                "settings": self.settings.model_dump(exclude_none=True),
                "steps": check.steps,
                "seconds": check.seconds,
            }
            self.folder.write_opponent(self.settings, replace(opponent, training=training))
            progress.kept = check
        self.save()
        return {"win_rate": check.win_rate, "mean_score": check.mean_score}

    def save(self) -> None:
        self.folder.save(self.settings, self.progress, self.learner.checkpoint())


@contextmanager
def _running(
    folder: RunFolder,
    settings: Settings,
    progress: Progress,
    workers: int | Executor,
    saved: Tensors | None = None,
) -> Iterator[_Run]:
    with (
        executor_for(plain(workers)) as executor,
        closing(settings.learner_module().Learner(settings, executor, saved)) as learner,
    ):
        run = _Run(folder, learner, progress)
        if saved is not None:
            run.restore(saved)
        yield run


@contextmanager
def _catching_ctrl_c() -> Iterator[threading.Event]:
    """A first Ctrl-C sets the event, so that the round can end cleanly. A second stops at once."""
    interrupted = threading.Event()
    if threading.current_thread() is not threading.main_thread():
        yield interrupted
        return

    def note(*_: object) -> None:
        interrupted.set()
        signal.signal(signal.SIGINT, signal.default_int_handler)

    before = signal.signal(signal.SIGINT, note)
    try:
        yield interrupted
    finally:
        signal.signal(signal.SIGINT, before)
