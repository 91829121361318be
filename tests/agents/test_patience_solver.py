import json
import re
from collections import Counter

import numpy as np
import pytest

from faceup.agents.patience.depth_first import most_up
from faceup.agents.patience.solver import solve
from faceup.errors import OptionError
from faceup.games import new_game, replay, replay_file
from tests.games.patience_deals import deals, each_variant, endings

from .exhaustive import searched_positions


@pytest.mark.parametrize(("name", "hard", "marks"), [("patience", True, 1), ("patience", False, 0)])
def test_fewest_marks_agree_with_exhaustive_search(name, hard, marks):
    answers = Counter()
    for seed, game, found in searched_positions(name, hard, marks):
        best = max((score for won, score in found if won), default=None)
        solution = solve(game, max_marks=marks)
        assert (solution.best_score, solution.proved) == (best, True), seed
        assert solution.status == ("won" if best else "impossible")
        answers[best] += 1
    assert len(answers) == marks + 2


@pytest.mark.parametrize("hard", [True, False])
def test_quickys_best_score_agrees_with_exhaustive_search(hard):
    answers = set()
    for seed, game, found in searched_positions("quicky", hard, 0):
        wins, scores = zip(*found, strict=True)
        solution = solve(game)
        assert (solution.best_score, solution.proved) == (max(scores), True), seed
        assert solution.status == ("won" if any(wins) else "impossible"), seed
        answers.add(solution.status)
    assert len(answers) == 2


@each_variant
def test_records_replay_to_the_same_ending(name, hard):
    for seed in deals(10):
        game = new_game(name, hard=hard, seed=seed)
        solution = solve(game, 50_000)
        assert not game.history
        if solution:
            assert replay(solution.record).winner == 0
        assert replay(solution.best.record()).scores == [solution.best_score]


def test_a_clean_win_under_hard_is_one_in_the_standard_game():
    wins = 0
    for seed in deals(50):
        strict = solve(new_game("patience", hard=True, seed=seed), 20_000, max_marks=0)
        if strict:
            wins += 1
            standard = replay(strict.record.replace("hard yes\n", ""))
            assert (standard.winner, standard.marks) == (0, 0)
            assert solve(new_game("patience", seed=seed), max_marks=0)
    assert wins > 42


def test_the_expert_never_beats_the_bound_that_prunes_the_hard_game():
    dealt = [new_game("quicky", hard=True, seed=seed).state for seed in deals(1000)]
    bounds = np.array([most_up(state) - 1 for state in dealt])
    assert (endings("expert", "quicky", True, 1000)["scores"][:, 0] <= bounds).all()
    assert (bounds < 39).any()


@each_variant
@pytest.mark.parametrize("nodes", [1, 30])
def test_a_spent_budget_is_unknown(name, hard, nodes):
    solution = solve(new_game(name, hard=hard, seed=1), nodes)
    assert (solution.status, solution.proved, solution.record) == ("unknown", False, None)
    assert solution.nodes <= nodes
    assert not solution


def test_a_move_limit_is_kept_and_proves_nothing():
    assert solve(new_game("patience", seed=1, limit=20), 5000).status == "unknown"


def test_marks_already_made_count(records):
    game = replay_file(records / "patience-hard-unfinished.txt")
    while game.pool_size:
        game.play("draw")
    game.play("flip")
    assert solve(game, max_marks=0).status == "impossible"
    assert solve(game).game.marks >= 1


def test_a_finished_game_is_its_own_answer(records):
    assert solve(replay_file(records / "patience-sample.txt")).best_score == 37
    assert solve(replay_file(records / "patience-stalled.txt")).status == "impossible"
    timed_out = new_game("patience", seed=1)
    timed_out.play("time")
    assert solve(timed_out).status == "impossible"


@pytest.mark.parametrize("options", [{"nodes": 0}, {"nodes": 10**9}, {"max_marks": -1}])
def test_bad_options_are_refused(options):
    with pytest.raises(OptionError, match=next(iter(options))):
        solve(new_game("patience", seed=1), **options)


@pytest.mark.parametrize("name", ["patience-sample.txt", "patience-stalled.txt"])
def test_of_a_finished_game_the_command_solves_the_deal(cli, records, name):
    printed = cli("solve", records / name)[1]
    assert printed.startswith("# The game is over. From its deal: Won with 0 marks")
    assert replay(printed).scores == [40]


def test_the_command_prints_a_record(cli, records, tmp_path):
    file = records / "patience-hard-unfinished.txt"
    status, printed, _ = cli("solve", file)
    assert (status, replay(printed).winner) == (0, 0)
    assert re.match(r"# After move \d+: Won with 1 mark, the fewest possible", printed)
    assert cli("solve", file, "--out", tmp_path / "won.txt")[1].startswith("After")
    assert (tmp_path / "won.txt").read_text() == printed
    facts = json.loads(cli("solve", file, "--max-marks", 0, "--json")[1])
    assert (facts["status"], facts["record"]) == ("impossible", None)


def test_the_commands_refuse_13(cli, records):
    for arguments in [("solve", records / "thirteen-bust.txt"), ("winnability", "13")]:
        status, _, error = cli(*arguments)
        assert (status, error.count("\n")) == (2, 1)


def test_winnability_accounts_for_every_deal(cli):
    flags = "--games", 40, "--nodes", 150, "--workers", 1
    sweeps = [json.loads(line) for line in cli("winnability", *flags, "--json")[1].splitlines()]
    assert len(sweeps) == 4
    for sweep in sweeps:
        shares = [sweep[status]["value"] for status in ("won", "impossible", "unknown")]
        assert sum(shares) == pytest.approx(1)
    assert sweeps[1]["unknown"]["value"] > 0
    assert sweeps[1]["won"]["interval"][1] < sweeps[0]["won"]["value"]
    assert "Best score found" in cli("winnability", "quicky", "--hard", *flags)[1]
