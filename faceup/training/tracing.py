"""Finding the plain stack of layers in a user's torch module, by watching it run."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import nn

from faceup.agents.mlp import ACTIVATIONS, Layers
from faceup.errors import FaceupError, OpponentError

CURE = "export the model to ONNX instead"


class _Call(NamedTuple):
    layer: nn.Linear
    input: torch.Tensor
    output: torch.Tensor


def call_with_array(module: nn.Module, observations: np.ndarray) -> Any:
    return module(torch.from_numpy(observations).to(next(module.parameters())))


def trace(
    module: nn.Module, forward: Callable[[np.ndarray], Any], observations: np.ndarray, outputs: int
) -> tuple[Layers, str, np.ndarray]:
    """Returns a module's layers up to so many `outputs`, their activation and those logits."""
    if not all(parameter.isfinite().all() for parameter in module.parameters()):
        raise OpponentError("the network's weights are not finite; lower the learning rate")
    calls, output = _linear_calls(module, forward, observations)
    parts = tuple(output.values()) if isinstance(output, dict) else output
    parts = parts if isinstance(parts, tuple | list) else [parts]
    tensors = [getattr(each, "logits", each) for each in parts]  # a distribution has them too
    shapes = [(len(observations), outputs), *([(len(observations),)] if outputs == 1 else [])]
    logits: list[Any] = [each for each in tensors if getattr(each, "shape", None) in shapes]
    if not logits:
        raise OpponentError(f"the model must give {outputs} logits for each observation")
    for activation in ACTIVATIONS:
        for end in reversed(range(len(calls))):
            if calls[end].layer.out_features == outputs and (
                chain := _chain(calls, end, getattr(nn.functional, activation), observations)
            ):
                found = _array(logits[0]).reshape(shapes[0])
                return [_arrays(layer) for layer in chain], activation, found
    raise OpponentError(
        "an opponent file holds linear layers that read the observation as it is, with one "
        f"activation of {', '.join(ACTIVATIONS)} between them; {CURE}"
    )


def _linear_calls(
    module: nn.Module, forward: Callable[[np.ndarray], Any], observations: np.ndarray
) -> tuple[list[_Call], Any]:
    calls: list[_Call] = []

    def record_call(layer: nn.Linear, inputs: tuple[torch.Tensor], output: torch.Tensor) -> None:
        calls.append(_Call(layer, inputs[0].clone(), output.clone()))  # either may change in place

    modes = {each: each.training for each in module.modules()}
    hooks = [
        each.register_forward_hook(record_call) for each in modes if isinstance(each, nn.Linear)
    ]
    try:
        module.eval()
        with torch.no_grad(), torch.compiler.set_stance("force_eager"):  # or hooks may be skipped
            return calls, forward(observations.copy())
    except FaceupError:
        raise
    except Exception as error:
        raise OpponentError(
            f"the model can't be called with observations alone ({type(error).__name__}: {error}); "
            f"pass the part of it that gives the logits, or {CURE}"
        ) from error
    finally:
        for hook in hooks:
            hook.remove()
        for each, training in modes.items():
            each.training = training


def _chain(
    calls: list[_Call], end: int, activate: Callable[..., Any], observations: np.ndarray
) -> list[nn.Linear]:
    """The layers up to this call, if each reads the one before it. Otherwise none."""
    layer, given, _ = calls[end]
    if _alike(given, torch.from_numpy(observations)):
        return [layer]
    for before in reversed(range(end)):
        if _alike(given, activate(calls[before].output)):
            earlier = _chain(calls, before, activate, observations)
            return earlier and [*earlier, layer]
    return []


def _alike(one: torch.Tensor, other: torch.Tensor) -> bool:
    return one.shape == other.shape and torch.allclose(one, other.to(one), atol=1e-6)


def _arrays(layer: nn.Linear) -> list[np.ndarray]:
    bias = torch.zeros(layer.out_features) if layer.bias is None else layer.bias
    return [_array(layer.weight), _array(bias)]


def _array(tensor: torch.Tensor) -> np.ndarray:
    return tensor.float().numpy(force=True)
