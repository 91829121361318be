"""An exported ONNX model, run by onnxruntime-web, plays as it does in Python."""

import json
import re
from pathlib import Path

import numpy as np
import onnx
import pytest

from faceup.agents import load_opponent
from faceup.agents.base import RecurrentPolicy
from faceup.games import from_position, new_game
from tests.agents.test_onnx_opponent import INPUTS, MASKED, WEIGHTS, model
from tests.games.sample_positions import EXAMPLE
from tests.javascript.node import MODULE, ONNX_RUNTIME, call, node, require_onnx_runtime
from tests.javascript.test_export import ROOT, RUN, contents

LOAD = ["loadOnnx", "ai/opponent.onnx"]


@pytest.fixture(autouse=True)
def _few_vectors_in_an_empty_folder(tmp_path, monkeypatch):
    require_onnx_runtime()
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("faceup.agents.vectors.MOST_GAMES", 2)


def policy(inputs, seen="float", mask="bool", rows="N"):
    return model(
        f"{seen}[{rows}, {inputs}] observation, {mask}[{rows}, 110] action_mask",
        f"float[{rows}, 110] y",
        "x = Cast<to = 1>(observation) y = MatMul(x, w)",
        WEIGHTS[:inputs],
    )


def recurrent(state="float", next_state="float"):
    """Its logits are the sum of all that its seat has seen, as far as its state can hold that."""
    to = onnx.TensorProto.DataType.Value(next_state.upper())
    return model(
        f"{INPUTS.replace('208', '127')}, {state}[N, 110] state",
        f"{next_state}[N, 110] next_state, float[N, 110] logits",
        f"""now = MatMul(observation, w)  before = Cast<to = 1>(state)
            logits = Add(now, before)  next_state = Cast<to = {to}>(logits)""",
        WEIGHTS[:127],
    )


def export(cli, made, *flags):
    onnx.save(made, "mine.onnx")
    status, printed, error = cli("export", "mine.onnx", "--js", "ai", *flags)
    assert (status, "npm install onnxruntime-web" in printed) == (0, True), error


def assert_plays_its_vectors():
    vectors, agent = json.loads(Path("ai/vectors.json").read_text()), load_opponent("mine.onnx")
    calls, expected = [LOAD], [{"kind": vectors["kind"], "level": vectors["level"]}]
    for case in vectors["cases"]:
        calls += [["features", case["position"], case["legal_moves"][0]]]
        expected += [case["features"][0]]
        game = from_position(case["position"])
        if not isinstance(agent.policy(game), RecurrentPolicy):
            assert case["move"] == agent.choose(game)
            calls += [["choose", case["position"]]]
            expected += [case["move"]]
    calls += [["newGame"], ["chooseAtOnce", [step["position"] for step in vectors["playthrough"]]]]
    expected += [None, [step["move"] for step in vectors["playthrough"]]]
    assert call(calls, "ai/index.js") == expected


@pytest.mark.parametrize(
    "made",
    [
        policy(99, "double", "int64", rows=1),
        policy(127, "float16", "float"),
        policy(208, "uint8", "int32"),
        model(output="int64[N, 1] y", body=f"{MASKED} y = ArgMax<axis = 1>(z)"),
        model(output="float16[N, 110] y", body="x = MatMul(observation, w) y = Cast<to = 10>(x)"),
        recurrent("float16"),
        recurrent("int64", "int32"),
    ],
    ids=["no memory", "recent", "memory", "actions", "half logits", "half state", "whole state"],
)
def test_a_policy_plays_its_vectors(cli, made):
    export(cli, made, "--players", 3, "--decks", 2)
    assert Path("ai/opponent.onnx").read_bytes() == Path("mine.onnx").read_bytes()
    assert_plays_its_vectors()


