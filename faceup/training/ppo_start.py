"""Starting PPO as another agent: from its very weights where they fit, and else by imitation."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np
import torch
from torch import nn

from faceup.agents import Policy
from faceup.agents.valuation import appraise_candidates
from faceup.agents.value_network import ValuePolicy
from faceup.games.rng import derive
from faceup.training.checkpoint import Tensors

if TYPE_CHECKING:
    from sb3_contrib import MaskablePPO

IMITATION_RATE = 0.02
OWN_MOVES = 0.2  # the pupil's share, so that it also learns what to do after its mistakes
TEMPERATURE = 0.02  # a move that is worth this much less is wanted a third as much
CRITIC_ROUNDS = 16
_MEMORY = 0.7  # the weight that a round's targets keep in the next, since they bootstrap


def take_weights(model: "MaskablePPO", teacher: Policy, tensors: Tensors, seed: int) -> None:
    """Load an opponent file's layers. It has no critic, so one is fitted on top of them."""
    network: Any = model.policy.network
    *trunk, head = network.layers
    with torch.no_grad():
        for number, layer in enumerate(network.layers):
            for part, parameter in layer.named_parameters():
                given = torch.tensor(tensors[f"layers.{number}.{part}"], dtype=torch.float32)
                # A move's own unit counts half in its logit, and its words start at nothing.
                parameter.zero_()[: len(given)] = 2 * given if layer is head else given
        inputs = torch.zeros(head.in_features + 1, head.in_features + 1, dtype=torch.float64)
        wanted = torch.zeros(head.in_features + 1, dtype=torch.float64)
        for _ in _lessons(model, teacher, CRITIC_ROUNDS, seed):
            (samples,) = model.rollout_buffer.get()
            units = samples.observations
            for layer in trunk:
                units = layer(units).relu_()
            units = nn.functional.pad(units, (0, 1), value=1).cpu().double()
            inputs = _MEMORY * inputs + units.T @ units
            wanted = _MEMORY * wanted + units.T @ samples.returns.cpu().double()
            critic = torch.linalg.solve(inputs + torch.eye(len(wanted)), wanted).float()
            head.weight[-1], head.bias[-1] = critic[:-1], critic[-1]


def imitate(model: Any, teacher: Policy, steps: int, seed: int) -> None:
    """Learn to make the teacher's moves, and to value its games, for about so many steps."""
    rounds, optimizer = -(-steps // (model.n_steps * model.n_envs)), model.policy.optimizer
    for progress, taught in _lessons(model, teacher, rounds, seed):
        optimizer.param_groups[0]["lr"] = IMITATION_RATE * min(1, 2 - 2 * progress)
        buffer = model.rollout_buffer
        arrays = buffer.observations, buffer.action_masks, buffer.returns, taught
        tensors = [torch.from_numpy(array).flatten(0, 1).to(model.device) for array in arrays]
        for rows in torch.randperm(len(tensors[0])).split(model.batch_size):
            seen, masks, returns, wanted = (tensor[rows] for tensor in tensors)
            logits, values = model.policy.masked_forward(seen, masks)
            error = nn.functional.mse_loss(values.flatten(), returns)
            unlike = -(wanted * logits.log_softmax(1)).sum() / wanted.sum()
            torch.autograd.backward(unlike + model.vf_coef * error)
            optimizer.step()


def _lessons(
    model: Any, teacher: Policy, rounds: int, seed: int
) -> Iterator[tuple[float, np.ndarray]]:
    """Fill the buffer round after round. Yields the share done, and what the teacher would do."""
    batch, buffer = model.env.batch, model.rollout_buffer
    chance = np.random.default_rng(derive(seed, -1))
    taught = np.empty(buffer.action_masks.shape, np.float32)
    for number in range(rounds):
        buffer.reset()
        for weights in taught:
            seen, masks, starts = model._last_obs, batch.action_masks(), model._last_episode_starts
            with torch.no_grad():
                own, values, logs = model.policy(torch.tensor(seen).to(model.device), False, masks)
            actions = _ask(teacher, batch.core.states, chance, weights)
            actions = np.where(chance.random(len(actions)) < OWN_MOVES, own.cpu().numpy(), actions)
            model._last_obs, rewards, model._last_episode_starts, *_ = batch.step(actions)
            buffer.add(seen, actions, rewards, starts, values, logs, action_masks=masks)
        with torch.no_grad():
            last = model.policy.predict_values(torch.tensor(model._last_obs).to(model.device))
        buffer.compute_returns_and_advantage(last, model._last_episode_starts)
        yield number / rounds, taught


def _ask(
    teacher: Policy, states: np.ndarray, chance: np.random.Generator, weights: np.ndarray
) -> np.ndarray:
    """The teacher's actions. `weights` gets how much it wants each move of each game."""
    if not isinstance(teacher, ValuePolicy):
        actions = teacher.act(states, chance.integers(1 << 62, size=len(states)))
        weights[:] = np.arange(weights.shape[1]) == actions[:, None]
        return actions
    # Most choices are near ties, which no pupil could copy. Values say which ones matter.
    values = np.full(weights.shape, np.nan, np.float32)
    appraise_candidates(states, teacher.network, values)
    losses = np.fmax.reduce(values, axis=1, keepdims=True) - values
    odds = np.nan_to_num(np.exp(-losses / TEMPERATURE))
    stakes = np.fmax.reduce(losses, axis=1, keepdims=True) + TEMPERATURE
    weights[:] = odds * (stakes / odds.sum(axis=1, keepdims=True))
    return np.array(odds.argmax(axis=1))
