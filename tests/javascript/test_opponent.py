"""The JavaScript opponent loads what Python does, and plays as it does."""

import itertools
import json
import struct
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import safetensors.numpy

from faceup.agents import load_opponent
from faceup.agents.features import features_read
from faceup.agents.mlp import ACTIVATIONS
from faceup.agents.opponent_file import read_opponent_file
from faceup.agents.policy_network import opponent_file
from faceup.agents.shipped import FOLDER
from faceup.agents.thirteen.javascript import LEVELS
from faceup.agents.vectors import case
from faceup.errors import OpponentError
from faceup.games import from_position, new_game
from faceup.games.encoding import observation_size
from tests.agents.helpers import positions_of, random_layers, untrained_file
from tests.agents.test_lost import DOOMED_BY_A_SET
from tests.games.positions import random_rules
from tests.games.sample_positions import EXAMPLE
from tests.javascript.agreement import SIZES, WINNERS, compare, varied_positions
from tests.javascript.node import call

DUEL = FOLDER / "thirteen-duel-2.safetensors"
RELEASED = Path(__file__).parents[1] / "released" / "6642f1d"


def assert_same_workings(path, games):
    """All that the test vectors hold, for the opponent in a file."""
    file, agent = read_opponent_file(path), load_opponent(path)
    cases, calls = [case(agent, file, game, 0) for game in games], [["load", path]]
    version = features_read(file.game, file.tensors).VERSION
    for each in cases:
        calls += [[name, each["position"]] for name in ("observation", "advise", "choose")]
        calls += [["features", each["position"], move, version] for move in each["legal_moves"]]
    answers = iter(call(calls)[1:])
    for each in cases:
        assert np.allclose(next(answers), each["observation"], atol=1e-6)
        values = {advice["move"]: advice["value"] for advice in next(answers)}
        assert list(values.values()) == sorted(values.values(), reverse=True)
        assert np.allclose([values[m] for m in each["legal_moves"]], each["values"], atol=1e-5)
        assert next(answers) == each["move"]
        assert [next(answers) for _ in each["legal_moves"]] == each["features"]


@pytest.mark.parametrize(
    ("players", "decks", "winner"),
    [
        *[(1, 1, "last"), (1, 2, "points"), (2, 1, "last"), (2, 1, "points")],
        *[(3, 2, "last"), (3, 1, "points"), (4, 4, "last"), (4, 3, "points")],
    ],
)
def test_each_network_of_the_expert_plays_the_same_under_random_rules(
    tmp_path, players, decks, winner
):
    found = compare(tmp_path, {"players": players, "decks": decks, "winner": winner}, 60, every=7)
    del found["positions"]
    assert found.pop("another move") + found.pop("another move at a level") <= 1  # by rounding
    assert not +found


@pytest.mark.parametrize(
    ("version", "winner"), [(1, "last"), (3, "points"), (5, "last"), (5, "points")]
)
def test_the_features_and_observation_are_the_same_at_every_size(tmp_path, version, winner):
    file = untrained_file(new_game("thirteen", winner=winner), version=version)
    free = [name for name in file.rules if name != "winner"]
    replace(file, rules={"winner": [winner]}, free_rules=free).write(tmp_path / "any")
    games = [g for size in SIZES for g in varied_positions(size | {"winner": winner}, 8, every=11)]
    assert_same_workings(tmp_path / "any", games)


@pytest.mark.parametrize(("network", "players"), [("solo", 1), ("duel-2", 2), ("any", 3)])
def test_each_level_makes_the_same_moves_from_the_same_seed(network, players):
    games = [game for seed in range(3) for game in positions_of("thirteen", seed, players=players)]
    calls, expected = [], []
    for seed, name in enumerate(["easy", "medium", "level:1", "level:10"], start=2**52):
        path, agent = FOLDER / f"thirteen-{network}.safetensors", load_opponent(name, seed)
        calls += [["load", path, {"level": LEVELS[name], "seed": seed}]]
        calls += [["choose", game.position()] for game in games]
        expected += [{"kind": "afterstate-value", "level": LEVELS[name]}, *map(agent.choose, games)]
    assert call(calls) == expected


@pytest.mark.parametrize("learner", ["td", "ppo"])
def test_the_file_of_a_training_run_plays_the_same(learner):
    games = positions_of("thirteen", 0, players=2)
    assert_same_workings(RELEASED / learner / "opponent.safetensors", games)


@pytest.mark.parametrize("activation", ACTIVATIONS)
def test_a_policy_network_plays_the_same_with_each_activation(tmp_path, activation):
    game, memory = new_game("thirteen", players=2), len(activation) == 4
    tensors = [*random_layers([observation_size(game.state, memory), 20, 20, 110]).values()]
    layers = [[3 * tensors[n], tensors[n + 1]] for n in (0, 2, 4)]
    opponent_file(game, layers, activation).write(tmp_path / "policy")
    assert_same_workings(tmp_path / "policy", positions_of("thirteen", 1, players=2))


