import ast
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from scripts.environments import EXTRAS, lowest, name_of, requirements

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
gymnasium.spec("faceup/ThirteenDuel-v1"), load_opponent("expert")
print(FOLDER, "thirteen-any" in shipped_names(), "torch" in sys.modules)
"""
    output = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True)
    assert output.strip() == f"{tmp_path / 'faceup/agents/trained'} True False"


@pytest.mark.parametrize("command", ["train", "evaluate"])
def test_the_scripts_at_the_top_are_the_commands(command):
    output = subprocess.check_output([sys.executable, ROOT / f"{command}.py", "--help"], text=True)
    assert output.startswith(f"Usage: faceup {command}")


def test_all_that_the_package_imports_is_declared_with_a_lower_bound():
    imported = set()
    for path in (ROOT / "faceup").rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                imported |= {alias.name.partition(".")[0] for alias in node.names}
            elif isinstance(node, ast.ImportFrom) and not node.level:
                imported.add(node.module.partition(".")[0])
    distributions = {"PIL": "pillow", "pyspiel": "open_spiel"}  # where the name is another
    declared = {name_of(lowest(line)) for line in requirements(*EXTRAS)}
    undeclared = {
        module
        for module in imported - sys.stdlib_module_names - {"faceup"}
        if name_of(distributions.get(module, module)) not in declared
    }
    assert undeclared == set()
