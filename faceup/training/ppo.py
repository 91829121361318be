"""SB3's MaskablePPO on the native batch, against baselines and its own earlier selves."""

import itertools
import re
from collections import Counter
from collections.abc import Generator, Iterator, Sequence
from dataclasses import replace
from typing import Any, cast

import numpy as np
import torch
from gymnasium.vector import AutoresetMode
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.buffers import MaskableRolloutBuffer, MaskableRolloutBufferSamples
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.common.callbacks import ConvertCallback
from stable_baselines3.common.logger import Logger
from torch import Tensor, nn

from faceup.agents import Policy, load_opponent
from faceup.agents.features import FEATURES
from faceup.agents.opponent_file import OpponentFile
from faceup.agents.policy_network import NetworkPolicy, opponent_file
from faceup.agents.valuation import appraise_useful
from faceup.agents.value_network import ValuePolicy
from faceup.arena.executor import Executor
from faceup.envs import GameBatch
from faceup.games import Game
from faceup.games.encoding import observation_size
from faceup.games.rng import derive
from faceup.training.checkpoint import Tensors, by_field, restore_fields
from faceup.training.learner import BaseLearner, Optimizer, quick_type
from faceup.training.ppo_env import LearnerEnv
from faceup.training.progress import Check
from faceup.training.settings import PPOSettings, Settings
from faceup.training.symmetry import Layers, Symmetry

_NEVER = -1e8  # the logit of an illegal action, as in sb3-contrib
_WEIGHT_DECAY = 0.01
WARM_UP = 24  # rollouts from which a critic of its own learns alone, before the actor trusts it


class Critic(nn.Module):
    """Values a position by the game's features.

    In patience a move changes the result far less than the luck of the pool does. Only a good
    critic tells them apart, and the features give one soon, since they treat suits and cards alike.
    """

    def __init__(self, game: str, hidden: Sequence[int]) -> None:
        super().__init__()
        widths = [len(FEATURES[game].LEVELS), *hidden, 1]
        self.layers = nn.ModuleList(nn.Linear(*pair) for pair in itertools.pairwise(widths))
        # From below, the values of late positions would rise first, and the actor rush the game.
        nn.init.ones_(self.layers[-1].bias)  # type: ignore[arg-type]

    def forward(self, units: Tensor) -> Tensor:
        for layer in self.layers[:-1]:
            units = layer(units).relu_()
        values: Tensor = self.layers[-1](units)
        return values


class ActorCritic(nn.Module):
    """Actor and critic share a trunk, so what the critic learns of the endgame serves both.

    A move's logit is a unit of its own plus one for each word of its name, so that a lesson about
    `10+2+A` reaches every set with an ace. That is linear, and folds into a plain last layer.

    With a `critic`, the values are its own, from what follows the observation in each row.
    """

    folding: Tensor

    def __init__(
        self,
        inputs: int,
        hidden: Sequence[int],
        moves: Sequence[str],
        device: torch.device,
        critic: Critic | None,
        symmetry: Symmetry | None,
    ) -> None:
        super().__init__()
        units = torch.cat([torch.eye(len(moves)) / 2, _words_of(moves)], dim=1)
        self.register_buffer("folding", torch.block_diag(units, torch.ones(1, 1)), persistent=False)
        widths = [inputs, *hidden, self.folding.shape[1]]
        layers = [nn.Linear(*pair) for pair in itertools.pairwise(widths)]
        for layer in layers:
            nn.init.orthogonal_(layer.weight, 0.01 if layer is layers[-1] else 2**0.5)
            nn.init.zeros_(layer.bias)
        self.layers, self.quick_type = nn.ModuleList(layers), quick_type(device)
        self.inputs, self.critic, self.symmetry = inputs, critic, symmetry
        if symmetry:
            own, head = len(moves), layers[-1]
            symmetry.impose([*self.folded()[:-1], (head.weight[: own + 1], head.bias[: own + 1])])
            nn.init.zeros_(head.weight[own:])  # the words' and the value's

    def folded(self) -> Layers:
        """Each layer's weight and bias. The last gives the logits and then the value."""
        *trunk, head = [(layer.weight, layer.bias) for layer in self.layers]
        return [*trunk, (self.folding @ head[0], self.folding @ head[1])]  # type: ignore[list-item,operator]

    def forward(self, seen: Tensor) -> tuple[Tensor, Tensor]:
        layers = self.folded()
        if self.symmetry and torch.is_grad_enabled():
            layers = self.symmetry.shared(layers)
        *trunk, head = layers
        units, features = seen[:, : self.inputs], seen[:, self.inputs :]
        with torch.autocast(units.device.type, torch.bfloat16, self.quick_type == torch.bfloat16):
            for layer in trunk:
                units = nn.functional.linear(units, *layer).relu_()
            outputs = nn.functional.linear(units, *head)
        logits, values = outputs.float().split([len(self.folding) - 1, 1], dim=1)
        return logits, self.critic(features) if self.critic else values


