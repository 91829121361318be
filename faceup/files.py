"""Reading users' files within a size limit, and writing files whole or not at all."""

import codecs
import os
import stat
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from faceup.errors import FileError, brief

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
    """Read a text file in whichever encoding an editor saved it."""
    return decode(read_bytes(path, limit, what))


def decode(data: bytes) -> str:
    """Decode UTF-8, UTF-16 or UTF-32, or else Windows' own encoding."""
    if data.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        return data.decode("utf-32", "replace")
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return data.decode("utf-16", "replace")
    if b"\0" in data[:2]:  # UTF-16 with no mark: the first character's other byte
        return data.decode("utf-16-be" if data[0] == 0 else "utf-16-le", "replace")
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError:
        return data.decode("cp1252", "replace")


@contextmanager
def replacing(path: StrPath, *, new: bool = False) -> Iterator[Path]:
    """Yield a scratch path that takes the place of `path` once the block has written it.

    This is for a file that the user has named. For names of faceup's choosing, see `outputs`.

    Args:
        path: The file to write. Its folder is made if need be.
        new: Whether to refuse, rather than replace, a file that is already there.
    """
    target = as_path(path)
    scratch = target.parent / f".{uuid.uuid4().hex[:12]}.{target.name[-50:]}"
    try:
        if target.exists() and not target.is_file():  # such as /dev/null
            kind = "a folder" if target.is_dir() else "not a plain file"
            raise FileError(f"can't write {path}: it is {kind}; name a file")
        target.parent.mkdir(parents=True, exist_ok=True)
        yield scratch
        with scratch.open("rb+") as file:
            os.fsync(file.fileno())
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


def cause_of(error: Exception) -> str:
    """The system's reason, as part of a sentence."""
    if isinstance(error, FileExistsError):
        return f"{error.filename} is a file, not a folder"
    return str(getattr(error, "strerror", None) or error).lower()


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
