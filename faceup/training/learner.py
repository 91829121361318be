"""What the training loop asks of a learner."""

import itertools
import logging
from abc import ABC, abstractmethod

import numpy as np
import torch

from faceup.agents.opponent_file import OpponentFile
from faceup.arena.executor import Executor
from faceup.errors import OptionError
from faceup.training.checkpoint import Tensors
from faceup.training.settings import Section, Settings
from faceup.values import brief

logger = logging.getLogger(__name__)


class BaseLearner(ABC):
    """A learner's module has a subclass named `Learner`, and a `LearnerOptions` named `Options`.

    Its section of the recipe, already checked and completed, bears its name: `settings.td`.
    With `saved`, `restore` is about to be given that checkpoint, so `start_from` is not needed.
    """

    def __init__(
        self, settings: Settings, executor: Executor, saved: Tensors | None = None
    ) -> None:
        self.settings = settings
        self.executor = executor
        self.device = find_device(settings.device)

    def hidden_layers(self, wanted: list[int], weights: Tensors | None) -> list[int]:
        """The widths of these weights' layers, which then replace `hidden` in the settings."""
        if not weights:
            return wanted
        biases = (weights.get(f"layers.{number}.bias") for number in itertools.count())
        hidden = [len(bias) for bias in itertools.takewhile(np.ndim, biases)][:-1]  # type: ignore[arg-type]
        algo, section = self.settings.algo, getattr(self.settings, self.settings.algo)
        if hidden != wanted and section.get("start_from"):
            logger.warning("%s.hidden is %s, as in %s", algo, hidden, section["start_from"])
            used = Section(algo, section | {"hidden": hidden})
            self.settings = self.settings.model_copy(update={algo: used})
            return hidden
        return wanted

    def announce_imitation(self, steps: int) -> None:
        teacher = getattr(self.settings, self.settings.algo)["start_from"]
        logger.info("Learning to play as %s does, from %s of its moves.", teacher, f"{steps:,}")

    @abstractmethod
    def learn(self, progress: float) -> tuple[int, dict[str, float]]:
        """Learn for one short round. Returns the steps taken, and figures for the log.

        `progress` is the share of the budget that is spent, for schedules.
        """

    @abstractmethod
    def opponent(self) -> OpponentFile:
        """A snapshot of what has been learned. The loop adds its `training`."""

    @abstractmethod
    def checkpoint(self) -> Tensors:
        """All that `restore` needs to carry on."""

    @abstractmethod
    def restore(self, tensors: Tensors) -> None:
        """Carry on from a checkpoint."""

    def close(self) -> None:  # noqa: B027
        """Let go of threads and envs."""


def find_device(name: str) -> torch.device:
    """The named torch device. `auto` is a GPU if torch finds one."""
    if name == "auto":
        if torch.cuda.is_available():
            return torch.device("cuda")
        return torch.device("mps" if torch.backends.mps.is_available() else "cpu")
    try:
        return torch.zeros(1, device=name).cpu().to(name).device
    except (RuntimeError, AssertionError, ImportError):
        raise OptionError(f"torch can't use the device {brief(name)} here; try cpu") from None
