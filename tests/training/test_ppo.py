import gymnasium as gym
import numpy as np
import pytest
import torch

from faceup.agents import load_opponent
from faceup.agents.runner import play_out
from faceup.envs.move_network import NEVER
from faceup.errors import OptionError
from faceup.games import new_game
from faceup.training import ppo, settings_for

SMALL = {"envs": 16, "rollout": 8, "batch": 64, "hidden": [16], "rounds_per_self": 2, "selves": 2}


def learner(game="thirteen", rules=None, seed=0, **options):
    overrides = {"algo": "ppo", "steps": 1, "threads": 1, "seed": seed, "rules": rules or {}}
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
@pytest.mark.parametrize("reads", [{}, {"move_features": False}, {"memory": False}], ids=str)
def test_every_game_gives_a_file_that_plays_as_the_network_does(game, rules, reads, tmp_path):
    trained = learner(game, rules, **reads)
    trained.network.quick_type = torch.float32
    after(trained, 3)
    trained.opponent().write(tmp_path / "opponent.safetensors")
    policy = load_opponent(tmp_path / "opponent.safetensors").policy(new_game(game, **rules))
    logits = trained.network(trained._seen_in_env())[0].detach().numpy()
    actions = policy.act(trained.batch.core.states, np.zeros(16, int))
    for game, row, action in zip(trained.batch.games, logits, actions, strict=True):
        assert row[action] == pytest.approx(row.max(), abs=1e-5) or game.rules.get("players") == 1


def test_its_patience_opponents_never_go_round_in_circles():
    policy = learner("patience").opponent().built
    ends = play_out(new_game("patience", limit=2000).state, [policy], np.arange(200), 0)
    assert ends["moves"].max() < 500


@pytest.mark.parametrize(
    ("game", "options"),
    [
        ("thirteen", {}),
        ("thirteen", {"rules": {"table_size": [12, 20], "winner": ["last", "points"]}}),
        ("patience", {}),
        ("patience", {"move_features": False}),
    ],
    ids=str,
)
def test_a_seed_repeats_exactly_and_so_does_a_resumed_run(game, options):
    whole, resumed = after(learner(game, **options), 7), learner(game, **options)
    resumed.restore(after(learner(game, **options), 3))
    assert same(whole, after(resumed, 4))
    assert not same(whole, after(learner(game, seed=1, **options), 7))


def test_a_minibatch_has_each_of_its_positions_own_moves():
    trained = learner("patience")
    rollout, rows = trained._play(), torch.randperm(16 * 8)[:50]
    trained.network.quick_type = torch.float32
    for whole, part in zip(
        *map(trained.network, (rollout.seen, rollout.select(rows).seen)), strict=True
    ):
        assert torch.allclose(whole[rows], part, atol=1e-6)


def test_it_draws_its_actions_by_their_chances():
    logits = torch.tensor([NEVER, 0, NEVER, 1, -1, NEVER])
    drawn = ppo._sample_actions(logits.repeat(20_000, 1)).bincount(minlength=6) / 20_000
    assert torch.allclose(drawn, logits.softmax(0), atol=0.02)
    assert not drawn[logits == NEVER].any()


def test_earlier_selves_join_the_pool_in_turn():
    trained = learner()
    first = trained.opponent().tensors
    after(trained, 2)
    older, newer = (earlier.file.tensors for earlier in trained.selves)
    assert same(older, first)
    assert same(newer, trained.opponent().tensors)
    assert not same(newer, first)
    assert trained.batch.opponent[-2:] == trained.selves


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"batch": 50}, "must divide"),
        ({"envs": 2**20}, "at most"),
        ({"opponents": [], "selves": 0}, "nobody to play"),
        ({"rules": {"decks": [1, 2]}, "move_features": False}, "one set of rules"),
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
