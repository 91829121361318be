"""Turning a user's own MaskablePPO model into an opponent file."""

import inspect
import itertools
import random
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from gymnasium import ObservationWrapper, spaces
from stable_baselines3.common.torch_layers import FlattenExtractor
from torch import nn

from faceup import __version__
from faceup.agents.onnx_export import onnx_inputs
from faceup.agents.opponent_file import OpponentFile
from faceup.agents.policy_network import opponent_file
from faceup.errors import OpponentError, OptionError, brief
from faceup.files import StrPath, replacing
from faceup.games import Game, game_name, game_spec, new_game
from faceup.games.encoding import observation_size
from faceup.training.saving import write_and_play
from faceup.values import plain

POSITIONS = 200  # on which a file is checked against its model
NEAR_TIES = 0.02  # the share of them in which rounding may rank two moves the other way

# By `repr`, so that a slope or an approximation of the user's own is not mistaken for the default.
_ACTIVATIONS = {
    repr(nn.ReLU()): "relu",
    repr(nn.Tanh()): "tanh",
    repr(nn.LeakyReLU()): "leaky_relu",
    repr(nn.ELU()): "elu",
    repr(nn.Sigmoid()): "sigmoid",
    repr(nn.SiLU()): "silu",
    repr(nn.GELU()): "gelu",
}


def save_opponent(model: Any, path: StrPath, game: str, **rules: Any) -> None:
    """Save an SB3 model as an opponent file.

    The file is put in place only if it makes the model's moves in real positions. A model that
    reads normalized or otherwise changed observations is refused.

    Args:
        model: A `MaskablePPO` model with an `MlpPolicy`.
        path: The file to write. One that is already there is replaced.
        game: The game that the model plays.
        **rules: Options of `new_game`. One that is not given is that of the model's env. With no
            env it is the default, and 13 is a duel. `memory=False` needs no mention: it shows in
            the size of the model's observation.
    """
    name = game_name(game)
    if not hasattr(getattr(model, "policy", None), "mlp_extractor"):
        raise OpponentError(f"expected a MaskablePPO model with an MlpPolicy, not {brief(model)}")
    rules = plain(rules)
    memory, known = rules.pop("memory", None), _rules_of_env(model, name)
    if "decks" in rules and rules["decks"] != known.get("decks"):
        known.pop("pair_limit", None)  # it follows from the decks
    file = _opponent_from(model.policy, new_game(name, seed=0, **known | rules))
    if memory not in (None, file.architecture["memory"]):
        raise OptionError(f"the model was trained with memory={not memory}; leave `memory` out")
    training = {"faceup": __version__, "by": type(model).__name__, "steps": model.num_timesteps}
    games = list(itertools.islice(_positions(name, known | rules), POSITIONS))
    inputs = [onnx_inputs(file, game) for game in games]
    observations, masks = (
        np.concatenate([each[key] for each in inputs]) for key in ("observation", "action_mask")
    )
    _require_raw_observations(model, observations)
    wanted = _moves_of(model, observations, masks)
    with replacing(path) as scratch:
        played = write_and_play(replace(file, training=training), scratch, games)
        differing = np.mean([game.MOVES.index(move) for game, move in played] != wanted)
        if differing > NEAR_TIES:
            raise OpponentError(
                f"the file would differ from the model on {differing:.0%} of moves, so it was not "
                "saved; use a stock MlpPolicy"
            )


def _positions(name: str, rules: dict[str, Any]) -> Iterator[Game]:
    """Positions from the first moves of games played at random."""
    choose = random.Random(0).choice
    for seed in itertools.count():
        game = new_game(name, seed=seed, **rules)
        while not game.over and len(game.history) < POSITIONS // 4:
            yield game.copy()
            game.play(choose(game.legal_actions()))


def _moves_of(model: Any, observations: np.ndarray, masks: np.ndarray) -> np.ndarray:
    if "action_masks" in inspect.signature(model.predict).parameters:
        return np.array(model.predict(observations, deterministic=True, action_masks=masks)[0])
    chances = model.policy.get_distribution(model.policy.obs_to_tensor(observations)[0])
    logits = chances.distribution.logits.numpy(force=True)
    return np.array(np.where(masks, logits, -np.inf).argmax(axis=1))


def _require_raw_observations(model: Any, observations: np.ndarray) -> None:
    """A file gets the env's own observations, so its model must have learned from those.

    A loaded model has lost its wrappers, but keeps their space and the last thing that it saw.
    """
    space, last, normalizer = (
        model.observation_space,
        model._last_obs,
        model.get_vec_normalize_env(),
    )
    if (
        (normalizer and normalizer.norm_obs)
        or (space.low != 0).any()
        or (space.high != 1).any()
        or (last is not None and not 0 <= np.min(last) <= np.max(last) <= 1)
    ):
        raise OpponentError(
            "the model reads normalized or rescaled observations, which an opponent file can't; "
            "train without that wrapper, or with norm_obs=False"
        )
    if model._last_original_obs is not None and last is None and not normalizer:
        raise OpponentError(
            "the model was trained under VecNormalize, and may read normalized observations; "
            "load it with that wrapper, or with no env"
        )
    env = model.get_env()
    if env is not None and env.env_is_wrapped(ObservationWrapper, 0)[0]:
        seen = [env.env_method("observation", each.copy(), indices=0)[0] for each in observations]
        if not np.allclose(seen, observations):
            raise OpponentError(
                "a wrapper changes the model's observations, which an opponent file can't; "
                "train without it"
            )


def _opponent_from(policy: Any, game: Game) -> OpponentFile:
    """A copy of the part of an SB3 policy that chooses moves."""
    shapes = [(observation_size(game.state, memory),) for memory in (True, False)]
    moves = spaces.Discrete(len(game.MOVES))
    if policy.observation_space.shape not in shapes or policy.action_space != moves:
        raise OpponentError(f"the model's spaces are not those of {game.name}'s env, unwrapped")
    if type(policy.pi_features_extractor) is not FlattenExtractor:
        raise OpponentError("an opponent file can't hold a features extractor; use the default")
    modules = [*policy.mlp_extractor.policy_net, policy.action_net]
    layers, between = modules[::2], {repr(module) for module in modules[1::2]} or {repr(nn.ReLU())}
    activation = _ACTIVATIONS.get(between.pop())
    if between or not activation or any(type(layer) is not nn.Linear for layer in layers):
        known = ", ".join(_ACTIVATIONS.values())
        raise OpponentError(f"an opponent file holds linear layers with one activation of {known}")
    arrays = [[part.numpy(force=True) for part in layer.parameters()] for layer in layers]
    return opponent_file(game, arrays, activation)


def _rules_of_env(model: Any, name: str) -> dict[str, Any]:
    env = model.get_env()
    if env is None or not env.has_attr("game_name"):
        return dict(game_spec(name).usual)
    if (trained := env.get_attr("game_name", 0)[0]) != name:
        raise OpponentError(f"the model's env plays {trained}, not {name}")
    return dict(env.get_attr("rules", 0)[0])
