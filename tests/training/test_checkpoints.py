from pathlib import Path
from shutil import copytree

import numpy as np
import pytest
import safetensors.numpy

from faceup import FaceupError
from faceup.games import game_at
from faceup.training import resume, train
from faceup.training.checkpoint import FORMAT_VERSION, by_field, restore_fields
from faceup.training.run_folder import RunFolder
from tests.damage import contents, damaged, one_line
from tests.training.helpers import tiny, weights

DATA = Path(__file__).parent / "data"
RELEASED = ["format-1", "format-1-ppo", "format-1-patience"]  # never edit them


def rewrite(path, change=lambda tensors: None, **fields):
    with safetensors.safe_open(path, "numpy") as file:
        metadata = file.metadata() | fields
    change(tensors := safetensors.numpy.load(path.read_bytes()))
    safetensors.numpy.save_file(tensors, path, metadata)


@pytest.mark.parametrize("name", RELEASED)
def test_a_folder_of_format_1_resumes_and_can_be_overwritten(name, tmp_path):
    folder = copytree(DATA / name, tmp_path / "resumed")
    before, after = RunFolder(folder).load()[1], resume(folder)
    assert (before.finished, after.finished) == (False, True)
    assert after.checks[: len(before.checks)] == before.checks != []
    assert train(tiny(steps=500), copytree(DATA / name, tmp_path / "new"), overwrite=True).finished


@pytest.mark.parametrize("name", RELEASED[1:])
def test_the_games_of_format_1_come_back_as_they_were(name):
    settings, _, tensors = RunFolder(DATA / name).load()
    learner = settings.learner_module().Learner(settings, None)
    learner.restore(tensors)
    states = learner._games_in_progress()["states"]
    assert states["moves"].tolist() == tensors["states.moves"].tolist()
    assert states["moves"].any()
    assert all(game_at(state).rules == settings.games()[0].rules for state in states)


def test_fields_are_restored_by_name_whatever_the_layout():
    old = np.array([(1, True), (2, False)], [("seat", "i1"), ("elevens", "?")])
    new = np.full(2, 7, [("added", "i8"), ("shuffle", "i1"), ("seat", "i4")])
    restore_fields({"states": new}, by_field({"states": old}))
    assert new.tolist() == [(7, 1, 1), (7, 0, 2)]


def test_a_rule_that_a_stored_run_lacks_has_its_default(cli, tmp_path):
    folder = copytree(DATA / "format-1-ppo", tmp_path / "run")
    assert RunFolder(folder).load().settings.rules == {"players": 2}
    flags = "train", "13", "--out", folder, "--resume", "--decks"
    assert "has rules.decks 1, not 2" in cli(*flags, 2)[2]
    assert cli(*flags, 1)[0] == 0


def test_a_newer_checkpoint_is_refused(stopped):
    rewrite(RunFolder(stopped).checkpoint, format_version=str(FORMAT_VERSION + 1))
    with pytest.raises(FaceupError, match="newer faceup"):
        resume(stopped)


def test_a_sound_checkpoint_of_an_unknown_game_is_not_called_damaged(stopped):
    folder = RunFolder(stopped)
    saved = folder.load()
    whist = saved.settings.model_copy(update={"game": "whist"})
    saved._replace(settings=whist).write(folder.checkpoint)
    with pytest.raises(FaceupError, match=r"can't use .* unknown game 'whist'"):
        resume(stopped)


def test_any_damage_is_found_and_changes_nothing(stopped):
    checkpoint = RunFolder(stopped).checkpoint
    for data in damaged(checkpoint.read_bytes(), 120):
        checkpoint.write_bytes(data)
        before = contents(stopped)
        with pytest.raises(FaceupError, match="is damaged") as raised:
            resume(stopped)
        assert one_line(raised.value)
        assert contents(stopped) == before


def test_the_cure_for_damage_works(cli, stopped):
    RunFolder(stopped).checkpoint.write_bytes(b"half")
    status, _, error = cli("train", "13", "--out", stopped, "--resume")
    assert (status, error.count("\n"), "--overwrite" in error) == (2, 1, True)
    assert train(tiny(steps=500), stopped, overwrite=True).finished


@pytest.mark.parametrize(
    ("name", "tensor", "where"),
    [
        ("format-1", "layers.0.weight", slice(0, 512)),
        ("format-1-ppo", "states", slice(31, 32)),  # the seat
        ("format-1-ppo", "states", slice(54, 55)),  # the deck's jokers
        ("format-1-ppo", "episodes", slice(48, 52)),  # the opponent
        ("format-1-patience", "states", slice(194, 195)),  # a column's height
    ],
)
def test_what_no_run_could_have_saved_is_damage_in_format_1(name, tensor, where, tmp_path):
    def spoil(tensors):
        tensors[tensor].reshape(-1).view(np.uint8)[where] = 0xFF

    folder = copytree(DATA / name, tmp_path / "run")
    rewrite(RunFolder(folder).checkpoint, spoil)
    before = contents(folder)
    with pytest.raises(FaceupError, match="is damaged"):
        resume(folder)
    assert contents(folder) == before


@pytest.mark.parametrize("name", RELEASED)
def test_damage_to_format_1_gives_one_line_or_an_opponent(name, tmp_path):
    original = (DATA / name / "checkpoint" / "state.safetensors").read_bytes()
    for number, data in enumerate(damaged(original, 12)):
        folder = copytree(DATA / name, tmp_path / str(number))
        RunFolder(folder).checkpoint.write_bytes(data)
        try:
            resume(folder)
        except FaceupError as error:
            assert one_line(error)  # noqa: PT017
            if not (DATA / name / "opponent.safetensors").exists():
                continue
        assert np.isfinite(weights(folder)).all()


def test_a_damaged_opponent_is_made_anew(finished, done):
    opponent = RunFolder(done).opponent
    opponent.write_bytes(bytes(512) + opponent.read_bytes()[512:])
    assert resume(done).kept
    assert np.array_equal(weights(done), weights(finished))
