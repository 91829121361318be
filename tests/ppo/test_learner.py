import gc
import re
import weakref

import gymnasium as gym
import numpy as np
import pytest
import torch
from sb3_contrib.common.maskable.distributions import MaskableCategorical

from faceup.agents import load_opponent
from faceup.agents.runner import play_out
from faceup.envs import observe
from faceup.errors import OptionError
from faceup.games import new_game, replay
from faceup.training import ppo, settings_for

SMALL = {"envs": 16, "rollout": 8, "batch": 64, "hidden": [16], "rounds_per_self": 2, "selves": 2}


def learner(game="thirteen", rules=None, seed=0, **options):
    overrides = {"algo": "ppo", "threads": 1, "seed": seed, "rules": rules or {}}
    made = ppo.Learner(settings_for(game, None, overrides | {"ppo": SMALL | options}), None)
    made.start()
    return made


def after(learner, rounds):
    for _ in range(rounds):
        learner.learn(0)
    return {name: array.copy() for name, array in learner.checkpoint().items()}


def same(one, other):
    return one.keys() == other.keys() and all(np.array_equal(one[n], other[n]) for n in one)


@pytest.mark.parametrize(
    ("game", "rules"),
    [
        ("thirteen", {"players": 1}),
        ("thirteen", {"players": 3, "decks": 2}),
        ("thirteen", {"players": 4, "decks": 4}),
        ("patience", {"hard": True}),
    ],
)
@pytest.mark.parametrize("memory", [True, False])
def test_every_game_gives_a_file_that_plays_as_the_network_does(game, rules, memory, tmp_path):
    trained = learner(game, rules, memory=memory)
    trained.network.quick_type = torch.float32
    after(trained, 3)
    trained.opponent().write(tmp_path / "opponent.safetensors")
    policy = load_opponent(tmp_path / "opponent.safetensors").policy(new_game(game, **rules))
    logits = trained.network(torch.from_numpy(trained.model._last_obs))[0].detach().numpy()
    actions = policy.act(trained.batch.core.states, np.zeros(16, int))
    for game, row, action in zip(trained.batch.games, logits, actions, strict=True):
        assert action == max(game.useful_actions(), key=row.__getitem__)


def test_its_patience_opponents_never_go_round_in_circles():
    policy = learner("patience").opponent().built
    ends = play_out(new_game("patience", limit=2000).state, [policy], np.arange(200), 0)
    assert ends["moves"].max() < 500


@pytest.mark.parametrize("game", ["thirteen", "patience"])
def test_a_seed_repeats_exactly_and_so_does_a_resumed_run(game):
    whole, resumed = after(learner(game), 7), learner(game)
    resumed.restore(after(learner(game), 3))
    assert same(whole, after(resumed, 4))
    assert not same(whole, after(learner(game, seed=1), 7))


@pytest.mark.parametrize("symmetric", [True, False])
@pytest.mark.parametrize("suits", ["scdh", "cshd", "hdsc"])
def test_with_shared_weights_a_swap_of_suits_swaps_the_preferences(suits, symmetric):
    def swapped(text):
        swap = dict(zip("csdh", suits, strict=True))
        return re.sub(r"(?<=[\dA])[csdh]", lambda suit: swap[suit[0]], text)

    trained = learner("patience", hidden=[16, 8], symmetric=symmetric)
    trained.network.quick_type = trained.optimizer._quick_type = torch.float32
    after(trained, 4)
    game = new_game("patience", seed=3)
    for _ in range(40):
        game.play(game.useful_moves()[0])
    logits, others = (
        trained.opponent().built.logits(observe(each)[0]).copy()
        for each in (game, replay(swapped(game.record())))
    )
    in_order = others[[game.MOVES.index(swapped(move)) for move in game.MOVES]]
    assert np.allclose(logits, in_order, atol=0.02 * logits.std()) == symmetric


def test_shared_weights_get_their_mean_gradient_by_calls_that_every_device_has(monkeypatch):
    for name in "take", "index_add_":  # MPS lacks one, and on CUDA the other doesn't repeat
        monkeypatch.setattr(torch.Tensor, name, None)
    network = learner("patience", hidden=[16], symmetric=True).network
    layers = [[part.detach().requires_grad_() for part in layer] for layer in network.folded()]
    bias, gradient = layers[0][1], torch.arange(16.0)
    network.symmetry.shared(layers)[0][1].backward(gradient)
    assert bias.grad.tolist() == [7, 8] * 8  # eight blocks of two units


