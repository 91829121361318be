import signal

import numpy as np

from faceup.agents.opponent_file import read_opponent_file
from faceup.training import settings_for, train_sweep

TINY = {"hidden": [16], "shard_steps": 500, "batch": 250}
TINY_FLAGS = ["--set", "td.hidden=[16]", "--set", "td.shard_steps=500", "--set", "check_games=20"]
TINY_FLAGS += ["--set", "checks=4", "--set", "threads=1"]
COMMON = {"steps": 4000, "checks": 4, "check_games": 20, "keep": "last", "td": TINY}
SWEEP = {"td.gamma": [1, 0.5], "td.exploration": [0.05]}
SAME, OTHER = (f"td.gamma={gamma},td.exploration=0.05" for gamma in (1, 0.5))


def tiny(game="13", td=(), **overrides):
    return settings_for(game, overrides=COMMON | {"threads": 1, "td": TINY | dict(td)} | overrides)


def sweep(out, values=SWEEP, seeds=2, **options):
    options = {"overrides": COMMON, "workers": 1} | options
    runs = train_sweep("13", out, values, seeds, **options)
    return sorted(path.relative_to(out).as_posix() for path, _ in runs)


def weights(folder):
    tensors = read_opponent_file(folder / "opponent.safetensors").tensors
    return np.concatenate([tensors[name].ravel() for name in sorted(tensors)])


def interrupt(spent, _):
    """A watcher that presses Ctrl-C."""
    if spent > 0.3:
        signal.raise_signal(signal.SIGINT)
