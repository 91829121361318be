"""The one rule for output folders: a job writes only in one that is new, empty or its own kind."""

import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

import filelock

from faceup.errors import FileError
from faceup.files import StrPath, as_path, cause_of, replacing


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


# ---- To be deleted once its callers use `claim`

HEAD_BYTES = 64 * 1024
LOCK = ".faceup.lock"

Recognizer = Callable[[bytes], object]
"""Says from a file's first `HEAD_BYTES` whether faceup wrote it."""


class OutputFolder:
    """A folder that one job at a time writes to.

    Args:
        path: The folder, which is made when it is first locked.
        job: What writes there, for messages: "run" or "tournament".
        files: Each name that the job writes, and how to know the job's own file by that name.
        lock: The name of the lock file.
        option: The argument that names the folder, for messages.
    """

    def __init__(
        self,
        path: StrPath,
        job: str,
        files: Mapping[str, Recognizer],
        lock: str = LOCK,
        option: str = "out",
    ) -> None:
        self.path, self._job, self._files, self._lock = as_path(path), job, files, lock
        self._cure = f"choose another `{option}=`"

    def has(self, name: str) -> bool:
        """Whether anything has this name."""
        return os.path.lexists(self.path / name)

    def head(self, name: str) -> bytes | None:
        """The start of a file, or None if there is no plain file to read."""
        with suppress(OSError):
            if (self.path / name).is_file():
                with (self.path / name).open("rb") as file:
                    return file.read(HEAD_BYTES)
        return None

    def owns(self, name: str) -> bool:
        """Whether the file is there, and is the job's own or empty."""
        head = self.head(name)
        return head is not None and (not head or bool(self._files[name](head)))

    def require_free(self, *names: str) -> None:
        """Refuse if something of the user's has one of these names, by default any of the job's."""
        for name in names or self._files:
            if self.has(name) and not self.owns(name):
                raise self._in_the_way(name)

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keep other jobs out. The lock dies with its process."""
        if (self.head(self._lock) or b"").strip(b"\0"):  # locking may empty the file
            raise self._in_the_way(self._lock)
        self.make_folder(Path(self._lock).parent)
        try:
            lock = filelock.FileLock(self.path / self._lock).acquire(timeout=0)
        except filelock.Timeout:
            raise FileError(
                f"another {self._job} is using {self.path}; wait for it, or {self._cure}"
            ) from None
        except OSError as error:
            raise self._unwritable(error) from None
        with lock:
            yield

    def make_folder(self, name: StrPath) -> Path:
        """A folder inside this one, made if need be."""
        try:
            (self.path / name).mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise self._unwritable(error) from None
        return self.path / name

    @contextmanager
    def replacing(self, name: str) -> Iterator[Path]:
        """As `files.replacing`, unless a file of the user's has taken the name meanwhile."""
        with replacing(self.path / name) as scratch:
            yield scratch
            self.require_free(name)

    def write(self, name: str, content: bytes | str) -> None:
        """Write one of the job's files, whole or not at all."""
        with self.replacing(name) as scratch:
            scratch.write_bytes(content.encode() if isinstance(content, str) else content)

    def remove(self, name: str) -> None:
        """Remove a file if it is the job's own."""
        if self.owns(name):
            with suppress(OSError):
                (self.path / name).unlink()

    def _in_the_way(self, name: str) -> FileError:
        return FileError(
            f"{self.path / name} is not as faceup wrote it, and a {self._job} would replace it; "
            f"move it, or {self._cure}"
        )

    def _unwritable(self, error: OSError) -> FileError:
        return FileError(f"can't write to {self.path}: {cause_of(error)}; {self._cure}")
