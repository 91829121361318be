"""13 as a PettingZoo AEC env, made of the self-play env: `thirteen_v1.env(players=3)`."""

from typing import Any

import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv

from faceup.agents.view import row_of
from faceup.envs.core.base import Info, info_of
from faceup.envs.core.options import ResetNeededError
from faceup.envs.core.single import SelfPlayEnv
from faceup.games import kernels
from faceup.values import true_or_false


class ThirteenAECEnv(AECEnv):  # type: ignore[misc]
    """13 with an agent in every seat. Each observes a dictionary, with its `action_mask`.

    `player_0` moves first, and an agent stays selected until it ends its turn. One that goes bust
    leaves while the others play on. A forfeit ends the game, and gives the others nothing. An
    agent's info is that of `faceup.envs.ThirteenEnv`, with the `points` of its own last step.

    Args:
        players: Seats, from 1 to 4.
        render_mode: None, `"ansi"`, `"rgb_array"` or `"human"`.
        mask_in_observation: False observes the array alone, and leaves the mask to the info.
        **options: The rules of 13, and those of `faceup.envs.EnvOptions`.
    """

    def __init__(
        self,
        players: int = 2,
        render_mode: str | None = None,
        *,
        mask_in_observation: bool = True,
        **options: Any,
    ) -> None:
        super().__init__()
        self._env = env = SelfPlayEnv(
            "thirteen",
            players,
            render_mode=render_mode,
            mask_in_observation=true_or_false("mask_in_observation", mask_in_observation),
            **options,
        )
        self.metadata = env.metadata | {"name": "thirteen_v1", "is_parallelizable": False}
        self.render_mode, checked = render_mode, env.core.options
        self._seats = {f"player_{seat}": seat for seat in range(max(checked.players))}
        self.possible_agents = list(self._seats)
        self.agents: list[str] = []
        self.observation_slices, self.action_names = env.observation_slices, env.action_names
        self.ending_names, self.point_names = env.ending_names, env.point_names
        self.action_spaces = {agent: checked.action_space() for agent in self._seats}
        self.observation_spaces = {agent: checked.observation_space() for agent in self._seats}

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> "spaces.Discrete[np.int64]":
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        _, info = self._env.reset(seed=seed, options=options)
        self._points = np.zeros((len(self._seats), len(self.point_names)), np.int64)
        self._points[:, -1] = self._env.core.states["scores"][0, : len(self._seats)]
        self.agents = [agent for agent, seat in self._seats.items() if not info["done"][seat]]
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.truncations = dict.fromkeys(self.agents, False)
        self._update_agents(info)

    def step(self, action: Any) -> None:
        if not self.agents:
            raise ResetNeededError
        mover = self.agent_selection
        if self.terminations[mover] or self.truncations[mover]:
            self._was_dead_step(action)
            return
        *_, info = self._env.step(action)
        self._points[info["acted"]] = info["points"]
        self._cumulative_rewards[mover] = 0.0
        self._update_agents(info)
        self._accumulate_rewards()

    def observe(self, agent: str) -> Any:
        """What an agent sees. Its mask is all zeros unless it is to move."""
        mask, core = self._mask(agent), self._env.core
        seen = np.empty(core.options.size, np.float32)
        kernels.observe(core.states[0], self._seats[agent], seen)
        return row_of(core.observations_for(seen[None], mask[None], self._seats[agent]), 0)

    def record(self) -> str:
        """The game so far, as text that `replay` reads."""
        return self._env.record()

    def render(self) -> Any:
        return self._env.render()

    def close(self) -> None:
        self._env.close()

    def _mask(self, agent: str) -> np.ndarray:
        moves = self._seats[agent] == self._env.core.states["seat"][0]
        return np.array(self._env.action_masks() & moves, np.int8)

    def _update_agents(self, step: Info) -> None:
        seats = {agent: self._seats[agent] for agent in self.agents}
        self.rewards = {agent: float(step["rewards"][seat]) for agent, seat in seats.items()}
        self.terminations = {agent: bool(step["done"][seat]) for agent, seat in seats.items()}
        self.infos = {agent: self._info(agent, step) for agent in self.agents}
        self.agent_selection = self.possible_agents[step["seat"]]
        self._skip_agent_selection = None
        self._deads_step_first()

    def _info(self, agent: str, step: Info) -> Info:
        state, seat = self._env.core.states[0], self._seats[agent]
        went_bust = state["out"][seat] and not state["ending"]
        ending = self.ending_names.index("bust") if went_bust else step["ending"]
        info = info_of(
            mask=self._mask(agent),
            score=int(state["scores"][seat]),
            seat=seat,
            illegal=step["illegal"] and seat == step["acted"],
            won=(won := bool(state["winner"] == seat)),
            success=won,
            ending=ending,
            opponent=step["opponent"],
            points=self._points[seat].copy(),
        )
        if self._env.core.options.view.keys:
            del info["action_mask"]  # it is in the observation
        return info


env = raw_env = ThirteenAECEnv  # PettingZoo's two usual names
