"""Behaviour cloning of `expert`, in plain torch.

    faceup dataset thirteen expert --games 10000 --out runs/expert.npz
    python examples/clone_expert.py runs/expert.npz

The network learns to prefer the moves that `expert` values most.
"""

import argparse

import numpy as np
import torch
from torch import nn

from faceup.agents import BatchAgent
from faceup.arena import evaluate
from faceup.training import save_opponent

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("dataset")
parser.add_argument("--epochs", type=int, default=8)
parser.add_argument("--games", type=int, default=4000, help="for the evaluation")
parser.add_argument("--out", default="runs/clone.safetensors")
args = parser.parse_args()

with np.load(args.dataset) as data:
    has_choice = data["action_masks"].sum(axis=1) > 1  # a forced move teaches nothing
    observations, masks, values = (
        torch.from_numpy(data[key][has_choice])
        for key in ("observations", "action_masks", "values")
    )

# Many moves are nearly as good as the best, so their values teach more than the move made would.
TEMPERATURE = 0.02
targets = (values.nan_to_num(-torch.inf) / TEMPERATURE).softmax(1)

torch.manual_seed(0)
network = nn.Sequential(
    nn.Linear(208, 256), nn.ReLU(), nn.Linear(256, 128), nn.ReLU(), nn.Linear(128, 110)
)
optimizer = torch.optim.Adam(network.parameters(), 2e-3)
schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimizer, args.epochs)
for epoch in range(1, args.epochs + 1):
    losses = []
    for batch in torch.randperm(len(observations)).split(256):
        logits = network(observations[batch]).masked_fill(~masks[batch], -1e9)
        loss = nn.functional.cross_entropy(logits, targets[batch])
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        losses.append(loss.item())
    schedule.step()
    print(f"Epoch {epoch}: loss {np.mean(losses):.3f}")


@torch.no_grad()
def clone(observations: np.ndarray, masks: np.ndarray) -> torch.Tensor:
    logits: torch.Tensor = network(torch.from_numpy(observations))
    return logits.masked_fill(~torch.from_numpy(masks), -torch.inf).argmax(1)


result = evaluate("thirteen", BatchAgent(clone), vs="heuristic", games=args.games)
print(f"Against heuristic it wins {result.win_rate:.1%} of {result.games:,} games.")
save_opponent(network, args.out, "thirteen")
