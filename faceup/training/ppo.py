"""SB3's MaskablePPO on the native batch, against baselines and its own earlier selves."""

from dataclasses import replace
from typing import Annotated, Any, Literal

import numpy as np
import torch
from gymnasium.vector import AutoresetMode
from pydantic import Field
from sb3_contrib import MaskablePPO
from stable_baselines3.common.callbacks import ConvertCallback
from stable_baselines3.common.logger import Logger

from faceup.agents import Policy, load_opponent
from faceup.agents.opponent_file import OpponentFile
from faceup.agents.policy_network import NetworkPolicy, opponent_file
from faceup.arena.executor import Executor
from faceup.envs import GameBatch
from faceup.envs.core import options as env_options
from faceup.envs.sb3 import BatchVecEnv
from faceup.errors import OptionError
from faceup.games import Game
from faceup.games.encoding import observation_size
from faceup.games.rng import derive
from faceup.training.checkpoint import Tensors
from faceup.training.learner import BaseLearner
from faceup.training.ppo_parts import ActorCritic, QuickBuffer, QuickPolicy
from faceup.training.ppo_start import imitate, take_weights
from faceup.training.settings import LearnerOptions, Settings
from faceup.training.state_fields import by_field, restore_fields

MAX_ROLLOUT = 1 << 18  # steps, which keeps a run within 2 GB


class Options(LearnerOptions):
    """The `[ppo]` section of a recipe.

    Args:
        hidden: The widths of the hidden layers, which the actor and the critic share.
        envs: Games played at once.
        rollout: Steps of each game in a round.
        batch: Steps in a minibatch. It must divide `envs` times `rollout`.
        epochs: Passes over each round's steps.
        learning_rate: Muon's rate for the first half of a run. It then falls evenly to zero.
        gamma: The discount for each step.
        shaping_gamma: The discount in the env's reward shaping, or "gamma" for the learner's own.
            Above `gamma`, a point is worth more the sooner it comes, which patience needs.
        gae_lambda: The lambda of generalized advantage estimation.
        clip: PPO's clip range.
        entropy: The weight of the entropy bonus.
        reward: The env's reward: "shaped", "win" or "score".
        shaping_weight: The env's, for "shaped". By default, that of its `-v1` id.
        potential: The same.
        memory: Whether the observation includes the cards seen earlier.
        opponents: The names or files of the agents in the opponent pool.
        selves: Further places in the pool, for earlier copies of the learner.
        rounds_per_self: How often the oldest copy is replaced by the present network.
        start_from: A run, a file or a built-in agent to begin as. A policy network with ReLU and
            the same `memory` gives its weights, and its layers replace `hidden`. Any other agent
            is imitated first.
        imitation_steps: How many of that agent's moves to learn from, outside the budget.
    """

    ALGO = "ppo"

    hidden: list[Annotated[int, Field(ge=1, le=1024)]] = Field([192, 96], max_length=8)
    envs: int = Field(1024, ge=2)
    rollout: int = Field(16, ge=1)
    batch: int = Field(4096, ge=2, le=2**15)
    epochs: int = Field(1, ge=1, le=100)
    learning_rate: float = Field(0.02, gt=0, le=1)
    gamma: float = Field(1.0, gt=0, le=1)
    shaping_gamma: Annotated[float, Field(gt=0, le=1)] | Literal["gamma"] = "gamma"
    gae_lambda: float = Field(0.8, ge=0, le=1)
    clip: float = Field(0.2, gt=0)
    entropy: float = Field(0.02, ge=0)
    reward: Literal["shaped", "win", "score"] = "shaped"
    shaping_weight: float | None = Field(None, ge=0, le=env_options.MAX_WEIGHT)
    potential: str | None = None
    memory: bool = True
    opponents: list[str] = Field(["random", "greedy", "heuristic"])
    selves: int = Field(1, ge=0, le=64)
    rounds_per_self: int = Field(20, ge=1)
    start_from: str | None = None
    imitation_steps: int = Field(2_000_000, ge=1)


class _EarlierSelf(Policy):
    """A place in the pool whose network changes from time to time."""

    file: OpponentFile

    def act(self, states: np.ndarray, seeds: np.ndarray) -> np.ndarray:
        return self.file.built.act(states, seeds)


def algorithm_settings(options: Options) -> dict[str, Any]:
    """The arguments that make any MaskablePPO learn as these options say."""
    return {
        "n_steps": options.rollout,
        "batch_size": options.batch,
        "n_epochs": options.epochs,
        "learning_rate": options.learning_rate,
        "gamma": options.gamma,
        "gae_lambda": options.gae_lambda,
        "clip_range": options.clip,
        "ent_coef": options.entropy,
    }


