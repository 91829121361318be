import signal

import numpy as np

from faceup.agents.opponent_file import read_opponent_file
from faceup.training import settings_for

TINY = {"hidden": [16], "shard_steps": 500, "batch": 250}
TINY_FLAGS = ["--set", "td.hidden=[16]", "--set", "td.shard_steps=500", "--set", "check_games=20"]


def tiny(game="13", td=(), **overrides):
    values = {"steps": 4000, "checks": 4, "check_games": 20, "keep": "last", "td": TINY | dict(td)}
    return settings_for(game, overrides=values | overrides)


def weights(folder):
    tensors = read_opponent_file(folder / "opponent.safetensors").tensors
    return np.concatenate([tensors[name].ravel() for name in sorted(tensors)])


def interrupt(spent, _):
    """A watcher that presses Ctrl-C."""
    if spent > 0.3:
        signal.raise_signal(signal.SIGINT)
