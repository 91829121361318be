"""A tournament's games so far, in the file from which it resumes."""

import json
import time
from pathlib import Path
from typing import Any, Literal, Self

import numpy as np
from pydantic import BaseModel, Field, ValidationError

from faceup import __version__
from faceup.arena.deals import Variant, in_shards
from faceup.arena.matches import OUTCOME, Forfeit, Match
from faceup.arena.stopwatch import Stopwatch
from faceup.errors import FileError, OptionError, brief
from faceup.files import read_bytes, write_atomically

FORMAT_VERSION = 1
MAX_JOURNAL_BYTES = 256 * 1024 * 1024
SAVE_SECONDS = 5

Fixture = tuple[str, str, range]
"""An agent, its rival, and a shard of deals."""


class _Entry(BaseModel):
    agent: str
    rival: str
    first_deal: int
    won: str = Field(pattern="^([01]{2})+$")  # by the agent: each deal from seat 0, then seat 1
    stopwatches: tuple[Stopwatch, Stopwatch]
    forfeits: list[Forfeit]


class _Saved(BaseModel):
    format: Literal["faceup-tournament"] = "faceup-tournament"
    format_version: int = FORMAT_VERSION
    settings: dict[str, Any]
    agents: dict[str, str]  # each one's fingerprint
    played: list[_Entry] = []


class Journal:
    """Use it in a `with` block, which saves however it is left. With no path, nothing is kept."""

    def __init__(
        self, path: Path | None, variant: Variant, deals: range, seed: int, agents: dict[str, str]
    ) -> None:
        settings = {"faceup": __version__, "game": variant.game, **variant.rules}
        settings |= {"games": 2 * len(deals), "seed": int(seed)}
        self._path, self._deals = path, deals
        self._saved = _Saved(settings=settings, agents=agents)
        self._entries: dict[tuple[str, str, int], _Entry] = {}
        self._saved_at = time.monotonic()

    def resume(self, path: Path) -> None:
        """Take up the games of an earlier run with the same settings. Agents may come and go."""
        earlier = _read(path)
        for name, value in self._saved.settings.items():
            if (was := earlier.settings.get(name)) != value:
                raise OptionError(
                    f"{path} was played with {name} {brief(was)}, not {value!r}; "
                    "resume with the same, or choose another folder"
                )
        for name, fingerprint in self._saved.agents.items():
            if earlier.agents.get(name, fingerprint) != fingerprint:
                raise OptionError(f"{name} has changed since {path} began; choose another folder")
        sizes = {shard.start: 2 * len(shard) for shard in in_shards(self._deals)}
        for entry in earlier.played:
            if sizes.get(entry.first_deal) != len(entry.won):
                raise FileError(f"{path} is damaged; choose another folder")
            self._entries[entry.agent, entry.rival, entry.first_deal] = entry
        self._saved.agents = earlier.agents | self._saved.agents

    def __contains__(self, fixture: Fixture) -> bool:
        return _key(fixture) in self._entries

    def __getitem__(self, fixture: Fixture) -> Match:
        """A match of which the wins, the times and the forfeits are known."""
        entry = self._entries[_key(fixture)]
        outcomes = np.zeros(len(entry.won), OUTCOME)
        outcomes["won"] = [digit == "1" for digit in entry.won]
        return Match(outcomes.reshape(-1, 2), *entry.stopwatches, entry.forfeits)

    def __setitem__(self, fixture: Fixture, match: Match) -> None:
        agent, rival, first_deal = key = _key(fixture)
        self._entries[key] = _Entry(
            agent=agent,
            rival=rival,
            first_deal=first_deal,
            won="".join("01"[won] for won in match.outcomes["won"].ravel().tolist()),
            stopwatches=(match.stopwatch, match.rival_stopwatch),
            forfeits=match.forfeits,
        )
        if time.monotonic() - self._saved_at >= SAVE_SECONDS:
            self._save()

    def __enter__(self) -> Self:
        self._save()  # so that an unwritable folder is found before any game is played
        return self

    def __exit__(self, *error: object) -> None:
        self._save()

    def _save(self) -> None:
        if self._path:
            self._saved.played = list(self._entries.values())
            write_atomically(self._path, json.dumps(self._saved.model_dump()))
        self._saved_at = time.monotonic()


def _key(fixture: Fixture) -> tuple[str, str, int]:
    agent, rival, deals = fixture
    return agent, rival, deals.start


def _read(path: Path) -> _Saved:
    data = read_bytes(path, MAX_JOURNAL_BYTES, "a tournament's games")
    try:
        fields = json.loads(data)
        newer = fields["format_version"] > FORMAT_VERSION
        if not newer:
            return _Saved.model_validate(fields)
    except (ValidationError, ValueError, KeyError, TypeError, RecursionError):
        raise FileError(f"{path} is damaged, or not a tournament; choose another folder") from None
    raise FileError(f"{path} has a newer format than this faceup reads; upgrade faceup")
