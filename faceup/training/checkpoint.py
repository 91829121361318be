"""A checkpoint's file: safetensors, with a checksum over its tensors and its metadata."""

import hashlib
import json
from pathlib import Path

import numpy as np
import safetensors
import safetensors.numpy

from faceup.errors import FileError

FORMAT = "faceup-checkpoint"
FORMAT_VERSION = 2

Tensors = dict[str, np.ndarray]


def checkpoint_bytes(fields: dict[str, str], tensors: Tensors) -> bytes:
    """The file that holds these fields of text and these tensors."""
    tensors = {name: np.ascontiguousarray(tensor) for name, tensor in tensors.items()}
    metadata = {"format": FORMAT, "format_version": str(FORMAT_VERSION), **fields}
    return safetensors.numpy.save(tensors, metadata | {"checksum": _checksum(metadata, tensors)})


def read_checkpoint(path: Path) -> tuple[int, dict[str, str], Tensors]:
    """A checkpoint's format version, fields and tensors. Format 1 has no checksum to verify."""
    try:
        with safetensors.safe_open(path, "numpy") as file:
            metadata = file.metadata()
            version = int(metadata["format_version"])
            names = file.keys() if version <= FORMAT_VERSION else []
            tensors = {name: file.get_tensor(name) for name in names}
    except PermissionError:
        raise FileError(f"can't read {path}: permission denied") from None
    except (safetensors.SafetensorError, OSError, KeyError, TypeError, ValueError):
        raise damaged(path) from None
    if version > FORMAT_VERSION:
        raise FileError(f"{path} was written by a newer faceup; upgrade faceup")
    checksum = metadata.pop("checksum", None)
    if (version, checksum) != (1, None) and checksum != _checksum(metadata, tensors):
        raise damaged(path)
    return version, metadata, tensors


def damaged(path: Path) -> FileError:
    """The error for a checkpoint that can't be trusted."""
    return FileError(
        f"{path} is damaged, so the run can't go on; its opponent is kept. "
        "Restore a copy, or start again with `overwrite=True`"
    )


def _checksum(metadata: dict[str, str], tensors: Tensors) -> str:
    digest = hashlib.sha256(json.dumps(metadata, sort_keys=True).encode())
    for name, tensor in sorted(tensors.items()):
        digest.update(json.dumps([name, tensor.dtype.name, tensor.shape]).encode())
        digest.update(tensor.tobytes())
    return digest.hexdigest()
