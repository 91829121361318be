import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    """Built from a copy that has no symbolic links."""
    source = tmp_path_factory.mktemp("source")
    shutil.copytree(
        ROOT / "faceup", source / "faceup", ignore=shutil.ignore_patterns("__pycache__")
    )
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, source)
    build = [sys.executable, "-m", "hatchling", "build", "--target", "wheel"]
    subprocess.run(build, cwd=source, check=True, capture_output=True)
    return zipfile.ZipFile(next(source.glob("dist/*.whl")))


def test_the_wheel_holds_the_whole_package_under_one_name(wheel):
    files = [path for path in (ROOT / "faceup").rglob("*") if "__pycache__" not in path.parts]
    expected = {path.relative_to(ROOT).as_posix() for path in files if path.is_file()}
    assert {name for name in wheel.namelist() if ".dist-info/" not in name} == expected


def test_the_wheel_works_beside_a_users_own_envs_and_agents(wheel, tmp_path):
    wheel.extractall(tmp_path)
    for name in ("envs", "agents"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "__init__.py").write_text("raise RuntimeError('the user\\'s own')")
    script = """
import sys, gymnasium, faceup
from faceup.agents import load_opponent
from faceup.agents.shipped import FOLDER, shipped_names
gymnasium.spec("faceup/ThirteenDuel-v0"), load_opponent("expert")
print(FOLDER, "thirteen-duel" in shipped_names(), "torch" in sys.modules)
"""
    output = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True)
    assert output.strip() == f"{tmp_path / 'faceup/agents/trained'} True False"


@pytest.mark.parametrize("command", ["train", "evaluate"])
def test_the_scripts_at_the_top_are_the_commands(command):
    output = subprocess.check_output([sys.executable, ROOT / f"{command}.py", "--help"], text=True)
    assert output.startswith(f"Usage: faceup {command}")
