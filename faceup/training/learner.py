"""What the training loop asks of a learner."""

from abc import ABC, abstractmethod

import torch

from faceup.agents.opponent_file import OpponentFile
from faceup.arena.executor import Executor
from faceup.errors import OptionError, brief
from faceup.training.checkpoint import Tensors
from faceup.training.settings import Settings


class BaseLearner(ABC):
    """A learner's module has a subclass named `Learner`, and a `LearnerOptions` named `Options`.

    Its section of the recipe, already checked and completed, bears its name: `settings.td`.
    """

    def __init__(self, settings: Settings, executor: Executor) -> None:
        self.settings = settings
        self.executor = executor
        self.device = find_device(settings.device)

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
