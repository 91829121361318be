"""The rules for outputs.

A job writes only in a folder that is new, empty or its own kind. A file is replaced only on
request, and never if it is a job's.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from fnmatch import fnmatch
from pathlib import Path

import filelock

from faceup.errors import FileError
from faceup.files import StrPath, as_path, cause_of
from faceup.interrupts import termination_as_ctrl_c

LOCK = ".faceup.lock"

_RUN = "opponent.safetensors", "settings.toml", "curve.png", "checkpoint", "tensorboard"
_JOBS_FILES = {  # what each kind of job keeps in its folder, by the file that marks such a folder
    ".faceup-run": _RUN,
    "checkpoint/state.safetensors": _RUN,
    "sweep.json": ("report.html", "results.jsonl"),
    "games.json": ("report.html", "results.json"),
    "tables.sqlite3": ("tables.sqlite3-*",),
    ".faceup-export.json": ("index.*", "opponent.*", "package.json", "position.*", "vectors.json"),
    ".faceup-site.json": ("index.html", "offline.js", "app-*"),
}


def output_file(path: StrPath, overwrite: bool) -> Path:
    """The file that a command is to write. Ask before the work, so that a refusal costs none."""
    _require_no_jobs(file := as_path(path), "choose another name")
    if os.path.exists(file) and not overwrite:  # noqa: PTH110 - Path's raises for a long name
        raise FileError(f"{path} exists; add `overwrite=True`, or choose another name")
    return file


def _require_no_jobs(path: Path, cure: str) -> None:
    for way in os.path.abspath(path), os.path.realpath(path):  # noqa: PTH100 - either may be a link
        for entry in Path(way), *Path(way).parents:
            for mark, names in _JOBS_FILES.items():
                named = any(fnmatch(entry.name.lower(), name) for name in (mark, LOCK, *names))
                if named and os.path.lexists(entry.parent / mark):
                    raise FileError(f"{path} belongs to the job in {entry.parent}; {cure}")


@contextmanager
def claim(path: StrPath, kind: str, mark: str, option: str = "out") -> Iterator[Path]:
    """Yield a job's folder, made if need be, and keep other jobs out of it until the block ends.

    Meanwhile SIGTERM acts as Ctrl-C, so that the job can save.

    Hidden files, such as `.DS_Store`, don't count against a folder's being empty. Whether earlier
    work of the same kind may be replaced is for the caller to ask.

    Args:
        path: The folder, as the user named it.
        kind: What the job makes, for messages: "a run" or "a tournament".
        mark: A path in the folder that only this kind has. The job makes it before anything else.
        option: The argument that names the folder, for messages.
    """
    folder, cure = as_path(path), f"choose another `{option}=`"
    _require_no_jobs(folder, cure)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        _require_ours(folder, kind, mark, cure)  # before the lock, so a refusal leaves nothing
        lock = filelock.FileLock(folder / LOCK).acquire(timeout=0)
    except filelock.Timeout:
        raise FileError(f"another job is writing in {folder}; wait for it, or {cure}") from None
    except OSError as error:
        raise FileError(f"can't write to {folder}: {cause_of(error)}; {cure}") from None
    with termination_as_ctrl_c(), lock:
        _require_ours(folder, kind, mark, cure)
        yield folder


def _require_ours(folder: Path, kind: str, mark: str, cure: str) -> None:
    names = sorted(each.name for each in folder.iterdir() if not each.name.startswith("."))
    if names and not (folder / mark).exists():
        raise FileError(f"{folder} has {names[0]!r} in it, and is not the folder of {kind}; {cure}")
