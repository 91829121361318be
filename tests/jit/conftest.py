import os
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
HEADER = "import numpy as np\nfrom faceup.jit import *\n"


class Site:
    """A folder of modules, run in new processes, since Numba reads its settings on import."""

    def __init__(self, folder):
        self.folder = folder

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
        """What a script prints."""
        inherited = {name: value for name, value in os.environ.items() if "NUMBA" not in name}
        done = subprocess.run(
            [sys.executable, "-B", "-W", "error::RuntimeWarning", "-c", textwrap.dedent(script)],
            cwd=self.folder,
            env=inherited | {"PYTHONPATH": str(ROOT)} | {k: str(v) for k, v in settings.items()},
            text=True,
            capture_output=True,
        )
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()


@pytest.fixture
def site(tmp_path):
    return Site(tmp_path)
