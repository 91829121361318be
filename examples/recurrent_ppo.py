"""Masked recurrent PPO for the memory task, in plain torch.

    python examples/recurrent_ppo.py

The discards lie face down, and each observation shows only the cards that have just gone there. So
the network must count them itself. sb3-contrib's `RecurrentPPO` takes no mask, and moves illegally.
"""

import argparse

import gymnasium as gym
import numpy as np
import torch
from torch import Tensor, nn

from faceup.agents import BatchAgent
from faceup.arena import evaluate

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--steps", type=int, default=10_000_000)
parser.add_argument("--games", type=int, default=10_000, help="for the final evaluation")
parser.add_argument("--seed", type=int, default=0)
args = parser.parse_args()

TASK, OBSERVATION_SIZE, ACTIONS, MEMORY = "faceup/ThirteenMemory-v1", 127, 110, 64
ENVS, ROLLOUT, BATCH_ENVS = 512, 16, 64
LEARNING_RATE, GAE_LAMBDA, CLIP, ENTROPY = 3e-3, 0.8, 0.2, 0.02


class ActorCritic(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.encoder = nn.Sequential(nn.Linear(OBSERVATION_SIZE, 128), nn.ReLU())
        self.memory = nn.GRUCell(128, MEMORY)
        self.head = nn.Linear(128 + MEMORY, ACTIONS + 1)

    def forward(
        self, observation: Tensor, masks: Tensor, memories: Tensor
    ) -> tuple[Tensor, Tensor, Tensor]:
        """One step: each action's log probability, the value, and the new memories."""
        encoded = self.encoder(observation)
        memories = self.memory(encoded, memories)
        outputs = self.head(torch.cat([encoded, memories], dim=1))
        logits = outputs[:, :ACTIONS].masked_fill(~masks, -1e9)
        return logits.log_softmax(1), outputs[:, ACTIONS], memories


def sample(log_probs: Tensor) -> Tensor:
    """An action for each row, by the Gumbel-max trick, which is quicker than `multinomial`."""
    gumbel = -torch.empty_like(log_probs).exponential_().log()
    return (log_probs + gumbel).argmax(1, keepdim=True)


torch.manual_seed(args.seed)
network = ActorCritic()
optimizer = torch.optim.Adam(network.parameters(), LEARNING_RATE, fused=True)
envs = gym.make_vec(TASK, ENVS, autoreset_mode="SameStep")
observation, info = envs.reset(seed=args.seed * ENVS)
memories = torch.zeros(ENVS, MEMORY)

observations = torch.empty(ROLLOUT, ENVS, OBSERVATION_SIZE)
masks = torch.empty(ROLLOUT, ENVS, ACTIONS, dtype=torch.bool)
actions = torch.empty(ROLLOUT, ENVS, 1, dtype=torch.long)
old_log_probs, rewards, not_done, advantages = torch.empty(4, ROLLOUT, ENVS)
values = torch.empty(ROLLOUT + 1, ENVS)

rollouts = args.steps // (ROLLOUT * ENVS)
for rollout in range(rollouts):
    # Play. A game that ends leaves no memory for the next.
    first_memories = memories
    with torch.no_grad():
        for t in range(ROLLOUT):
            observations[t] = torch.from_numpy(observation)
            masks[t] = torch.from_numpy(info["action_mask"])
            log_probs, values[t], memories = network(observations[t], masks[t], memories)
            actions[t] = sample(log_probs)
            old_log_probs[t] = log_probs.gather(1, actions[t])[:, 0]
            observation, reward, terminated, _, info = envs.step(actions[t, :, 0].numpy())
            rewards[t], not_done[t] = torch.from_numpy(reward), torch.from_numpy(~terminated)
            memories = memories * not_done[t, :, None]
        values[ROLLOUT] = network(torch.from_numpy(observation), masks[-1], memories)[1]

    # Generalized advantage estimation, with no discount.
    advantage = torch.zeros(ENVS)
    for t in reversed(range(ROLLOUT)):
        td_error = rewards[t] + not_done[t] * values[t + 1] - values[t]
        advantages[t] = advantage = td_error + GAE_LAMBDA * not_done[t] * advantage
    returns = advantages + values[:ROLLOUT]

    # A minibatch is the whole rollout of some games, run again from their first memories.
    optimizer.param_groups[0]["lr"] = LEARNING_RATE * (1 - rollout / rollouts)
    for games in torch.randperm(ENVS).split(BATCH_ENVS):
        memory, steps = first_memories[games], []
        for t in range(ROLLOUT):
            log_probs, value, memory = network(observations[t, games], masks[t, games], memory)
            memory = memory * not_done[t, games, None]
            steps.append((log_probs, value))
        log_probs, value = map(torch.stack, zip(*steps, strict=True))
        ratio = (log_probs.gather(2, actions[:, games])[..., 0] - old_log_probs[:, games]).exp()
        advantage = (advantages[:, games] - advantages.mean()) / (advantages.std() + 1e-8)
        objective = torch.min(ratio * advantage, ratio.clamp(1 - CLIP, 1 + CLIP) * advantage).mean()
        entropy = -(log_probs.softmax(2) * log_probs).sum(2).mean()
        loss = (value - returns[:, games]).square().mean() - objective - ENTROPY * entropy
        optimizer.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimizer.step()


@torch.no_grad()
def act(observations: np.ndarray, masks: np.ndarray, memories: np.ndarray) -> tuple[Tensor, Tensor]:
    log_probs, _, new_memories = network(*map(torch.from_numpy, (observations, masks, memories)))
    return log_probs.argmax(1), new_memories


# The evaluation keeps a memory for each game, and shows the agent what the task's env would.
agent = BatchAgent(act, initial_state=np.zeros(MEMORY, np.float32))
result = evaluate(TASK, agent, games=args.games)
print(f"Against heuristic it wins {result.win_rate:.1%} of {result.games:,} games.")
print(f"Its normalised score is {result.normalized_score:.2f}.")
