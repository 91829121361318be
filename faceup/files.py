"""Reading users' files within a size limit, and writing files whole or not at all."""

import json
import os
import shutil
import time
import tomllib
import uuid
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from faceup.errors import FileError, OptionError
from faceup.values import brief

StrPath = str | os.PathLike[str]
MAX_TOML_BYTES = 64 * 1024

# Windows can't replace a file while another process has it open, but readers are soon done.
_PAUSES = (0.01, 0.05, 0.2, 0.5, 1, 2, 4) if os.name == "nt" else ()


def as_path(path: StrPath) -> Path:
    """A user's path, with `~` as their home folder."""
    text = os.fspath(path) if isinstance(path, os.PathLike) else path
    if not isinstance(text, str) or "\0" in text:
        raise FileError(f"expected a path, not {brief(path)}")
    return Path(os.path.expanduser(text))  # noqa: PTH111 - Path's raises for a file named `~old`


def read_bytes(path: StrPath, limit: int, what: str) -> bytes:
    """Read a file, but never more than `limit` bytes of it. `what` is, say, "a record"."""
    if os.path.isdir(source := as_path(path)):  # noqa: PTH112 - Path's raises for a long name
        raise FileError(f"{path} is a folder; expected {what}")
    try:
        with source.open("rb") as file:
            data = file.read(limit + 1)
    except (OSError, ValueError) as error:
        raise FileError(f"can't read {path}: {cause_of(error)}") from None
    if len(data) > limit:
        raise FileError(f"{path} is too large: {what} may have at most {limit:,} bytes")
    return data


def read_text(path: StrPath, limit: int, what: str) -> str:
    """Read a text file in UTF-8, UTF-16 or UTF-32. See `read_bytes`."""
    data = read_bytes(path, limit, what)
    return data.decode(json.detect_encoding(data), "replace")


def read_toml(path: StrPath, what: str, example: str) -> dict[str, Any]:
    """Read a small file of settings, whose lines are like the `example`."""
    text = read_text(path, MAX_TOML_BYTES, what)
    try:
        if values := tomllib.loads(text):
            return values
        fault = "has no settings"
    except (ValueError, RecursionError) as error:  # a number may also be too long to read
        fault = f"is not valid TOML: {error}"
    raise OptionError(f"{path} {fault}; expected lines like {example}")


@contextmanager
def replacing(path: StrPath, *, new: bool = False) -> Iterator[Path]:
    """Yield a scratch path that takes the place of `path` once the block has written it.

    A link's target is written, and a file that is replaced keeps its permissions and its owner.

    Args:
        path: The file to write. Its folder is made if need be.
        new: Whether to refuse, rather than replace, a file that is already there.
    """
    target = Path(os.path.realpath(as_path(path)))
    scratch = target.parent / f".{uuid.uuid4().hex[:12]}.{target.name[-50:]}"
    try:
        if os.path.lexists(target) and not target.is_file():  # such as /dev/null
            kind = "a folder" if target.is_dir() else "not a plain file"
            raise FileError(f"can't write {path}: it is {kind}; name a file")
        target.parent.mkdir(parents=True, exist_ok=True)
        yield scratch
        _sync(scratch)
        if target.exists():
            _copy_access(target, scratch)
        if new and not _reserve(target):
            raise FileError(f"{path} exists; choose a new name")
        _move(scratch, target)
    except OSError as error:
        raise FileError(f"can't write {path}: {cause_of(error)}; choose another place") from None
    finally:
        with suppress(OSError):
            scratch.unlink()


def write_atomically(path: StrPath, content: bytes | str, *, new: bool = False) -> None:
    """Write a file so that a crash leaves the old content or the new. See `replacing`."""
    with replacing(path, new=new) as scratch:
        scratch.write_bytes(content.encode() if isinstance(content, str) else content)


def write_together(contents: Mapping[Path, bytes | str]) -> None:
    """Write several files, and replace none of them until all are safely on the disk."""
    with ExitStack() as stack:
        for path, content in contents.items():
            scratch = stack.enter_context(replacing(path))
            scratch.write_bytes(content.encode() if isinstance(content, str) else content)
            _sync(scratch)


def cause_of(error: Exception) -> str:
    """The system's reason, as part of a sentence."""
    if isinstance(error, FileExistsError):
        return f"{error.filename} is a file, not a folder"
    return str(getattr(error, "strerror", None) or error).lower()


def _sync(path: Path) -> None:
    with path.open("rb+") as file:
        os.fsync(file.fileno())


def _copy_access(source: Path, target: Path) -> None:
    status = source.stat()
    with suppress(AttributeError, OSError):  # Windows has no owners, and only root gives files away
        os.chown(target, status.st_uid, status.st_gid)
    with suppress(OSError):  # nor has every file system modes
        shutil.copymode(source, target)


def _reserve(target: Path) -> bool:
    """Take a name in one step, so that of two processes only one gets it."""
    try:
        target.touch(exist_ok=False)
    except FileExistsError:
        return False
    return True


def _move(scratch: Path, target: Path) -> None:
    for pause in _PAUSES:
        with suppress(PermissionError):
            scratch.replace(target)
            return
        time.sleep(pause)
    scratch.replace(target)
