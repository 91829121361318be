"""The training loop that every learner and game shares."""

import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace

from torch.utils.tensorboard import SummaryWriter

from faceup import __version__
from faceup.arena.executor import Executor, executor_for
from faceup.errors import OptionError
from faceup.files import StrPath
from faceup.training.checks import Checker
from faceup.training.learner import BaseLearner
from faceup.training.run_folder import Progress, RunFolder
from faceup.training.settings import Settings

Watcher = Callable[[float, Progress], None]
"""Called after each round, with the share of the budget that is spent and the progress."""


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
        out: The run's folder, which is made if need be.
        overwrite: Whether to replace a run that is already there.
        workers: How many processes play TD's shards, or an `Executor` to play them on.
        watch: Called after each round, with the share of the budget spent and the progress.

    Returns:
        The run's progress. After Ctrl-C its `finished` is false, and `resume` carries on.
    """
    folder = RunFolder(out)
    if folder.has_run and not overwrite:
        raise OptionError(
            f"{out} already holds a run; add --resume or --overwrite, or choose another --out"
        )
    with _running(folder, settings, Progress(), workers) as run:
        folder.start(settings)
        run.save()
        return run.to_the_end(watch)


def resume(out: StrPath, *, workers: int | Executor = 1, watch: Watcher | None = None) -> Progress:
    """Carry on from a run's last checkpoint, with the settings that it had.

    Args:
        out: The run's folder.
        workers: How many processes play TD's shards, or an `Executor` to play them on.
        watch: Called after each round, with the share of the budget spent and the progress.

    Returns:
        The run's progress. A finished run is not trained further.
    """
    folder = RunFolder(out)
    settings, progress, tensors = folder.load()
    if progress.finished:
        return progress
    with _running(folder, settings, progress, workers) as run:
        run.learner.restore(tensors)
        return run.to_the_end(watch)


class _Run:
    def __init__(self, folder: RunFolder, learner: BaseLearner, progress: Progress) -> None:
        self.folder, self.learner, self.progress = folder, learner, progress
        self.settings = learner.settings
        self.checker = Checker(self.settings)

    def spent(self) -> float:
        if self.settings.steps:
            return min(1.0, self.progress.steps / self.settings.steps)
        return min(1.0, self.progress.seconds / 60 / (self.settings.minutes or 1))

    def to_the_end(self, watch: Watcher | None) -> Progress:
        progress, checks = self.progress, self.settings.checks
        began = time.monotonic() - progress.seconds
        log = SummaryWriter(str(self.folder.tensorboard), purge_step=progress.steps + 1)
        with _catching_ctrl_c() as interrupted, log:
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
            replace(opponent, training=training).write(self.folder.opponent)
            progress.kept = check
        self.save()
        return {"win_rate": check.win_rate, "mean_score": check.mean_score}

    def save(self) -> None:
        self.folder.save(self.settings, self.progress, self.learner.checkpoint())


@contextmanager
def _running(
    folder: RunFolder, settings: Settings, progress: Progress, workers: int | Executor
) -> Iterator[_Run]:
    with ExitStack() as stack:
        stack.enter_context(folder.locked())
        executor = stack.enter_context(executor_for(workers))
        learner = stack.enter_context(
            closing(settings.learner_module().Learner(settings, executor))
        )
        yield _Run(folder, learner, progress)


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
