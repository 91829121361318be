"""No command replaces a file unasked, or any file of a job's."""

from pathlib import Path
from shutil import copytree

import pytest

from faceup.games import new_game
from tests.damage import contents, lay

SWEEP = Path(__file__).parents[1] / "released" / "9576d8e" / "sweep"
RUN = "sweep/td.exploration=0.02/seed-0"
SOLVE = "solve patience.txt --nodes 2000 --out"


@pytest.fixture(autouse=True)
def _here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    copytree(SWEEP, "sweep")
    lay(tmp_path, "patience.txt", new_game("patience", seed=0).record())


@pytest.mark.parametrize(
    "command",
    [
        "dataset 13 random --games 1 --workers 1 --out mine.npz",
        "calibrate expert --games 8 --workers 1 --out mine.svg",
        "compare sweep --games 2 --workers 1 --plot mine.svg",
        "replay patience.txt --gif mine.gif",
    ],
)
def test_a_file_is_replaced_only_with_overwrite(cli, tmp_path, command):
    mine = lay(tmp_path, command.split()[-1])
    status, output, error = cli(*command.split())
    assert (status, output, "--overwrite" in error, mine.read_text()) == (2, "", True, "mine")
    assert cli(*command.split(), "--overwrite")[0] == 0
    assert mine.read_bytes() != b"mine"


@pytest.mark.parametrize(
    "command",
    [
        f"export expert --overwrite --onnx {RUN}/opponent.safetensors",
        "export expert --overwrite --onnx link.onnx",
        f"export expert --js {RUN}/tensorboard",
        f"compare sweep --games 2 --workers 1 --overwrite --plot {RUN}/curve.png",
        f"{SOLVE} {RUN}/checkpoint/state.safetensors --overwrite",
        f"{SOLVE} sweep/sweep.json --overwrite",
        f"{SOLVE} cup/results.json --overwrite",
    ],
)
def test_a_jobs_files_are_no_other_commands_output(cli, tmp_path, command):
    Path("link.onnx").symlink_to(f"{RUN}/opponent.safetensors")
    lay(tmp_path, "cup/games.json")
    before = contents(tmp_path)
    status, _, error = cli(*command.split())
    assert (status, "belongs to the job in" in error) == (2, True)
    assert contents(tmp_path) == before


def test_other_files_may_join_a_job(cli):
    assert cli("replay", "patience.txt", "--gif", f"{RUN}/game.gif")[0] == 0
