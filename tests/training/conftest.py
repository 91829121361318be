from shutil import copytree

import pytest
import torch

from faceup.training import run, train, verdict
from tests.training.helpers import interrupt, sweep, tiny


@pytest.fixture(autouse=True)
def _quick(monkeypatch):
    """A curve or a full verdict takes longer than a tiny run, and two threads crawl when busy."""
    monkeypatch.setattr(run, "draw_curve", lambda path, *_: path.write_bytes(b"curve"))
    monkeypatch.setattr(verdict, "SEARCH", "mcts:5")
    monkeypatch.setattr(verdict, "LADDER_GAMES", 2)
    torch.set_num_threads(1)
    monkeypatch.setattr(torch, "set_num_threads", lambda _: None)


@pytest.fixture(scope="session")
def finished(tmp_path_factory):
    folder = tmp_path_factory.mktemp("run")
    train(tiny(), folder)
    return folder


@pytest.fixture(scope="session")
def _stopped(tmp_path_factory):
    folder = tmp_path_factory.mktemp("run")
    train(tiny(), folder, watch=interrupt)
    return folder


@pytest.fixture
def stopped(_stopped, tmp_path):
    """A copy of `finished` as Ctrl-C left it."""
    return copytree(_stopped, tmp_path / "stopped")


@pytest.fixture
def done(finished, tmp_path):
    """A copy of `finished`."""
    return copytree(finished, tmp_path / "done")


@pytest.fixture(scope="session")
def original(tmp_path_factory):
    out = tmp_path_factory.mktemp("sweep")
    assert len(sweep(out)) == 4
    return out


@pytest.fixture
def swept(original, tmp_path):
    return copytree(original, tmp_path / "swept")
