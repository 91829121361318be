"""Who sits where."""

import shlex
from dataclasses import dataclass
from pathlib import Path

from faceup.agents import Agent, Opponent, load_agent
from faceup.errors import OptionError, whole_number
from faceup.games import Game
from faceup.games.rng import checked_seed, derive

HUMAN = "human"
DEFAULT_OPPONENT = "medium"


@dataclass(frozen=True)
class Seat:
    source: str  # as the command line gave it
    name: str
    agent: Agent | None  # None for a person


def fill_seats(game: Game, you: str, others: list[str], place: int, seed: int | None) -> list[Seat]:
    """Seat `you` at `place`, from 1, and the others in order. The last fills what is left."""
    if len(others) >= game.players:
        room = "is played alone" if game.players == 1 else f"has only {game.players} seats"
        raise OptionError(f"this game {room}; give --vs less often, or watch an agent with --as")
    sources = others + (others[-1:] or [DEFAULT_OPPONENT]) * (game.players - 1 - len(others))
    sources.insert(whole_number("--seat", place, 1, game.players) - 1, you)
    people = sum(source.lower() == HUMAN for source in sources)
    seats = []
    for number, source in enumerate(sources):
        if source.lower() == HUMAN:
            seats.append(Seat(HUMAN, "you" if people == 1 else "", None))
            continue
        agent = load_agent(source, derive(checked_seed(seed), number))
        if isinstance(agent, Opponent):
            agent.policy(game)  # refuse the wrong game now, not at the agent's first move
        seats.append(Seat(source, Path(source).name.removesuffix(".safetensors"), agent))
    return seats


def seating_flags(seats: list[Seat]) -> str:
    """The flags that seat the same players again."""
    sources = [shlex.quote(seat.source) for seat in seats]
    place = sources.index(HUMAN) if HUMAN in sources else 0
    you = sources.pop(place)
    flags = [f" --vs {source}" for source in sources]
    flags += [f" --seat {place + 1}"] if place else []
    flags += [f" --as {you}"] if you != HUMAN else []
    return "".join(flags)
