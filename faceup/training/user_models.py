"""Turning a user's own network into an opponent file."""

import itertools
import random
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import nn

from faceup import __version__
from faceup.agents.batch_agent import best_legal
from faceup.agents.mlp import ACTIVATIONS, Layers
from faceup.agents.policy_network import opponent_file
from faceup.agents.sb3_agent import (
    game_of_env,
    is_sb3,
    memory_of,
    preferences,
    require_raw_observations,
)
from faceup.envs import observe
from faceup.errors import FaceupError, OpponentError, OptionError
from faceup.files import StrPath, replacing
from faceup.games import Game, game_name, game_spec, new_game
from faceup.games.encoding import RECENT, observation_size
from faceup.outputs import output_file
from faceup.training.run_folder import write_and_play
from faceup.values import brief, plain

POSITIONS = 200  # on which a file is checked against its model
NEAR_TIES = 0.02  # the share of them in which rounding may rank two moves the other way
_CURE = "export the model to ONNX instead"


def save_opponent(model: Any, path: StrPath, game: str, **rules: Any) -> None:
    """Save a multilayer perceptron as an opponent file, if that makes its moves in real positions.

    Any other network can be an opponent as an ONNX file.

    Args:
        model: A torch module from a batch of observations to a logit for each action, or an SB3
            model with an `MlpPolicy`. It may give a value too, or be compiled, and is left as it
            was.
        path: The file to write. One that is already there is replaced, unless it is a run's.
        game: The game that the model plays.
        **rules: Options of `new_game`. One that is not given is that of an SB3 model's env, or
            else the default, and 13 is a duel. `memory=False` needs no mention: it shows in the
            size of the model's input.
    """
    name, rules = game_name(game), plain(rules)
    model = getattr(model, "_orig_mod", model)  # what `torch.compile` was given
    if not (is_sb3(model) or isinstance(model, nn.Module)):
        raise OpponentError(f"expected a torch module or an SB3 model, not {brief(model)}")
    said, known = rules.pop("memory", None), _rules_of_env(model, name)
    if "decks" in rules and rules["decks"] != known.get("decks"):
        known.pop("pair_limit", None)  # it follows from the decks
    games = list(itertools.islice(_positions(name, known | rules), POSITIONS))
    module, forward, memory = _network_of(model, games[0])
    if said not in (None, memory):
        raise OptionError(f"the model was trained with memory={memory}; leave `memory` out")
    observations, masks = observe(games, memory)
    layers, activation, logits = _trace(module, forward, observations, masks.shape[1])
    training = {"faceup": __version__, "by": type(model).__name__}
    training |= {"steps": model.num_timesteps} if hasattr(model, "num_timesteps") else {}
    file = replace(opponent_file(games[0], layers, activation), training=training)
    with replacing(output_file(path, overwrite=True)) as scratch:
        played = [game.MOVES.index(move) for game, move in write_and_play(file, scratch, games)]
        if (differing := np.mean(played != best_legal(logits, masks))) > NEAR_TIES:
            raise OpponentError(
                f"the file would differ from the model on {differing:.0%} of moves, so it was not "
                f"saved; {_CURE}"
            )


def _network_of(model: Any, game: Game) -> tuple[nn.Module, Any, bool]:
    """The module, a function from observations to its output, and whether it reads memory."""
    if is_sb3(model):
        policy = getattr(model, "policy", model)
        memory = memory_of(policy, game)
        if memory == RECENT or hasattr(policy, "lstm_actor"):
            raise OpponentError(f"an opponent file keeps nothing from move to move; {_CURE}")
        if hasattr(policy.observation_space, "spaces"):
            raise OpponentError(
                "the model reads a dictionary; train it without mask_in_observation"
            )
        if policy is not model:
            require_raw_observations(model)
        return policy, partial(preferences, policy), memory
    if any(isinstance(part, torch.jit.ScriptModule) for part in model.modules()):
        raise OpponentError(f"TorchScript hides a model's layers; pass the original, or {_CURE}")
    inputs = [layer.in_features for layer in model.modules() if isinstance(layer, nn.Linear)]
    sizes = {observation_size(game.state, memory): memory for memory in (False, True)}
    if not (size := next((each for each in inputs if each in sizes), None)):
        wanted = " or ".join(map(str, sorted(sizes, reverse=True)))
        raise OpponentError(
            f"no linear layer of the model takes the {wanted} values that {game.name} shows; "
            "check the game, or export the model to ONNX"
        )
    return model, partial(_called, model), sizes[size]


def _positions(name: str, rules: dict[str, Any]) -> Iterator[Game]:
    """Positions from the first moves of games played at random."""
    choose = random.Random(0).choice
    for seed in itertools.count():
        game = new_game(name, seed=seed, **rules)
        while not game.over and len(game.history) < POSITIONS // 4:
            yield game.copy()
            game.play(choose(game.legal_actions()))


def _rules_of_env(model: Any, name: str) -> dict[str, Any]:
    if (game := game_of_env(model)) is None:
        return dict(game_spec(name).usual)
    if game.name != name:
        raise OpponentError(f"the model's env plays {game.name}, not {name}")
    return dict(game.rules)


class _Call(NamedTuple):
    layer: nn.Linear
    input: torch.Tensor
    output: torch.Tensor


def _called(module: nn.Module, observations: np.ndarray) -> Any:
    return module(torch.from_numpy(observations).to(next(module.parameters())))


def _trace(
    module: nn.Module, forward: Callable[[np.ndarray], Any], observations: np.ndarray, moves: int
) -> tuple[Layers, str, np.ndarray]:
    """Watch a module run. Returns its layers up to the logits, their activation and the logits."""
    if not all(parameter.isfinite().all() for parameter in module.parameters()):
        raise OpponentError("the network's weights are not finite; lower the learning rate")
    calls, output = _watch(module, forward, observations)
    parts = tuple(output.values()) if isinstance(output, dict) else output
    parts = parts if isinstance(parts, tuple | list) else [parts]
    tensors = [getattr(each, "logits", each) for each in parts]  # a distribution has them too
    shape = len(observations), moves
    logits: list[Any] = [each for each in tensors if getattr(each, "shape", None) == shape]
    if not logits:
        raise OpponentError(f"the model must give {moves} logits for each observation")
    for activation in ACTIVATIONS:
        for end in reversed(range(len(calls))):
            if calls[end].layer.out_features == moves and (
                chain := _chain(calls, end, getattr(nn.functional, activation), observations)
            ):
                return [_arrays(layer) for layer in chain], activation, _array(logits[0])
    raise OpponentError(
        "an opponent file holds linear layers that read the observation as it is, with one "
        f"activation of {', '.join(ACTIVATIONS)} between them; {_CURE}"
    )


def _watch(
    module: nn.Module, forward: Callable[[np.ndarray], Any], observations: np.ndarray
) -> tuple[list[_Call], Any]:
    calls: list[_Call] = []

    def note(layer: nn.Linear, inputs: tuple[torch.Tensor], output: torch.Tensor) -> None:
        calls.append(_Call(layer, inputs[0].clone(), output.clone()))  # either may change in place

    modes = {each: each.training for each in module.modules()}
    hooks = [each.register_forward_hook(note) for each in modes if isinstance(each, nn.Linear)]
    try:
        module.eval()
        with torch.no_grad(), torch.compiler.set_stance("force_eager"):  # or hooks may be skipped
            return calls, forward(observations.copy())
    except FaceupError:
        raise
    except Exception as error:
        raise OpponentError(
            f"the model can't be called with observations alone ({type(error).__name__}: {error}); "
            f"pass the part of it that gives the logits, or {_CURE}"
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
