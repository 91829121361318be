"""Self-play PPO in plain torch.

    python examples/self_play_ppo.py --minutes 10
    faceup serve --opponents runs

One network plays both seats, and reads the plain observation.
"""

import argparse
import time

import gymnasium as gym
import numpy as np
import torch
from torch import nn

from faceup.arena import evaluate
from faceup.training import save_opponent

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--minutes", type=float, default=10)
parser.add_argument("--out", default="runs/self-play.safetensors")
parser.add_argument("--games", type=int, default=10_000, help="for each final evaluation")
parser.add_argument("--seed", type=int, default=0)
args = parser.parse_args()

ENVS, ROLLOUT, BATCH = 1024, 32, 2048
LEARNING_RATE, GAE_LAMBDA, CLIP, ENTROPY = 2e-3, 0.8, 0.2, 0.06

torch.manual_seed(args.seed)
envs = gym.make_vec("faceup/ThirteenSelfPlay-v1", ENVS, reward="win", autoreset_mode="SameStep")


class ActorCritic(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.body = nn.Sequential(nn.Linear(208, 256), nn.ReLU(), nn.Linear(256, 128), nn.ReLU())
        self.actor, self.critic = nn.Linear(128, 110), nn.Linear(128, 1)

    def forward(self, observations: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        hidden = self.body(observations)
        return self.actor(hidden), self.critic(hidden)[:, 0]


def log_policy(logits: torch.Tensor, masks: torch.Tensor) -> torch.Tensor:
    return logits.masked_fill(~masks, -1e9).log_softmax(1)


def sample(log_probs: torch.Tensor) -> torch.Tensor:
    """An action for each row, by the Gumbel-max trick, which is quicker than `multinomial`."""
    gumbel = -torch.empty_like(log_probs).exponential_().log()
    return (log_probs + gumbel).argmax(1, keepdim=True)


network = ActorCritic()
optimizer = torch.optim.Adam(network.parameters(), LEARNING_RATE, fused=True)
observations, masks = torch.empty(ROLLOUT, ENVS, 208), torch.empty(ROLLOUT, ENVS, 110).bool()
actions = torch.empty(ROLLOUT, ENVS, 1).long()
old_log_probs, rewards, signs, advantages = torch.empty(4, ROLLOUT, ENVS)
values = torch.empty(ROLLOUT + 1, ENVS)

observation, info = envs.reset(seed=args.seed * ENVS)
start, steps = time.monotonic(), 0
while (progress := (time.monotonic() - start) / (60 * args.minutes)) < 1:
    # Play. The one network moves for whichever seat is to move in each game.
    with torch.no_grad():
        for t in range(ROLLOUT):
            observations[t] = torch.from_numpy(observation)
            masks[t] = torch.from_numpy(info["action_mask"])
            logits, values[t] = network(observations[t])
            log_probs = log_policy(logits, masks[t])
            actions[t] = sample(log_probs)
            old_log_probs[t] = log_probs.gather(1, actions[t])[:, 0]
            mover = info["seat"]
            observation, reward, terminated, _, info = envs.step(actions[t, :, 0].numpy())
            # The next value is the next mover's. So it counts against this one if that is the
            # other seat, and not at all once the game is over.
            sign = np.where(info["seat"] == mover, 1, -1) * ~terminated
            rewards[t], signs[t] = torch.from_numpy(reward), torch.from_numpy(sign)
        values[ROLLOUT] = network(torch.from_numpy(observation))[1]
    steps += ROLLOUT * ENVS

    # Generalized advantage estimation, with no discount.
    advantage = torch.zeros(ENVS)
    for t in reversed(range(ROLLOUT)):
        td_error = rewards[t] + signs[t] * values[t + 1] - values[t]
        advantages[t] = advantage = td_error + GAE_LAMBDA * signs[t] * advantage
    returns = advantages + values[:ROLLOUT]

    # One pass of the clipped update. Steps are cheap, so none is used twice.
    optimizer.param_groups[0]["lr"] = LEARNING_RATE * (1 - progress)
    for batch in torch.randperm(ROLLOUT * ENVS).split(BATCH):
        inputs, mask, action, old_log_prob, advantage, target = (
            each.flatten(0, 1)[batch]
            for each in (observations, masks, actions, old_log_probs, advantages, returns)
        )
        logits, value = network(inputs)
        log_probs = log_policy(logits, mask)
        ratio = (log_probs.gather(1, action)[:, 0] - old_log_prob).exp()
        advantage = (advantage - advantage.mean()) / (advantage.std() + 1e-8)
        objective = torch.min(ratio * advantage, ratio.clamp(1 - CLIP, 1 + CLIP) * advantage).mean()
        entropy = -(log_probs.exp() * log_probs).sum(1).mean()
        loss = (value - target).square().mean() - objective - ENTROPY * entropy
        optimizer.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimizer.step()
    if steps % (30 * ROLLOUT * ENVS) == 0:
        print(f"{progress:4.0%} {steps:>12,} steps, entropy {entropy:.2f}", flush=True)

save_opponent(network, args.out, "thirteen")
print(f"Wrote {args.out} after {steps:,} steps.")
for baseline in "random", "greedy", "heuristic":
    result = evaluate("thirteen", args.out, vs=baseline, games=args.games)
    print(f"Against {baseline} it wins {result.win_rate:.1%} of {result.games:,} games.")
