"""Files under rules that they weren't trained for."""

from dataclasses import replace

import pytest

from faceup.agents import load_opponent
from faceup.agents.onnx_export import export_onnx
from faceup.agents.opponent_file import read_opponent_file
from faceup.agents.shipped import shipped_file
from faceup.arena import evaluate
from faceup.errors import OpponentError, OptionError
from faceup.games import new_game


def test_a_file_plays_as_if_it_had_been_trained_for_the_rules(network_file, tmp_path, pool):
    file = read_opponent_file(path := network_file())
    replace(file, rules=file.rules | {"players": [3]}).write(relabelled := tmp_path / "three")
    export_onnx(file, onnx := tmp_path / "network.onnx")
    expected = evaluate("13", relabelled, games=12, players=3).mean_score
    for source, workers in (path, pool), (onnx, 1), (loaded := load_opponent(path), 1):
        with pytest.raises(OpponentError, match=r"players 2, not 3.*any_rules=True"):
            evaluate("13", source, players=3)
        found = evaluate("13", source, games=12, players=3, any_rules=True, workers=workers)
        assert found.mean_score == expected
    with pytest.raises(OpponentError, match="other rules"):
        loaded.choose(new_game("13", players=3))


@pytest.mark.parametrize("rules", [{"players": 3}, {"players": 1}, {"decks": 2}])
def test_inputs_that_dont_fit_are_refused_with_the_cause(rules, tmp_path):
    # With no rules in its metadata, only its features say what an ONNX file can play.
    export_onnx(replace(shipped_file("thirteen-duel-2"), rules={}), onnx := tmp_path / "a.onnx")
    for source in "thirteen-duel-2", onnx:
        with pytest.raises(OpponentError, match="version 2 of the features is only for players 2"):
            evaluate("13", source, any_rules=True, **rules)


def test_another_game_is_still_refused_and_so_is_a_flag_that_is_no_bool():
    with pytest.raises(OpponentError, match="plays thirteen, not quicky"):
        evaluate("quicky", "thirteen-solo", any_rules=True)
    with pytest.raises(OptionError, match="any_rules"):
        evaluate("13", "thirteen-solo", any_rules="no")
