import functools
from dataclasses import replace

import numpy as np
import pytest
import torch

from faceup.agents.features import feature_versions
from faceup.agents.onnx_export import onnx_inputs
from faceup.agents.shipped import shipped_policy
from faceup.agents.thirteen import leftovers
from faceup.agents.value_network import rounded
from faceup.games.thirteen.moves import SET_NEEDS
from faceup.training.learner import load_weights
from faceup.training.td import ValueModel
from tests.agents.helpers import positions_of, untrained_file


def too_large_for_16_bits(tensors):
    return rounded(tensors | {"layers.0.weight": 25 * tensors["layers.0.weight"]})


@pytest.mark.parametrize(
    ("name", "rules", "version", "hidden", "change", "kind"),
    [
        ("thirteen", {"players": 3, "decks": 4}, 1, (70, 9), dict, np.float32),
        ("thirteen", {"players": 2, "pair_limit": 99}, 2, (70, 9), dict, np.float32),
        ("thirteen", {"players": 2}, 2, (70, 9), rounded, np.int16),
        ("thirteen", {"players": 2}, 2, (150, 700), rounded, np.int16),  # two positions at a time
        ("thirteen", {"players": 2}, 2, (70, 9), too_large_for_16_bits, np.float32),
        ("thirteen", {"players": 2}, 2, (), rounded, np.float32),
        ("patience", {"limit": 40}, 1, (70, 9), dict, np.float32),
    ],
)
def test_compiled_values_are_those_that_torch_trains(name, rules, version, hidden, change, kind):
    games = list(positions_of(name, 5, **rules))
    file, levels = untrained_file(games[0], hidden, version), feature_versions(name)[version].LEVELS
    file = replace(file, tensors=change(file.tensors))
    assert file.built.network.first_layer.dtype == kind
    model = ValueModel(levels, list(hidden), torch.device("cpu"))
    model.quick_type = torch.float32
    load_weights(model, file.tensors)
    for game in games:
        inputs = onnx_inputs(file, game)
        assert (inputs["features"] <= levels).all()
        shares = model(inputs["features"]).softmax(1).detach().numpy()
        estimates = shares[np.arange(len(shares)), inputs["mover"]]
        expected = np.where(inputs["outcome"] < 0, estimates, inputs["outcome"])
        values = {advice.move: advice.value for advice in file.built.advise(game, 0)}
        assert [values[game.MOVES[action]] for action in inputs["actions"]] == pytest.approx(
            expected, abs=1e-5
        )


def test_the_duels_expert_is_summed_in_16_bits():
    assert shipped_policy("thirteen-duel-2").network.first_layer.dtype == np.int16


@functools.cache
def by_brute_force(heap):
    rests = [tuple(rest) for rest in (heap - SET_NEEDS[:, :11]).tolist() if min(rest) >= 0]
    results = [by_brute_force(rest) for rest in rests]
    return max((most + 1 for most, _ in results), default=0), any(not wins for _, wins in results)


def test_the_table_of_leftovers_agrees_with_brute_force():
    rng = np.random.default_rng(0)
    for _ in range(150):
        heap = np.array([0, *rng.integers(0, 5, 10) * (rng.random(10) < 0.55)], np.int8)
        entry = int(leftovers.table()[leftovers.index_of(heap)])
        found = leftovers.most_sets(entry), leftovers.first_makes_last(entry)
        assert found == by_brute_force(tuple(heap.tolist()))
