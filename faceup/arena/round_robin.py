"""A tournament: every agent duels every other, on the same deals from both seats."""

import hashlib
import inspect
import logging
import os
import sys
from collections.abc import Container, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import chain, combinations, count
from typing import Any

from faceup.agents.loader import AgentLike, file_in, is_python_object
from faceup.agents.shipped import RETIRED
from faceup.arena.deals import Variant, held_out_deals, in_shards
from faceup.arena.entrants import Entrant, line_up
from faceup.arena.executor import Executor, executor_for, tracked
from faceup.arena.journal import Fixture, Journal
from faceup.arena.matches import Match, digest_of_play, play_shard
from faceup.arena.standings import Standings
from faceup.errors import OptionError
from faceup.files import StrPath, as_path

_TOO_FEW = "a tournament needs two agents or more"

logger = logging.getLogger(__name__)


def tournament(
    game: str,
    agents: Sequence[AgentLike] | Mapping[str, AgentLike],
    *,
    games: int = 1000,
    seed: int = 0,
    out: StrPath | None = None,
    resume: bool = False,
    workers: int | Executor | None = 1,
    move_seconds: float | None = None,
    any_rules: bool = False,
    **rules: Any,
) -> Standings:
    """Have every agent duel every other. A fault, or a move too slow, forfeits that game.

    Args:
        game: The game's name.
        agents: Each as `evaluate` takes one. A mapping names them.
        games: How many each pairing plays.
        seed: Which block of held-out deals to play.
        out: A folder for the results and a report. It keeps the games as they are played.
        resume: Whether to carry on the tournament in `out`, if there is one. Agents may come and
            go, but one that has changed is refused.
        workers: A number of processes, None for one a core, or an open `Executor`.
        move_seconds: The most that an agent written in Python may take for a move. By default
            there is no limit.
        any_rules: As in `evaluate`.
        **rules: As in `evaluate`.
    """
    sources, retired = _labelled(agents), []
    if resume:
        retired = [str(label or source) for label, source in sources if source in RETIRED]
        sources = [(label, source) for label, source in sources if source not in RETIRED]
    variant, loaded = line_up(game, [each for _, each in sources], rules, move_seconds, any_rules)
    if variant.players != 2:
        raise OptionError(f"a tournament is of duels, and {variant} is not one; use `evaluate`")

    entrants: dict[str, Entrant] = {}
    fingerprints, in_python = {}, []
    for (label, source), entrant in zip(sources, loaded, strict=True):
        name = _unused_name(entrant.name if label is None else str(label), entrants)
        entrants[name], fingerprints[name] = replace(entrant, name=name), _fingerprint(entrant)
        if is_python_object(source) or not isinstance(source, str | os.PathLike):
            in_python.append(name)  # it may load anything, so only its play shows a change

    def plays() -> dict[str, str]:
        return {name: digest_of_play(variant, entrants[name]) for name in in_python}

    shards = in_shards(deals := held_out_deals(games, seed, variant.players))
    fixtures = [(*pair, shard) for shard in shards for pair in combinations(sorted(entrants), 2)]
    journal = Journal(out, variant, deals, seed, fingerprints)
    with executor_for(workers) as executor, journal.opened(resume, plays):
        due = [fixture for fixture in fixtures if fixture not in journal]
        finished = executor.as_finished(partial(_play, variant, entrants), due, reuse=True)
        for index, match in tracked(finished, len(due), "Tournament"):
            journal[due[index]] = match
        matches = {
            pair: Match.joined(journal[*pair, shard] for shard in shards)
            for pair in combinations(_with_retired(entrants, retired, journal, shards), 2)
        }
        journal.publish(standings := Standings.of(variant, int(seed), matches))
    return standings


def _labelled(agents: Any) -> list[tuple[str | None, AgentLike]]:
    """Each agent, with the name that a mapping gives it."""
    many = list(agents) if isinstance(agents, Iterable) and not isinstance(agents, str) else []
    if len(many) < 2:
        raise OptionError(_TOO_FEW)
    return list(agents.items()) if isinstance(agents, Mapping) else [(None, each) for each in many]


def _unused_name(name: str, taken: Container[str]) -> str:
    names = chain([name], (f"{name} #{number}" for number in count(2)))
    return next(each for each in names if each not in taken)


def _with_retired(
    names: Iterable[str], retired: list[str], journal: Journal, shards: list[range]
) -> list[str]:
    """A network that no longer ships stays in the standings if it has met all the others."""
    staying = list(names)
    for name in retired:
        pairs = [(min(name, other), max(name, other)) for other in staying]
        if all((*pair, shard) in journal for pair in pairs for shard in shards):
            staying.append(name)
        else:
            logger.warning("%s no longer comes with faceup, so it is left out", name)
    if len(staying) < 2:
        raise OptionError(_TOO_FEW)
    return sorted(staying)


def _play(variant: Variant, entrants: dict[str, Entrant], fixture: Fixture) -> Match:
    agent, vs, deals = fixture
    return play_shard(entrants[agent], entrants[vs], (variant, deals), may_forfeit=True)


def _fingerprint(entrant: Entrant) -> str:
    """The digest of an agent's file, or else its name."""
    with suppress(OSError, TypeError, ValueError):
        if isinstance(entrant.agent, str):
            return _digest(inspect.getfile(sys.modules[entrant.agent.partition(":")[0]]))
        if as_path(entrant.name).is_dir():
            return f"{entrant.name} {_digest(file_in(entrant.name))}"
        return _digest(entrant.name)
    return entrant.name


def _digest(path: StrPath) -> str:
    with as_path(path).open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
