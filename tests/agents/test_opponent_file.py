import json
import pickle
import subprocess
import sys
import zipfile
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import safetensors.numpy
from hypothesis import given, settings
from hypothesis import strategies as st

from faceup import FaceupError
from faceup.agents import load_agent, load_opponent
from faceup.agents.opponent_file import MAX_OPPONENT_BYTES, read_opponent_file
from faceup.agents.shipped import FOLDER, shipped_file, shipped_names
from faceup.errors import OpponentError
from faceup.games import new_game, replay
from tests.agents.helpers import untrained_file
from tests.damage import damaged

DATA = Path(__file__).parent / "data"
DUEL = new_game("thirteen", players=2, seed=1)
FILE = untrained_file(DUEL, hidden=(3,))


@pytest.fixture
def path(tmp_path):
    FILE.write(tmp_path / "opponent.safetensors")
    return tmp_path / "opponent.safetensors"


def rewrite(path, tensors=FILE.tensors, **metadata):
    safetensors.numpy.save_file(tensors, path, FILE.metadata() | metadata)


def test_a_file_of_format_1_still_makes_the_moves_that_it_made():
    opponent = load_opponent(DATA / "format-1.safetensors")
    for pinned in json.loads((DATA / "format-1.json").read_text()):
        game = replay(pinned["record"])
        assert opponent.choose(game) == pinned["move"]
        values = {advice.move: advice.value for advice in opponent.advise(game)}
        assert values == pytest.approx(pinned["values"], abs=1e-5)


def test_playing_a_file_imports_no_torch(path):
    script = f"""
import sys
from faceup.agents import load_opponent
from faceup.games import new_game
game = new_game("thirteen", players=2, seed=1)
print(load_opponent({str(path)!r}).choose(game), "torch" in sys.modules)
"""
    output = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert output.strip() == f"{load_opponent(path).choose(DUEL)} False"


def test_an_opponent_pickles_with_its_weights(path):
    opponent = load_opponent(path)
    move, pickled = opponent.choose(DUEL), pickle.dumps(opponent)
    path.unlink()
    assert pickle.loads(pickled).choose(DUEL) == move


@pytest.mark.parametrize("kept", [0, 5, 40, -1])
def test_a_truncated_file_is_called_so(path, kept):
    path.write_bytes(path.read_bytes()[:kept])
    with pytest.raises(FaceupError, match="truncated"):
        load_opponent(path)


def test_damage_anywhere_is_refused_or_changes_nothing(path):
    for data in damaged(path.read_bytes(), 200):
        path.write_bytes(data)
        with suppress(OpponentError):
            assert read_opponent_file(path).as_bytes() == FILE.as_bytes()


def test_the_same_weights_give_the_same_bytes():
    backwards = replace(FILE, tensors=dict(reversed(FILE.tensors.items())))
    assert len({file.as_bytes() for file in [FILE, backwards] * 4}) == 1


@pytest.mark.parametrize("name", shipped_names())
def test_a_shipped_file_has_its_checksum(name):
    assert shipped_file(name).as_bytes() == (FOLDER / f"{name}.safetensors").read_bytes()


def test_foreign_files_are_called_so(path):
    path.write_text("game 13, and nothing like a network")
    with pytest.raises(FaceupError, match="not a safetensors file"):
        load_opponent(path)
    safetensors.numpy.save_file(FILE.tensors, path)
    with pytest.raises(FaceupError, match="not a faceup opponent"):
        load_opponent(path)


class Trap:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


def test_a_zip_is_refused_with_the_cure_and_nothing_is_unpickled(path, tmp_path):
    trap = pickle.dumps(Trap(tmp_path / "sprung"))
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("data", trap)
    with pytest.raises(FaceupError, match=r"zip.*save_opponent"):
        load_opponent(path)
    path.write_bytes(trap)
    with pytest.raises(FaceupError, match="not a safetensors file"):
        load_opponent(path)
    assert not (tmp_path / "sprung").exists()


