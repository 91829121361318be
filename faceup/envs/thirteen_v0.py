"""13 for PettingZoo: `thirteen_v0.env(players=3)`."""

from faceup.envs.adapters.pettingzoo import ThirteenAECEnv

env = raw_env = ThirteenEnv = ThirteenAECEnv

__all__ = ["env", "raw_env"]
