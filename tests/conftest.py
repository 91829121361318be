import signal
from pathlib import Path
from unittest.mock import patch

import pytest
from hypothesis import HealthCheck, settings

from faceup.arena import Executor
from faceup.cli import main

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

# A background job starts with Ctrl-C ignored, and so would the commands that tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session", autouse=True)
def _no_waiting_for_the_disk():
    """No test cuts the power, and each run writes many files."""
    with patch("os.fsync", lambda _: None):
        yield


@pytest.fixture(scope="session")
def records():
    return Path(__file__).parents[1] / "seeds" / "records"


@pytest.fixture(scope="session")
def pool():
    """Two workers, which take seconds to start and to load their kernels."""
    with Executor(2) as executor:
        yield executor


@pytest.fixture
def cli(capsys):
    """Run the command in this process, and return its status, output and errors."""

    def run(*arguments):
        with pytest.raises(SystemExit) as stopped:
            main([str(argument) for argument in arguments])
        return stopped.value.code, *capsys.readouterr()

    return run


@pytest.fixture
def home(tmp_path, monkeypatch):
    """A home folder that is not the current one."""
    for name in ("home", "elsewhere"):
        (tmp_path / name).mkdir()
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path / "home"))
    monkeypatch.chdir(tmp_path / "elsewhere")
    return tmp_path / "home"
