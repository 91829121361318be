"""The README's commands run to their exit from the wheel, with only what it declares."""

import json
import subprocess
import sys

import pytest

from tests.manual import ROOT, blocks, commands, on_a_small_budget

README = ROOT / "README.md"
TIMEOUT = 900  # seconds, with every kernel yet to compile


@pytest.fixture(scope="module")
def programs(tmp_path_factory):
    """The `bin` of a new virtualenv that has the wheel."""
    folder = tmp_path_factory.mktemp("installed")
    build = [sys.executable, "-m", "hatchling", "build", "--target", "wheel", "--directory", folder]
    subprocess.run(build, cwd=ROOT, check=True)
    subprocess.run([sys.executable, "-m", "venv", folder / "venv"], check=True)
    pip = [folder / "venv/bin/pip", "install", "--quiet", "--constraint", ROOT / "constraints.txt"]
    subprocess.run([*pip, "torch==2.13.0"], check=True)  # first and alone, as in the Makefile
    subprocess.run([*pip, *folder.glob("*.whl")], check=True)
    return folder / "venv/bin"


def test_the_readme_runs_outside_the_checkout(programs, tmp_path):
    def run(*command):
        bare = {"PATH": str(programs), "HOME": str(tmp_path)}  # no pgrep, as in a slim image
        done = subprocess.run(
            command,
            cwd=tmp_path,
            env=bare,
            input="quit",
            capture_output=True,
            text=True,
            timeout=TIMEOUT,
        )
        assert done.returncode == 0, done.stderr
        assert "Warning" not in done.stderr
        return done.stdout

    assert run("python", "-c", "import faceup; print(faceup.__file__)").startswith(
        str(programs.parent)
    )
    ours = [arguments for program, *arguments in commands(README) if program == "faceup"]
    assert {"train", "evaluate", "play"} <= {arguments[0] for arguments in ours}
    for arguments in ours:
        run("faceup", *on_a_small_budget(arguments))
    run("python", "-c", "\n".join(blocks(README, "python")))
    in_parallel = run("faceup", "evaluate", "13", "expert", "--workers", "2", "--json")
    assert json.loads(in_parallel)["win_rate"] > 0.8
