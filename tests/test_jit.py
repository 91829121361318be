"""The disk cache of kernels, tried in fresh processes on a tiny copy of the package."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import faceup.jit

MODULES = {
    "__init__": "",
    "rule": "@kernel\ndef worth():\n    return 130\n",
    "turn": "from faceup.rule import worth\n@kernel\ndef turn():\n    return worth()\n",
    "game": "from faceup.turn import turn\n@kernel\ndef game():\n    return 2 * turn()\n",
}
SCRIPT = "from faceup.game import game; print(game(), sum(game.stats.cache_hits.values()))"


@pytest.fixture
def package(tmp_path):
    package = tmp_path / "site" / "faceup"
    source = Path(faceup.jit.__file__).parent
    shutil.copytree(source, package / "jit", ignore=shutil.ignore_patterns("__pycache__"))
    for name, text in MODULES.items():
        (package / f"{name}.py").write_text(f"from faceup.jit import kernel\n{text}" * bool(text))
    return package


def run(package, home):
    """What the outermost kernel returns in a new process, and whether it came from a cache."""
    environment = {name: value for name, value in os.environ.items() if "NUMBA" not in name}
    environment |= {"HOME": str(home), "XDG_CACHE_HOME": str(home / ".cache")}
    output = subprocess.check_output(
        [sys.executable, "-B", "-c", SCRIPT], cwd=package.parent, env=environment, text=True
    )
    value, hits = map(int, output.split())
    return value, hits > 0


def forbid_a_cache_in(folder):
    (folder / "__pycache__").touch()  # permissions would not stop root; a file in the way does


def test_a_warm_cache_notices_an_edit_to_a_callee_two_files_away(package, tmp_path):
    assert run(package, tmp_path) == (260, False)
    assert run(package, tmp_path) == (260, True)
    rule = package / "rule.py"
    rule.write_text(rule.read_text().replace("130", "150"))
    assert run(package, tmp_path) == (300, False)
    assert len(list(package.glob("__pycache__/game.*"))) == 1, "stale entries are removed"


def test_a_read_only_install_caches_for_the_user(package, tmp_path):
    forbid_a_cache_in(package)
    assert run(package, tmp_path) == (260, False)
    assert run(package, tmp_path) == (260, True)


def test_with_nowhere_to_write_kernels_still_run(package, tmp_path):
    forbid_a_cache_in(package)
    (tmp_path / "no-home").touch()
    assert run(package, tmp_path / "no-home") == (260, False)
