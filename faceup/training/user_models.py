"""Turning a user's own network into an opponent file."""

import itertools
import random
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import torch
from torch import nn

from faceup import __version__
from faceup.agents import mlp
from faceup.agents.batch_agent import best_legal
from faceup.agents.features import FEATURES, describe_states, feature_versions, versions_for
from faceup.agents.opponent_file import AFTERSTATE_POLICY, AFTERSTATE_VALUE, OpponentFile, rules_of
from faceup.agents.policy_network import opponent_file
from faceup.agents.sb3_agent import from_env, is_sb3, preferences, require_raw_observations, view_of
from faceup.agents.valuation import OUTPUTS, hopeful_moves
from faceup.agents.value_network import afterstate_file, thermometer_inputs
from faceup.agents.view import View
from faceup.envs.move_network import MoveNetwork
from faceup.errors import OpponentError, OptionError
from faceup.files import StrPath, replacing
from faceup.games import Game, game_name, game_spec, new_game
from faceup.games.array import states_of
from faceup.games.encoding import RECENT
from faceup.games.kernels import listed
from faceup.outputs import output_file
from faceup.training.run_folder import write_and_play
from faceup.training.tracing import CURE, call_with_array, trace
from faceup.values import brief, combinations, plain

POSITIONS = 200  # on which a file is checked against its model
NEAR_TIES = 0.02  # the share of them in which rounding may rank two moves the other way
_UNLIKELY = -50.0  # the logit of an output that a user's value network lacks

Converted = tuple[OpponentFile, np.ndarray | None]
"""A file, and unless it values positions, the action that its model takes in each position."""


def save_opponent(model: Any, path: StrPath, game: str, **rules: Any) -> None:
    """Save a multilayer perceptron as an opponent file, if that makes its moves in real positions.

    Any other network can be an opponent as an ONNX file.

    Args:
        model: An SB3 model with an `MlpPolicy` or a `MovePolicy`; or a torch module from a batch of
            observations to a logit for each action, and perhaps a value; or a value network with
            ReLU, from `features(games, thermometer=True)` to one logit of the chance that the seat
            to move wins, or to a logit for each seat from that one on. It may be compiled, and is
            left as it was.
        path: The file to write. One that is already there is replaced, unless it is a run's.
        game: The game that the model plays.
        **rules: Options of `new_game`, or lists of them. One that is not given is that of an SB3
            model's env, or else the default, and 13 is a duel. A model that reads the slice
            `rules` is saved for one set of them. `memory=False` needs no mention: it shows in the
            size of the model's input.
    """
    name, rules = game_name(game), plain(rules)
    model = getattr(model, "_orig_mod", model)  # what `torch.compile` was given
    if not (is_sb3(model) or isinstance(model, nn.Module)):
        raise OpponentError(f"expected a torch module or an SB3 model, not {brief(model)}")
    memory, env_rules = rules.pop("memory", None), _rules_of_env(model, name)
    if "decks" in rules and rules["decks"] != env_rules.get("decks"):
        env_rules.pop("pair_limit", None)  # it follows from the decks
    games = [new_game(name, seed=0, **each) for each in combinations(env_rules | rules)]
    positions = list(itertools.islice(_positions(games), POSITIONS))
    view = _view_of_sb3(model, games) if is_sb3(model) else _view_of_module(model, games)
    if memory not in (None, view.memory):
        raise OptionError(f"the model was trained with memory={view.memory}; leave `memory` out")
    convert = _policy_file
    if view.features_version:
        convert = _move_policy_file if is_sb3(model) else _value_file
    file, actions = convert(model, view, games, positions)
    training = {"faceup": __version__, "by": type(model).__name__}
    training |= {"steps": model.num_timesteps} if hasattr(model, "num_timesteps") else {}
    with replacing(output_file(path, overwrite=True)) as scratch:
        moves = write_and_play(replace(file, training=training), scratch, positions)
        played = [game.MOVES.index(move) for game, move in moves]
        if actions is not None and (differing := np.mean(played != actions)) > NEAR_TIES:
            raise OpponentError(
                f"the file would differ from the model on {differing:.0%} of moves, so it was not "
                f"saved; {CURE}"
            )


def _rules_of_env(model: Any, name: str) -> dict[str, Any]:
    if (own := from_env(model, "game_name")) is None:
        return dict(game_spec(name).usual)
    if own != name:
        raise OpponentError(f"the model's env plays {own}, not {name}")
    return dict(from_env(model, "rules"))


def _positions(games: Sequence[Game]) -> Iterator[Game]:
    """Positions from the first moves of games played at random, by the rules of these."""
    choose = random.Random(0).choice
    for seed, like in enumerate(itertools.cycle(games)):
        game = new_game(like.name, seed=seed, **like.rules)
        while not game.over and len(game.history) < POSITIONS // 4:
            yield game.copy()
            game.play(choose(game.legal_actions()))


