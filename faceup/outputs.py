"""The one rule for output folders: a job writes only in one that is new, empty or its own kind."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import filelock

from faceup.errors import FileError
from faceup.files import StrPath, as_path, cause_of

LOCK = ".faceup.lock"


@contextmanager
def claim(path: StrPath, kind: str, mark: str, option: str = "out") -> Iterator[Path]:
    """Yield a job's folder, made if need be, and keep other jobs out of it until the block ends.

    Hidden files, such as `.DS_Store`, don't count against a folder's being empty. Whether earlier
    work of the same kind may be replaced is for the caller to ask.

    Args:
        path: The folder, as the user named it.
        kind: What the job makes, for messages: "a run" or "a tournament".
        mark: A path in the folder that only this kind has. The job makes it before anything else.
        option: The argument that names the folder, for messages.
    """
    folder, cure = as_path(path), f"choose another `{option}=`"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        _require_ours(folder, kind, mark, cure)  # before the lock, so a refusal leaves nothing
        lock = filelock.FileLock(folder / LOCK).acquire(timeout=0)
    except filelock.Timeout:
        raise FileError(f"another job is writing in {folder}; wait for it, or {cure}") from None
    except OSError as error:
        raise FileError(f"can't write to {folder}: {cause_of(error)}; {cure}") from None
    with lock:
        _require_ours(folder, kind, mark, cure)
        yield folder


def _require_ours(folder: Path, kind: str, mark: str, cure: str) -> None:
    names = sorted(each.name for each in folder.iterdir() if not each.name.startswith("."))
    if names and not (folder / mark).exists():
        raise FileError(f"{folder} has {names[0]!r} in it, and is not the folder of {kind}; {cure}")
