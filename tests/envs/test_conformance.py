"""The checks of Gymnasium, SB3 and PettingZoo, with warnings as errors."""

import os
import subprocess
import sys

import gymnasium as gym
import pytest
from gymnasium.utils.env_checker import check_env
from pettingzoo.test import api_test, seed_test
from stable_baselines3.common.env_checker import check_env as check_sb3_env

from faceup.envs import TASKS, thirteen_v1
from faceup.registration import IDS

from .helpers import each_id, every_id

pytestmark = pytest.mark.filterwarnings(
    "error",
    "ignore::DeprecationWarning:matplotlib",  # an old matplotlib's use of a new pyparsing
    "ignore::DeprecationWarning:pyparsing",
    "ignore:Observation (space for each agent|is not a NumPy)",  # an old PettingZoo, of any Dict
)


def python(code, **variables):
    command = [sys.executable, "-W", "error", "-c", code]
    return subprocess.check_output(command, text=True, env=os.environ | variables)


@every_id
def test_gymnasiums_checker(env_id, monkeypatch):
    monkeypatch.setenv("MPLBACKEND", "agg")  # it tries every render mode
    check_env(gym.make(env_id))
    check_env(env := gym.make(env_id, mask_in_observation=True), skip_render_check=True)
    seen, info = env.reset(seed=0)
    assert (seen["action_mask"] == info["action_mask"]).all()


@each_id
def test_sb3s_checker(env_id):
    check_sb3_env(gym.make(env_id))


@pytest.mark.parametrize("players", [2, 3, 4])
def test_pettingzoos_checkers(players):
    api_test(thirteen_v1.env(players=players), num_cycles=200)
    seed_test(lambda: thirteen_v1.env(players=players), num_cycles=100)


@pytest.mark.parametrize(
    "imports",
    [
        "import gymnasium, faceup",
        "import faceup, gymnasium",
        "import faceup, importlib.util as u; u.find_spec('gymnasium'); import gymnasium.spaces",
    ],
)
def test_the_ids_are_registered_in_any_order(imports):
    found = python(f"{imports}; print(*(i for i in gymnasium.registry if 'faceup' in i))")
    assert found.split() == [*IDS, *TASKS]


def test_the_command_line_starts_without_the_heavy_libraries():
    loaded = python("import sys, faceup.cli; faceup.cli.build_app(); print(*sys.modules)")
    assert not {"numba", "torch", "PIL", "pydantic"} & set(loaded.split())


def test_other_processes_play_the_same_games_without_torch():
    code = """if True:
        import sys, faceup, gymnasium
        for env_id in faceup.registration.IDS:
            batch = gymnasium.make_vec(env_id, 4)
            _, info = batch.reset(seed=5)
            for _ in range(100):
                observations, *_, info = batch.step(info["action_mask"].argmax(1))
            print(observations.tolist())
        assert "torch" not in sys.modules
    """
    assert python(code, PYTHONHASHSEED="1") == python(code, PYTHONHASHSEED="2")
