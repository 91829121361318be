"""A game from outside the package gets all that the package's own do."""

import json
import os
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from gymnasium.vector import SyncVectorEnv

from faceup.arena import evaluate, tournament
from faceup.envs import DuelBatch, DuelEnv
from faceup.errors import FaceupError, OptionError
from faceup.games import new_game, register_game, replay
from faceup.games.spec import MAX_MOVES, SPECS, specs_with
from faceup.testing import check_game
from faceup.training import playtest, settings_for, train
from tests.games.positions import random_game


@pytest.fixture(scope="module", autouse=True)
def nim():
    """Registered only while these tests run, since others list every game."""
    from tests.nim import game

    if "nim" not in SPECS:
        register_game(game.NIM)
    yield game
    del SPECS["nim"]
    specs_with.cache_clear()


@pytest.mark.parametrize("rules", [{}, {"most_taken": 2}])
def test_it_keeps_the_invariants(rules):
    check_game("nim", **rules)


@pytest.mark.parametrize(
    ("method", "broken", "fault"),
    [
        ("deal_lines", lambda game: ["sticks 21"], "replays differently|can't play"),
        ("sample", lambda game, seed: game.copy(), "keeps the true stream"),
        ("copy", lambda game: game, "not its mover's gain|over before|differs"),
        ("why_not", lambda game, move: None, "other moves than the legal"),
    ],
)
def test_check_game_finds_a_fault(nim, monkeypatch, method, broken, fault):
    monkeypatch.setattr(nim.Nim, method, broken)
    with pytest.raises((AssertionError, FaceupError), match=fault):
        check_game("nim")


def test_check_game_allows_draws_and_points_that_are_taken_from_another():
    from tests.nim import wager

    register_game(wager.WAGER)
    try:
        check_game("wager", games=12)
        ends = [list(random_game("wager", seed))[-1] for seed in range(12)]
    finally:
        del SPECS["wager"]
    assert {game.winner for game in ends} == {0, 1, None}
    assert {sum(game.scores) for game in ends} == {0}


def test_check_game_finds_a_picture_that_shows_the_stream(nim, monkeypatch):
    monkeypatch.setattr(nim.NimRenderer, "lines", lambda it, colour: [str(it.game.state["stream"])])
    with pytest.raises(AssertionError, match="unseen cards show in the text"):
        check_game("nim")


def test_a_game_with_too_many_moves_or_a_taken_name_is_refused(nim):
    wide = type("Wide", (nim.Nim,), {"MOVES": tuple(map(str, range(MAX_MOVES + 1)))})
    with pytest.raises(OptionError, match="161 moves"):
        register_game(replace(nim.NIM, name="wide", game=wide))
    with pytest.raises(OptionError, match="can't be named '13'"):
        register_game(replace(nim.NIM, name="13"))
    assert "wide" not in SPECS


def test_its_record_has_its_rule_and_its_deal():
    game = replay("Game: Nim\nmost taken = 2\nsticks 4\n1. take 1\n2. TAKE 2\n3. take 1")
    assert (game.winner, game.scores, game.rules) == (0, [2, 2], {"most_taken": 2})
    assert game.record() == "format 1\ngame nim\nmost_taken 2\nsticks 4\ntake 1\ntake 2\ntake 1\n"
    with pytest.raises(FaceupError, match="line 4: can't play take 3: that is too many"):
        replay("game nim\nmost_taken 2\nsticks 4\ntake 3")


def test_its_envs_conform_and_the_batch_matches_them():
    check_env(DuelEnv("nim", "random"), skip_render_check=True)
    batch = DuelBatch("nim", ["random", "heuristic"], num_envs=8)
    singles = SyncVectorEnv([lambda: DuelEnv("nim", ["random", "heuristic"])] * 8)
    assert (batch.reset(seed=0)[0] == singles.reset(seed=0)[0]).all()
    rewards = set()
    for actions in np.random.default_rng(0).integers(3, size=(60, 8)):
        ours, theirs = batch.step(actions), singles.step(actions)
        assert all((one == other).all() for one, other in zip(ours[:4], theirs[:4], strict=True))
        rewards |= set(ours[1].tolist())
    assert {-1, 1} < rewards


