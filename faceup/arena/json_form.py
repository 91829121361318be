"""Results as JSON.

An estimate is `{"value": 0.6, "interval": [0.5, 0.7]}`. The main figures of an evaluation, a regret
and a comparison are `flat`, as scripts read them: `"win_rate": 0.6, "interval": [0.5, 0.7]`.
"""

from collections.abc import Mapping
from dataclasses import is_dataclass
from pathlib import Path
from typing import Any

from faceup.arena.deals import Variant
from faceup.games.spec import SPECS

_INTERVAL_KEYS = {
    "win_rate": "interval",
    "mean_score": "score_interval",
    "mean_result": "result_interval",
    "normalized_score": "normalized_interval",
    "regret": "interval",
    "mistake_rate": "mistake_interval",
}


def as_json(fields: Mapping[Any, Any], flat: bool = False) -> dict[Any, Any]:
    """A result's fields in JSON's own types. A variant becomes the keys `game` and `rules`."""
    found: dict[Any, Any] = {}
    for name, value in fields.items():
        if isinstance(value, Variant):
            found |= vars(value)
        elif flat and (interval_key := _interval_key(name)):
            found |= {name: value.value, interval_key: value.interval}
        else:
            found[name] = _in_json_types(value)
    return found


def _interval_key(figure: str) -> str | None:
    of_metrics = {each.name: each.interval for spec in SPECS.values() for each in spec.metrics}
    return (of_metrics | _INTERVAL_KEYS).get(figure)


def _in_json_types(value: Any) -> Any:
    if hasattr(value, "as_dict"):
        return value.as_dict()
    if isinstance(value, list):
        return [_in_json_types(each) for each in value]
    if isinstance(value, dict) or is_dataclass(value):
        return as_json(value if isinstance(value, dict) else vars(value))
    return str(value) if isinstance(value, Path) else value
