"""The loop of `faceup play`, for every game."""

import os
import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from typing import NoReturn

from rich.console import Console

from faceup.agents import load_agent, load_opponent
from faceup.agents.asking import AGENTS, SeatedAgent, Seeds
from faceup.agents.loader import LEVELS, plays
from faceup.cli import _reports as reports
from faceup.cli._options import quoted
from faceup.cli._saved_game import HUMAN, SavedGame, Setup, clock_face
from faceup.envs.render.base import Renderer, renderer_for, seat_name
from faceup.errors import FaceupError, FileError, IllegalMoveError, OpponentError, OptionError
from faceup.games import Game, Played
from faceup.games.rng import checked_seed, derive
from faceup.values import whole_number

DEFAULT_OPPONENTS = ("level:3", "heuristic", "random")  # the first that the game has
_HINTS_SHOWN = 5
_COMMANDS = "Also: moves, hint, undo, log, table, save [FILE], help, quit."
# The alternate screen keeps no scrollback, and leaves the user's own as it was.
_ENTER, _LEAVE, _CLEAR = "\x1b[?1049h", "\x1b[?1049l", "\x1b[H\x1b[2J"


class OutOfTime(Exception):
    """The clock ran out at the prompt."""


class Session:
    """One sitting at a saved game, in which people and agents take their turns."""

    def __init__(self, saved: SavedGame, seed: int | None) -> None:
        self._saved, self._players = saved, _players(saved.game, saved.setup)
        self._adviser = load_opponent(saved.setup.hints, seed)
        self._stream = derive(AGENTS, checked_seed(seed))  # as in the arena, on that deal
        self._reseeded_seats: set[int] = set()
        self._first_move = len(self._game.history)
        self._moved = self._prompted = False
        self._people = self._players.count(None)
        self._hides_discards = self._renderer.FACE_DOWN and not saved.setup.open_discards
        self._redraws = self._hides_discards and self._people > 0 and can_redraw()
        self._before_moves: list[Game] = []  # copies, so they have the same cards to come

    @property
    def _game(self) -> Game:
        return self._saved.game

    @property
    def _renderer(self) -> Renderer:
        return renderer_for(self._game)

    def run(self) -> None:
        """Play until the game is over or the person leaves. Either way the record is kept."""
        if sys.stdin.isatty():
            with suppress(ImportError):
                import readline  # noqa: F401  (importing it gives `input` line editing)
        try:
            with _own_screen() if self._redraws else nullcontext():
                self._introduce()
                self._take_turns()
            if self._game.over:
                if self._redraws:
                    print(self._log())
                print(f"\n{reports.table(self._game)}", end="")
                if self._saved.practice:
                    print("This was practice: a move was taken back.")
        except (EOFError, KeyboardInterrupt):
            print()
        finally:
            self._save_on_leaving()

    def _take_turns(self) -> None:
        while not self._game.over:
            if (agent := self._players[self._game.seat]) is not None:
                self._agent_moves(agent)
            elif not self._person_moves():
                return

    def _introduce(self) -> None:
        if self._game.players > 1:
            print(", ".join(self._seat_label(seat) for seat in range(self._game.players)))
            if self._people and not self._saved.setup.vs and plays(LEVELS[0], self._game):
                print(f"Opponents go from --vs {LEVELS[0]}, the easiest, to --vs {LEVELS[-1]}.")
        if self._people:
            print(self._renderer.welcome())
        if self._players[self._game.seat] is not None:
            print(f"\n{reports.table(self._game)}")

    def _agent_moves(self, agent: SeatedAgent) -> None:
        game, clock = self._game, self._game.spec.clock
        # In a game with no move limit, an agent gets as many moves as it does in the arena.
        unlimited = clock and game.rules[clock.rule] is None
        moves = len(game.history) - self._first_move
        if clock and unlimited and moves == game.spec.rules[clock.rule].default:
            self._play_move("time")
            return
        seeds = Seeds.of(game, self._stream, first=game.seat not in self._reseeded_seats)
        self._reseeded_seats.add(game.seat)
        self._play_move(game.MOVES[agent.ask(game, seeds)])

    def _person_moves(self) -> bool:
        """Ask until a move is made or taken back. False if the person quits."""
        if self._redraws and self._prompted:
            print(_CLEAR, end="")
            print(self._log())
        print(f"\n{reports.table(self._game)}", end="")
        self._prompted = True
        if self._saved.practice:
            print("Practice: a move was taken back.")
        if self._moved:
            with suppress(FileError):  # reported on leaving, with the record itself
                self._saved.write()
        while True:
            try:
                line = self._read_line()
                if line.lower() in ("quit", "q", "exit"):
                    return False
                if line.lower() in ("undo", "u"):
                    self._undo()
                    return True
                if line and not self._run_command(line):
                    before = self._game.copy()
                    self._play_move(self._renderer.meant_by(line))
                    self._before_moves.append(before)
                    return True
            except OutOfTime:
                print("\nThe clock has run out.")
                self._game.play("time")
                self._moved = True
                return True
            except FaceupError as error:
                print(error)
            except UnicodeDecodeError:
                print("that line is not in the terminal's encoding; type it in plain letters")

    def _read_line(self) -> str:
        saved = self._saved
        prompt = f"{self._seat_label(self._game.seat)}> " if self._game.players > 1 else "> "
        if saved.seconds_left is None:
            return input(prompt).strip()
        began = time.monotonic()
        try:
            with _alarm(saved.seconds_left):
                line = input(f"{clock_face(saved.seconds_left)} {prompt}")
        finally:
            saved.seconds_left = max(0, saved.seconds_left - (time.monotonic() - began))
        if not saved.seconds_left:
            raise OutOfTime
        return line.strip()

    def _run_command(self, line: str) -> bool:
        """Carry out a command. False if the line is none."""
        command, *arguments = line.split(maxsplit=1)
        match command.lower(), arguments:
            case "help" | "h" | "?" | "rules", _:
                print(self._renderer.help(), _COMMANDS, sep="\n")
            case "moves" | "m", []:
                print(", ".join(self._game.legal_moves()))
            case "table", []:
                print(reports.table(self._game), end="")
            case "log", []:
                print(self._log())
            case "hint", []:
                print(self._hint())
            case "save", []:
                print(f"Saved as {self._saved.write()}")
            case "save", [name]:
                path = Path(name.strip("'\""))
                print(f"Saved as {self._saved.move_to(path)}")
            case _:
                return False
        return True

    def _hint(self) -> str:
        game, adviser = self._game, self._adviser
        sample = game.sample(Seeds.of(game, self._stream, first=False).sample)
        try:
            return reports.ranking(game, adviser.advise(sample)[:_HINTS_SHOWN])
        except OpponentError:  # a baseline values no moves, yet it can say what it would do
            return f"{adviser.name} would play {adviser.choose(sample)}"

    def _undo(self) -> None:
        """Take back the person's last move, and the agents' replies."""
        if self._people > 1:
            raise IllegalMoveError("there is no undo in a game against other people")
        if not self._before_moves:
            raise IllegalMoveError("you have made no move to take back since this command began")
        before = self._before_moves.pop()
        print(f"Taken back: {self._game.history[len(before.history)].name}")
        self._saved.game, self._saved.practice = before, True

    def _play_move(self, name: str) -> None:
        print(self._move_line(self._game.play(name)))
        self._moved = True

    def _log(self) -> str:
        history = self._game.history
        hidden = self._renderer.moves_face_down() if self._hides_discards else 0
        note = ["Earlier cards are face down until the game is over."] if hidden else []
        return (
            "\n".join([*note, *map(self._move_line, history[hidden:])]) or "No move has been made."
        )

    def _move_line(self, played: Played) -> str:
        mover = f"{self._seat_label(played.seat)}: " if self._game.players > 1 else ""
        return reports.move_made(played, mover)

    def _seat_label(self, seat: int) -> str:
        agent = self._players[seat]
        name = agent.name if agent else "you" if self._people == 1 else None
        return f"{seat_name(seat)} ({name})" if name else seat_name(seat)

    def _save_on_leaving(self) -> None:
        if not self._moved and not self._saved.path:
            return
        try:
            path = quoted(self._saved.write())
        except FileError as error:
            print(f"{error}. Here is the record:\n\n{self._saved.text()}")
            return
        if self._game.over:
            print(f"Saved. To see where it was won or lost: faceup review {path}")
        else:
            command = f"faceup play --resume {path} {self._saved.setup.flags()}"
            print(f"Saved. To go on: {command.strip()}")


