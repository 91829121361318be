"""Flags of the form KEY=VALUE: `--set` and `--rule`, and with lists `--sweep` and `--vary`."""

import itertools
import re
import tomllib
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any

from faceup.errors import OptionError
from faceup.values import brief

_WORDS = {"yes": True, "no": False, "none": None}
_LIST_ITEM = re.compile(r"""(?:\[[^\]]*\]|"[^"]*"|'[^']*'|[^,])+""")
_ONE_NUMBER = re.compile(r"[+-]?([0-9]+,0[0-9]+|[1-9],[0-9]{3})")  # 10,000 or 0,05 or 1,500

Reader = Callable[[str, str], tuple[str, Any]]
"""From a key and the text of its value to what they mean."""


def as_setting(key: str, text: str) -> tuple[str, Any]:
    """A value is read as in a recipe. One that isn't TOML is taken as text."""
    with suppress(ValueError, RecursionError):
        return key, tomllib.loads(f"value = {text}")["value"]
    return key, text


def as_rule(name: str, value: Any) -> tuple[str, Any]:
    """A rule and its value, from the ways in which people type them."""
    if isinstance(value, str):
        text = value.strip().lower()
        value = _WORDS[text] if text in _WORDS else as_setting(name, text)[1]
    return name.strip().lower().replace("-", "_"), value


def split(assignment: str, usage: str) -> tuple[str, str]:
    """The key, and the text of its value. `usage` says what was expected, if they are missing."""
    key, _, text = (part.strip() for part in assignment.partition("="))
    if not (re.fullmatch(r"[\w.-]+", key) and text.strip(",")):
        raise OptionError(f"{usage}, not {brief(assignment)}")
    return key, text


def lists(assignments: Iterable[str], usage: str, read: Reader) -> dict[str, list[Any]]:
    """Each `KEY=A,B` as its values. A comma inside brackets or quotes belongs to its value."""
    found: dict[str, list[Any]] = {}
    for assignment in assignments:
        key, text = split(assignment, usage)
        for pair in map(",".join, itertools.pairwise(items := _LIST_ITEM.findall(text))):
            if _ONE_NUMBER.fullmatch(pair.strip()):
                raise OptionError(
                    f"{brief(pair)} in {key} is ambiguous; write one number with no comma, or put "
                    "a space after a comma between two"
                )
        (key, *_), values = zip(*(read(key, item.strip()) for item in items), strict=True)
        if key in found:
            raise OptionError(f"{key} is swept twice; list all its values once")
        found[key] = list(values)
    return found
