"""The native batch as our PPO meets it: with no infos, and with what its settings add."""

from typing import Any

import numpy as np
from gymnasium.spaces import Box
from stable_baselines3.common.vec_env.base_vec_env import VecEnvStepReturn

from faceup.agents.features import FEATURES, describe
from faceup.envs import GameBatch
from faceup.envs.sb3 import BatchVecEnv
from faceup.games.encoding import observation_size
from faceup.games.kernels import play, refusal, useful_moves
from faceup.games.state import ALLOWED, MAX_MOVES, Array
from faceup.jit import assign, clone, kernel, scratch
from faceup.training.settings import PPOSettings


class LearnerEnv(BatchVecEnv):
    """For a critic with layers of its own, each observation is followed by the game's features.

    Attributes:
        moves_made: The learner's, and those that `skip_forced` has made for it.
    """

    def __init__(self, batch: GameBatch, options: PPOSettings) -> None:
        super().__init__(batch)
        self._skip_forced, self.moves_made = options.skip_forced, 0
        self._scales = np.empty(0, np.float32)
        if options.critic_hidden:
            features = FEATURES[batch.game_name]
            # A count's own size would drown the flags, and its share would be lost among them.
            self._scales = (features.LEVELS**-0.5).astype(np.float32)
            self._tables = features.tables()
            size = observation_size(batch.core.states[0], options.memory) + len(self._scales)
            self.observation_space = Box(0, np.inf, (size,), np.float32)

    def deal(self, seeds: list[int]) -> np.ndarray:
        return self._with_features(self.batch.reset(seed=seeds)[0])

    def step_wait(self) -> VecEnvStepReturn:
        actions = np.array(self._actions, np.int64)
        self.moves_made += self.num_envs
        if self._skip_forced:
            moves = len(self.batch.action_names)
            self.moves_made += _play_to_the_last_forced(self.batch.core.states, actions, moves)
        observations, rewards, over, _, _ = self.batch.step(actions)
        infos: list[dict[str, Any]] = [{}] * self.num_envs
        return self._with_features(observations), rewards.astype(np.float32), over, infos

    def _with_features(self, observations: np.ndarray) -> np.ndarray:
        if not len(self._scales):
            return observations
        levels = np.empty((self.num_envs, len(self._scales)), np.uint8)
        _describe_all(self.batch.core.states, self._tables, levels)
        return np.hstack([observations, levels * self._scales])


@kernel
def _play_to_the_last_forced(states: Array, actions: Array, moves: int) -> int:
    """Play on while an action leaves its mover one useful move, and count those.

    The last is left in `actions`, for the env to play. Its reward then covers them all.
    """
    following, count = scratch(MAX_MOVES, np.int64), 0
    for row, state in enumerate(states):
        while 0 <= actions[row] < moves and refusal(state, actions[row]) == ALLOWED:
            after = clone(state)
            play(after, actions[row])
            if after.seat != state.seat or useful_moves(after, following) != 1:
                break
            assign(state, after)
            actions[row] = following[0]
            count += 1
    return count


@kernel
def _describe_all(states: Array, tables: Array, levels: Array) -> None:
    for row in range(len(states)):
        describe(states[row], tables, levels[row])