class Learner(BaseLearner):
    def __init__(
        self, settings: Settings, executor: Executor, saved: Tensors | None = None
    ) -> None:
        super().__init__(settings, executor)
        self.options = options = Options(**settings.ppo)
        self.game, *other_rules = settings.games()
        if other_rules:
            raise OptionError("ppo learns one set of rules; give each rule one value, or use td")
        _check_sizes(options)
        alone = self.game.players == 1
        self.selves = [_EarlierSelf() for _ in range(0 if alone else options.selves)]
        baselines = [] if alone else [load_opponent(name) for name in options.opponents]
        if not (alone or baselines or self.selves):
            raise OptionError("ppo has nobody to play; give ppo.opponents or ppo.selves")
        self.batch = GameBatch(
            settings.game,
            options.envs,
            AutoresetMode.SAME_STEP,
            opponent=(*baselines, *self.selves),
            reward=options.reward,
            gamma=options.gamma if options.shaping_gamma == "gamma" else options.shaping_gamma,
            memory=options.memory,
            **_shaping(options, self.game),
            **self.game.rules,
        )
        torch.set_num_threads(settings.threads)
        self.rounds = 0
        torch.manual_seed(settings.seed)
        env = BatchVecEnv(self.batch)
        inputs = observation_size(self.game.state, options.memory)
        source = None if saved else options.start_from
        teacher = load_opponent(source).policy(self.game) if source else None
        start = teacher.relu_tensors(inputs) if isinstance(teacher, NetworkPolicy) else None
        hidden = self.hidden_layers(options.hidden, saved or start)
        self.network = ActorCritic(inputs, hidden, self.game.MOVES, self.device)
        self.model = MaskablePPO(
            QuickPolicy,
            env,
            policy_kwargs={"network": self.network.to(self.device)},
            rollout_buffer_class=QuickBuffer,
            device=self.device,
            **algorithm_settings(options),
        )
        self.optimizer: Any = self.model.policy.optimizer
        # SB3 would make one each round, in a cycle that holds that round's arrays for minutes.
        self.callback = ConvertCallback(None)
        self.model.set_logger(Logger(None, []))
        self._renew_selves()
        deals = [derive(derive(settings.seed, 0), row) for row in range(options.envs)]
        self.model._last_obs = self.batch.reset(seed=deals)[0]
        self.model._last_episode_starts = np.ones(options.envs, np.bool_)
        if teacher and start:
            take_weights(self.model, teacher, start, settings.seed)
        elif teacher:
            self.announce_imitation(options.imitation_steps)
            imitate(self.model, teacher, options.imitation_steps, settings.seed)
        if teacher:
            self._renew_selves()

    def _renew_selves(self) -> None:
        for earlier in self.selves:
            earlier.file = self.opponent()

    def learn(self, progress: float) -> tuple[int, dict[str, float]]:
        options, model = self.options, self.model
        self.rounds += 1
        torch.manual_seed(derive(self.settings.seed, self.rounds))  # so that a resumed run repeats
        model.lr_schedule = lambda _: options.learning_rate * min(1, 2 - 2 * progress)
        steps = options.envs * options.rollout
        model.learn(steps, self.callback, log_interval=None, reset_num_timesteps=False)  # type: ignore[arg-type]
        self.optimizer.require_finite()
        replaced, rounds_since = divmod(self.rounds, options.rounds_per_self)
        if self.selves and not rounds_since:
            self.selves[replaced % len(self.selves)].file = self.opponent()
        figures = model.logger.name_to_value.items()
        return steps, {name.removeprefix("train/"): float(value) for name, value in figures}

    def opponent(self) -> OpponentFile:
        layers = [[part.numpy(force=True) for part in layer] for layer in self.network.folded()]
        layers[-1] = [part[:-1] for part in layers[-1]]  # without the value
        return opponent_file(self.game, layers, "relu", candidates_only=True)

    def checkpoint(self) -> Tensors:
        weights = {name: each.numpy(force=True) for name, each in self.network.state_dict().items()}
        tensors: Tensors = weights | self.optimizer.tensors() | by_field(self._games_in_progress())
        tensors["observations"] = np.asarray(self.model._last_obs)
        for number, earlier in enumerate(self.selves):
            tensors |= {
                f"self.{number}.{name}": each for name, each in earlier.file.tensors.items()
            }
        return tensors | {"rounds": np.array([self.rounds])}

    def restore(self, tensors: Tensors) -> None:
        names = self.network.state_dict()
        self.network.load_state_dict({name: torch.tensor(tensors[name]) for name in names})
        self.optimizer.load(tensors)
        for number, earlier in enumerate(self.selves):
            saved = {name: tensors[f"self.{number}.{name}"] for name in earlier.file.tensors}
            earlier.file = replace(earlier.file, tensors=saved)
        restore_fields(self._games_in_progress(), tensors)
        np.asarray(self.model._last_obs)[:] = tensors["observations"]
        self.rounds = int(tensors["rounds"][0])

    def _games_in_progress(self) -> Tensors:
        """The live arrays of records. A field that is renamed goes in `state_fields.RENAMED`."""
        core = self.batch.core
        return {"states": core.states, "episodes": core.episodes}

    def close(self) -> None:
        self.batch.close()


def _shaping(options: Options, game: Game) -> dict[str, Any]:
    """That of `-v1`, for a batch that leaves out the longer `info`, which PPO has no use for."""
    asked: dict[str, Any] = options.model_dump(include={"reward", "shaping_weight", "potential"})
    env = env_options.EnvOptions(game.name, **asked, **game.rules)
    shaping = {"shaping_weight": env.shaping_weight, "potential": env.potential}
    return shaping if options.reward == "shaped" else {}


def _check_sizes(options: Options) -> None:
    steps = options.envs * options.rollout
    if steps > MAX_ROLLOUT:
        raise OptionError(f"ppo.envs times ppo.rollout must be at most {MAX_ROLLOUT}, not {steps}")
    if steps % options.batch:
        raise OptionError(f"ppo.batch must divide ppo.envs times ppo.rollout, which is {steps}")
