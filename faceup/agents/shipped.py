"""The networks that come with the package."""

import functools
from pathlib import Path
from typing import cast

from faceup.agents.opponent_file import OpponentFile, read_opponent_file
from faceup.agents.value_network import ValuePolicy

FOLDER = Path(__file__).parent / "trained"
RETIRED = ("thirteen-duel", "thirteen-long", "thirteen-points-duel")  # stored jobs may name these


def shipped_names() -> list[str]:
    return sorted(path.stem for path in FOLDER.glob("*.safetensors"))


@functools.cache
def shipped_file(name: str, search: str | None = None) -> OpponentFile:
    """The file that the recipe of this `name` made, perhaps with a `search`."""
    return read_opponent_file(FOLDER / f"{name}.safetensors", name).with_search(search)


def shipped_policy(name: str) -> ValuePolicy:
    return cast(ValuePolicy, shipped_file(name).built)
