"""Turning a user's own MaskablePPO model into an opponent file."""

from dataclasses import replace
from typing import Any

from gymnasium import spaces
from stable_baselines3.common.torch_layers import FlattenExtractor
from torch import nn

from faceup import __version__
from faceup.agents.opponent_file import OpponentFile
from faceup.agents.policy_network import opponent_file
from faceup.errors import OpponentError, OptionError, brief
from faceup.files import StrPath
from faceup.games import Game, game_name, game_spec, new_game
from faceup.games.encoding import observation_size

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
    if model.get_vec_normalize_env() and model.get_vec_normalize_env().norm_obs:
        raise OpponentError("the model reads normalized observations; train with norm_obs=False")
    memory, known = rules.pop("memory", None), _rules_of_env(model, name)
    if "decks" in rules and rules["decks"] != known.get("decks"):
        known.pop("pair_limit", None)  # it follows from the decks
    file = _opponent_from(model.policy, new_game(name, seed=0, **known | rules))
    if memory not in (None, file.architecture["memory"]):
        raise OptionError(f"the model was trained with memory={not memory}; leave `memory` out")
    training = {"faceup": __version__, "by": type(model).__name__, "steps": model.num_timesteps}
    replace(file, training=training).write(path)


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