def test_it_has_gymnasium_ids_whose_forced_moves_can_be_skipped():
    for env_id in "faceup/Nim-v1", "faceup/NimDuel-v1", "faceup/NimSelfPlay-v1":
        check_env(gym.make(env_id), skip_render_check=True)
        choices, options = {}, {} if "SelfPlay" in env_id else {"opponent": "random"}
        for skip in False, True:
            batch = gym.make_vec(env_id, 32, skip_forced=skip, autoreset_mode="SameStep", **options)
            masks = [batch.reset(seed=0)[1]["action_mask"]]
            masks += [batch.step(np.zeros(32, int))[-1]["action_mask"] for _ in range(60)]
            choices[skip] = np.sum(masks, axis=2).min()
        assert choices == {False: 1, True: 2}
    with pytest.raises(OptionError, match="nim has no features"):
        gym.make("faceup/Nim-v1", move_features=True)


def test_a_search_plays_it():
    weak, strong = (evaluate("nim", f"mcts:{n}", "random", games=100).win_rate for n in (1, 300))
    assert weak.high < 0.8 < strong.low


def test_ppo_learns_it_and_the_arena_measures_that(tmp_path):
    def win_rate(steps):
        ppo = {
            "hidden": [32],
            "envs": 64,
            "batch": 256,
            "epochs": 4,
            "entropy": 0.05,
            "opponents": ["random", "heuristic"],
        }
        run = {"checks": 2, "threads": 1, "ppo": ppo}  # two threads crawl on a busy machine
        settings = settings_for("nim", overrides=run | {"steps": steps})
        train(settings, out := tmp_path / str(steps))
        return evaluate("nim", out / "opponent.safetensors", "heuristic", games=400).win_rate.value

    assert win_rate(1) < 0.2 < 0.45 < win_rate(100_000)  # perfect play gets half


def test_td_says_that_it_needs_features(tmp_path):
    with pytest.raises(OptionError, match="nim has none; use ppo"):
        train(settings_for("nim", overrides={"algo": "td"}), tmp_path)


def test_workers_learn_of_it():
    standings = tournament("nim", ["random", "heuristic"], games=100, workers=2)
    assert standings.agents[0].agent == "heuristic"
    assert standings.agents[0].win_rate.low > 0.8


def test_the_commands_take_it_and_its_flag(tmp_path):
    def faceup(*arguments, typed=""):
        root = str(Path(__file__).parents[2])
        env = os.environ | {"FACEUP_GAMES": "tests.nim.game", "PYTHONPATH": root}
        command = [sys.executable, "-m", "faceup", *arguments]
        return subprocess.check_output(command, input=typed, text=True, env=env, cwd=tmp_path)

    flags = "--most-taken", "2", "--seed", "3"
    played = faceup("play", "nim", *flags, "--save", "nim.txt", typed="take 3\n" + "take 1\n" * 21)
    assert "|" * int(new_game("nim", seed=3).state["sticks"]) + "\n" in played
    assert "that is too many" in played
    assert "Player 2 wins: the last stick" in played
    assert json.loads(faceup("replay", "nim.txt", "--json"))["winner"] == 1
    figures = faceup("evaluate", "nim", "random", *flags, "--workers", "1", "--json")
    assert json.loads(figures)["rules"] == {"most_taken": 2}


def test_a_playtest_finds_how_often_the_first_seat_wins(tmp_path):
    small = {"steps": 100, "seeds": 1, "games": 400, "workers": 1}
    found = playtest("nim", tmp_path, {"most_taken": [2, 3]}, **small)
    assert found.titles[1] == "sticks that a move may take: 3 (present rule)"
    for each, truth in zip(found.variants, (2 / 3, 3 / 4), strict=True):
        assert each.player.name == "heuristic"  # which is perfect, and so no rival
        assert each.figures["seat_1_wins"].low < truth < each.figures["seat_1_wins"].high
        assert each.figures["skill"] > 0.9
    assert "last stick" not in found.html()  # every game ends so
