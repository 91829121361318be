"""Who sits where."""

import shlex
from dataclasses import dataclass
from pathlib import Path

from faceup.agents import load_agent
from faceup.agents.asking import SeatedAgent
from faceup.agents.loader import built_in_names
from faceup.errors import OptionError
from faceup.games import Game
from faceup.values import whole_number

HUMAN = "human"
DEFAULT_OPPONENTS = ("medium", "heuristic", "random")  # the first that the game has


@dataclass(frozen=True)
class Seat:
    source: str  # as the command line gave it
    name: str
    agent: SeatedAgent | None  # None for a person


def fill_seats(game: Game, you: str, others: list[str], place: int) -> list[Seat]:
    """Seat `you` at `place`, from 1, and the others in order. The last fills what is left."""
    if len(others) >= game.players:
        room = "is played alone" if game.players == 1 else f"has only {game.players} seats"
        raise OptionError(f"this game {room}; give --vs less often, or watch an agent with --as")
    default = next(name for name in DEFAULT_OPPONENTS if name in built_in_names(game.name))
    sources = others + (others[-1:] or [default]) * (game.players - 1 - len(others))
    sources.insert(whole_number("--seat", place, 1, game.players) - 1, you)
    people = sum(source.lower() == HUMAN for source in sources)
    seats = []
    for source in sources:
        if source.lower() == HUMAN:
            seats.append(Seat(HUMAN, "you" if people == 1 else "", None))
            continue
        name = Path(source).name.removesuffix(".safetensors").removesuffix(".onnx")
        seats.append(Seat(source, name, SeatedAgent(load_agent(source), game, name)))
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
