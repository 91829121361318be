"""The rules for outputs.

A job writes only in a folder that is new, empty or its own kind. A file is replaced only on
request, and never if it is a job's. A job goes on from earlier work only on request too, and only
with the settings that it had.
"""

import os
from collections.abc import Container, Iterator, Mapping
from contextlib import contextmanager
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

import filelock

from faceup.errors import FileError, OptionError
from faceup.files import StrPath, as_path, cause_of
from faceup.interrupts import termination_as_ctrl_c
from faceup.values import brief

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
    _require_outside_jobs(file := as_path(path), "choose another name")
    if os.path.exists(file) and not overwrite:  # noqa: PTH110 - Path's raises for a long name
        raise FileError(f"{path} exists; add `overwrite=True`, or choose another name")
    return file


def _require_outside_jobs(path: Path, cure: str) -> None:
    """The path may be a link to a job's file, or a job's file that is a link, so try both."""
    for spelling in os.path.abspath(path), os.path.realpath(path):  # noqa: PTH100
        for entry in Path(spelling), *Path(spelling).parents:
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
    _require_outside_jobs(folder, cure)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        _require_own_kind(folder, kind, mark, cure)  # before the lock, so a refusal leaves nothing
        lock = filelock.FileLock(folder / LOCK).acquire(timeout=0)
    except filelock.Timeout:
        raise FileError(f"another job is writing in {folder}; wait for it, or {cure}") from None
    except OSError as error:
        raise FileError(f"can't write to {folder}: {cause_of(error)}; {cure}") from None
    with termination_as_ctrl_c(), lock:
        _require_own_kind(folder, kind, mark, cure)
        yield folder


def _require_own_kind(folder: Path, kind: str, mark: str, cure: str) -> None:
    names = sorted(each.name for each in folder.iterdir() if not each.name.startswith("."))
    if names and not (folder / mark).exists():
        raise FileError(f"{folder} has {names[0]!r} in it, and is not the folder of {kind}; {cure}")


def already_holds(folder: Path, work: str, resume: str | None, overwrite: bool) -> OptionError:
    """The refusal of a folder with earlier `work`, which names the job's ways to get past it."""
    cures = f"go on with `{resume}`, " if resume else ""
    cures += "replace it with `overwrite=True`, " if overwrite else ""
    return OptionError(f"{folder} already holds {work}; {cures}or choose another `out=`")


def require_unchanged(
    where: Path, stored: Mapping[str, Any], given: Mapping[str, Any], free: Container[str] = ()
) -> None:
    """Refuse to go on with the work in `where` under other settings, but for the `free` ones."""
    for key, value in given.items():
        if key not in free and (was := stored.get(key)) != value:
            raise OptionError(
                f"{where} has {key} {brief(was)}, not {brief(value)}; keep its settings, or choose "
                "another `out=`"
            )
