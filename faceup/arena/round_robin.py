"""A tournament: every agent duels every other, on the same deals from both seats."""

import hashlib
import inspect
import logging
import os
import sys
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import combinations
from typing import TYPE_CHECKING, Any

from faceup.agents.loader import AgentLike, file_in, is_python_object
from faceup.agents.shipped import RETIRED
from faceup.arena.deals import Variant, held_out_deals, in_shards
from faceup.arena.executor import Executor, executor_for, tracked
from faceup.arena.matches import Match, digest_of_play, play_match
from faceup.arena.named_agent import NamedAgent, line_up
from faceup.arena.standings import Standings
from faceup.errors import OptionError
from faceup.files import StrPath, as_path

if TYPE_CHECKING:
    from faceup.arena.journal import Journal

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
    from faceup.arena.journal import Journal  # pydantic would slow every worker's start

    variant, entrants, retired = _register(game, agents, rules, move_seconds, any_rules, resume)
    named_agents = {name: replace(named, name=name) for name, (_, named) in entrants.items()}
    if variant.players != 2:
        raise OptionError(f"a tournament is of duels, and {variant} is not one; use `evaluate`")
    deals = held_out_deals(games, seed, variant.players)
    pairings, shards = list(combinations(sorted(named_agents), 2)), in_shards(deals)
    fixtures = [(*pairing, shard) for shard in shards for pairing in pairings]
    fingerprints = {name: _fingerprint(named) for name, (_, named) in entrants.items()}
    in_python = [name for name, (source, _) in entrants.items() if _is_python(source)]
    journal = Journal(out, variant, deals, seed, fingerprints)

    def plays() -> dict[str, str]:
        return {name: digest_of_play(variant, named_agents[name]) for name in in_python}

    with executor_for(workers) as executor, journal.opened(resume, plays):
        due = [fixture for fixture in fixtures if fixture not in journal]
        finished = executor.as_finished(partial(_play, variant, named_agents), due, reuse=True)
        for index, match in tracked(finished, len(due), "Tournament"):
            journal[due[index]] = match
        pairings = list(combinations(_with_retired(named_agents, retired, journal, shards), 2))
        matches = {
            pair: Match.joined(journal[*pair, shard] for shard in shards) for pair in pairings
        }
        standings = Standings.of(variant, int(seed), matches)
        journal.publish(standings)
    return standings


def _with_retired(
    names: Iterable[str], retired: list[str], played: "Journal", shards: list[range]
) -> list[str]:
    """A network that no longer ships stays in the standings if it has met all the others."""
    staying = list(names)
    for name in retired:
        pairs = [(min(name, other), max(name, other)) for other in staying]
        if all((*pair, shard) in played for pair in pairs for shard in shards):
            staying.append(name)
        else:
            logger.warning("%s no longer comes with faceup, so it is left out", name)
    if len(staying) < 2:
        raise OptionError("a tournament needs two agents or more")
    return sorted(staying)


def _play(
    variant: Variant, named_agents: dict[str, NamedAgent], fixture: tuple[str, str, range]
) -> Match:
    agent, vs, deals = fixture
    return play_match(variant, named_agents[agent], named_agents[vs], deals, forfeits=True)


def _register(
    game: str,
    agents: Sequence[AgentLike] | Mapping[str, AgentLike],
    rules: dict[str, Any],
    move_seconds: float | None,
    any_rules: bool,
    resume: bool,
) -> tuple[Variant, dict[str, tuple[AgentLike, NamedAgent]], list[str]]:
    """The variant; each agent as given and as loaded, by names that all differ; and the retired."""
    if not isinstance(agents, Mapping | str) and isinstance(agents, Iterable):
        agents = list(agents)
    if not isinstance(agents, Mapping | list) or len(agents) < 2:
        raise OptionError("a tournament needs two agents or more")
    given: Sequence[tuple[str | None, AgentLike]] = (
        list(agents.items()) if isinstance(agents, Mapping) else [(None, each) for each in agents]
    )
    retired = [str(label or source) for label, source in given if resume and source in RETIRED]
    given = [(label, source) for label, source in given if not (resume and source in RETIRED)]
    variant, loaded = line_up(game, [source for _, source in given], rules, move_seconds, any_rules)
    entrants: dict[str, tuple[AgentLike, NamedAgent]] = {}
    for (label, source), named in zip(given, loaded, strict=True):
        name = first_choice = named.name if label is None else str(label)
        copies = 1
        while name in entrants:
            copies += 1
            name = f"{first_choice} #{copies}"
        entrants[name] = source, named
    return variant, entrants, retired


def _is_python(source: AgentLike) -> bool:
    """Such an agent may load anything, so only its play tells two versions of it apart."""
    return is_python_object(source) or not isinstance(source, str | os.PathLike)


def _fingerprint(named: NamedAgent) -> str:
    """The digest of an agent's file, or else its name."""
    with suppress(OSError, TypeError, ValueError):
        if isinstance(named.agent, str):
            return _digest(inspect.getfile(sys.modules[named.agent.partition(":")[0]]))
        if as_path(named.name).is_dir():
            return f"{named.name} {_digest(file_in(named.name))}"
        return _digest(named.name)
    return named.name


def _digest(path: StrPath) -> str:
    with as_path(path).open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
