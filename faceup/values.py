"""Values as Python users give them, turned into those that TOML and JSON have."""

import os
from collections.abc import Mapping, Sequence
from typing import Any

from faceup.errors import OptionError, brief, plain_number

_MAX_DEPTH = 32


def plain(value: Any, _depth: int = 0) -> Any:
    """A copy of a value in Python's plain types. What it doesn't know is left for others to refuse.

    Args:
        value: Anything. NumPy's and torch's numbers and arrays become Python's, whole floats
            become integers, paths text, sequences lists and mappings dictionaries.
    """
    if _depth > _MAX_DEPTH:
        raise OptionError(f"a value is nested more than {_MAX_DEPTH} deep; expected a flatter one")
    value = plain_number(value)
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, Mapping):
        return {plain(key, _depth + 1): plain(each, _depth + 1) for key, each in value.items()}
    if isinstance(value, Sequence) and not isinstance(value, str | bytes):
        return [plain(each, _depth + 1) for each in value]
    return value


def nested(name: str, values: object) -> dict[str, Any]:
    """A mapping as `plain` gives it, with `{"a.b": 1}` as `{"a": {"b": 1}}`.

    Args:
        name: What to call it in an error.
        values: A mapping whose keys are text.
    """
    given = plain(values)
    if not isinstance(given, dict) or not all(isinstance(key, str) for key in given):
        raise OptionError(f"{name} must be a mapping from names to values, not {brief(values)}")
    result = {key: value for key, value in given.items() if "." not in key}
    for key in (key for key in given if "." in key):
        *sections, last = key.split(".")
        inner: Any = result
        for section in sections:
            inner = inner.setdefault(section, {}) if isinstance(inner, dict) else None
        if not isinstance(inner, dict) or last in inner:
            raise OptionError(f"{key} is given twice in {name}; give it once")
        inner[last] = given[key]
    return result