@pytest.mark.parametrize(
    ("players", "winner"), [(1, "last"), (2, "last"), (3, "last"), (2, "points"), (3, "points")]
)
def test_our_own_value_network_plays_its_vectors(cli, players, winner):
    flags = ["--players", players]
    assert cli("export", "expert", *flags, f"--rule=winner={winner}", "--onnx", "mine.onnx")[0] == 0
    assert cli("export", "mine.onnx", "--js", "ai", *flags)[0] == 0
    assert call([["deal", {}]], "ai/index.js")[0].get("winner", "last") == winner
    assert_plays_its_vectors()


def test_the_duels_features_are_never_made_of_another_game_though_the_metadata_allows_it(cli):
    assert cli("export", "expert", "--onnx", "mine.onnx")[0] == 0
    made = onnx.load("mine.onnx")
    onnx.helper.set_model_props(made, {"game": "thirteen", "observation_version": "2"})
    export(cli, made)
    _, refusal = call([LOAD, ["choose", EXAMPLE | {"decks": 2}]], "ai/index.js")
    assert "decks 1, not 2" in refusal["message"]


def test_a_model_keeps_to_the_rules_in_its_metadata(cli):
    made = model()
    rules = {"rules": '{"players": 3}', "free_rules": '["pair_limit"]'}
    onnx.helper.set_model_props(made, rules)
    export(cli, made)
    changes = [{"pair_limit": 9}, {"players": 2}, {"decks": 2}, {"bust": -1}]
    calls = [["choose", {"table": "8 5"} | change] for change in changes]
    _, played, *refusals = call([LOAD, *calls], "ai/index.js")
    assert played in ("8+5", "fill")
    causes = ["players 3, not 2", "decks 1, not 2", "bust -500, not -1"]
    for cause, refusal in zip(causes, refusals, strict=True):
        assert cause in refusal["message"]


def test_a_memory_survives_a_repeated_question_and_refuses_a_game_that_was_not_begun(cli):
    export(cli, recurrent())
    agent, calls, expected = load_opponent("mine.onnx"), [LOAD], []
    for seed in range(3):
        game = new_game("thirteen", players=2, seed=seed)
        calls += [["newGame"]]
        expected += [None]
        while not game.over:
            calls += 2 * [["choose", game.position()]]
            expected += 2 * [agent.choose(game)]
            game.play(expected[-1])
    _, *moves, refusal = call([*calls, ["choose", EXAMPLE]], "ai/index.js")
    assert moves == expected
    assert "call newGame() first" in refusal["message"]


def test_a_memory_refuses_a_move_that_it_missed_and_a_game_beside_its_own(cli):
    export(cli, recurrent())
    games = []
    for seed in range(2):
        agent, game, asked = load_opponent("mine.onnx"), new_game("13", players=2, seed=seed), []
        while game.position()["turn"] <= 5:
            if game.seat == 0:
                asked.append(game.position())
            game.play(agent.choose(game))
        games.append(asked)
    ours, other = games
    first_turn = [position for position in ours if position["turn"] == 1]
    others_next, last_turn = (
        next(position for position in asked if position["turn"] == turn)
        for asked, turn in [(other, 3), (ours, 5)]
    )
    for asked in (
        [ours[0], other[0]],
        [ours[0], ours[2]],
        [*first_turn, others_next],
        [*first_turn, last_turn],
    ):
        _, *moves, refusal = call([LOAD, *(["choose", each] for each in asked)], "ai/index.js")
        assert all(isinstance(move, str) for move in moves)
        assert "does not come next" in refusal["message"]
    _, refusal = call([LOAD, ["choose", last_turn]], "ai/index.js")
    assert "needs the game so far" in refusal["message"]


def test_a_second_release_is_harmless_and_a_move_after_it_is_refused(cli):
    export(cli, recurrent())
    calls = [LOAD, ["choose", EXAMPLE], ["release"], ["release"], ["choose", EXAMPLE]]
    _, _, *released, refusal = call(calls, "ai/index.js")
    assert released == [None, None]
    assert "has been released" in refusal["message"]


