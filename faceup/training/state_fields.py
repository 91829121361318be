"""Arrays of records as a tensor for each field, so that checkpoints outlive a change of layout."""

from collections.abc import Mapping

import numpy as np

from faceup.training.checkpoint import Tensors

# The earlier name of each field that has been renamed. Its values mean the same.
RENAMED = {
    "states.points_per_face": "states.face_points",
    "states.elevens": "states.shuffle",
    "episodes.paid": "episodes.rewarded",
    "episodes.rival": "episodes.opponent",
}
REMOVED = {"episodes.pool_size"}


def by_field(arrays: Mapping[str, np.ndarray]) -> Tensors:
    """Live views of each array's fields, named as in `states.seat`."""
    return {
        f"{name}.{field}": array[field]
        for name, array in arrays.items()
        for field in array.dtype.names or ()
    }


def restore_fields(arrays: Mapping[str, np.ndarray], tensors: Tensors) -> None:
    """Fill the arrays from what `by_field` gave. A field that is new keeps the values it has."""
    fields = by_field(arrays)
    for stored, values in tensors.items():
        name = stored if stored in fields else RENAMED.get(stored, stored)
        if name.partition(".")[0] in arrays and name not in REMOVED:
            if fields[name].shape != values.shape:
                raise ValueError(f"{stored} has another shape")
            fields[name][...] = values
