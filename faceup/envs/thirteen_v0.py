"""13 for PettingZoo, with the infos of version 0."""

from typing import Any

from faceup.envs.adapters.pettingzoo import ThirteenAECEnv


class ThirteenEnv(ThirteenAECEnv):
    def __init__(self, players: int = 2, render_mode: str | None = None, **options: Any) -> None:
        super().__init__(players, render_mode, version=0, **options)


env = raw_env = ThirteenEnv
