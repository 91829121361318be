"""Checking the values that users give, and quoting them in messages."""

import difflib
import itertools
import logging
import math
import os
from collections.abc import Iterable, Mapping, Sequence
from numbers import Integral
from typing import Any

from faceup.errors import OptionError

_MAX_DEPTH = 32
MAX_COMBINATIONS = 10_000


def plain_number(value: Any) -> Any:
    """NumPy's and torch's numbers and arrays as Python's, and a whole float as an integer."""
    if hasattr(value, "tolist") and not isinstance(value, type):
        value = value.tolist()
    whole = isinstance(value, float) and value.is_integer() and abs(value) < 2**63
    return int(value) if whole else value


def whole_number(name: str, value: object, low: int, high: int | None = None) -> int:
    """Return `value` if it is a whole number from `low` to `high`, as an integer."""
    number = plain_number(value)
    whole = isinstance(number, Integral) and not isinstance(number, bool)
    if whole and low <= int(number) and (high is None or int(number) <= high):
        return int(number)
    bounds = f"{low} or more" if high is None else f"from {low} to {high}"
    raise OptionError(f"{name} must be a whole number {bounds}, not {brief(value)}")


def true_or_false(name: str, value: object) -> bool:
    """Return `value` if it is Python's or NumPy's boolean."""
    if isinstance(truth := plain_number(value), bool):
        return truth
    raise OptionError(f"{name} must be True or False, not {brief(value)}")


def one_of(name: str, value: object, choices: Iterable[str]) -> str:
    """Return `value` if it is among `choices`."""
    choices = list(choices)
    if isinstance(value, str) and value in choices:
        return value
    raise OptionError(f"unknown {name} {brief(value)}; {suggest(str(value), choices)}")


def suggest(word: str, choices: Iterable[str]) -> str:
    """The cure for an unknown word: the nearest choice if one is near, or else all of them."""
    choices = list(choices)
    nearest = difflib.get_close_matches(word[:100], choices, n=1)
    return f"did you mean {nearest[0]!r}?" if nearest else f"expected one of {', '.join(choices)}"


def brief(value: object) -> str:
    """A user's value, short enough to quote in a one-line message."""
    text = repr(value)
    return text if len(text) <= 60 else text[:57] + "..."


def counted(count: object, things: str) -> str:
    """Such as "1 deck" or "2 decks"."""
    return f"{count} {things.removesuffix('s') if count == 1 else things}"


def printable(text: str) -> str:
    """Text that can't forge a line of a log or drive a terminal, whatever a file's name holds."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def escape_log(record: logging.LogRecord) -> bool:
    """A logging filter that makes each message `printable`."""
    record.msg, record.args = printable(record.getMessage()), ()
    return True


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


def combinations(rules: Mapping[str, Any]) -> list[dict[str, Any]]:
    """Each way to pick one value of every rule. A rule that is no list has only the one."""
    given = {name: plain(value) for name, value in rules.items()}
    choices = {name: each if isinstance(each, list) else [each] for name, each in given.items()}
    if empty := [name for name, values in choices.items() if not values]:
        raise OptionError(f"{empty[0]} is an empty list; give at least one value")
    if (count := math.prod(map(len, choices.values()))) > MAX_COMBINATIONS:
        raise OptionError(
            f"the lists of rules make {count:,} combinations; give at most {MAX_COMBINATIONS:,}"
        )
    return [dict(zip(given, each, strict=True)) for each in itertools.product(*choices.values())]


def one_or_all(values: Iterable[Any]) -> Any:
    """The value that they all have, or else a list of the different ones."""
    first, *others = dict.fromkeys(values)
    return [first, *others] if others else first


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
