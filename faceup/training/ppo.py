"""PPO on the native batch, against baselines and its own earlier selves."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple, Self

import numpy as np
import torch
from torch import Tensor, nn

from faceup.agents import Policy, load_opponent
from faceup.agents.features import FEATURES, feature_versions, features_to_learn
from faceup.agents.opponent_file import AFTERSTATE_POLICY, OpponentFile
from faceup.agents.policy_network import NetworkPolicy, opponent_file
from faceup.agents.value_network import AfterstatePolicy, afterstate_file
from faceup.arena.executor import Executor
from faceup.envs import GameBatch, features, observe
from faceup.envs.move_network import Critic, MoveNetwork, Seen, even_scales
from faceup.games.encoding import observation_size
from faceup.games.rng import derive
from faceup.training.actor_critic import ActorCritic
from faceup.training.checkpoint import Tensors, by_field, restore_fields
from faceup.training.imitation import Lesson, imitate, teachers_for
from faceup.training.learner import BaseLearner, Optimizer, load_weights, quick_type, weights_of
from faceup.training.progress import Check
from faceup.training.settings import PPOSettings, Settings

VALUE_WEIGHT = 0.5
WEIGHT_DECAY = 0.01
WARM_UP = 24  # rollouts from which a new critic learns alone, before the actor trusts it


class Steps(NamedTuple):
    """A rollout, or a minibatch of one. Each part has a row for each step."""

    seen: Seen
    actions: Tensor
    log_probs: Tensor
    advantages: Tensor
    returns: Tensor

    def select(self, rows: Tensor) -> Self:
        return type(self)(self.seen.select(rows), *(part[rows] for part in self[1:]))


Losses = dict[str, Tensor]


class _EarlierSelf(Policy):
    """A place in the pool whose network changes from time to time."""

    compiled = True
    file: OpponentFile

    def act(self, states: np.ndarray, seeds: np.ndarray) -> np.ndarray:
        return self.file.built.act(states, seeds)


class Learner(BaseLearner):
    def __init__(
        self, settings: Settings, executor: Executor, saved: Tensors | None = None
    ) -> None:
        super().__init__(settings, executor, saved)
        options: PPOSettings = settings.learner
        self.options = options
        alone = self.games[0].players == 1
        self.selves = [_EarlierSelf() for _ in range(0 if alone else options.selves)]
        baselines = [] if alone else [load_opponent(name) for name in options.opponents]
        self.teachers = teachers_for(settings, resuming=bool(saved))

        torch.set_num_threads(settings.threads)
        torch.manual_seed(settings.seed)
        self.features = self._features(saved)
        self.network = self._new_network(saved).to(self.device)
        self.network.quick_type = quick_type(self.device)
        self.optimizer = Optimizer(self.network, WEIGHT_DECAY)
        self._renew_selves()
        self.batch = GameBatch(
            settings.game,
            options.envs,
            "SameStep",
            opponent=(*baselines, *self.selves),
            reward=options.reward,
            gamma=options.gamma if options.shaping_gamma == "gamma" else options.shaping_gamma,
            memory=options.memory,
            shaping_weight=options.shaping_weight,
            potential=options.potential,
            skip_forced=options.skip_forced,
            move_features=options.reads_moves and self.features.VERSION,
            mask_in_observation=True,
            **(settings.rules if self.games[1:] else self.games[0].rules),
        )
        deals = [derive(derive(settings.seed, 0), row) for row in range(options.envs)]
        self.observations, _ = self.batch.reset(seed=deals)

    def _features(self, saved: Tensors | None) -> Any:
        """Those that its actor reads, or else its critic. A resumed run keeps its version."""
        if not self.options.reads_moves:
            return FEATURES.get(self.settings.game)
        if not saved:
            return features_to_learn("ppo.move_features", None, self.games)
        versions, inputs = feature_versions(self.settings.game), saved["layers.0.weight"].shape[1]
        return next(each for each in versions.values() if len(each.LEVELS) == inputs)

    def _new_network(self, saved: Tensors | None) -> MoveNetwork | ActorCritic:
        """It notes a teacher's weights if they fit, and then needs no teaching."""
        options, game, teacher = self.options, self.games[0], next(iter(self.teachers), None)
        self.first_weights = None
        if options.reads_moves:
            # A value network's weights differ by level, so only a policy's fit.
            if type(teacher) is AfterstatePolicy and teacher.features is self.features:
                self.first_weights = dict(teacher.tensors)
            hidden, levels = self.hidden_layers(saved or self.first_weights), self.features.LEVELS
            own_critic = Critic(levels, options.critic_hidden or hidden)
            return MoveNetwork(levels, even_scales(levels), hidden, own_critic)
        inputs, critic = observation_size(game.state, options.memory), None
        if isinstance(teacher, NetworkPolicy):
            self.first_weights = teacher.relu_tensors(inputs)
        if options.critic_hidden:
            critic = Critic(self.features.LEVELS, options.critic_hidden)
        hidden = self.hidden_layers(saved or self.first_weights)
        return ActorCritic(inputs, hidden, game.MOVES, critic)

    def start(self) -> None:
        if self.first_weights:
            self.network.load_actor(self.first_weights)
        elif self.teachers:
            optimizer = Optimizer(self.network, WEIGHT_DECAY)
            imitate(self.settings, self.teachers, optimizer, self._imitation_loss)
        self._renew_selves()
        if self.teachers or self.options.has_own_critic:
            self._warm_up_critic()

    def learn(self, progress: float) -> tuple[int, dict[str, float]]:
        options = self.options
        self.rounds += 1
        torch.manual_seed(derive(self.settings.seed, self.rounds))  # so that a resumed run repeats
        rate = options.learning_rate * min(1, 2 - 2 * progress)
        figures = self._fit(self._play(), rate, self._clipped_loss)
        replaced, rounds_since = divmod(self.rounds, options.rounds_per_self)
        if self.selves and not rounds_since:
            self.selves[replaced % len(self.selves)].file = self.opponent()
        return options.envs * options.rollout, figures

    @torch.no_grad()
    def _play(self) -> Steps:
        """A rollout."""
        columns = []
        for _ in range(self.options.rollout):
            seen = self._seen_in_env()
            logits, values = self.network(seen)
            actions = _sample_actions(logits)
            log_probs = logits.log_softmax(1).gather(1, actions[:, None])[:, 0]
            self.observations, rewards, over, _, _ = self.batch.step(actions.numpy(force=True))
            outcome = values.new_tensor(rewards), values.new_tensor(self.options.gamma * ~over)
            columns.append((*seen, actions, log_probs, values, *outcome))
        *parts, values, rewards, discounts = zip(*columns, strict=True)
        positions, masks, moves, actions, log_probs = map(torch.cat, parts)
        following = torch.stack([*values[1:], self.network(self._seen_in_env())[1]])
        errors = torch.stack(rewards) + torch.stack(discounts) * following - torch.stack(values)
        gae_lambda, critic_lambda = self.options.gae_lambda, self.options.critic_lambda
        advantages = _summed_ahead(errors, discounts, gae_lambda)
        gains = (
            advantages if critic_lambda is None else _summed_ahead(errors, discounts, critic_lambda)
        )
        returns = torch.cat(values) + gains
        return Steps(Seen(positions, masks, moves), actions, log_probs, advantages, returns)

    def _seen_in_env(self) -> Seen:
        if self.options.has_own_critic and not self.options.reads_moves:
            levels = features(self.batch.games, self.features.VERSION)
            return self._seen(self.observations | {"features": levels})
        return self._seen(self.observations)

    def _seen(self, shown: Mapping[str, np.ndarray]) -> Seen:
        if self.options.reads_moves:
            seen = Seen.of(shown)
        else:
            positions = torch.from_numpy(shown["observation"])
            if self.options.has_own_critic:
                positions = torch.cat([positions, torch.from_numpy(shown["features"])], dim=1)
            seen = Seen(positions, torch.from_numpy(shown["action_mask"]).bool(), positions[:0])
        return Seen(*(part.to(self.device) for part in seen))

    def _fit(
        self, rollout: Steps, rate: float, actor_loss: Callable[[Tensor, Steps], Losses]
    ) -> dict[str, float]:
        """Returns the last minibatch's losses, for the log."""
        for _ in range(self.options.epochs):
            order = torch.randperm(len(rollout.actions)).to(self.device)
            for steps in map(rollout.select, order.split(self.options.batch)):
                logits, values = self.network(steps.seen)
                losses = actor_loss(logits.log_softmax(1), steps)
                losses["value_loss"] = VALUE_WEIGHT * nn.functional.mse_loss(values, steps.returns)
                torch.autograd.backward(list(losses.values()))
                self.optimizer.step(rate)
        self.optimizer.require_finite()
        return {name: loss.item() for name, loss in losses.items()}

    def _clipped_loss(self, log_probs: Tensor, steps: Steps) -> Losses:
        ratios = (log_probs.gather(1, steps.actions[:, None])[:, 0] - steps.log_probs).exp()
        clipped = ratios.clamp(1 - self.options.clip, 1 + self.options.clip)
        advantages = (steps.advantages - steps.advantages.mean()) / (steps.advantages.std() + 1e-8)
        entropy = -(log_probs.softmax(1) * log_probs).sum(1).mean()
        return {
            "policy_gradient_loss": -torch.min(ratios * advantages, clipped * advantages).mean(),
            "entropy_loss": -self.options.entropy * entropy,
        }

    def _warm_up_critic(self) -> None:
        """An actor that follows a new critic's errors may learn to draw first, and stay there."""
        options, rollouts = self.options, WARM_UP
        if self.settings.steps:
            rollouts = min(rollouts, self.settings.steps // 4 // (options.envs * options.rollout))
        self.network.layers[:-1].requires_grad_(False)
        for _ in range(max(rollouts, 1)):
            self._fit(self._play(), options.learning_rate, lambda *_: {})
        self.network.requires_grad_(True)

    def _imitation_loss(self, lesson: Lesson) -> Tensor:
        games, options = lesson.positions, self.options
        version = options.reads_moves and self.features.VERSION
        shown, masks = observe(games, options.memory, move_features=version)
        if not options.reads_moves:
            shown = {"observation": shown, "action_mask": masks}
            if options.has_own_critic:
                shown["features"] = features(games, self.features.VERSION)
        return lesson.move_loss(self.network(self._seen(shown))[0], masks)

    def worth(self, check: Check) -> float:
        return check.mean_score if self.options.reward == "score" else check.mean_result

    def _renew_selves(self) -> None:
        for earlier in self.selves:
            earlier.file = self.opponent()

    def opponent(self) -> OpponentFile:
        if isinstance(self.network, MoveNetwork):
            return afterstate_file(AFTERSTATE_POLICY, self.games, self.network.tensors())
        return opponent_file(self.games[0], self.network.actor_layers(), "relu")

    def checkpoint(self) -> Tensors:
        tensors = weights_of(self.network) | self.optimizer.tensors()
        tensors |= by_field(self._games_in_progress())
        for number, earlier in enumerate(self.selves):
            tensors |= {
                f"self.{number}.{name}": each for name, each in earlier.file.tensors.items()
            }
        return tensors | {"rounds": np.array([self.rounds])}

    def restore(self, tensors: Tensors) -> None:
        load_weights(self.network, tensors)
        self.optimizer.load(tensors)
        for number, earlier in enumerate(self.selves):
            saved = {name: tensors[f"self.{number}.{name}"] for name in earlier.file.tensors}
            earlier.file = replace(earlier.file, tensors=saved)
        restore_fields(self._games_in_progress(), tensors)
        self.observations, _ = self.batch.core.options.view.of(self.batch.core.states)
        self.rounds = int(tensors["rounds"][0])

    def _games_in_progress(self) -> Tensors:
        """The live arrays of records. A field that is renamed goes in `checkpoint.RENAMED`."""
        core = self.batch.core
        return {"states": core.states, "episodes": core.episodes}

    def close(self) -> None:
        self.batch.close()


def _sample_actions(logits: Tensor) -> Tensor:
    """An action for each row, by its chances. `torch.multinomial` takes many times as long."""
    totals = logits.softmax(1).cumsum(1)
    whole = totals[:, -1:]
    return torch.searchsorted(totals, whole * (1 - torch.rand_like(whole)))[:, 0]


def _summed_ahead(errors: Tensor, discounts: Sequence[Tensor], decay: float) -> Tensor:
    """Generalized advantage estimation: each step's TD error, and a share of the next's sum."""
    sums = errors.clone()
    for step in reversed(range(len(errors) - 1)):
        sums[step] += decay * discounts[step] * sums[step + 1]
    return sums.flatten()
