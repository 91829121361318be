"""The settings of a run, and of each learner. `recipes` makes them from files and flags."""

import importlib
import itertools
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    ValidationInfo,
    field_validator,
    model_validator,
)

from faceup.agents.features import FEATURES, features_to_learn
from faceup.agents.opponent_file import MAX_HEADER_BYTES, MAX_OPPONENT_BYTES
from faceup.agents.valuation import OUTPUTS
from faceup.agents.value_network import MAX_UNITS
from faceup.errors import OptionError
from faceup.games import Game, game_name, new_game
from faceup.games.rng import HELD_OUT
from faceup.outputs import require_unchanged
from faceup.values import brief, combinations, one_of, plain, suggest

BUDGETS = {"minutes", "steps"}
CHANGEABLE = {*BUDGETS, "device"}  # when a run is resumed
MAX_WEIGHTS = (MAX_OPPONENT_BYTES - MAX_HEADER_BYTES) // 4
MAX_ROLLOUT = 1 << 18  # steps, which keeps a run of PPO within 2 GB


class StrictModel(BaseModel):
    """Values that are checked strictly, and never change."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, strict=True, allow_inf_nan=False, revalidate_instances="always"
    )

    @model_validator(mode="before")
    @classmethod
    def _with_plain_values(cls, values: object) -> object:
        return plain(values)


class TDSettings(StrictModel):
    """The `[td]` section of a recipe.

    Args:
        hidden: The widths of the hidden layers.
        features: The version of the features that the network reads. By default it is that of
            `start_from`, or else in 13 that of an env with the run's rules, and in patience 1.
        td_lambda: The lambda of TD(lambda). A random move cuts the trace.
        gamma: The discount for each move.
        exploration: The share of moves made at random.
        exploring_starts: The share of games that start part of the way through a game of odd
            players. It teaches the positions that weak opponents bring about.
        redraws: How many other outcomes of each draw are valued too. Their mean is a control
            variate, which takes most of the luck out of the targets.
        solver_nodes: How many positions may be spent on solving the end of each game. Where that
            is enough, the targets are exact. Only 13 has such a solver.
        learning_rate: Muon's rate at the start. It falls evenly to zero over the budget.
        weight_decay: For the hidden layers' weights.
        batch: Positions in a gradient step.
        shard_steps: Moves in a shard of self-play.
        shards: Shards in a round. More workers help only if there are several.
        start_from: A run, a file or a built-in agent to begin as. A value network gives its
            weights, and its layers replace `hidden`. Any other agent is imitated first, and so is
            a network that reads another version than `features`.
        imitation_steps: How many of that agent's moves to learn from, outside the budget.
        against: A frozen value network to take the other seats. This trains an exploiter.
        search: Whether the opponent also searches when it moves, guided by its network. Only one of
            13 can. By default it does after a single run in minutes, under any but the usual rules.
    """

    hidden: list[Annotated[int, Field(ge=1, le=MAX_UNITS)]] = Field([256, 64], max_length=8)
    features: int | None = None
    td_lambda: float = Field(0.7, ge=0, le=1)
    gamma: float = Field(1.0, gt=0, le=1)
    exploration: float = Field(0.05, ge=0, le=1)
    exploring_starts: float = Field(0.0, ge=0, le=1)
    redraws: int = Field(0, ge=0, le=256)
    solver_nodes: int = Field(0, ge=0, le=2**20)
    learning_rate: float = Field(0.02, gt=0, le=1)
    weight_decay: float = Field(0.01, ge=0, le=1)
    batch: int = Field(2048, ge=1, le=2**16)
    shard_steps: int = Field(8192, ge=1, le=2**20)
    shards: int = Field(1, ge=1, le=4096)
    start_from: str | None = None
    imitation_steps: int = Field(1_000_000, ge=1)
    against: str | None = None
    search: bool = False

    def _require_fit(self, settings: "Settings") -> None:
        if settings.game not in FEATURES:
            raise OptionError(f"td needs features, and {settings.game} has none; use ppo")
        if self.solver_nodes and not hasattr(FEATURES[settings.game], "solve_if_near"):
            raise OptionError(f"{settings.game} has no endgame solver; leave td.solver_nodes out")
        if self.search and not hasattr(FEATURES[settings.game], "searching"):
            raise OptionError(f"an opponent of {settings.game} can't search; leave td.search out")
        if self.solver_nodes and self.against:
            raise OptionError(
                "td.solver_nodes takes every seat to be perfect; leave td.against out"
            )
        widths = [int(self.features_for(settings).LEVELS.sum()), *self.hidden, OUTPUTS]
        weights = sum((inputs + 1) * outputs for inputs, outputs in itertools.pairwise(widths))
        if weights > MAX_WEIGHTS and not self.start_from:
            raise OptionError(
                f"td.hidden makes {weights:,} weights, and an opponent file holds at most "
                f"{MAX_WEIGHTS:,}; use fewer or narrower layers"
            )

    def features_for(self, settings: "Settings") -> Any:
        """The features of a network that starts from nothing, in a run with these `settings`."""
        return features_to_learn("td.features", self.features, settings.games())


class PPOSettings(StrictModel):
    """The `[ppo]` section of a recipe.

    Args:
        move_features: Whether one network scores each move from the env's move features. If not,
            or with no `memory`, it reads the observation, and learns only one set of rules.
        hidden: The widths of the hidden layers, which a critic shares unless it has its own.
        critic_hidden: Those of a critic that has layers to itself, and reads the features. With
            move features it always does, and by default they are as wide as `hidden`. It first
            learns alone from 24 rollouts, or fewer in a run of few `steps`, outside the budget.
        envs: Games played at once.
        rollout: Steps of each game in a round.
        batch: Steps in a minibatch. It must divide `envs` times `rollout`.
        epochs: Passes over each round's steps.
        learning_rate: Muon's rate for the first half of a run. It then falls evenly to zero.
        gamma: The discount for each step.
        shaping_gamma: The discount in the env's reward shaping, or "gamma" for the learner's own.
        gae_lambda: The lambda of generalized advantage estimation.
        critic_lambda: That of the critic's targets, if it is another.
        clip: PPO's clip range.
        entropy: The weight of the entropy bonus.
        reward: The env's reward: "shaped", "win" or "score". With "score", the best opponent is
            the one that scores most.
        shaping_weight: The env's, for "shaped". By default, that of its `-v1` id.
        potential: The same.
        memory: Whether the observation includes the cards seen earlier.
        skip_forced: The env's. The moves that it makes are no steps.
        opponents: The names or files of the agents in the opponent pool.
        selves: Further places in the pool, for earlier copies of the learner.
        rounds_per_self: How often the oldest copy is replaced by the present network.
        start_from: A run, a file or a built-in agent to begin as. A policy network with ReLU and
            the same inputs gives its weights, and its layers replace `hidden`. Any other agent is
            imitated first.
        imitation_steps: How many of that agent's moves to learn from, outside the budget.
    """

    move_features: bool = False
    hidden: list[Annotated[int, Field(ge=1, le=1024)]] = Field([192, 96], max_length=8)
    critic_hidden: list[Annotated[int, Field(ge=1, le=1024)]] = Field([], max_length=8)
    envs: int = Field(1024, ge=2)
    rollout: int = Field(16, ge=1)
    batch: int = Field(4096, ge=2, le=2**15)
    epochs: int = Field(1, ge=1, le=100)
    learning_rate: float = Field(0.02, gt=0, le=1)
    gamma: float = Field(1.0, gt=0, le=1)
    shaping_gamma: Annotated[float, Field(gt=0, le=1)] | Literal["gamma"] = "gamma"
    gae_lambda: float = Field(0.8, ge=0, le=1)
    critic_lambda: float | None = Field(None, ge=0, le=1)
    clip: float = Field(0.2, gt=0)
    entropy: float = Field(0.02, ge=0)
    reward: Literal["shaped", "win", "score"] = "shaped"
    shaping_weight: float | None = Field(None, ge=0)
    potential: str | None = None
    memory: bool = True
    skip_forced: bool = False
    opponents: list[str] = Field(["random", "greedy", "heuristic"])
    selves: int = Field(1, ge=0, le=64)
    rounds_per_self: int = Field(20, ge=1)
    start_from: str | None = None
    imitation_steps: int = Field(2_000_000, ge=1)

    @property
    def reads_moves(self) -> bool:
        """Whether its network reads the features of each move."""
        return self.move_features and self.memory

    @property
    def has_own_critic(self) -> bool:
        """Whether its critic has layers to itself."""
        return bool(self.critic_hidden) or self.reads_moves

    def _require_fit(self, settings: "Settings") -> None:
        game, *other_rules = settings.games()
        if other_rules and not self.reads_moves:
            raise OptionError(
                "with no move features, ppo learns one set of rules; give each rule one value"
            )
        if (self.critic_hidden or self.reads_moves) and settings.game not in FEATURES:
            key = "move_features" if self.reads_moves else "critic_hidden"
            raise OptionError(f"{settings.game} has no features; leave ppo.{key} out")
        if game.players > 1 and not (self.opponents or self.selves):
            raise OptionError("ppo has nobody to play; give ppo.opponents or ppo.selves")
        steps, product = self.envs * self.rollout, "ppo.envs times ppo.rollout"
        if steps > MAX_ROLLOUT:
            raise OptionError(f"{product} must be at most {MAX_ROLLOUT}, not {steps}")
        if steps % self.batch:
            raise OptionError(f"ppo.batch must divide {product}, which is {steps}")


# Each is also the name of a module here, with a subclass of `BaseLearner` named `Learner`.
LEARNERS: dict[str, type[StrictModel]] = {"td": TDSettings, "ppo": PPOSettings}


class Settings(StrictModel):
    """Every setting of a run. `settings_for` makes one from recipes.

    Args:
        game: The game's name.
        algo: The learner, "td" or "ppo".
        rules: Options of `new_game`. A list of values trains on each, in every combination.
        minutes: The budget in time. A run has either this or `steps`.
        steps: The budget in moves, or for PPO in its env's steps. Only this kind repeats exactly.
        seed: Decides the first weights, the deals and every random choice.
        threads: How many cores to use.
        device: A torch device, or "auto" for a GPU if there is one.
        checks: How many times the run measures its opponent and saves a checkpoint.
        check_games: Games in each check.
        check_against: The name or file of the agent that the checks are played against.
        keep: Which checked opponent to keep: the "best", or the "last", which gives
            `check_against` no say in the result.
        td: The `TDSettings`, or None if the other learner runs.
        ppo: The `PPOSettings`, likewise.
    """

    game: Annotated[str, BeforeValidator(game_name)]
    algo: Annotated[str, BeforeValidator(lambda name: one_of("algo", name, LEARNERS))] = "td"
    rules: dict[str, Any] = Field({})
    minutes: float | None = Field(None, gt=0)
    steps: int | None = Field(None, gt=0)
    seed: int = Field(0, ge=0, lt=HELD_OUT)
    threads: int = Field(2, ge=1, le=256)
    device: str = "auto"
    checks: int = Field(20, ge=1, le=10_000)
    check_games: int = Field(2000, ge=1, le=1_000_000)
    check_against: str = "heuristic"
    keep: Literal["best", "last"] = "best"
    td: TDSettings | None = Field(None, validate_default=True)
    ppo: PPOSettings | None = Field(None, validate_default=True)

    @field_validator("td", "ppo")
    @classmethod
    def _only_the_chosen(cls, section: object, info: ValidationInfo) -> object:
        """The other learner's section has been checked too, so a slip in it is reported."""
        algo = info.data.get("algo", "")
        return (section or LEARNERS[algo]()) if info.field_name == algo else None

    @model_validator(mode="after")
    def _fit_together(self) -> Self:
        self.games()
        self.learner._require_fit(self)
        return self

    @property
    def learner(self) -> Any:
        """The chosen learner's settings: `td` or `ppo`."""
        return getattr(self, self.algo)

    def games(self) -> list[Game]:
        """A game for each combination of the rules."""
        if "seed" in self.rules:
            raise OptionError("`rules` takes a game's options, and a seed is none")
        every = combinations(self.rules)
        if any(None in rules.values() for rules in every):
            raise OptionError("a recipe can't record a rule of None; give a value, or leave it out")
        return [new_game(self.game, seed=0, **rules) for rules in every]

    def learner_module(self) -> Any:
        """The module that has this run's `Learner`."""
        return importlib.import_module(f"faceup.training.{self.algo}")


