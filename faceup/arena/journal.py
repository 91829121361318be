"""A tournament's folder: its games so far, from which it resumes, and its results."""

import json
import logging
import time
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal

import numpy as np
from pydantic import BaseModel, Field

from faceup import __version__
from faceup.agents import LEVELS
from faceup.agents.asking import Stopwatch
from faceup.arena.deals import Variant, in_shards
from faceup.arena.matches import Forfeit, Match
from faceup.arena.standings import GAMES_FILE, REPORT_FILE, RESULTS_FILE, Standings
from faceup.errors import FileError, OptionError
from faceup.files import StrPath, as_path, read_bytes, write_atomically, write_together
from faceup.outputs import already_holds, claim, require_unchanged

FORMAT_VERSION = 1
MAX_JOURNAL_BYTES = 256 * 1024 * 1024
SAVE_SECONDS = 5

# Built-in agents that have played otherwise since these releases: always, and under other rules.
_EARLIER_RELEASES = ("0.1.0", "0.2.0")
_CHANGED, _CHANGED_UNDER_OTHER_RULES = {"easy", "medium", *LEVELS}, {"expert", "champion"}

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
    plays: dict[str, str] = {}  # each Python agent's `digest_of_play`
    played: list[_Entry] = []


class Journal:
    """The games played so far, to be used while it is `opened`. With no `out`, nothing is kept."""

    def __init__(
        self, out: StrPath | None, variant: Variant, deals: range, seed: int, agents: dict[str, str]
    ) -> None:
        settings = {"faceup": __version__, "game": variant.game, **variant.rules}
        settings |= {"games": 2 * len(deals), "seed": int(seed)}
        self._folder = None if out is None else as_path(out)
        self._variant, self._deals = variant, deals
        self._saved = _Saved(settings=settings, agents=agents)
        self._entries: dict[tuple[str, str, int], _Entry] = {}
        self._saved_at = time.monotonic()

    @contextmanager
    def opened(self, resume: bool, plays: Callable[[], dict[str, str]]) -> Iterator[None]:
        """Claim the folder, and save the games however the block is left.

        `plays` tries the Python agents. That takes a while, so it waits until the folder is ours.
        """
        if not (folder := self._folder):
            if resume:
                raise OptionError("there is no tournament to resume without `out=`")
            plays()  # for its warnings
            yield
            return
        with claim(folder, "a tournament", GAMES_FILE):
            if (folder / GAMES_FILE).exists() and not resume:
                raise already_holds(folder, f"a tournament's {GAMES_FILE}", "resume=True", False)
            self._saved.plays = plays()
            if (folder / GAMES_FILE).exists():
                self._resume(folder / GAMES_FILE)
            self._save()  # so that an unwritable folder is found before any game is played
            try:
                yield
            finally:
                self._save()

    def publish(self, standings: Standings) -> None:
        """Write the results and the report."""
        if self._folder:
            self._save()
            results = json.dumps(standings.as_dict(), indent=1)
            files = {RESULTS_FILE: results, REPORT_FILE: standings.html()}
            write_together({self._folder / name: text for name, text in files.items()})

    def _resume(self, path: Path) -> None:
        """Keep the games of an earlier run with the same settings. Agents may come and go."""
        earlier, rules = _read(path), self._variant.rules
        # A rule that the file doesn't name is newer than it, so its games had the default.
        named = {rule: rules[rule] for rule in rules.keys() & earlier.settings.keys()}
        stored = vars(self._variant.spec.configure(named)) | earlier.settings
        require_unchanged(path, stored, self._saved.settings, free=["faceup"])
        doubtful = self._doubtful_agents(earlier, path)
        sizes = {shard.start: 2 * len(shard) for shard in in_shards(self._deals)}
        if any(sizes.get(entry.first_deal) != len(entry.won) for entry in earlier.played):
            raise FileError(f"{path} is damaged; choose another folder")
        sound = [entry for entry in earlier.played if entry.checksum in (None, entry.digest())]
        if len(sound) < len(earlier.played):
            logger.warning("some games in %s are damaged, and will be played again", path)
        for name in sorted(doubtful & earlier.agents.keys()):
            logger.warning("%s may have changed since %s began, so it plays again", name, path)
        kept = [entry for entry in sound if doubtful.isdisjoint([entry.agent, entry.rival])]
        self._entries = {(entry.agent, entry.rival, entry.first_deal): entry for entry in kept}
        self._saved.agents = earlier.agents | self._saved.agents
        self._saved.plays = earlier.plays | self._saved.plays

    def _doubtful_agents(self, earlier: _Saved, path: Path) -> set[str]:
        """Those that may have changed since the earlier games. One that surely has is refused."""
        agents, plays = self._saved.agents, self._saved.plays
        doubtful = {name for name in plays if not (plays[name] and earlier.plays.get(name))}
        for name in agents.keys() & earlier.agents.keys():
            # 0.1 kept only the name of a run, and 0.2 had a digest after that of an SB3 model.
            shorter, longer = sorted([earlier.agents[name], agents[name]], key=len)
            same_play = name in doubtful or plays.get(name) == earlier.plays.get(name)
            if not (same_play and shorter in (longer, longer.rpartition(" ")[0])):
                raise OptionError(f"{name} has changed since {path} began; choose another folder")
        if earlier.settings.get("faceup") in _EARLIER_RELEASES:
            usual = self._variant == Variant.of(self._variant.game)
            changed = _CHANGED if usual else _CHANGED | _CHANGED_UNDER_OTHER_RULES
            doubtful |= {name for name, built_in in earlier.agents.items() if built_in in changed}
        return doubtful

    def __contains__(self, fixture: Fixture) -> bool:
        return _key(fixture) in self._entries

    def __getitem__(self, fixture: Fixture) -> Match:
        """A match of which the wins, the times and the forfeits are known."""
        entry = self._entries[_key(fixture)]
        won = np.array([digit == "1" for digit in entry.won]).reshape(-1, 2)
        return Match({"win_rate": won}, *entry.stopwatches, entry.forfeits)

    def __setitem__(self, fixture: Fixture, match: Match) -> None:
        agent, vs, first_deal = key = _key(fixture)
        self._entries[key] = entry = _Entry(
            agent=agent,
            rival=vs,
            first_deal=first_deal,
            won="".join("01"[won] for won in match.outcomes["win_rate"].ravel().tolist()),
            stopwatches=(match.stopwatch, match.vs_stopwatch),
            forfeits=match.forfeits,
        )
        entry.checksum = entry.digest()
        if time.monotonic() - self._saved_at >= SAVE_SECONDS:
            self._save()

    def _save(self) -> None:
        if self._folder:
            self._saved.played = list(self._entries.values())
            write_atomically(self._folder / GAMES_FILE, json.dumps(self._saved.model_dump()))
        self._saved_at = time.monotonic()


def _key(fixture: Fixture) -> tuple[str, str, int]:
    agent, vs, deals = fixture
    return agent, vs, deals.start


def _read(path: Path) -> _Saved:
    data = read_bytes(path, MAX_JOURNAL_BYTES, "a tournament's games")
    try:
        fields = json.loads(data)
        if fields["format_version"] <= FORMAT_VERSION:
            return _Saved.model_validate(fields)
    except (ValueError, KeyError, TypeError, RecursionError):
        raise FileError(f"{path} is damaged, or not a tournament; choose another folder") from None
    raise FileError(f"{path} has a newer format than this faceup reads; upgrade faceup")