# What a model reads


def _view_of_sb3(model: Any, games: Sequence[Game]) -> View:
    policy = getattr(model, "policy", model)
    view, *_ = [view_of(policy, game) for game in games]  # any of them may not fit it
    if view.memory == RECENT or hasattr(policy, "lstm_actor"):
        raise OpponentError(f"an opponent file keeps nothing from move to move; {CURE}")
    if view.keys and not isinstance(getattr(policy, "network", None), MoveNetwork):
        cure = "use MovePolicy" if view.features_version else "train it without mask_in_observation"
        raise OpponentError(f"the model reads a dictionary; {cure}")
    if policy is not model:
        require_raw_observations(model)
    return view


def _view_of_module(model: nn.Module, games: Sequence[Game]) -> View:
    if any(isinstance(part, torch.jit.ScriptModule) for part in model.modules()):
        raise OpponentError(f"TorchScript hides a model's layers; pass the original, or {CURE}")
    spec = games[0].spec
    views: dict[int, View] = {}
    for view in View.every(spec):
        if view.memory != RECENT and not view.keys:
            views.setdefault(view.size, view)
    for version in versions_for(games) if spec.name in FEATURES else ():
        inputs = int(feature_versions(spec.name)[version].LEVELS.sum())
        views.setdefault(inputs, View(spec, features_version=version))
    for layer in model.modules():
        if isinstance(layer, nn.Linear) and layer.in_features in views:
            return views[layer.in_features]
    raise OpponentError(
        f"no linear layer of the model takes the {View(spec).size} or {View(spec, False).size} "
        f"values that {spec.name} shows, or its features for these rules as thermometers; check "
        f"the game, or {CURE}"
    )


# A file of each kind


def _policy_file(
    model: Any, view: View, games: Sequence[Game], positions: Sequence[Game]
) -> Converted:
    observations, masks = view.of(states_of(positions))
    module = getattr(model, "policy", model) if is_sb3(model) else model
    forward = partial(preferences if is_sb3(model) else call_with_array, module)
    ((weight, bias), *later), activation, logits = trace(
        module, forward, observations, len(masks[0])
    )
    if view.show_rules:
        if varied := [rule for rule, values in rules_of(*games).items() if values[1:]]:
            raise OptionError(f"a file has no inputs for the rules; give one value of {varied[0]}")
        at = view.slices["rules"]  # under one set of rules these inputs are a bias
        weight, bias = weight[:, : at.start], bias + weight[:, at] @ observations[0, at]
    file = opponent_file(games[0], [(weight, bias), *later], activation)
    return replace(file, rules=rules_of(*games)), best_legal(logits, masks)


def _move_policy_file(
    model: Any, view: View, games: Sequence[Game], positions: Sequence[Game]
) -> Converted:
    policy = getattr(model, "policy", model)
    file = afterstate_file(AFTERSTATE_POLICY, games, policy.network.tensors())
    observations, masks = view.of(states_of(positions))
    masks.fill(False)  # a file makes no move that is proved lost
    for mask, game in zip(masks, positions, strict=True):
        mask[listed(hopeful_moves, game.state, view.features.tables())] = True
    with torch.no_grad():
        return file, best_legal(preferences(policy, observations).numpy(force=True), masks)


def _value_file(
    model: Any, view: View, games: Sequence[Game], positions: Sequence[Game]
) -> Converted:
    levels = describe_states(states_of(positions), view.features)
    inputs = thermometer_inputs(levels, view.features.LEVELS).astype(np.float32)
    outputs = [each.out_features for each in model.modules() if isinstance(each, nn.Linear)][-1]
    players = max(game.players for game in games)
    if not (players <= outputs <= OUTPUTS or (outputs, players) == (1, 2)):
        raise OpponentError(f"a value network must end in a logit for each of the {players} seats")
    layers, activation, logits = trace(model, partial(call_with_array, model), inputs, outputs)
    *hidden, (weight, bias) = layers
    if activation != "relu":
        raise OpponentError(f"a value network must have ReLU between its layers; {CURE}")
    added = np.full(OUTPUTS - outputs, _UNLIKELY)
    if outputs == 1:  # the rest of the chance is the other player's, or nobody's
        added[0 if players == 2 else -1] = 0
    last = np.pad(weight, ((0, len(added)), (0, 0))), np.append(bias, added)
    for own, own_bias in hidden:
        inputs = (inputs @ own.T + own_bias).clip(0)
    if not np.allclose(inputs @ weight.T + bias, logits, atol=0.01):
        raise OpponentError("a value network must return its last layer's logits as they are")
    return afterstate_file(AFTERSTATE_VALUE, games, mlp.named([*hidden, last])), None
