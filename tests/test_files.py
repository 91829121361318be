"""Paths as users give them, files written whole, and damage to the files that users keep."""

import os
from pathlib import Path

import pytest

from faceup import FaceupError, files
from faceup.agents import load_opponent
from faceup.arena import tournament
from faceup.games import new_game, replay_file
from faceup.outputs import claim
from tests.damage import damaged, lay, one_line

OPPONENT = Path(__file__).parent / "agents" / "data" / "format-1.safetensors"


def test_a_failed_write_leaves_the_old_file_and_no_other(tmp_path):
    def write_half():
        with files.replacing(path) as scratch:
            scratch.write_text("half")
            raise OSError(28, "No space left on device")

    path = lay(tmp_path, "x" * 250)
    with pytest.raises(FaceupError, match="no space left"):
        write_half()
    assert [each.read_text() for each in tmp_path.iterdir()] == ["mine"]


def test_files_written_together_are_all_replaced_or_none(tmp_path):
    first, _ = lay(tmp_path, "a.txt"), (tmp_path / "b").mkdir()
    with pytest.raises(FaceupError, match="b: it is a folder"):
        files.write_together({first: "ours", tmp_path / "b": "ours"})
    assert first.read_text() == "mine"
    files.write_together({first: "ours", tmp_path / "c": b"ours"})
    assert [each.read_text() for each in tmp_path.iterdir() if each.is_file()] == ["ours"] * 2


@pytest.mark.skipif(os.name == "nt", reason="needs links and modes")
def test_a_links_target_is_written_and_keeps_its_mode(tmp_path):
    (target := lay(tmp_path, "real.txt")).chmod(0o640)
    (link := tmp_path / "link.txt").symlink_to("real.txt")
    files.write_atomically(link, "ours")
    assert link.is_symlink()
    assert (target.read_text(), target.stat().st_mode & 0o777) == ("ours", 0o640)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-32"])
@pytest.mark.parametrize("text", ["# Zoë’s run\r\nsteps = 5\r\n", "13\n", '{"table": "K Q 8"}'])
def test_text_reads_alike_in_any_encoding(tmp_path, text, encoding):
    (tmp_path / "file").write_bytes(text.encode(encoding))
    assert files.read_text(tmp_path / "file", 1000, "text") == text


@pytest.mark.parametrize(("suit", "sign"), ["s♠", "c♣", "d♦", "h♥"])
def test_one_suit_sign_in_a_long_record_is_read(tmp_path, records, suit, sign):
    clean = replay_file(records / "patience-sample.txt").record()
    typed = (records / "patience-sample.txt").read_text("utf-8").replace(f"6{suit}", f"6{sign}", 1)
    (tmp_path / "file").write_bytes(typed.encode())
    assert replay_file(tmp_path / "file").record() == clean


def test_a_record_in_windows_1252_is_read(tmp_path, records):
    clean = replay_file(records / "patience-sample.txt").record()
    typed = "# Zoë’s game\n" + clean.replace(" on ", "\xa0on ").replace("draw", "• “draw”")
    (tmp_path / "file").write_bytes(typed.encode("cp1252"))
    assert replay_file(tmp_path / "file").record() == clean


def test_a_folder_is_claimed_only_if_new_empty_or_of_the_same_kind(tmp_path):
    lay(tmp_path, "hidden/.DS_Store"), lay(tmp_path, "own/mark"), lay(tmp_path, "other/notes.txt")
    for name in ("new/deep", "hidden", "own"):
        with claim(tmp_path / name, "a job", "mark") as folder:
            assert folder.is_dir()
            with pytest.raises(FaceupError, match="another job"), claim(folder, "a job", "mark"):
                pass
    with pytest.raises(FaceupError, match="notes"), claim(tmp_path / "other", "a job", "mark"):
        pass
    assert [each.name for each in (tmp_path / "other").iterdir()] == ["notes.txt"]


def test_a_new_file_never_takes_anothers_place(tmp_path):
    with pytest.raises(FaceupError, match="exists"):
        files.write_atomically(lay(tmp_path, "a.txt"), "ours", new=True)
    assert (tmp_path / "a.txt").read_text() == "mine"


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs a named pipe")
def test_only_a_plain_file_is_replaced(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(FaceupError, match="not a plain file"):
        files.write_atomically(tmp_path / "pipe", "ours")


@pytest.mark.parametrize(("refusals", "content"), [(2, "ours"), (9, "mine")])
def test_a_write_waits_for_a_reader_as_on_windows(tmp_path, monkeypatch, refusals, content):
    path, replace, answers = lay(tmp_path, "a.txt"), Path.replace, iter([True] * refusals)

    def replace_unless_open(scratch, target):
        if next(answers, False):
            raise PermissionError(13, "Access is denied")
        return replace(scratch, target)

    monkeypatch.setattr(files, "_PAUSES", (0, 0, 0))
    monkeypatch.setattr(Path, "replace", replace_unless_open)
    if content == "ours":
        files.write_atomically(path, "ours")
    else:
        with pytest.raises(FaceupError, match="access is denied"):
            files.write_atomically(path, "ours")
    assert [each.read_text() for each in tmp_path.iterdir()] == [content]


@pytest.mark.parametrize("path", [None, 3, b"a", "a\0"])
def test_what_is_no_path_is_refused(path):
    with pytest.raises(FaceupError, match="expected a path"):
        files.write_atomically(path, "")


def test_the_home_folder_is_understood_in_reading_and_writing(cli, home, monkeypatch):
    monkeypatch.setattr("builtins.input", lambda _: "quit")
    (home / "mine.safetensors").write_bytes(OPPONENT.read_bytes())
    for command in (
        "play 13 --vs ~/mine.safetensors --save ~/game.txt",
        "play --resume ~/game.txt --vs random",
        "replay ~/game.txt --gif ~/game.gif",
        "export ~/mine.safetensors --onnx ~/mine.onnx",
        "tournament 13 random ~/mine.safetensors --games 2 --workers 1 --out ~/cup",
    ):
        assert cli(*command.split())[0] == 0
    assert {"game.txt", "game.gif", "mine.onnx", "cup"} <= {path.name for path in home.iterdir()}
    assert not list(Path().iterdir())
    assert (
        "overwrite" in cli("export", home / "mine.safetensors", "--onnx", "~/mine.safetensors")[2]
    )
    (home / "mine.safetensors").write_bytes(OPPONENT.read_bytes()[:-4] + bytes(4))
    with pytest.raises(FaceupError, match="has changed"):
        tournament("13", ["random", "~/mine.safetensors"], games=2, out="~/cup", resume=True)


@pytest.mark.parametrize("name", ["thirteen-solo-won.txt", "patience-sample.txt"])
def test_a_damaged_record_gives_one_line_or_a_sound_game(records, name, tmp_path):
    for data in damaged((records / name).read_bytes(), 300):
        (tmp_path / name).write_bytes(data)
        try:
            game = replay_file(tmp_path / name)
        except FaceupError as error:
            assert one_line(error)  # noqa: PT017
        else:
            assert game.over or game.legal_moves()


def test_a_damaged_opponent_gives_one_line_or_a_legal_move(tmp_path):
    game, path = new_game("13", players=2, seed=1), tmp_path / "opponent.safetensors"
    for data in damaged(OPPONENT.read_bytes(), 300):
        path.write_bytes(data)
        try:
            move = load_opponent(path).choose(game)
        except FaceupError as error:
            assert one_line(error)  # noqa: PT017
        else:
            assert move in game.legal_moves()
