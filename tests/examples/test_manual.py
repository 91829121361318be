"""Each page's shell commands run in order, and so do the examples too slow for `make test`."""

import itertools
import re
import shutil
import subprocess
import sys
import tempfile
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest
from distributed import LocalCluster

from faceup.games import new_game
from faceup.training import settings_for, train
from tests.manual import PAGES, ROOT, blocks, commands, name, on_a_small_budget

SERVER, CLUSTER = "localhost:8013", "tcp://127.0.0.1:8786"  # in the manual; tests take free ports
OTHER_PROGRAMS = re.compile(r"pip |make |dask |python -m http.server|.*\.venv/bin/")
BOTS = "class Hasty:\n    def choose(self, game):\n        return game.legal_moves()[0]\n"


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    small = {"minutes": 0.001, "check_games": 4, "checks": 1}
    train(settings_for("thirteen", overrides=small), folder := tmp_path_factory.mktemp("run"))
    return folder


@pytest.fixture(scope="module")
def cluster():
    loopback = {"host": "127.0.0.1", "dashboard_address": None, "worker_dashboard_address": None}
    scheduler = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(
        n_workers=1, threads_per_worker=1, scheduler_kwargs=scheduler, **loopback
    ) as running:
        yield running.scheduler_address


@pytest.fixture
def readers_folder(tmp_path, monkeypatch):
    """With the files that pages take for granted, and a reader who quits any game."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("builtins.input", lambda _: "quit")
    duel = new_game("thirteen", players=2, seed=0)
    for _ in range(6):
        duel.play(duel.legal_moves()[-1])
    Path("game.txt").write_text(duel.record())
    Path("patience.txt").write_text(new_game("patience", seed=0).record())
    Path("bots.py").write_text(BOTS)
    Path("runs").mkdir()


@contextmanager
def serving(*flags):
    """Run `faceup serve` on a free port of loopback, and yield its host and port."""
    ours = ["--host", "127.0.0.1", "--port", "0", "--data", tempfile.mkdtemp(dir=".")]
    command = [sys.executable, "-m", "faceup", "serve", *flags, *ours]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield re.search(r"http://(127.0.0.1:\d+)", server.stdout.readline())[1]
        finally:
            server.terminate()


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "sh")], ids=name)
def test_the_commands_run(page, readers_folder, trained, cli, request):
    with ExitStack() as servers:
        address = None
        for program, *arguments in commands(page):
            line = " ".join([program, *arguments])
            if program == "curl":
                address = address or servers.enter_context(serving())
                ours = [word.replace(SERVER, address) for word in arguments]
                assert ours != arguments
                subprocess.run(["curl", "--noproxy", "*", "--fail", "--silent", *ours], check=True)
            elif line.startswith("faceup serve"):
                flags = [word for word in arguments[1:] if word not in ("&", "--open")]
                address = servers.enter_context(serving(*flags))
            elif program.startswith("FACEUP_GAMES="):  # in a process of its own, to register them
                command = ["env", program, sys.executable, "-m", *arguments]
                subprocess.run(command, cwd=ROOT, input=b"quit", check=True)
            elif program == "faceup":
                provide_runs(arguments, trained)
                if CLUSTER in arguments:
                    arguments[arguments.index(CLUSTER)] = request.getfixturevalue("cluster")
                status, _, errors = cli(*on_a_small_budget(arguments))
                assert status == 0, f"{line}: {errors}"
            else:
                assert OTHER_PROGRAMS.match(line), f"nothing runs {line}"


def provide_runs(arguments, trained):
    """A page may read a run that another page trains."""
    for flag, word in itertools.pairwise(arguments):
        run = re.match(r"runs/(mine|thirteen)(/|$)", word)
        if run and not Path(run[0]).exists() and (flag != "--out" or "--resume" in arguments):
            shutil.copytree(trained, run[0])


@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(page, "python", ["slow"])], ids=name
)
def test_the_slow_examples_run(page, readers_folder):
    exec("\n".join(blocks(page, "python", ["", "slow"])), {"__name__": "example"})


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "toml")], ids=name)
def test_the_recipes_are_read(page, readers_folder):
    for recipe in blocks(page, "toml"):
        Path("recipe.toml").write_text(recipe)
        assert settings_for("thirteen", "recipe.toml") != settings_for("thirteen")


def test_no_other_example_is_left_out():
    """tests/interop runs OpenSpiel's, and tests/server the bot."""
    left_out = [page.name for page in PAGES for _ in blocks(page, "python", ["not run"])]
    assert left_out == ["hosting.md", "search.md"]
