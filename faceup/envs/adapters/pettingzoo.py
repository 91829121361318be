"""13 as a PettingZoo AEC env."""

from typing import Any, ClassVar

import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv

from faceup.agents.runner import Transcript
from faceup.envs.core import episodes
from faceup.envs.core.openings import opening
from faceup.envs.core.options import Options, ResetNeededError
from faceup.envs.core.screen import METADATA, Screen
from faceup.errors import OptionError
from faceup.games import Game, kernels
from faceup.games.rng import checked_seed


class ThirteenAECEnv(AECEnv):  # type: ignore[misc]
    """13 with an agent in every seat. Each observes a dictionary, with its `action_mask`.

    `player_0` moves first, and an agent stays selected until it ends its turn. One that goes bust
    leaves while the others play on. A forfeit ends the game, and gives the others nothing.

    Args:
        players: Seats, from 1 to 4.
        render_mode: None, `"ansi"`, `"rgb_array"` or `"human"`.
        **options: Those of `faceup.envs.ThirteenEnv`.
    """

    metadata: ClassVar = METADATA | {"name": "thirteen_v0", "is_parallelizable": False}

    def __init__(self, players: int = 2, render_mode: str | None = None, **options: Any) -> None:
        super().__init__()
        self._options = Options("thirteen", players=players, **options)
        if self._options.seat is not None:
            raise OptionError("every seat is an agent here; `seat` is for faceup/ThirteenDuel-v0")
        self.render_mode, self._screen = render_mode, Screen(render_mode)
        self._seats = {f"player_{seat}": seat for seat in range(self._options.players)}
        self._states = np.full(1, self._options.blank)
        self._episodes = self._options.episodes(self._options.players)
        self._episodes["wanted_seat"] = range(self._options.players)
        self._transcript: Transcript | None = None
        self.possible_agents = list(self._seats)
        self.agents: list[str] = []
        self.observation_slices = self._options.slices
        self.action_names = self._options.moves
        self.action_spaces = {agent: self._options.action_space() for agent in self._seats}
        self.observation_spaces = {
            agent: spaces.Dict(
                observation=self._options.observation_space(),
                action_mask=spaces.Box(0, 1, (len(self.action_names),), np.int8),
            )
            for agent in self._seats
        }

    def observation_space(self, agent: str) -> spaces.Dict:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Discrete[np.int64]:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        state = self._states[0]
        follows_on = seed is None and self._transcript
        seed = episodes.next_seed(state, self._episodes[0]) if follows_on else checked_seed(seed)
        if game := opening(self._options, options, seed):
            self._states[0] = game.state
        else:
            kernels.deal(state, seed)
        self._transcript = Transcript(game or self._states)
        for episode in self._episodes:
            episodes.open_episode(state, episode, seed)
        self.agents = [agent for agent, seat in self._seats.items() if not state["out"][seat]]
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self._select_mover()

    def step(self, action: Any) -> None:
        if not self.agents or not self._transcript:
            raise ResetNeededError
        mover, state = self.agent_selection, self._states[0]
        if self.terminations[mover] or self.truncations[mover]:
            self._was_dead_step(action)
            return
        action = self._options.checked_action(state, action)
        moving = self._episodes[self._seats[mover]]
        episodes.attempt(state, moving, action)
        if not moving["streak"]:
            self._transcript.actions.append(action)
        over = episodes.ended(state, moving)
        forfeit = over and moving["streak"] > 0
        for agent in self.agents:
            seat = self._seats[agent]
            last = self.terminations[agent] = over or bool(state["out"][seat])
            terminal = 0.0 if forfeit and agent != mover else episodes.terminal_reward(state, seat)
            self.rewards[agent] = episodes.reward(state, self._episodes[seat], last, terminal)
        self._cumulative_rewards[mover] = 0.0
        self._accumulate_rewards()
        self._select_mover()

    def observe(self, agent: str) -> dict[str, np.ndarray]:
        """What an agent sees. Its mask is all zeros unless it is to move."""
        if not self._transcript:
            raise ResetNeededError
        state, seat = self._states[0], self._seats[agent]
        observation = np.empty(self._options.size, np.float32)
        mask = np.zeros(len(self.action_names), np.int8)
        kernels.observe(state, seat, observation)
        if seat == state["seat"]:
            kernels.write_mask(state, mask)
        return {"observation": observation, "action_mask": mask}

    def record(self) -> str:
        """The game so far, as text that `replay` reads."""
        return self._game().record()

    def render(self) -> Any:
        return self._screen.draw(self._game()) if self.render_mode else None

    def close(self) -> None:
        self._screen.close()

    def _game(self) -> Game:
        if not self._transcript:
            raise ResetNeededError
        return self._transcript.game()

    def _select_mover(self) -> None:
        self.infos = {agent: self._info(agent) for agent in self.agents}
        self.agent_selection = self.possible_agents[self._states["seat"][0]]
        self._skip_agent_selection = None
        self._deads_step_first()
        if self.render_mode == "human":
            self.render()

    def _info(self, agent: str) -> dict[str, Any]:
        state, seat = self._states[0], self._seats[agent]
        illegal = bool(self._episodes["streak"][seat])
        info: dict[str, Any] = {"score": int(state["scores"][seat]), "illegal": illegal}
        if self.terminations[agent]:
            went_bust = state["out"][seat] and not state["ending"]
            info["ending"] = "bust" if went_bust else self._options.endings[state["ending"]]
            info["won"] = bool(state["winner"] == seat)
        return info
