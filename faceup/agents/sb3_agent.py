"""A Stable-Baselines3 model as an agent. Whoever has such a model has imported torch already."""

import io
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import lru_cache, partial
from typing import Any

import cloudpickle
import numpy as np

from faceup.agents.base import Policy, PolicyAgent
from faceup.agents.batch_agent import best_legal, function_policy
from faceup.agents.features import versions_for
from faceup.agents.view import View
from faceup.errors import OpponentError, OptionError
from faceup.games import Game, new_game
from faceup.values import brief, combinations

Pick = Callable[[np.ndarray, np.ndarray], np.ndarray]  # from logits and masks to actions


def is_sb3(source: object) -> bool:
    """Whether this is one of SB3's models, or its policy."""
    return hasattr(getattr(source, "policy", source), "obs_to_tensor")


def sampling_agent(model: Any) -> PolicyAgent:
    """It draws each move by the model's probabilities, from NumPy's global generator."""
    if not (is_sb3(model) and hasattr(getattr(model, "policy", model), "get_distribution")):
        raise OptionError(
            "`deterministic=False` needs an SB3 model that gives probabilities, as PPO does, "
            f"not {brief(model)}"
        )
    return sb3_agent(model, _drawn)


def sb3_agent(model: Any, pick: Pick = best_legal) -> PolicyAgent:
    """It makes the useful move that the model rates highest now. Later training changes nothing."""
    import torch

    normalizer = None
    if hasattr(model, "policy"):
        normalizer = model.get_vec_normalize_env()
        if not (normalizer and normalizer.norm_obs):
            require_raw_observations(model)
    policy = getattr(model, "policy", model)
    try:  # torch can't deep-copy a trained one
        torch.save((policy, normalizer), snapshot := io.BytesIO(), pickle_module=cloudpickle)
    except Exception as error:
        raise OpponentError(f"can't copy the model: {error}; wrap it in a BatchAgent") from error
    skip_forced = bool(from_env(model, "skip_forced"))
    find = partial(_policy_for, snapshot.getvalue(), pick, skip_forced)
    agent = PolicyAgent(type(model).__name__, find)
    if game := from_env(model, "game_name"):
        agent.trained_on = new_game(game, seed=0, **combinations(from_env(model, "rules"))[0])
    return agent


def from_env(model: Any, name: str) -> Any:
    """An attribute of the model's env, or None unless it has one of ours."""
    env = model.get_env() if hasattr(model, "get_env") else None
    return env.get_attr(name, 0)[0] if env is not None and env.has_attr("game_name") else None


def view_of(policy: Any, game: Game) -> View:
    """That of the env whose observations the policy reads."""
    views = View.every(game.spec) if getattr(policy.action_space, "n", 0) == len(game.MOVES) else ()
    for view in views:
        if _shapes(view.space()) == _shapes(policy.observation_space):
            if view.features_version and view.features_version not in versions_for([game]):
                raise OpponentError(
                    f"the model reads version {view.features_version} of the features, which is "
                    "not for these rules; train one with move_features=1"
                )
            return view
    raise OpponentError(f"the model's spaces are not those of {game.name}'s env, unwrapped")


def _shapes(space: Any) -> Any:
    if isinstance(space, Mapping):
        return {key: part.shape for key, part in space.items()}
    return space.shape


def preferences(policy: Any, observations: Any) -> Any:
    """A tensor of each action's logit or Q-value, before any mask."""
    tensor, _ = policy.obs_to_tensor(observations)
    if hasattr(policy, "q_net"):
        return policy.q_net(tensor)
    if hasattr(policy, "quantile_net"):
        return policy.quantile_net(tensor).mean(dim=1)
    return policy.get_distribution(tensor).distribution.logits


def require_raw_observations(model: Any) -> None:
    """A model that is shown the env's own observations must have learned from those.

    A loaded model has lost its wrappers, but keeps their space and the last thing that it saw.
    """
    from gymnasium import ObservationWrapper

    space, last = model.observation_space, model._last_obs
    normalizer = model.get_vec_normalize_env()
    if "observation" in getattr(space, "spaces", {}):
        space, last = space["observation"], last and last["observation"]
    if (
        (normalizer and normalizer.norm_obs)
        or np.any(getattr(space, "low", 0) != 0)
        or np.any(getattr(space, "high", 1) != 1)
        or (isinstance(last, np.ndarray) and not 0 <= np.min(last) <= np.max(last) <= 1)
    ):
        raise OpponentError(
            "the model reads normalized or rescaled observations, and would not get them; "
            "train without that wrapper, or with norm_obs=False"
        )
    if model._last_original_obs is not None and last is None and not normalizer:
        raise OpponentError(
            "the model was trained under VecNormalize, and may read normalized observations; "
            "load it with that wrapper, or with no env"
        )
    env = model.get_env()
    if env is not None and env.env_is_wrapped(ObservationWrapper, 0)[0]:
        shown = np.random.default_rng(0).random((8, *space.shape), np.float32)
        seen = [env.env_method("observation", each.copy(), indices=0)[0] for each in shown]
        if np.shape(seen) != shown.shape or not np.allclose(seen, shown):
            raise OpponentError("a wrapper changes the model's observations; train without it")


def _drawn(logits: np.ndarray, masks: np.ndarray) -> np.ndarray:
    return best_legal(logits + np.random.gumbel(size=logits.shape), masks)  # the Gumbel-max trick


def _policy_for(snapshot: bytes, pick: Pick, skip_forced: bool, game: Game) -> Policy:
    policy, act = _loaded(snapshot, pick)
    state = None
    if lstm := getattr(policy, "lstm_actor", None):
        state = np.zeros((2, lstm.num_layers, lstm.hidden_size), np.float32)  # hidden, and cell
    return function_policy(act, replace(view_of(policy, game), skip_forced=skip_forced), state)


@lru_cache(maxsize=1)  # an env whose rules are drawn asks for each set of them in turn
def _loaded(snapshot: bytes, pick: Pick) -> tuple[Any, Callable[..., Any]]:
    import torch

    # On the CPU, since a worker may have no GPU. The bytes are this program's own, not a file's.
    policy, normalizer = torch.load(io.BytesIO(snapshot), "cpu", weights_only=False)
    policy.set_training_mode(False)
    return policy, partial(_act, policy, normalizer, pick)


def _act(
    policy: Any, normalizer: Any, pick: Pick, seen: Any, masks: np.ndarray, states: Any = None
) -> Any:
    import torch

    seen = normalizer.normalize_obs(seen) if normalizer else seen
    with torch.no_grad():
        if states is None:
            return pick(preferences(policy, seen).numpy(force=True), masks)
        # torch has the games third, after hidden or cell, and the layer.
        lstm = tuple(torch.from_numpy(states).to(policy.device).movedim(0, 2).contiguous())
        starts = torch.zeros(len(masks), device=policy.device)
        odds, lstm = policy.get_distribution(policy.obs_to_tensor(seen)[0], lstm, starts)
    actions = pick(odds.distribution.logits.numpy(force=True), masks)
    return actions, torch.stack(lstm).movedim(2, 0)