def _players(game: Game, setup: Setup) -> list[SeatedAgent | None]:
    """Who plays each seat, with None for a person. The last of `vs` fills the seats left."""
    if len(setup.vs) >= game.players:
        room = "is played alone" if game.players == 1 else f"has only {game.players} seats"
        raise OptionError(f"this game {room}; give --vs less often, or watch an agent with --as")
    default = next(name for name in DEFAULT_OPPONENTS if plays(name, game))
    sources = setup.vs + (setup.vs[-1:] or [default]) * (game.players - 1 - len(setup.vs))
    sources.insert(whole_number("--seat", setup.seat, 1, game.players) - 1, setup.you)
    return [None if source.lower() == HUMAN else _seated(source, game) for source in sources]


def _seated(source: str, game: Game) -> SeatedAgent:
    name = Path(source).name.removesuffix(".safetensors").removesuffix(".onnx")
    return SeatedAgent(load_agent(source), game, name)


def can_redraw() -> bool:
    if not (sys.stdin.isatty() and sys.stdout.isatty()) or os.environ.get("TERM") == "dumb":
        return False
    return not Console(file=sys.stdout).legacy_windows


@contextmanager
def _own_screen() -> Iterator[None]:
    """One that can't be scrolled back, for a game whose discards lie face down."""
    print(_ENTER + _CLEAR, end="", flush=True)
    try:
        yield
    finally:
        print(_LEAVE, end="", flush=True)


@contextmanager
def _alarm(seconds: float | None) -> Iterator[None]:
    """Interrupt the block with `OutOfTime`, where the platform has an alarm to do that."""
    in_main_thread = threading.current_thread() is threading.main_thread()
    if not seconds or not hasattr(signal, "setitimer") or not in_main_thread:
        yield
        return

    def ring(*_: object) -> NoReturn:
        raise OutOfTime

    before = signal.signal(signal.SIGALRM, ring)
    try:
        signal.setitimer(signal.ITIMER_REAL, seconds)
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, before)
