"""The JavaScript opponent for 13: the module, its types and its demo page lie beside this file."""

from faceup.agents.loader import LEVELS as _NUMBERED

LEVELS: dict[str, int | str] = {
    "easy": "easy",
    "medium": "medium",
    **{name: number for number, name in enumerate(_NUMBERED, start=1)},
    "expert": "expert",
}
"""The `level` at which the module plays as each built-in agent does."""