@pytest.mark.parametrize(("opset", "ir_version"), [(27, 13), (26, 14)])
def test_a_model_that_is_too_new_for_the_web_is_refused_at_export(cli, opset, ir_version):
    made = model()
    made.opset_import[0].version, made.ir_version = opset, ir_version
    onnx.save(made, "mine.onnx")
    status, _, error = cli("export", "mine.onnx", "--js", "ai")
    assert (status, error.count("\n"), Path("ai").exists()) == (2, 1, False)
    assert f"opset {opset} and IR version {ir_version}, too new" in error


def test_the_newest_model_that_is_exported_plays(cli):
    made = model()
    made.opset_import[0].version, made.ir_version = 26, 13
    export(cli, made)
    assert_plays_its_vectors()


def test_a_wrong_file_option_or_action_is_refused_with_its_cause(cli):
    # It chooses `end` whenever there is a fourth seat, which an export for two never tries.
    fourth_seat = np.zeros((208, 110), np.float32)
    fourth_seat[94, -1] = 1e12
    body = f"{MASKED} bent = Add(z, x) y = ArgMax<axis = 1>(bent)"
    export(cli, model(output="int64[N, 1] y", body=body, weights=fourth_seat))
    data = Path("ai/opponent.onnx").read_bytes()
    Path("cut").write_bytes(data[:-1])
    Path("changed").write_bytes(data[:5000] + b"\1" + data[5001:])
    causes = [
        ("needs a runtime", ["loadOnnxOpponent", None]),
        ("needs a runtime", [*LOAD, {"runtime": "onnxruntime-web"}]),
        ("has no level 3", [*LOAD, {"level": 3}]),
        ('no option "seed"', [*LOAD, {"seed": 3}]),
        ("it is damaged", ["loadOnnx", "cut"]),
        ("it is damaged", ["loadOnnx", "changed"]),
        ("with loadOnnxOpponent", ["load", "ai/opponent.onnx"]),
        ("illegal action 109", ["choose", {"table": "8 5", "players": 4}]),
    ]
    calls = [LOAD, *(each for _, each in causes), ["choose", EXAMPLE], ["release"]]
    _, *refusals, move, released = call(calls, "ai/index.js")
    for (cause, _), refusal in zip(causes, refusals, strict=True):
        assert (refusal["error"], cause in refusal["message"]) == ("OpponentError", True), refusal
    assert (move, released) == (load_opponent("mine.onnx").choose(from_position(EXAMPLE)), None)
    assert "not exported from an ONNX" in call([["loadOnnxOpponent", None]], MODULE)[0]["message"]
    for flags in (["--players", 4, "--js", "other"], ["--onnx", "other"]):
        status, _, error = cli("export", "mine.onnx", *flags)
        assert (status, error.count("\n"), Path("other").exists()) == (2, 1, False)


def test_an_export_of_the_other_kind_leaves_no_old_network_but_spares_a_users(cli):
    assert cli("export", RUN, "--js", "ai")[0] == 0
    export(cli, model(), "--overwrite")
    assert "opponent.safetensors" not in contents("ai")
    assert cli("export", RUN, "--js", "ai", "--overwrite")[0] == 0
    assert "opponent.onnx" not in contents("ai")
    Path("ai/opponent.onnx").write_text("mine")
    assert cli("export", RUN, "--js", "ai", "--overwrite")[0] == 0
    assert contents("ai")["opponent.onnx"] == b"mine"


def test_the_example_in_the_docs_plays_a_game(cli):
    export(cli, recurrent())
    Path("node_modules").symlink_to(ONNX_RUNTIME.parent)
    examples = re.findall(r"```js\n(.*?)```", (ROOT / "docs/your-game.md").read_text(), re.DOTALL)
    Path("example.mjs").write_text(next(each for each in examples if "onnxruntime" in each))
    assert node("example.mjs").strip() in ("0", "1")
