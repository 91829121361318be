"""Reading users' files within a size limit, and writing files whole or not at all."""

import codecs
import os
import stat
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from faceup.errors import FileError

StrPath = str | os.PathLike[str]


def read_bytes(path: StrPath, limit: int, what: str) -> bytes:
    """Read a file, refusing one past `limit` bytes unread. `what` is, say, "a record"."""
    try:
        status = Path(path).stat()
        if stat.S_ISDIR(status.st_mode):
            raise FileError(f"{path} is a folder; expected {what}")
        if status.st_size <= limit:
            with Path(path).open("rb") as file:
                data = file.read(limit + 1)  # a pipe has no size until it is read
            if len(data) <= limit:
                return data
    except FileError:
        raise
    except (OSError, ValueError) as error:
        raise FileError(f"can't read {path}: {_cause(error)}") from None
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
def replacing(path: StrPath) -> Iterator[Path]:
    """Yield a scratch path that replaces `path` once the block has written it without error."""
    target = Path(path)
    scratch = target.parent / f".{uuid.uuid4().hex[:12]}.{target.name}"
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        yield scratch
        with scratch.open("rb+") as file:
            os.fsync(file.fileno())
        scratch.replace(target)
    except OSError as error:
        raise FileError(f"can't write {path}: {_cause(error)}; choose another place") from None
    finally:
        with suppress(OSError):
            scratch.unlink()


def write_atomically(path: StrPath, content: bytes | str) -> None:
    """Write a file so that a crash leaves either the old content or the new."""
    with replacing(path) as scratch:
        scratch.write_bytes(content.encode() if isinstance(content, str) else content)


def _cause(error: Exception) -> str:
    if isinstance(error, FileExistsError):
        return f"{error.filename} is a file, not a folder"
    return str(getattr(error, "strerror", None) or error).lower()