def _words_of(moves: Sequence[str]) -> Tensor:
    """Which words each move's name has. The second `A` of a set is a word of its own."""
    counts = [Counter(re.split("[ +]", move)) for move in moves]
    words = sorted({(word, n) for move in counts for word in move for n in range(move[word])})
    return torch.tensor([[float(move[word] > n) for word, n in words] for move in counts])


class _EarlierSelf(Policy):
    """A place in the pool whose network changes from time to time."""

    compiled = True
    file: OpponentFile

    def act(self, states: np.ndarray, seeds: np.ndarray) -> np.ndarray:
        return self.file.built.act(states, seeds)


def algorithm_settings(options: PPOSettings) -> dict[str, Any]:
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
        super().__init__(settings, executor, saved)
        options: PPOSettings = settings.learner
        self.options, (self.game,) = options, settings.games()
        alone = self.game.players == 1
        self.selves = [_EarlierSelf() for _ in range(0 if alone else options.selves)]
        baselines = [] if alone else [load_opponent(name) for name in options.opponents]
        self.batch = GameBatch(
            settings.game,
            options.envs,
            AutoresetMode.SAME_STEP,
            opponent=(*baselines, *self.selves),
            reward=options.reward,
            gamma=options.gamma if options.shaping_gamma == "gamma" else options.shaping_gamma,
            memory=options.memory,
            shaping_weight=options.shaping_weight,
            potential=options.potential,
            **self.game.rules,
        )
        torch.set_num_threads(settings.threads)
        self.rounds = 0
        torch.manual_seed(settings.seed)
        critic = Critic(settings.game, options.critic_hidden) if options.critic_hidden else None
        self.env = LearnerEnv(self.batch, options)
        inputs = observation_size(self.game.state, options.memory)
        source = None if saved else options.start_from
        teacher = load_opponent(source).policy(self.game) if source else None
        start = teacher.relu_tensors(inputs) if isinstance(teacher, NetworkPolicy) else None
        if start and options.symmetric and not _is_symmetric(self.game, start):
            start = None
        hidden = self.hidden_layers(options.hidden, saved or start)
        symmetry = Symmetry(self.game, inputs, hidden) if options.symmetric else None
        self.network = ActorCritic(inputs, hidden, self.game.MOVES, self.device, critic, symmetry)
        self.model = MaskablePPO(
            QuickPolicy,
            self.env,
            policy_kwargs={"network": self.network.to(self.device)},
            rollout_buffer_class=QuickBuffer,
            device=self.device,
            **algorithm_settings(options),
        )
        self.buffer = cast("QuickBuffer", self.model.rollout_buffer)
        self.buffer.critic_lambda = options.critic_lambda
        self.optimizer: Any = self.model.policy.optimizer
        # SB3 would make one each round, in a cycle that holds that round's arrays for minutes.
        self.callback = ConvertCallback(None)
        self.model.set_logger(Logger(None, []))
        self._renew_selves()
        deals = [derive(derive(settings.seed, 0), row) for row in range(options.envs)]
        self.model._last_obs = self.env.deal(deals)
        self.model._last_episode_starts = np.ones(options.envs, np.bool_)
        self.teacher, self.first_weights = teacher, start

    def start(self) -> None:
        if self.teacher and self.first_weights:
            _take_weights(self.model, self.teacher, self.first_weights, self.settings.seed)
        elif self.teacher:
            self.announce_imitation()
            _imitate(self.model, self.teacher, self.options.imitation_steps, self.settings.seed)
        self._renew_selves()

    def worth(self, check: Check) -> float:
        return check.mean_score if self.options.reward == "score" else check.mean_result

    def _renew_selves(self) -> None:
        for earlier in self.selves:
            earlier.file = self.opponent()

    def learn(self, progress: float) -> tuple[int, dict[str, float]]:
        options, model = self.options, self.model
        self.rounds += 1
        torch.manual_seed(derive(self.settings.seed, self.rounds))  # so that a resumed run repeats
        model.lr_schedule = lambda _: options.learning_rate * min(1, 2 - 2 * progress)
        steps, self.env.moves_made = options.envs * options.rollout, 0
        if self.network.critic and self.rounds == 1:
            self._warm_up_critic(steps)
        self._learn_from(steps)
        self.optimizer.require_finite()
        replaced, rounds_since = divmod(self.rounds, options.rounds_per_self)
        if self.selves and not rounds_since:
            self.selves[replaced % len(self.selves)].file = self.opponent()
        figures = model.logger.name_to_value.items()
        logged = {name.removeprefix("train/"): float(value) for name, value in figures}
        return self.env.moves_made, logged

    def _warm_up_critic(self, steps_a_rollout: int) -> None:
        """An actor that follows a new critic's errors may learn to draw first, and stay there."""
        steps = WARM_UP * steps_a_rollout
        self.buffer.critic_only, self.model.ent_coef = True, 0
        self._learn_from(min(steps, self.settings.steps // 4) if self.settings.steps else steps)
        self.buffer.critic_only, self.model.ent_coef = False, self.options.entropy

    def _learn_from(self, steps: int) -> None:
        self.model.learn(steps, self.callback, log_interval=None, reset_num_timesteps=False)  # type: ignore[arg-type]

    def opponent(self) -> OpponentFile:
        layers = [[part.numpy(force=True) for part in layer] for layer in self.network.folded()]
        layers[-1] = [part[:-1] for part in layers[-1]]  # without the value
        return opponent_file(self.game, layers, "relu")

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
        """The live arrays of records. A field that is renamed goes in `checkpoint.RENAMED`."""
        core = self.batch.core
        return {"states": core.states, "episodes": core.episodes}

    def close(self) -> None:
        self.batch.close()


# Quicker parts for MaskablePPO to run the network with.


class QuickPolicy(MaskableActorCriticPolicy):
    """Runs an `ActorCritic`, without the stock distribution's repeated normalizing and checks."""

    def __init__(self, *spaces_and_schedule: Any, network: ActorCritic) -> None:
        super().__init__(*spaces_and_schedule)
        self.network = network
        self.optimizer: Any = _OptimizerForSb3(network)

    def _build(self, lr_schedule: Any) -> None:
        """None of the stock layers is used."""

    def forward(
        self, obs: Tensor, deterministic: bool = False, action_masks: np.ndarray | None = None
    ) -> tuple[Tensor, Tensor, Tensor]:
        logits, values = self.masked_forward(obs, action_masks)
        totals = logits.softmax(1).cumsum(1)
        actions = torch.searchsorted(totals, totals[:, -1:] * (1 - torch.rand_like(values)))
        return actions[:, 0], values, logits.log_softmax(1).gather(1, actions)[:, 0]

    def evaluate_actions(
        self, obs: Tensor, actions: Tensor, action_masks: Tensor | None = None
    ) -> tuple[Tensor, Tensor, Tensor]:
        logits, values = self.masked_forward(obs, action_masks)
        logs = logits.log_softmax(1)
        return values, logs.gather(1, actions[:, None])[:, 0], -(logits.softmax(1) * logs).sum(1)

    def predict_values(self, obs: Any) -> Tensor:
        return self.network.forward(obs)[1]

    def masked_forward(self, obs: Tensor, masks: Any) -> tuple[Tensor, Tensor]:
        logits, values = self.network(obs)
        illegal = 1 - torch.as_tensor(masks, device=obs.device).view(torch.uint8)
        return torch.add(logits, illegal.float(), alpha=_NEVER), values


class _OptimizerForSb3(Optimizer):
    def __init__(self, network: ActorCritic) -> None:
        super().__init__(network, _WEIGHT_DECAY)
        self.param_groups = [{"lr": 0.0}]

    def zero_grad(self) -> None:
        """`step` has cleared them."""

    def step(self, rate: float | None = None) -> None:
        super().step(self.param_groups[0]["lr"])


class QuickBuffer(MaskableRolloutBuffer):
    """Keeps its arrays between rollouts, and draws minibatches without rearranging them first."""

    critic_lambda: float | None = None  # that of the returns, if it is not the advantages'
    critic_only = False

    def compute_returns_and_advantage(self, last_values: Tensor, dones: np.ndarray) -> None:
        super().compute_returns_and_advantage(last_values, dones)
        if self.critic_lambda is not None:
            kept = self.advantages.copy(), self.gae_lambda
            self.gae_lambda = self.critic_lambda
            super().compute_returns_and_advantage(last_values, dones)
            self.advantages, self.gae_lambda = kept
        if self.critic_only:
            self.advantages.fill(0)

    def reset(self) -> None:
        if not hasattr(self, "action_masks"):
            super().reset()
            self.action_masks = self.action_masks.astype(np.uint8)
        self.pos, self.full = 0, False

    def get(  # type: ignore[override]
        self, batch_size: int | None = None
    ) -> Generator[MaskableRolloutBufferSamples, None, None]:
        arrays = [self.observations, self.actions, self.values, self.log_probs]
        arrays += [self.advantages, self.returns, self.action_masks]
        tensors = [torch.from_numpy(array).flatten(0, 1).to(self.device) for array in arrays]
        order = torch.randperm(len(tensors[0])).to(self.device)
        for rows in order.split(batch_size or len(order)):
            yield MaskableRolloutBufferSamples(*(each.index_select(0, rows) for each in tensors))


# Starting as another agent: from its very weights where they fit, and else by imitation.

IMITATION_RATE = 0.02
OWN_MOVES = 0.2  # the pupil's share, so that it also learns what to do after its mistakes
TEMPERATURE = 0.02  # a move that is worth this much less is wanted a third as much
CRITIC_ROUNDS = 16
_MEMORY = 0.7  # the weight that a round's targets keep in the next, since they bootstrap


def _is_symmetric(game: Game, tensors: Tensors) -> bool:
    first = tensors["layers.0.weight"]
    return Symmetry(game, first.shape[1], first.shape[:1]).holds_in(first)


def _take_weights(model: MaskablePPO, teacher: Policy, tensors: Tensors, seed: int) -> None:
    """Load an opponent file's layers. It has no critic, so one is fitted to its games."""
    network: Any = model.policy.network
    head = network.layers[-1]
    with torch.no_grad():
        for number, layer in enumerate(network.layers):
            for part, parameter in layer.named_parameters():
                given = torch.tensor(tensors[f"layers.{number}.{part}"], dtype=torch.float32)
                # A move's own unit counts half in its logit, and its words start at nothing.
                parameter.zero_()[: len(given)] = 2 * given if layer is head else given
    if not network.critic:  # which has its own warm-up
        _fit_value_unit(model, teacher, seed)


def _fit_value_unit(model: Any, teacher: Policy, seed: int) -> None:
    """By least squares, on top of the trunk."""
    *trunk, head = model.policy.network.layers
    with torch.no_grad():
        inputs = torch.zeros(head.in_features + 1, head.in_features + 1, dtype=torch.float64)
        wanted = torch.zeros(head.in_features + 1, dtype=torch.float64)
        for _ in _lessons(model, teacher, CRITIC_ROUNDS, seed):
            (samples,) = model.rollout_buffer.get()
            units = samples.observations
            for layer in trunk:
                units = layer(units).relu_()
            units = nn.functional.pad(units, (0, 1), value=1).cpu().double()
            inputs = _MEMORY * inputs + units.T @ units
            wanted = _MEMORY * wanted + units.T @ samples.returns.cpu().double()
            critic = torch.linalg.solve(inputs + torch.eye(len(wanted)), wanted).float()
            head.weight[-1], head.bias[-1] = critic[:-1], critic[-1]


def _imitate(model: Any, teacher: Policy, steps: int, seed: int) -> None:
    """Learn to make the teacher's moves, and to value its games, for about so many steps."""
    rounds, optimizer = -(-steps // (model.n_steps * model.n_envs)), model.policy.optimizer
    for progress, taught in _lessons(model, teacher, rounds, seed):
        optimizer.param_groups[0]["lr"] = IMITATION_RATE * min(1, 2 - 2 * progress)
        buffer = model.rollout_buffer
        arrays = buffer.observations, buffer.action_masks, buffer.returns, taught
        tensors = [torch.from_numpy(array).flatten(0, 1).to(model.device) for array in arrays]
        for rows in torch.randperm(len(tensors[0])).split(model.batch_size):
            seen, masks, returns, wanted = (tensor[rows] for tensor in tensors)
            logits, values = model.policy.masked_forward(seen, masks)
            error = nn.functional.mse_loss(values.flatten(), returns)
            unlike = -(wanted * logits.log_softmax(1)).sum() / wanted.sum()
            torch.autograd.backward(unlike + model.vf_coef * error)
            optimizer.step()


def _lessons(
    model: Any, teacher: Policy, rounds: int, seed: int
) -> Iterator[tuple[float, np.ndarray]]:
    """Fill the buffer round after round. Yields the share done, and what the teacher would do."""
    batch, buffer = model.env.batch, model.rollout_buffer
    chance = np.random.default_rng(derive(seed, -1))
    taught = np.empty(buffer.action_masks.shape, np.float32)
    for number in range(rounds):
        buffer.reset()
        for weights in taught:
            seen, masks, starts = model._last_obs, batch.action_masks(), model._last_episode_starts
            with torch.no_grad():
                own, values, logs = model.policy(torch.tensor(seen).to(model.device), False, masks)
            actions = _ask(teacher, batch.core.states, chance, weights)
            actions = np.where(chance.random(len(actions)) < OWN_MOVES, own.cpu().numpy(), actions)
            model._last_obs, rewards, model._last_episode_starts, _ = model.env.step(actions)
            buffer.add(seen, actions, rewards, starts, values, logs, action_masks=masks)
        with torch.no_grad():
            last = model.policy.predict_values(torch.tensor(model._last_obs).to(model.device))
        buffer.compute_returns_and_advantage(last, model._last_episode_starts)
        yield number / rounds, taught


def _ask(
    teacher: Policy, states: np.ndarray, chance: np.random.Generator, weights: np.ndarray
) -> np.ndarray:
    """The teacher's actions. `weights` gets how much it wants each move of each game."""
    if not isinstance(teacher, ValuePolicy):
        actions = teacher.act(states, chance.integers(1 << 62, size=len(states)))
        weights[:] = np.arange(weights.shape[1]) == actions[:, None]
        return actions
    # Most choices are near ties, which no pupil could copy. Values say which ones matter.
    values = np.full(weights.shape, np.nan, np.float32)
    appraise_useful(states, teacher.network, values)
    losses = np.fmax.reduce(values, axis=1, keepdims=True) - values
    odds = np.nan_to_num(np.exp(-losses / TEMPERATURE))
    stakes = np.fmax.reduce(losses, axis=1, keepdims=True) + TEMPERATURE
    weights[:] = odds * (stakes / odds.sum(axis=1, keepdims=True))
    return np.array(odds.argmax(axis=1))
