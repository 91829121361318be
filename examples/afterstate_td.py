"""Self-play TD learning with a network of your own, in plain torch.

    python examples/afterstate_td.py
    faceup serve --opponents runs

The network gives the chance that the seat to move wins, from the features of an afterstate: the
position after a move, before any card is turned. The agent makes the move that is worth most.
"""

import argparse

import gymnasium as gym
import numpy as np
import torch
from torch import nn

from faceup.arena import evaluate
from faceup.envs import features
from faceup.training import save_opponent

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--steps", type=int, default=4_000_000)
parser.add_argument("--out", default="runs/td.safetensors")
parser.add_argument("--games", type=int, default=10_000, help="for each final evaluation")
parser.add_argument("--seed", type=int, default=0)
args = parser.parse_args()

ENVS, LEARNING_RATE, EXPLORATION = 256, 3e-3, 0.05

torch.manual_seed(args.seed)
rng = np.random.default_rng(args.seed)
envs = gym.make_vec("faceup/ThirteenSelfPlay-v1", ENVS, reward="win", autoreset_mode="SameStep")
_, info = envs.reset(seed=args.seed * ENVS)
batch = envs.unwrapped  # it has the games themselves, from which afterstates are made

# Any stack of linear layers with ReLU between them can be saved as an opponent.
input_size = features(batch.games, thermometer=True).shape[1]  # type: ignore[attr-defined]
network = nn.Sequential(nn.Linear(input_size, 128), nn.ReLU(), nn.Linear(128, 1), nn.Flatten(0))
optimizer = torch.optim.Adam(network.parameters(), LEARNING_RATE, fused=True)

updates, last_step = args.steps // ENVS, None
for update in range(updates):
    # Value the afterstate of every legal move of every game, for the seat that makes the move.
    games = batch.games  # type: ignore[attr-defined]
    rows, actions = info["action_mask"].nonzero()
    afterstates, movers = games[rows].afterstates(actions), games.seat[rows]
    afterstate_features = torch.from_numpy(features(afterstates, thermometer=True))
    with torch.no_grad():
        chances = network(afterstate_features).sigmoid().numpy()
    chances = np.where(afterstates.seat == movers, chances, 1 - chances)
    results = afterstates.results[np.arange(len(rows)), movers]
    values = np.full(info["action_mask"].shape, -1.0)
    values[rows, actions] = np.where(afterstates.over, results, chances)

    # The last afterstates were worth as much as the best move now is, or as the game's result.
    if last_step:
        last_features, unfinished, ended, won = last_step
        targets = torch.from_numpy(np.where(ended, won, values.max(axis=1))).float()
        loss = nn.functional.binary_cross_entropy_with_logits(
            network(last_features[unfinished]), targets[unfinished]
        )
        optimizer.param_groups[0]["lr"] = LEARNING_RATE * (1 - update / updates)
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()

    # Epsilon-greedy: a game that explores gives its legal moves random values.
    exploring = rng.random((ENVS, 1)) < EXPLORATION
    random_values = info["action_mask"] * (1 + rng.random(values.shape))
    chosen = np.where(exploring, random_values, values).argmax(axis=1)
    taken = actions == chosen[rows]
    _, rewards, terminated, _, info = envs.step(chosen)
    last_step = afterstate_features[taken], ~afterstates.over[taken], terminated, rewards > 0

save_opponent(network, args.out, "thirteen")
print(f"Wrote {args.out} after {updates * ENVS:,} steps.")
for rival in "heuristic", "expert":
    result = evaluate("thirteen", args.out, vs=rival, games=args.games)
    print(f"Against {rival} it wins {result.win_rate:.1%} of {result.games:,} games.")
