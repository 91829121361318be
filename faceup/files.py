"""Reading users' files within a size limit, and writing files whole or not at all."""

import json
import os
import shutil
import stat
import time
import uuid
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from faceup.errors import FileError
from faceup.values import brief

StrPath = str | os.PathLike[str]

# Windows can't replace a file while another process has it open, but readers are soon done.
_PAUSES = (0.01, 0.05, 0.2, 0.5, 1, 2, 4) if os.name == "nt" else ()


def as_path(path: StrPath) -> Path:
    """A user's path, with `~` as their home folder."""
    text = os.fspath(path) if isinstance(path, os.PathLike) else path
    if not isinstance(text, str) or "\0" in text:
        raise FileError(f"expected a path, not {brief(path)}")
    return Path(os.path.expanduser(text))  # noqa: PTH111 - Path's raises for a file named `~old`


def read_bytes(path: StrPath, limit: int, what: str) -> bytes:
    """Read a file, refusing one past `limit` bytes unread. `what` is, say, "a record"."""
    source = as_path(path)
    try:
        status = source.stat()
        if stat.S_ISDIR(status.st_mode):
            raise FileError(f"{path} is a folder; expected {what}")
        if status.st_size <= limit:
            with source.open("rb") as file:
                data = file.read(limit + 1)  # a pipe has no size until it is read
            if len(data) <= limit:
                return data
    except FileError:
        raise
    except (OSError, ValueError) as error:
        raise FileError(f"can't read {path}: {cause_of(error)}") from None
    raise FileError(f"{path} is too large: {what} may have at most {limit:,} bytes")


def read_text(path: StrPath, limit: int, what: str) -> str:
    """Read a text file in UTF-8, UTF-16 or UTF-32. See `read_bytes`."""
    data = read_bytes(path, limit, what)
    return data.decode(json.detect_encoding(data), "replace")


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