@pytest.mark.parametrize("symmetric", [True, False])
def test_a_symmetric_run_takes_only_symmetric_weights_and_imitates_others(symmetric, tmp_path):
    earlier = learner("patience", symmetric=symmetric)
    after(earlier, 3)
    earlier.opponent().write(file := tmp_path / "opponent.safetensors")
    later = learner("patience", seed=1, start_from=str(file), imitation_steps=256)
    taught, learnt = (each.opponent().tensors for each in (earlier, later))
    assert all(np.allclose(taught[n], learnt[n], atol=0.01) for n in taught) == symmetric


@pytest.mark.parametrize("game", ["thirteen", "patience"])
def test_forced_moves_are_made_for_it_and_count_as_steps(game):
    plain, skipping = (learner(game, skip_forced=skip, critic_hidden=[]) for skip in (False, True))
    steps = [sum(each.learn(0)[0] for _ in range(3)) for each in (plain, skipping)]
    forced = [(each.buffer.action_masks.sum(axis=2) == 1).mean() for each in (plain, skipping)]
    assert steps[0] == 3 * 16 * 8 < 0.9 * steps[1]
    assert forced[1] < forced[0] / 2


def test_old_rounds_are_freed_without_waiting_for_the_garbage_collector():
    trained = learner()
    gc.disable()
    try:
        trained.learn(0)
        observations = weakref.ref(trained.model._last_obs)
        after(trained, 2)
        assert observations() is None
    finally:
        gc.enable()


def test_earlier_selves_join_the_pool_in_turn():
    trained = learner()
    first = trained.opponent().tensors
    after(trained, 2)
    older, newer = (earlier.file.tensors for earlier in trained.selves)
    assert same(older, first)
    assert same(newer, trained.opponent().tensors)
    assert not same(newer, first)
    assert set(trained.batch.core.episodes["opponent"]) == set(range(5))


def test_the_quick_policy_is_the_stock_distribution():
    trained = learner()
    after(trained, 3)
    observation, info = gym.make("faceup/ThirteenDuel-v1").reset(seed=0)
    observations = torch.from_numpy(observation).repeat(4000, 1)
    masks = np.tile(info["action_mask"].astype(bool), (4000, 1))
    stock = MaskableCategorical(logits=trained.network(observations)[0], masks=masks)
    actions, _, logs = trained.model.policy(observations, action_masks=masks)
    _, again, entropy = trained.model.policy.evaluate_actions(observations, actions, masks)
    assert masks[0, actions].all()
    assert torch.equal(logs, again)
    assert torch.allclose(logs, stock.log_prob(actions), atol=1e-5)
    assert torch.allclose(entropy, stock.entropy(), atol=1e-5)
    assert torch.allclose(actions.bincount(minlength=110) / 4000, stock.probs[0], atol=0.03)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"batch": 50}, "must divide"),
        ({"envs": 2**20}, "at most"),
        ({"opponents": [], "selves": 0}, "nobody to play"),
        ({"rules": {"decks": [1, 2]}}, "one set of rules"),
        ({"symmetric": True}, "thirteen has no symmetries"),
        ({"game": "patience", "hidden": [20]}, "multiples of 8"),
        ({"entrophy": 0.1}, "did you mean 'entropy'"),
    ],
)
def test_bad_settings_are_refused(options, message):
    with pytest.raises(OptionError, match=message):
        learner(**options)


def test_the_command_leaves_an_opponent(cli, tmp_path):
    settings = [f"ppo.{name}={value}" for name, value in SMALL.items()]
    settings += ["threads=1", "checks=1", "check_games=10"]
    flags = [f"--set={setting}" for setting in settings]
    status, out, _ = cli(
        *("train", "13", "--algo", "ppo", "--steps", 256, "--device", "cpu", "--out", tmp_path),
        *flags,
    )
    assert status == 0
    assert "256 steps" in out
    env = gym.make("faceup/ThirteenDuel-v1", opponent=tmp_path / "opponent.safetensors", seat=1)
    env.reset(seed=0)
    assert env.game.history
