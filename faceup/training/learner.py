"""What every learner has: the methods that the training loop calls, a device and an optimizer."""

import logging
from abc import ABC, abstractmethod
from typing import Any

import torch
from torch.optim.adam import adam

from faceup.agents.opponent_file import OpponentFile
from faceup.agents.value_network import hidden_widths
from faceup.arena.executor import Executor
from faceup.errors import OptionError
from faceup.training.checkpoint import Tensors
from faceup.training.progress import Check
from faceup.training.settings import Settings
from faceup.values import brief

MOMENTUM = 0.95
ADAM_RATE = 0.1  # as a share of Muon's

logger = logging.getLogger(__name__)


class BaseLearner(ABC):
    """Making a learner is quick, and refuses whatever would stop it. `start` or `restore` follows.

    With `saved`, `restore` is about to be given those tensors, so `start_from` is not needed.
    """

    def __init__(
        self, settings: Settings, executor: Executor, saved: Tensors | None = None
    ) -> None:
        self.settings, self.executor, self.games = settings, executor, settings.games()
        self.rounds = 0
        try:
            self.device = find_device(settings.device)
        except OptionError:
            if not saved:
                raise
            logger.warning("There is no %s here, so the run goes on with the CPU.", settings.device)
            self.device = torch.device("cpu")

    def hidden_layers(self, weights: Tensors | None) -> list[int]:
        """Their widths. Those of `weights` from `start_from` replace `hidden` in the settings."""
        algo, section = self.settings.algo, self.settings.learner
        if weights and section.start_from and (widths := hidden_widths(weights)) != section.hidden:
            logger.warning("%s.hidden is %s, as in %s", algo, widths, section.start_from)
            section = section.model_copy(update={"hidden": widths})
            self.settings = self.settings.model_copy(update={algo: section})
        return list(section.hidden)

    def worth(self, check: Check) -> float:
        """What the learner pursues, and so what makes one opponent better than another."""
        return check.mean_result

    @abstractmethod
    def start(self) -> None:
        """Do what a new run does before its budget begins, such as imitating `start_from`."""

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


def weights_of(network: torch.nn.Module) -> Tensors:
    return {name: tensor.numpy(force=True).copy() for name, tensor in network.state_dict().items()}


def load_weights(network: torch.nn.Module, tensors: Tensors) -> None:
    network.load_state_dict({name: torch.tensor(tensors[name]) for name in network.state_dict()})


class Optimizer:
    """Muon for the hidden layers of a module that has a `quick_type`, and Adam for the rest.

    Muon learns 13 several times faster than Adam alone. torch's own Muon always works in bfloat16,
    which crawls on most CPUs. Adam is torch's function, since its class takes seconds to import.
    """

    def __init__(self, model: Any, weight_decay: float) -> None:
        self._weight_decay, self._quick_type = weight_decay, model.quick_type
        self._parameters: dict[str, Any] = dict(model.named_parameters())
        self._by_muon = [
            f"{name}.{number}.weight"
            for name, layers in model.named_modules()
            if isinstance(layers, torch.nn.ModuleList)
            for number in range(len(layers) - 1)
        ]
        self._by_adam = [name for name in self._parameters if name not in self._by_muon]
        self._memory = {"steps": torch.zeros(1)}
        for name, parameter in self._parameters.items():
            self._memory[f"{name}.mean"] = torch.zeros_like(parameter)
            if name in self._by_adam:
                self._memory[f"{name}.square"] = torch.zeros_like(parameter)

    @torch.no_grad()
    def step(self, rate: float) -> None:
        """Follow the gradients, and clear them. A parameter that has none stays as it is."""
        by_muon, by_adam = (
            [name for name in names if self._parameters[name].grad is not None]
            for names in (self._by_muon, self._by_adam)
        )
        for name in by_muon:
            weight = self._parameters[name]
            mean = self._memory[f"{name}.mean"].lerp_(weight.grad, 1 - MOMENTUM)
            update = _orthogonalised(weight.grad.lerp_(mean, MOMENTUM).to(self._quick_type))
            weight.mul_(1 - rate * self._weight_decay).sub_(update, alpha=rate)
        adam(
            params=[self._parameters[name] for name in by_adam],
            grads=[self._parameters[name].grad for name in by_adam],
            exp_avgs=[self._memory[f"{name}.mean"] for name in by_adam],
            exp_avg_sqs=[self._memory[f"{name}.square"] for name in by_adam],
            max_exp_avg_sqs=[],
            state_steps=[self._memory["steps"][0].clone() for _ in by_adam],
            amsgrad=False,
            beta1=MOMENTUM,
            beta2=0.999,
            lr=ADAM_RATE * rate,
            weight_decay=0,
            eps=1e-8,
            maximize=False,
        )
        self._memory["steps"] += 1
        for parameter in self._parameters.values():
            parameter.grad = None

    def require_finite(self) -> None:
        """Stop a run whose weights are lost, before they are played with or saved."""
        if not all(parameter.isfinite().all() for parameter in self._parameters.values()):
            raise OptionError(
                "the network's weights are no longer finite; the last opponent is kept. "
                "Start again with a lower learning rate"
            )

    def tensors(self) -> Tensors:
        return {name: tensor.cpu().numpy().copy() for name, tensor in self._memory.items()}

    def load(self, tensors: Tensors) -> None:
        for name, tensor in self._memory.items():
            tensor.copy_(torch.tensor(tensors[name]))


def quick_type(device: torch.device) -> torch.dtype:
    """bfloat16 doubles the speed where the hardware has it, and is very slow elsewhere."""
    if device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = device.type == "cpu" and torch.cpu.get_capabilities().get("avx512_bf16", False)
    return torch.bfloat16 if native else torch.float32


def _orthogonalised(matrix: torch.Tensor) -> torch.Tensor:
    """The matrix with its singular values brought near 1, by Newton-Schulz iteration."""
    tall = matrix.shape[0] > matrix.shape[1]
    wide = (matrix.T if tall else matrix) / (matrix.norm() + 1e-12)
    for _ in range(4):
        gram = wide @ wide.T
        polynomial = torch.addmm(gram, gram, gram, beta=-4.775, alpha=2.0315)
        wide = torch.addmm(wide, polynomial, wide, beta=3.4445)
    result: torch.Tensor = wide.T if tall else wide
    return result
