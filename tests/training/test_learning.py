"""Each learner clears a bar in 13 and in patience, which its untrained network does not."""

import numpy as np
import pytest

from faceup.agents.opponent_file import read_opponent_file
from faceup.arena import evaluate
from faceup.training import settings_for, train

OPTIONS = {
    "td": {"hidden": [32], "shard_steps": 2048, "batch": 256},
    "ppo": {"hidden": [64], "envs": 256, "batch": 1024, "opponents": ["greedy"], "selves": 0},
}


def before_and_after(folder, algo, game, steps, seed=0, **rules):
    """The files of a network as it starts, and as it is after `steps`."""
    run = {"algo": algo, "rules": rules, "seed": seed, "threads": 1, "device": "cpu"}
    run |= {"checks": 1, "check_games": 4, "keep": "last"}
    # A run has at least one round, which at this rate leaves the weights as they were.
    budgets = {"before": (1, {"learning_rate": 1e-12}), "after": (steps, {})}
    for name, (budget, options) in budgets.items():
        overrides = run | {"steps": budget, algo: OPTIONS[algo] | options}
        train(settings_for(game, overrides=overrides), folder / name)
    return [folder / name / "opponent.safetensors" for name in budgets]


def wins(file, game, **rules):
    return evaluate(game, file, "greedy", games=1000, **rules).win_rate.value


def wins_against_a_network(file, game):
    """The duel's features say so much that even an untrained network may beat `greedy`."""
    return evaluate(game, file, "thirteen-any", games=1000).win_rate.value


def wins_with_no_mark(file, game, **rules):
    """With marks allowed, any network wins patience, since it chooses among the useful moves."""
    return evaluate(game, file, "greedy", games=300, **rules).clean_win_rate.value


CASES = {
    "td-thirteen": ("td", "thirteen", {}, 200_000, wins_against_a_network, 0.33),
    "td-patience": ("td", "patience", {}, 120_000, wins_with_no_mark, 0.8),
    "ppo-thirteen": ("ppo", "thirteen", {}, 150_000, wins_against_a_network, 0.33),
    "ppo-patience": ("ppo", "patience", {"hard": True}, 400_000, wins_with_no_mark, 0.55),
}


@pytest.mark.parametrize("case", CASES)
def test_training_clears_a_bar_that_the_untrained_network_does_not(tmp_path, case):
    algo, game, rules, steps, measure, bar = CASES[case]
    before, after = before_and_after(tmp_path, algo, game, steps, **rules)
    assert measure(before, game, **rules) < bar < measure(after, game, **rules)


@pytest.mark.parametrize("rules", [{"players": 1}, {"players": 4, "decks": 4}], ids=str)
def test_td_gains_at_other_sizes_too(tmp_path, rules):
    """These are slow to learn or mostly luck, so a short run is held only to a gain."""
    before, after = before_and_after(tmp_path, "td", "thirteen", 200_000, **rules)
    assert wins(after, "thirteen", **rules) > wins(before, "thirteen", **rules) + 0.02


def test_a_duels_network_is_saved_in_the_form_that_runs_quickest(tmp_path):
    _, after = before_and_after(tmp_path, "td", "thirteen", 1)
    assert read_opponent_file(after).built.network.first_layer.dtype == np.int16
