import json
import os
import subprocess
import sys
import textwrap
from pathlib import Path
from subprocess import PIPE

import pytest

ROOT = Path(__file__).parents[2]
HEADER = "import numpy as np\nfrom faceup.jit import *\n"
PYTHON = sys.executable, "-B", "-W", "error::RuntimeWarning"
VARIABLES = {name: value for name, value in os.environ.items() if "NUMBA" not in name}
VARIABLES["PYTHONPATH"] = str(ROOT)


class Site:
    """A folder of modules, run in new processes."""

    def __init__(self, folder, forks):
        self.folder, self._forks = folder, forks

    def write(self, **modules):
        """`a__b` is the module `a.b`, and `a__` is the package `a`."""
        for name, text in modules.items():
            *packages, module = name.split("__")
            path = self.folder.joinpath(*packages, f"{module or '__init__'}.py")
            path.parent.mkdir(exist_ok=True)
            path.write_text(HEADER + textwrap.dedent(text))

    def edit(self, path, old, new):
        text = (self.folder / path).read_text()
        assert old in text
        (self.folder / path).write_text(text.replace(old, new))

    def run(self, script, **settings):
        """What a script prints. It is forked if it can be, which is many times quicker."""
        if not self._forks or any("NUMBA" in name for name in settings):
            return self.run_afresh(script, **settings)
        job = [textwrap.dedent(script), self.folder, settings]
        print(json.dumps(job, default=str), file=self._forks.stdin, flush=True)
        assert self._forks.stdout.readline() == "0\n", (self.folder / "stderr").read_text()
        return (self.folder / "stdout").read_text().strip()

    def run_afresh(self, script, **settings):
        """In a new interpreter, with its own seed for hashes. Numba reads its settings then."""
        done = subprocess.run(
            [*PYTHON, "-c", textwrap.dedent(script)],
            cwd=self.folder,
            env=VARIABLES | {name: str(value) for name, value in settings.items()},
            text=True,
            capture_output=True,
        )
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()


@pytest.fixture(scope="module")
def forks():
    if sys.platform != "linux":
        yield None
        return
    command = [*PYTHON, "-m", "tests.jit.forks"]
    with subprocess.Popen(command, stdin=PIPE, stdout=PIPE, env=VARIABLES, text=True) as process:
        yield process


@pytest.fixture
def site(tmp_path, forks):
    return Site(tmp_path, forks)


@pytest.fixture(scope="module")
def shared_site(tmp_path_factory, forks):
    return Site(tmp_path_factory.mktemp("site"), forks)
