import json

import onnx
import onnxruntime
import pytest
from onnxruntime.transformers.float16 import convert_float_to_float16

from faceup.agents import load_opponent
from faceup.agents.onnx_export import onnx_inputs
from faceup.agents.opponent_file import OpponentFile, read_opponent_file, rules_of
from faceup.agents.policy_network import ACTIVATIONS, opponent_file
from faceup.agents.shipped import shipped_file
from faceup.arena import evaluate
from faceup.games import new_game
from faceup.games.encoding import observation_size
from tests.agents.helpers import positions_of, random_layers, untrained_file


def assert_same_moves(cli, tmp_path, file, name, **rules):
    path, model = tmp_path / "opponent.safetensors", tmp_path / "opponent.onnx"
    file.write(path)
    assert cli("export", path, "--onnx", model)[0] == 0
    session, file = onnxruntime.InferenceSession(model), read_opponent_file(path)
    opponent, exported = load_opponent(path), load_opponent(model)
    onnx.save(convert_float_to_float16(onnx.load(model)), tmp_path / "half.onnx")
    halved, alike = load_opponent(tmp_path / "half.onnx"), []
    for seed in range(2):
        for game in positions_of(name, seed, path, **rules):
            (action,) = session.run(["action"], onnx_inputs(file, game))
            assert game.MOVES[action.item()] == opponent.choose(game) == exported.choose(game)
            alike.append(halved.choose(game) == opponent.choose(game))
    assert sum(alike) > 0.8 * len(alike)  # an untrained network has many near ties


@pytest.mark.parametrize(
    ("name", "rules"), [("thirteen", {"players": 3}), ("quicky", {"hard": True, "limit": 60})]
)
def test_a_value_network_plays_the_same_games_through_onnxruntime(cli, tmp_path, name, rules):
    assert_same_moves(cli, tmp_path, untrained_file(new_game(name, **rules)), name, **rules)


@pytest.mark.parametrize("activation", ACTIVATIONS)
def test_a_policy_network_plays_the_same_games_through_onnxruntime(cli, tmp_path, activation):
    game = new_game("thirteen", players=2)
    tensors = random_layers([observation_size(game.state, True), 20, 20, len(game.MOVES)])
    architecture = {"kind": "policy-mlp", "activation": activation, "memory": True}
    file = OpponentFile("thirteen", rules_of(game), 1, architecture, tensors)
    assert_same_moves(cli, tmp_path, file, "thirteen", players=2)


def test_a_policy_network_keeps_to_the_useful_moves_through_onnxruntime(cli, tmp_path):
    game = new_game("patience")
    tensors = random_layers([observation_size(game.state, True), len(game.MOVES)])
    file = opponent_file(game, [list(tensors.values())], "relu")
    assert_same_moves(cli, tmp_path, file, "patience")


def test_the_exported_expert_plays_as_it_does_and_is_not_replaced_unasked(cli, tmp_path):
    command = "export", "expert", "--onnx", (path := tmp_path / "expert.onnx")
    assert [cli(*command, *flags)[0] for flags in ([], [], ["--overwrite"])] == [0, 2, 0]
    assert onnx.load(path).opset_import[0].version == 13
    ours, theirs = (evaluate("13", each, games=8, face_points="card") for each in (path, "expert"))
    assert ours.mean_score == theirs.mean_score


def test_shipped_networks_export_by_name(cli, tmp_path):
    assert cli("export", "thirteen-any", "--onnx", tmp_path / "duel.onnx")[0] == 0
    assert onnxruntime.InferenceSession(tmp_path / "duel.onnx").get_outputs()[0].name == "action"


@pytest.mark.parametrize(
    ("flags", "name", "rules", "network"),
    [
        ("", "thirteen", {"players": 2}, "thirteen-duel-2"),
        ("--players 1", "thirteen", {"players": 1}, "thirteen-solo"),
        ("--players 3 --decks 4", "thirteen", {"players": 3, "decks": 4}, "thirteen-any"),
        ("--game quicky --hard", "quicky", {"hard": True}, "quicky-hard"),
    ],
)
def test_the_expert_exports_the_network_for_its_size(cli, tmp_path, flags, name, rules, network):
    assert cli("export", "expert", "--onnx", tmp_path / "expert.onnx", *flags.split())[0] == 0
    session = onnxruntime.InferenceSession(tmp_path / "expert.onnx")
    moves = json.loads(session.get_modelmeta().custom_metadata_map["moves"])
    game, expert = new_game(name, seed=1, **rules), load_opponent("expert")
    action, values = session.run(None, onnx_inputs(shipped_file(network), game))
    assert moves == list(game.MOVES)
    assert moves[action.item()] == expert.choose(game)
    assert values.max() == pytest.approx(expert.advise(game)[0].value, abs=1e-5)


@pytest.mark.parametrize(
    ("agent", "cause"),
    [("level:3", "lapses"), ("champion", "not one"), ("expert --table-size 20", "by search")],
)
def test_an_agent_that_is_more_than_a_network_is_refused(cli, tmp_path, agent, cause):
    status, _, error = cli("export", *agent.split(), "--onnx", tmp_path / "model.onnx")
    assert (status, cause in error, list(tmp_path.iterdir())) == (2, True, [])
