"""The loop of `faceup play`, for every game."""

import shlex
import sys
import time
from contextlib import suppress
from pathlib import Path

from faceup.agents import Agent, Opponent
from faceup.cli._terminal import manual, reports
from faceup.cli._terminal.clock import OutOfTime, alarm, clock_face
from faceup.cli._terminal.saving import SavedGame
from faceup.cli._terminal.seats import Seat, seating_flags
from faceup.envs.render.captions import seat_name
from faceup.errors import FaceupError, FileError, IllegalMoveError, OpponentError
from faceup.games import Game
from faceup.games.cards import Card
from faceup.games.patience.game import AGENT_LIMIT
from faceup.games.rng import checked_seed, derive
from faceup.games.tokens import tokenize

_HINTS_SHOWN = 5
_SHORT_FORMS = {"d": ("draw",), "e": ("end",), "f": ("fill", "flip")}


class Session:
    def __init__(
        self, saved: SavedGame, seats: list[Seat], adviser: Opponent, seed: int | None
    ) -> None:
        self._saved, self._game = saved, saved.game
        self._seats, self._adviser = seats, adviser
        self._seed = checked_seed(seed)
        self._first_move = len(self._game.history)

    def run(self) -> None:
        """Play until the game is over or the person leaves. Either way the record is kept."""
        if sys.stdin.isatty():
            with suppress(ImportError):
                import readline  # noqa: F401  (importing it gives `input` line editing)
        self._introduce()
        try:
            while not self._game.over:
                if (agent := self._seats[self._game.seat].agent) is not None:
                    self._agent_moves(agent)
                elif not self._person_moves():
                    return
            print(f"\n{reports.table(self._game)}", end="")
        except (EOFError, KeyboardInterrupt):
            print()
        finally:
            self._leave()

    def _introduce(self) -> None:
        if len(self._seats) > 1:
            print(", ".join(self._name(seat) for seat in range(len(self._seats))))
        if any(seat.agent is None for seat in self._seats):
            print(manual.welcome(self._game))
        if self._seats[self._game.seat].agent is not None:
            print(f"\n{reports.table(self._game)}")

    def _agent_moves(self, agent: Agent) -> None:
        game = self._game
        if game.name != "thirteen" and len(game.history) - self._first_move >= AGENT_LIMIT:
            self._play("time")
            return
        try:
            self._play(game.name_of(agent.choose(self._view())))
        except FaceupError as error:
            raise OpponentError(f"{self._seats[game.seat].name} failed to move: {error}") from None

    def _person_moves(self) -> bool:
        """Ask until a move is made. False if the person quits."""
        print(f"\n{reports.table(self._game)}", end="")
        if len(self._game.history) > self._first_move:
            with suppress(FileError):  # reported on leaving, with the record itself
                self._saved.write()
        while True:
            try:
                line = self._ask()
                if line.lower() in ("quit", "q", "exit"):
                    return False
                if line and not self._obey(line):
                    self._play(self._meant_by(line))
                    return True
            except OutOfTime:
                print("\nThe clock has run out.")
                self._game.play("time")
                return True
            except FaceupError as error:
                print(error)
            except UnicodeDecodeError:
                print("that line is not in the terminal's encoding; type it in plain letters")

    def _ask(self) -> str:
        saved = self._saved
        prompt = f"{self._name(self._game.seat)}> " if len(self._seats) > 1 else "> "
        if saved.seconds_left is None:
            return input(prompt).strip()
        asked = time.monotonic()
        try:
            with alarm(saved.seconds_left):
                line = input(f"{clock_face(saved.seconds_left)} {prompt}")
        finally:
            saved.seconds_left = max(0, saved.seconds_left - (time.monotonic() - asked))
        if not saved.seconds_left:
            raise OutOfTime
        return line.strip()

    def _obey(self, line: str) -> bool:
        """Carry out a command. False if the line is none."""
        command, *arguments = line.split(maxsplit=1)
        match command.lower(), arguments:
            case "help" | "h" | "?" | "rules", _:
                print(manual.help_text(self._game))
            case "moves" | "m", []:
                print(", ".join(self._game.legal_moves()))
            case "table", []:
                print(reports.table(self._game), end="")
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
        try:
            return reports.ranking(self._game, self._adviser.advise(self._view())[:_HINTS_SHOWN])
        except OpponentError:  # a baseline values no moves, yet it can say what it would do
            return f"{self._adviser.name} would play {self._adviser.choose(self._view())}"

    def _meant_by(self, line: str) -> str:
        """The name of the move that a person typed, perhaps in short."""
        game = self._game
        for name in _SHORT_FORMS.get(line.lower(), ()):
            if name in game.MOVES:
                return name
        match tokenize(line):
            case [Card() as card] if f"{card} up" in game.MOVES:
                legal = [name for name in game.legal_moves() if name.startswith(f"{card} ")]
                if not legal:
                    raise IllegalMoveError(f"{card} has no move")
                if len(legal) > 1:
                    raise IllegalMoveError(f"say which: {', '.join(legal)}")
                return legal[0]
        return game.name_of(line)

    def _play(self, name: str) -> None:
        played = self._game.play(name)
        mover = f"{self._name(played.seat)}: " if len(self._seats) > 1 else ""
        print(reports.move_made(played, mover))

    def _view(self) -> Game:
        """All that an agent is ever shown."""
        return self._game.sample(derive(self._seed, len(self._game.history)))

    def _name(self, seat: int) -> str:
        name = self._seats[seat].name
        return f"{seat_name(seat)} ({name})" if name else seat_name(seat)

    def _leave(self) -> None:
        if len(self._game.history) == self._first_move and not self._saved.path:
            return
        try:
            path = shlex.quote(str(self._saved.write()))
        except FileError as error:
            print(f"{error}. Here is the record:\n\n{self._saved.text()}")
            return
        if self._game.over:
            print(f"Saved. To see where it was won or lost: faceup review {path}")
        else:
            print(f"Saved. To go on: faceup play --resume {path}{seating_flags(self._seats)}")