def damaged_files():
    sound = untrained_file(new_game("thirteen", players=2), hidden=[4])
    data, tensors = sound.as_bytes(), sound.tensors
    (length,) = struct.unpack_from("<Q", data)

    def with_metadata(**changes):
        header = json.loads(data[8 : 8 + length])
        del header["__metadata__"]["checksum"]  # as in a file of version 0.1
        text = json.dumps(header | {"__metadata__": header["__metadata__"] | changes}).encode()
        return struct.pack("<Q", len(text)) + text + data[8 + length :]

    def with_tensors(changed):
        return replace(sound, tensors=changed).as_bytes()

    return [
        (b"", "empty"),
        (b"<!doctype html><title>Not found</title>", "not a safetensors file"),
        (b"PK\x03\x04" + data, "zip"),
        (data[:100], "truncated"),
        (data[:-1], "truncated"),
        (data + b"\0", "damaged"),
        (data[:9] + b"?" + data[10:], "header is damaged"),
        (data[:-4] + b"\xff" * 4, "expected finite floats"),
        (data[:-8] + bytes(8), "checksum is wrong"),
        (data.replace(b'players\\": [2]', b'players\\": [3]'), "checksum is wrong"),
        (with_metadata(format="other"), "not a faceup opponent"),
        (with_metadata(format_version="2"), "newer"),
        (with_metadata(observation_version="6"), "newer"),
        (with_metadata(observation_version="2"), "don't fit"),
        (with_metadata(observation_version="2", rules="{}"), "`rules` are not those"),
        (with_metadata(observation_version="3"), "`rules` are not those"),
        (with_metadata(rules='{"players": 2}'), "`rules`"),
        (with_metadata(architecture='{"kind": "tree"}'), "unknown"),
        (with_metadata(architecture='{"kind": "policy-mlp"}'), "`architecture` is damaged"),
        (with_metadata(game="patience"), 'plays "patience"'),
        (with_tensors(dict(list(tensors.items())[:2])), "don't fit"),
        (with_tensors({name: t.T for name, t in tensors.items()}), "don't fit"),
        (with_tensors({name: t.astype(np.int32) for name, t in tensors.items()}), "damaged"),
        (with_tensors({name: t * 1e20 for name, t in tensors.items()}), "overflow"),
    ]


def test_a_file_that_python_refuses_is_refused_with_its_cause(tmp_path):
    files = damaged_files()
    for number, (data, _) in enumerate(files):
        (tmp_path / str(number)).write_bytes(data)
        with pytest.raises(OpponentError):
            read_opponent_file(tmp_path / str(number))
    refusals = call(["load", tmp_path / str(number)] for number in range(len(files)))
    for refusal, (_, cause) in zip(refusals, files, strict=True):
        assert (refusal["error"], cause in refusal["message"]) == ("OpponentError", True), refusal


def test_a_wrong_option_size_or_moment_is_refused():
    causes = {
        "expected the file's bytes": ["loadOpponent", "opponent.safetensors"],
        "level must be a whole number from 1 to 10": ["load", DUEL, {"level": 11}],
        'not "3"': ["load", DUEL, {"level": "3"}],
        "seed must be": ["load", DUEL, {"seed": -1}],
        'no option "levle"': ["load", DUEL, {"levle": 3}],
        "other rules: decks 1, not 2": ["choose", EXAMPLE | {"decks": 2}],
        "version 2 of the features is not": ["features", EXAMPLE | {"decks": 2}, "8+5", 2],
        "version 4 of the features is not": ["features", EXAMPLE, "8+5", 4],
        "the game is over": ["advise", EXAMPLE | {"out": [0]}],
    }
    for cause, refusal in zip(causes, call([["load", DUEL], *causes.values()])[1:], strict=True):
        assert cause in refusal["message"]


def test_a_file_is_refused_under_just_the_rules_that_python_refuses_it(tmp_path):
    calls, refused = [], []
    for number, (players, decks, winner) in enumerate(itertools.product([1, 2], [1, 2], WINNERS)):
        size = {"players": players, "decks": decks, "winner": winner}
        file = untrained_file(new_game("13", **size), [4], 3 if winner == "points" else 1)
        replace(file, rules={name: [value] for name, value in size.items()}).write(
            path := tmp_path / str(number)
        )
        calls.append(["load", path])
        changes = [*random_rules(number, **size).items(), *(("winner", each) for each in WINNERS)]
        for name, value in changes:
            game = new_game("13", seed=0, **size | {name: value})
            calls.append(["choose", game.position()])
            try:
                read_opponent_file(path).policy(game)
            except OpponentError:
                refused.append((len(calls) - 1, name))
    errors = {n: got for n, got in enumerate(call(calls)) if "OpponentError" in str(got)}
    assert list(errors) == [n for n, _ in refused]
    assert all(f"other rules: {name} " in errors[n]["message"] for n, name in refused)
    assert 0.2 < len(refused) / len(calls) < 0.8


def test_a_rule_that_a_file_leaves_out_means_its_default_but_in_an_export_of_0_1(tmp_path):
    file, house = untrained_file(new_game("thirteen", players=2)), {"pair_limit": 5}
    replace(file, rules={"players": [2], "decks": [1]}).write(tmp_path / "new")
    metadata = replace(file, rules={"players": [2], "decks": [1]}).metadata()
    del metadata["free_rules"]
    safetensors.numpy.save_file(file.tensors, tmp_path / "old", metadata)
    calls = [["load", tmp_path / "new"], ["choose", EXAMPLE], ["choose", EXAMPLE | house]]
    _, usual, refusal, _, old = call([*calls, ["load", tmp_path / "old"], calls[-1]])
    assert "pair_limit 2, not 5" in refusal["message"]
    assert usual == load_opponent(tmp_path / "new").choose(from_position(EXAMPLE))
    assert old == load_opponent(tmp_path / "old").choose(from_position(EXAMPLE | house))
    with pytest.raises(OpponentError, match="pair_limit 2, not 5"):
        load_opponent(tmp_path / "new").choose(from_position(EXAMPLE | house))


def test_a_move_that_is_proved_lost_is_worth_nothing_here_too():
    assert_same_workings(FOLDER / "thirteen-any.safetensors", [from_position(DOOMED_BY_A_SET)])