def checked(values: dict[str, Any]) -> Settings:
    """These values as settings, or a one-line error that names the setting."""
    try:
        return Settings.model_validate(values)
    except ValidationError as invalid:
        error = invalid.errors()[0]
    if isinstance(cause := error.get("ctx", {}).get("error"), OptionError):
        raise cause
    place = [str(part) for part in error["loc"]]
    section = LEARNERS.get(place[0]) if place[1:] else None
    place = place[: 2 if section else 1]  # the rest is a list's index, or a union's member
    key = ".".join(place)
    if error["type"] == "extra_forbidden":
        cure = suggest(place[-1], (section or Settings).model_fields)
        raise OptionError(f"unknown setting {brief(key)}; {cure}")
    raise OptionError(f"{key} {error['msg'].removeprefix('Input ')}, not {brief(error['input'])}")


def rechecked(settings: Settings) -> Settings:
    """Settings as a caller hands them over, who may have built or changed them directly."""
    if not isinstance(settings, Settings):
        raise OptionError(f"expected settings from `settings_for`, not {brief(settings)}")
    return checked(dict(settings) | ({"minutes": None} if settings.steps else {}))


def flattened(settings: Settings) -> dict[str, Any]:
    """The values that decide a run: the rules as its games have them, defaults and all."""
    values = settings.model_dump(exclude={"rules", *LEARNERS})
    rules = [game.rules for game in settings.games()]
    for name in rules[0]:
        each = [game[name] for game in rules]
        values[f"rules.{name}"] = each if len(set(each)) > 1 else each[0]
    return values | {f"{settings.algo}.{key}": value for key, value in settings.learner}


def require_same_settings(saved: Settings, given: Settings, where: Path, free: set[str]) -> None:
    """Refuse to go on with the run in `where` under other settings, but for the `free` keys."""
    if saved.learner.start_from and given.learner.start_from:
        free = free | {f"{given.algo}.hidden"}  # that agent's layers may have replaced them
    require_unchanged(where, flattened(saved), flattened(given), free)
