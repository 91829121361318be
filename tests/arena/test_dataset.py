from types import SimpleNamespace

import gymnasium as gym
import numpy as np
import pytest

from faceup.arena import dataset
from faceup.errors import OptionError
from faceup.games.rng import HELD_OUT, derive
from tests.arena.agents import First
from tests.damage import lay
from tests.envs.helpers import assert_same


@pytest.mark.parametrize("reward", ["shaped", "win", "score"])
@pytest.mark.parametrize(
    ("game", "env_id", "rules"), [("13", "ThirteenDuel", {"players": 3}), ("quicky", "Quicky", {})]
)
def test_an_episode_is_what_the_env_gives(game, env_id, rules, reward):
    data = dataset(game, "heuristic", games=3, seed=4, reward=reward, memory=False, **rules)
    ends = np.flatnonzero(data["terminations"]) + 1
    assert len(ends) == 3 * rules.get("players", 1)
    for rows in np.split(np.arange(ends[-1]), ends[:-1]):
        (number,), (seat,) = set(data["games"][rows]), set(data["seats"][rows])
        env = gym.make(f"faceup/{env_id}-v1", reward=reward, memory=False, seat=seat, **rules)
        assert derive(4, number) < HELD_OUT
        seen, info = env.reset(seed=derive(4, number))
        for row in rows:
            assert (data["observations"][row] == seen).all()
            assert (data["action_masks"][row] == info["action_mask"]).all()
            seen, gain, over, _, info = env.step(data["actions"][row])
            assert (data["rewards"][row], data["terminations"][row]) == (np.float32(gain), over)
    assert "values" not in data


def test_against_another_only_the_agents_seat_is_kept_whatever_the_workers(pool):
    data = dataset("13", First(), "random", games=20)
    assert (data["actions"] == data["action_masks"].argmax(1)).all()
    assert (data["seats"] == data["games"] % 2).all()
    assert data["terminations"].sum() == 20
    assert_same(dataset("13", First(), "random", games=20, workers=pool), data)


def test_more_games_than_fit_in_memory_are_refused_at_the_start(monkeypatch, tmp_path):
    monkeypatch.setattr("faceup.arena.datasets._CGROUPS", tmp_path)
    monkeypatch.setattr("psutil.virtual_memory", lambda: SimpleNamespace(available=8e9))
    with pytest.raises(OptionError, match=r"GB of memory, and 8\.0 GB are free; play up to"):
        dataset("13", "greedy", games=1_000_000)


@pytest.mark.parametrize(
    ("own", "limit"),
    [("0::/jobs/7", "jobs/memory.max"), ("4:memory:/docker/7", "memory/memory.limit_in_bytes")],
)
def test_a_containers_own_memory_is_counted(monkeypatch, tmp_path, own, limit):
    lay(tmp_path, "jobs/7/memory.max", "max\n")
    lay(tmp_path, limit, "1000\n")
    monkeypatch.setattr("faceup.arena.datasets._CGROUPS", tmp_path)
    monkeypatch.setattr("faceup.arena.datasets._OWN_CGROUPS", lay(tmp_path, "own", own))
    with pytest.raises(OptionError, match=r"0\.0 GB are free"):
        dataset("13", "greedy", games=10)


def test_a_memory_that_it_cannot_give_is_refused():
    with pytest.raises(OptionError, match="memory must be True or False"):
        dataset("13", "greedy", games=1, memory="recent")
