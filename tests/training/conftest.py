from shutil import copytree

import pytest

from faceup.training import train
from tests.training.helpers import interrupt, tiny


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
