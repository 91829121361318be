"""A tournament's folder: its games so far, from which it resumes, and its results."""

import json
import logging
import re
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal

import numpy as np
from pydantic import BaseModel, Field, ValidationError

from faceup import __version__
from faceup.arena.deals import Variant, in_shards
from faceup.arena.matches import OUTCOME, Forfeit, Match
from faceup.arena.standings import GAMES_FILE, REPORT_FILE, RESULTS_FILE, Standings
from faceup.arena.stopwatch import Stopwatch
from faceup.errors import FileError, OptionError
from faceup.files import StrPath, read_bytes
from faceup.outputs import OutputFolder, Recognizer
from faceup.values import brief

FORMAT_VERSION = 1
MAX_JOURNAL_BYTES = 256 * 1024 * 1024
SAVE_SECONDS = 5

_FILES: dict[str, Recognizer] = {
    GAMES_FILE: re.compile(rb'"format":\s*"faceup-tournament"').search,
    RESULTS_FILE: re.compile(rb'\{\s*"format_version": \d+,\s*"game": "[^"]+",\s*"rules"').match,
    REPORT_FILE: re.compile(rb'<title>Tournament: .*</title>\s*<link rel="icon" href="data').search,
}

logger = logging.getLogger(__name__)

Fixture = tuple[str, str, range]
"""An agent, its opponent, and a shard of deals."""


class _Entry(BaseModel):
    agent: str
    rival: str  # the opponent; format 1 has this name for it
    first_deal: int
    won: str = Field(pattern="^([01]{2})+$")  # by the agent: each deal from seat 0, then seat 1
    stopwatches: tuple[Stopwatch, Stopwatch]
    forfeits: list[Forfeit]
    checksum: int | None = None  # an entry without one is taken on trust

    def digest(self) -> int:
        """Of what decides the ratings."""
        return zlib.crc32(json.dumps([self.agent, self.rival, self.first_deal, self.won]).encode())


class _Saved(BaseModel):
    format: Literal["faceup-tournament"] = "faceup-tournament"
    format_version: int = FORMAT_VERSION
    settings: dict[str, Any]
    agents: dict[str, str]  # each one's fingerprint
    played: list[_Entry] = []


class Journal:
    """The games played so far, to be used while it is `opened`. With no `out`, nothing is kept."""

    def __init__(
        self, out: StrPath | None, variant: Variant, deals: range, seed: int, agents: dict[str, str]
    ) -> None:
        self._settings = {"game": variant.game, **variant.rules}
        self._settings |= {"games": 2 * len(deals), "seed": int(seed)}
        self._folder = None if out is None else OutputFolder(out, "tournament", _FILES)
        self._deals = deals
        self._saved = _Saved(settings={"faceup": __version__, **self._settings}, agents=agents)
        self._entries: dict[tuple[str, str, int], _Entry] = {}
        self._saved_at = time.monotonic()

    @contextmanager
    def opened(self, resume: bool) -> Iterator[None]:
        """Claim the folder, and save the games however the block is left."""
        folder = self._folder
        if resume and not (folder and folder.has(GAMES_FILE)):
            where = folder.path if folder else "no folder"
            raise OptionError(f"{where} holds no tournament to resume; check `out=`")
        if not folder:
            yield
            return
        folder.require_free(*((RESULTS_FILE, REPORT_FILE) if resume else _FILES))
        with folder.locked():
            if resume:
                self._resume(folder.path / GAMES_FILE)
            elif folder.has(GAMES_FILE):
                raise OptionError(
                    f"{folder.path} already holds a tournament; "
                    "add `resume=True`, or choose another `out=`"
                )
            self._save()  # so that an unwritable folder is found before any game is played
            try:
                yield
            finally:
                self._save()

    def publish(self, standings: Standings) -> None:
        """Write the results and the report."""
        if self._folder:
            self._save()
            self._folder.write(RESULTS_FILE, json.dumps(standings.as_dict(), indent=1))
            self._folder.write(REPORT_FILE, standings.html())

    def _resume(self, path: Path) -> None:
        """Take up the games of an earlier run with the same settings. Agents may come and go."""
        earlier = _read(path)
        for name, value in self._settings.items():
            if (was := earlier.settings.get(name)) != value:
                raise OptionError(
                    f"{path} was played with {name} {brief(was)}, not {value!r}; "
                    "resume with the same, or choose another folder"
                )
        for name, fingerprint in self._saved.agents.items():
            if earlier.agents.get(name, fingerprint) != fingerprint:
                raise OptionError(f"{name} has changed since {path} began; choose another folder")
        sizes = {shard.start: 2 * len(shard) for shard in in_shards(self._deals)}
        if any(sizes.get(entry.first_deal) != len(entry.won) for entry in earlier.played):
            raise FileError(f"{path} is damaged; choose another folder")
        sound = [entry for entry in earlier.played if entry.checksum in (None, entry.digest())]
        if len(sound) < len(earlier.played):
            logger.warning("some games in %s are damaged, and will be played again", path)
        self._entries = {(entry.agent, entry.rival, entry.first_deal): entry for entry in sound}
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
        agent, vs, first_deal = key = _key(fixture)
        self._entries[key] = entry = _Entry(
            agent=agent,
            rival=vs,
            first_deal=first_deal,
            won="".join("01"[won] for won in match.outcomes["won"].ravel().tolist()),
            stopwatches=(match.stopwatch, match.vs_stopwatch),
            forfeits=match.forfeits,
        )
        entry.checksum = entry.digest()
        if time.monotonic() - self._saved_at >= SAVE_SECONDS:
            self._save()

    def _save(self) -> None:
        if self._folder:
            self._saved.played = list(self._entries.values())
            self._folder.write(GAMES_FILE, json.dumps(self._saved.model_dump()))
        self._saved_at = time.monotonic()


def _key(fixture: Fixture) -> tuple[str, str, int]:
    agent, vs, deals = fixture
    return agent, vs, deals.start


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
