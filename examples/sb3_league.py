"""Stable-Baselines3 against a league of its own snapshots.

    python examples/sb3_league.py --steps 2000000
    tensorboard --logdir runs/league

`rollout/success_rate` is the win rate in the league, and `eval/` has those against the baselines.
"""

import argparse
from pathlib import Path

from sb3_contrib import MaskablePPO

from faceup.arena import evaluate
from faceup.envs.sb3 import make_vec_env
from faceup.training import save_opponent

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--steps", type=int, default=2_000_000)
parser.add_argument("--generations", type=int, default=10)
parser.add_argument("--games", type=int, default=2000, help="for each evaluation")
parser.add_argument("--out", type=Path, default=Path("runs/league"))
args = parser.parse_args()

env = make_vec_env("faceup/ThirteenDuel-v1", 256, seed=0, opponent="random", reward="win")
model = MaskablePPO(
    "MlpPolicy",
    env,
    n_steps=16,
    batch_size=1024,
    n_epochs=2,
    learning_rate=1e-3,
    gamma=1.0,
    gae_lambda=0.8,
    ent_coef=0.02,
    policy_kwargs={"net_arch": [128, 128]},
    tensorboard_log=str(args.out),
    seed=0,
)

league: list[tuple[str | Path, float]] = [("random", 1)]
for generation in range(1, args.generations + 1):
    model.learn(args.steps // args.generations, reset_num_timesteps=False)

    # A file does not change as the model learns on, and it moves in compiled code.
    snapshot = args.out / f"generation-{generation}.safetensors"
    save_opponent(model, snapshot, "thirteen")
    league.append((snapshot, generation))  # the later a snapshot, the more often it is drawn
    env.env_method("set_opponents", league)

    for baseline in "random", "heuristic":
        win_rate = evaluate("thirteen", model, vs=baseline, games=args.games).win_rate
        model.logger.record(f"eval/win_rate_against_{baseline}", win_rate.value)
        print(f"Generation {generation} wins {win_rate:.1%} against {baseline}.")
    model.logger.dump(model.num_timesteps)

save_opponent(model, args.out / "opponent.safetensors", "thirteen")
