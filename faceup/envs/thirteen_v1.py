"""13 for PettingZoo: `thirteen_v1.env(players=3)`."""

from faceup.envs.adapters.pettingzoo import ThirteenAECEnv

env = raw_env = ThirteenAECEnv

__all__ = ["env", "raw_env"]
