"""The benchmark's tasks, as envs and as evaluations."""

import hashlib

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

from benchmarks.baselines import random_useful
from faceup import tasks
from faceup.agents import BatchAgent
from faceup.arena import evaluate
from faceup.envs import TASKS
from faceup.errors import FaceupError
from faceup.games import replay
from faceup.values import combinations
from tests.envs.helpers import episode

ONE_PASS, SOLO, VS_HEURISTIC, VS_EXPERT, POINTS, MEMORY, ANY_RULES = TASKS
DIGESTS = [
    "84761de22ce7",
    "7187df2d6846",
    "7cb062b11cf7",
    "b358e70f4300",
    "e77fa35d899f",
    "e123a65b6328",
    "14fc9c54867f",
]


@pytest.mark.parametrize("task", TASKS)
def test_a_task_is_an_env_of_choices(task):
    check_env(env := gym.make(task), skip_render_check=True)
    assert all(step.info["action_mask"].sum() > 1 for step in list(episode(env, 0))[:-1])


def digest(task):
    """Of all that some random episodes show and pay."""
    env = gym.make(task)
    steps = [step for seed in range(6) for step in episode(env, seed)]
    numbers = [[*step.observation, step.reward, *step.info["action_mask"]] for step in steps]
    return hashlib.sha256(np.rint(997 * np.array(numbers)).astype("<i8").tobytes()).hexdigest()[:12]


def test_the_tasks_are_frozen():
    assert list(map(digest, TASKS)) == DIGESTS


@pytest.mark.parametrize("task", TASKS)
def test_the_scale_runs_from_random_useful_moves_to_the_reference(task):
    reference = tasks.TASKS[task].reference
    for agent, score in (BatchAgent(random_useful), 0), (reference, 1):
        found = evaluate(task, agent, games=48 if agent == "mcts:500" else 2000).normalized_score
        assert abs(found.value - score) < found.high - found.low


@pytest.mark.parametrize("task", TASKS)
def test_a_function_is_shown_what_the_tasks_env_shows(task):
    def remember(observations, masks, steps):
        assert (masks.sum(axis=1) > 1).all()
        assert observations[0] in space
        return masks.argmax(axis=1), steps + 1

    space = gym.make(task).observation_space
    assert evaluate(task, BatchAgent(remember, initial_state=np.zeros(1)), games=4).games == 4


def test_one_pass_ends_where_the_pool_would_be_turned():
    env, endings = gym.make(ONE_PASS), set()
    for seed in range(20):
        *_, last = episode(env, seed, lambda game: game.useful_moves()[0])
        game = replay(env.record())
        assert (game.over, game.marks, last.info["won"]) == (True, 0, game.winner == 0)
        endings.add(game.ending)
    assert endings >= {"cleared", "stopped"}
    marks_allowed = evaluate("patience", "patience-hard", hard=True, games=300).clean_win_rate
    assert evaluate(ONE_PASS, "patience-hard", games=300).win_rate >= marks_allowed


def test_no_rules_of_the_evaluation_are_drawn_in_training():
    task, found = tasks.TASKS[ANY_RULES], evaluate(ANY_RULES, "thirteen-any", games=96)
    trained = combinations(gym.make(ANY_RULES).rules)
    for name in task.held_out_rules:
        played = {each[name] for each in combinations(found.variant.rules)}
        assert played.isdisjoint(each[name] for each in trained)
    assert found.variant.rules["table_size"] == [14, 18, 22]


@pytest.mark.parametrize("move_features", [True, 1])
def test_a_function_is_shown_the_features_of_the_env_whose_rules_are_drawn(move_features):
    space, widths = gym.make(ANY_RULES, move_features=move_features).observation_space, set()

    def first_move(seen, masks):
        widths.add((seen["observation"].shape[1:], seen["features"].shape[1:]))
        return masks.argmax(axis=1)

    evaluate(ANY_RULES, BatchAgent(first_move, move_features=move_features), games=48)
    assert widths == {(space["observation"].shape, space["features"].shape)}


@pytest.mark.parametrize(
    ("task", "options", "message"),
    [
        ("faceup/ThirteenSolo-v2", {}, "did you mean 'faceup/ThirteenSolo-v1'"),
        (SOLO, {"decks": 2}, "has its own rules"),
        (VS_EXPERT, {"vs": "random"}, "is played against thirteen-duel-2"),
        (POINTS, {"agent": "thirteen-duel-2"}, "other rules"),
        (ANY_RULES, {"agent": "thirteen-duel-2"}, "only for players 2 and decks 1"),
    ],
)
def test_what_would_not_be_the_task_is_refused(task, options, message):
    with pytest.raises(FaceupError, match=message):
        evaluate(task, **{"agent": "greedy"} | options)
