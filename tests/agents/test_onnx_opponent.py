import pickle

import numpy as np
import onnx
import pytest

from faceup.agents import load_opponent
from faceup.agents.onnx_export import export_onnx
from faceup.agents.opponent_file import MAX_OPPONENT_BYTES
from faceup.agents.policy_network import opponent_file
from faceup.arena import evaluate
from faceup.envs import observe
from faceup.errors import FaceupError, OpponentError
from faceup.games import new_game
from faceup.server.opponents import Opponents
from tests.agents.helpers import positions_of

WEIGHTS = np.random.default_rng(0).normal(size=(208, 110)).astype(np.float32)
INPUTS = "float[N, 208] observation, bool[N, 110] action_mask"
LOGITS = "y = MatMul(observation, w)"
MASKED = (
    "x = MatMul(observation, w) low = Constant<value_float = -1e9>() z = Where(action_mask, x, low)"
)


def model(inputs=INPUTS, output="float[N, 110] y", body=LOGITS, weights=WEIGHTS):
    header = '<ir_version: 9, opset_import: ["": 20]>'
    made = onnx.parser.parse_model(f"{header} mine ({inputs}) => ({output}) {{ {body} }}")
    made.graph.initializer.append(onnx.numpy_helper.from_array(weights, "w"))
    return made


@pytest.fixture
def path(tmp_path):
    return tmp_path / "mine.onnx"


@pytest.mark.parametrize(
    "made",
    [
        model(),
        model(INPUTS.replace("bool", "float")),
        model(INPUTS.replace("N", "1"), "float[1, 110] y"),
        model(output="int64[N, 1] y", body=f"{MASKED} y = ArgMax<axis = 1>(z)"),
    ],
    ids=["logits", "float mask", "one at a time", "actions"],
)
def test_a_model_plays_its_best_legal_move(made, path):
    onnx.save(made, path)
    opponent = pickle.loads(pickle.dumps(load_opponent(path)))
    games = list(positions_of("thirteen", 2, players=3))
    observations, masks = observe(games)
    best = np.where(masks, observations @ WEIGHTS, -np.inf).argmax(1)
    assert [opponent.choose(game) for game in games] == [games[0].MOVES[n] for n in best]
    assert evaluate("13", path, games=20).games == 20
    with pytest.raises(OpponentError, match="plays thirteen, not quicky"):
        evaluate("quicky", path)


def test_an_exported_policy_file_plays_as_the_file_does(path, tmp_path):
    layer = np.random.default_rng(0).normal(size=(159, 417))
    file = opponent_file(new_game("quicky", hard=True), [(layer[:, 1:], layer[:, 0])], "relu")
    file.write(original := tmp_path / "mine.safetensors")
    export_onnx(file, path)
    ours, theirs = (evaluate("quicky", each, games=20, hard=True) for each in (path, original))
    assert ours.mean_score == theirs.mean_score
    with pytest.raises(OpponentError, match="other rules: hard"):
        evaluate("quicky", path)


@pytest.mark.parametrize(
    ("made", "message"),
    [
        (model(INPUTS.replace("action_mask", "mask")), "expected `observation` and `action_mask`"),
        (model(INPUTS.replace("208", "7"), weights=WEIGHTS[:7]), r"expected \[N, 208\] and"),
        (model(INPUTS.replace("N", "32")), "where N is free or 1"),
        (model(output="float[N, 5] y", weights=WEIGHTS[:, :5]), r"float32 \[1, 5\]; expected"),
        (model(weights=WEIGHTS * np.nan), "NaN"),
        (model(output="int64[N, 1] y", body=f"{MASKED} y = ArgMin<axis = 1>(z)"), "illegal action"),
        (model(body="y = Unheard(observation)"), "onnxruntime refuses it"),
    ],
    ids=range(7),
)
def test_a_model_that_cant_play_is_refused_as_it_loads(made, message, path):
    onnx.save(made, path)
    with pytest.raises(OpponentError, match=f"can't load .*mine.onnx: .*{message}"):
        load_opponent(path)


@pytest.mark.parametrize("in_a_node", [False, True])
def test_weights_in_another_file_are_never_read(path, monkeypatch, in_a_node):
    made = model()
    if in_a_node:
        made.graph.node.insert(
            0, onnx.helper.make_node("Constant", [], ["w"], value=made.graph.initializer.pop())
        )
    onnx.save(made, path, save_as_external_data=True, location="weights", convert_attribute=True)
    monkeypatch.chdir(path.parent)  # where onnxruntime would find them
    with pytest.raises(OpponentError, match="weights are in another file"):
        load_opponent(path)


def test_a_large_or_damaged_file_gets_one_line(path):
    with path.open("wb") as file:
        file.truncate(MAX_OPPONENT_BYTES + 1)
    with pytest.raises(FaceupError, match="too large"):
        load_opponent(path)
    whole, chance = model().SerializeToString(), np.random.default_rng(0)
    ends = [*range(150), *range(len(whole) - 150, len(whole))]  # the rest is weights
    cut = [b"", whole[:100], whole[:-20]]
    flipped = [
        whole[:at] + bytes([whole[at] ^ 1 << at % 8]) + whole[at + 1 :]
        for at in chance.choice(ends, 80)
    ]
    refusals = []
    for data in cut + flipped:
        path.write_bytes(data)
        try:
            load_opponent(path)
        except OpponentError as error:
            refusals.append(str(error))
    assert len(refusals) > 20
    assert not any("\n" in line for line in refusals)


def test_the_server_offers_it(path, tmp_path):
    onnx.save(model(), path)
    (tmp_path / "broken.onnx").write_bytes(b"no")
    opponents, game = Opponents(tmp_path, 10), new_game("13", players=2, seed=0)
    assert [(each.name, each.game) for each in opponents.listed() if each.game] == [
        ("mine", "thirteen")
    ]
    assert opponents.find("mine", game).choose(game) == load_opponent(path).choose(game)