@pytest.mark.parametrize(
    ("metadata", "message"),
    [
        ({"format_version": "2"}, "newer than this faceup"),
        ({"observation_version": "9"}, "observation version 9"),
        ({"game": "chess"}, "a game that this faceup lacks"),
        ({"game": "patience"}, "don't fit its game"),
        ({"architecture": '{"kind": "oracle"}'}, "architecture, 'oracle', is unknown"),
        ({"rules": '{"decks": 1}'}, "`rules` are damaged"),
    ],
)
def test_metadata_that_we_cannot_honour_is_named(path, metadata, message):
    rewrite(path, **metadata)
    with pytest.raises(FaceupError, match=message):
        load_opponent(path)


def test_weights_must_be_finite(path):
    rewrite(path, FILE.tensors | {"layers.0.bias": np.full(3, np.nan, np.float32)})
    with pytest.raises(FaceupError, match="finite"):
        load_opponent(path)


def test_weights_that_could_overflow_are_refused(path):
    huge = {name: np.sign(tensor) * np.float32(1e30) for name, tensor in FILE.tensors.items()}
    replace(FILE, tensors=huge).write(path)
    with pytest.raises(OpponentError, match="overflow"):
        load_opponent(path)


@pytest.mark.parametrize(
    ("game", "message"),
    [
        (new_game("patience"), "plays thirteen, not patience"),
        (new_game("thirteen", players=3), "players 2, not 3"),
        (new_game("thirteen", players=2, decks=2), "decks 1, not 2"),
        (new_game("thirteen", players=2, table_size=20), "table_size 16, not 20"),
    ],
)
def test_another_game_or_other_rules_are_named(path, game, message):
    with pytest.raises(FaceupError, match=message):
        load_opponent(path).choose(game)


def test_a_file_past_the_limit_is_refused(path):
    with path.open("wb") as file:
        file.truncate(MAX_OPPONENT_BYTES + 1)
    with pytest.raises(FaceupError, match="too large"):
        load_opponent(path)


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(["kind", "players", "activation"]), inner)
    ),
    max_leaves=4,
)


def loads_and_plays_or_raises_our_error(path):
    try:
        assert read_opponent_file(path).policy(DUEL).act(DUEL.states, np.zeros(1, int))[0] in (
            DUEL.legal_actions()
        )
    except FaceupError as error:
        assert "\n" not in str(error)  # noqa: PT017


@settings(max_examples=100)
@given(edits=st.lists(st.tuples(st.integers(0, 700), st.binary(max_size=3)), min_size=1))
def test_mangled_bytes_raise_only_our_error(tmp_path_factory, edits):
    data = bytearray((DATA / "format-1.safetensors").read_bytes())
    for place, written in edits:
        data[place : place + max(1, len(written))] = written
    path = tmp_path_factory.getbasetemp() / "mangled.safetensors"
    path.write_bytes(data)
    loads_and_plays_or_raises_our_error(path)


@settings(max_examples=150)
@given(key=st.sampled_from(sorted(FILE.metadata())), value=JSON)
def test_mangled_metadata_raises_only_our_error(tmp_path_factory, key, value):
    path = tmp_path_factory.getbasetemp() / "mangled.safetensors"
    rewrite(path, **{key: json.dumps(value)})
    loads_and_plays_or_raises_our_error(path)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("heuristik", "did you mean 'heuristic'"),
        ("mcts:0", "N in mcts:N must be"),
        ("mcts", "N in mcts:N must be"),
        ("no/such.safetensors", "no such file"),
        (".", "is a folder"),
        ("os:getcwd", "no agent or file is named"),
        (7, "expected an agent's name"),
    ],
)
def test_a_bad_name_gets_its_cure(name, message):
    with pytest.raises(FaceupError, match=message):
        load_opponent(name)


class FirstMove:
    def choose(self, game):
        return game.legal_moves()[0]


def test_load_agent_also_takes_a_python_object():
    assert load_agent(f"{__name__}:FirstMove").choose(DUEL) == DUEL.legal_moves()[0]
    with pytest.raises(FaceupError, match="no `choose"):
        load_agent("os:getcwd")
    with pytest.raises(FaceupError, match="AttributeError"):
        load_agent("os:nothing")
