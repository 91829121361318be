"""A run's checkpoint: a safetensors file, with a checksum over its tensors and its metadata."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import NamedTuple

import numpy as np
import safetensors
import safetensors.numpy
from pydantic import TypeAdapter

from faceup.errors import FileError, OptionError
from faceup.files import write_atomically
from faceup.training import format_1
from faceup.training.progress import Progress
from faceup.training.recipes import with_present_names
from faceup.training.settings import Settings, checked

FORMAT = "faceup-checkpoint"
FORMAT_VERSION = 2

Tensors = dict[str, np.ndarray]

# The earlier name of each field that has been renamed. Its values mean the same.
RENAMED = {
    "states.points_per_face": "states.face_points",
    "states.elevens": "states.shuffle",
    "episodes.paid": "episodes.rewarded",
    "episodes.rival": "episodes.opponent",
}
REMOVED = {"episodes.pool_size"}


class Checkpoint(NamedTuple):
    """All that a run needs to carry on. The tensors are its learner's."""

    settings: Settings
    progress: Progress
    tensors: Tensors

    def write(self, path: Path) -> None:
        tensors = {name: np.ascontiguousarray(tensor) for name, tensor in self.tensors.items()}
        metadata = {
            "format": FORMAT,
            "format_version": str(FORMAT_VERSION),
            "settings": self.settings.model_dump_json(exclude_none=True),
            "progress": json.dumps(asdict(self.progress)),
        }
        metadata["checksum"] = _checksum(metadata, tensors)
        write_atomically(path, safetensors.numpy.save(tensors, metadata))


def read_checkpoint(path: Path) -> Checkpoint:
    """Read a checkpoint of any format so far, and refuse one that is damaged."""
    version, metadata, tensors = _verified(path)
    try:
        settings = checked(with_present_names(json.loads(metadata["settings"])))
        progress = TypeAdapter(Progress).validate_json(metadata["progress"])
        if version == 1:
            tensors = format_1.upgraded(settings.game, tensors)
    except (KeyError, TypeError, ValueError) as error:
        if version > 1 and isinstance(error, OptionError):  # such as a game not yet registered
            raise OptionError(f"can't use {path}: {error}") from None
        raise _damaged(path) from None
    return Checkpoint(settings, progress, tensors)


def _verified(path: Path) -> tuple[int, dict[str, str], Tensors]:
    """A checkpoint's format version, metadata and tensors. Format 1 has no checksum."""
    try:
        with safetensors.safe_open(path, "numpy") as file:
            metadata = file.metadata()
            version = int(metadata["format_version"])
            names = file.keys() if version <= FORMAT_VERSION else []
            tensors = {name: file.get_tensor(name) for name in names}
    except PermissionError:
        raise FileError(f"can't read {path}: permission denied") from None
    except (safetensors.SafetensorError, OSError, KeyError, TypeError, ValueError):
        raise _damaged(path) from None
    if version > FORMAT_VERSION:
        raise FileError(f"{path} was written by a newer faceup; upgrade faceup")
    checksum = metadata.pop("checksum", None)
    if (version, checksum) != (1, None) and checksum != _checksum(metadata, tensors):
        raise _damaged(path)
    return version, metadata, tensors


def _damaged(path: Path) -> FileError:
    return FileError(
        f"{path} is damaged, so the run can't go on; its opponent is kept. "
        "Restore a copy, move the run away, or start again with `overwrite=True`"
    )


def _checksum(metadata: dict[str, str], tensors: Tensors) -> str:
    digest = hashlib.sha256(json.dumps(metadata, sort_keys=True).encode())
    for name, tensor in sorted(tensors.items()):
        digest.update(json.dumps([name, tensor.dtype.name, tensor.shape]).encode())
        digest.update(tensor.tobytes())
    return digest.hexdigest()


def by_field(arrays: Mapping[str, np.ndarray]) -> Tensors:
    """Live views of records' fields, such as `states.seat`, which outlive a change of layout."""
    return {
        f"{name}.{field}": array[field]
        for name, array in arrays.items()
        for field in array.dtype.names or ()
    }


def restore_fields(arrays: Mapping[str, np.ndarray], tensors: Tensors) -> None:
    """Fill the arrays from what `by_field` gave. A new field, as of a rule, keeps its values."""
    fields = by_field(arrays)
    for stored, values in tensors.items():
        name = stored if stored in fields else RENAMED.get(stored, stored)
        if name.partition(".")[0] in arrays and name not in REMOVED:
            if fields[name].shape != values.shape:
                raise ValueError(f"{stored} has another shape")
            fields[name][...] = values
