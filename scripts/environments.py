"""Builds a virtualenv at either end of the versions that pyproject.toml allows.

`python -m scripts.environments lowest|newest`. It needs only the standard library.
"""

import argparse
import json
import os
import re
import shutil
import subprocess
import sys
import tomllib
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).parents[1]
EXTRAS = ("onnx", "dask", "openspiel")  # those for users
FOR_TRAINING = ("torch", "stable-baselines3", "sb3-contrib", "tensorboard")
TEST_TOOLS = ("httpx", "hypothesis", "pytest")
TIMEOUT = 900  # seconds for any one command

Version = tuple[int, ...]
Command = list[str | Path]


def requirements(*extras: str) -> list[str]:
    """What the package needs, with these extras."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    optional = [line for extra in extras for line in project["optional-dependencies"][extra]]
    return [*project["dependencies"], *optional]


def name_of(requirement: str) -> str:
    return re.split(r"[^\w.-]", requirement)[0].lower().replace("_", "-")


def lowest(requirement: str) -> str:
    """A constraint that allows only the requirement's lower bound."""
    if not (bound := re.search(r">=\s*([\w.]+)", requirement)):
        raise SystemExit(f"give {requirement} a lower bound in pyproject.toml")
    return f"{name_of(requirement)}=={bound[1]}"


def build_lowest(folder: Path) -> None:
    # What we don't declare stays as constraints.txt has it, so that no new release changes the run.
    lines = (ROOT / "constraints.txt").read_text(encoding="utf-8").splitlines()
    pins = {name_of(line): line for line in [*lines, *map(lowest, requirements(*EXTRAS))]}
    _run([sys.executable, "-m", "venv", "--clear", folder])
    (constraints := folder / "constraints.txt").write_text("\n".join(pins.values()), "utf-8")
    pip = [*_pip(folder), "--constraint", constraints]
    _run([*pip, "torch"])  # first and alone, as in the Makefile
    _run([*pip, *TEST_TOOLS, "moviepy", "--editable", f"{ROOT}[{','.join(EXTRAS)}]"])


def build_newest(folder: Path) -> None:
    # Not pinned: a new Python has wheels only of new releases.
    needed = [line for line in requirements() if name_of(line) not in FOR_TRAINING]
    pythons = [*_micromamba_pythons(folder), *_installed_pythons(folder)]
    for version, create in sorted(pythons, key=lambda python: python[0], reverse=True):
        name = "Python " + ".".join(map(str, version))
        shutil.rmtree(folder, ignore_errors=True)
        try:
            _run(create)
            _run([*_pip(folder), "--only-binary", ":all:", *needed, *TEST_TOOLS])
        except subprocess.SubprocessError:
            print(f"{name} or its packages can't be installed. Trying the next.", flush=True)
            continue
        _run([*_pip(folder), "--no-deps", "--editable", ROOT])
        print(f"{folder.name} has {name}.")
        return
    raise SystemExit("no Python could install the dependencies; see pip's errors above")


def _micromamba_pythons(folder: Path) -> Iterator[tuple[Version, Command]]:
    """Each released minor version, from this Python's on."""
    options = ["--quiet", "--override-channels", "--channel", "conda-forge"]
    try:
        found = json.loads(_output(["micromamba", "search", *options, "--json", "python"]))
        names = {package["version"] for package in found["result"]["pkgs"]}
    except (ValueError, LookupError, TypeError):  # it is missing, or offline
        return
    releases = (re.fullmatch(r"(\d+)\.(\d+)\.\d+", name) for name in names)
    for version in {(int(release[1]), int(release[2])) for release in releases if release}:
        if version >= sys.version_info[:2]:
            python = "python={}.{}".format(*version)
            yield version, ["micromamba", "create", *options, "-y", "-p", folder, python, "pip"]


def _installed_pythons(folder: Path) -> Iterator[tuple[Version, Command]]:
    """One interpreter of each minor version on PATH or in pyenv, from this Python's on."""
    places = [Path(place) for place in os.get_exec_path()]
    if pyenv := _output(["pyenv", "root"]):
        places += Path(pyenv).glob("versions/*/bin")
    found: dict[Version, str | Path] = {sys.version_info[:2]: sys.executable}
    for path in (path for place in places for path in place.glob("python3.*")):
        if named := re.fullmatch(r"python3\.(\d+)", path.name):
            version = 3, int(named[1])
            # pyenv's shims exist for every version, but run only the chosen ones.
            if version > sys.version_info[:2] and _output([path, "--version"]):
                found.setdefault(version, path)
    return ((version, [python, "-m", "venv", folder]) for version, python in found.items())


def _pip(folder: Path) -> Command:
    python = folder / "bin" / "python"
    return [python, "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]


def _run(command: Command) -> None:
    subprocess.run(command, check=True, timeout=TIMEOUT)


def _output(command: Command) -> str:
    """What the command prints, or nothing if it is missing or fails."""
    try:
        done = subprocess.run(command, check=True, capture_output=True, text=True, timeout=TIMEOUT)
    except (OSError, subprocess.SubprocessError):
        return ""
    return done.stdout.strip()


if __name__ == "__main__":
    builders = {"lowest": build_lowest, "newest": build_newest}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("end", choices=builders)
    end = parser.parse_args().end
    builders[end](ROOT / f".venv-{end}")
