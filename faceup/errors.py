"""The errors that bad input raises, and the checks that many callers share."""

import difflib
import re
from collections.abc import Iterable
from numbers import Integral
from typing import Any


class FaceupError(ValueError):
    """Bad input. The message names the cause and the cure, and nothing has changed."""


class OptionError(FaceupError):
    """An argument, flag or setting has a value that can't be used."""


class UnknownOptionError(OptionError, TypeError):
    """A keyword that nothing takes. Libraries that probe for keywords expect Python's own words."""


class NotationError(FaceupError):
    """Text that is neither a card nor a move."""


class IllegalMoveError(FaceupError):
    """A move that the rules refuse in this position."""


class RecordError(FaceupError):
    """A record that can't be read or replayed."""


class PositionError(FaceupError):
    """A position that can't be read, or that no game could be in."""


class OpponentError(FaceupError):
    """An opponent that can't be loaded, or can't play the game at hand."""


class IllegalChoiceError(OpponentError, IllegalMoveError):
    """An agent's answer that is no legal move."""


class FileError(FaceupError):
    """A file that can't be read or written."""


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
    wanted = f"{low} or more" if high is None else f"from {low} to {high}"
    raise OptionError(f"{name} must be a whole number {wanted}, not {brief(value)}")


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


def in_flags(message: str) -> str:
    """A message for the command line. `out=`, `resume=True` and `resume()` become flags."""
    return re.sub(r"`(\w+=|\w+=True|resume\(\))`", _flag, message)


def _flag(found: re.Match[str]) -> str:
    return "--" + re.split("[=(]", found[1])[0].replace("_", "-")
