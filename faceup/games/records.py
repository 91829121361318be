"""The shape of a record, whatever its game: headers, then one move a line."""

import difflib
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import pairwise
from typing import TypeVar

from faceup.errors import FaceupError, NotationError, RecordError, brief, one_of, whole_number
from faceup.games.cards import RANK_WORDS, Card
from faceup.games.tokens import clean, tokenize, words

Default = TypeVar("Default")

FORMAT = 1
MAX_RECORD_BYTES = 256 * 1024

_NAMES = (
    *("format", "game", "board", "decks", "players", "pair_limit", "face_points"),
    *("columns", "pool", "hard", "limit"),
)
_SPELLINGS = {name.replace("_", "").removesuffix("s"): name for name in _NAMES}
_ANY_NAME = "|".join(name.replace("_", "[ _-]?").removesuffix("s") for name in _NAMES)
_HEADER = re.compile(rf"""["']?(?P<name>{_ANY_NAME})s?(?![a-z_])["']?\s*(?:[:=]|- )?(?P<text>.*)""")
_COUNT_FIRST = re.compile(r"(?P<text>\w+)[ -](?P<name>deck|player)s?")
_COUNTS = {word: str(count) for count, word in enumerate(("one", *RANK_WORDS[2:11]), start=1)}
_DEAL_SIZES = {"board": 16, "columns": 15, "pool": 25}

_MARKED_NUMBER = re.compile(r"(?:(?:move|turn)\s*)?[(\[]?\d{1,6}\s*[.):\]]+\s*(?=\S)")
_BARE_NUMBER = re.compile(r"(\d{1,6})[\s,;|-]+(?=[^\s+,;|-])")
_PLAYER = re.compile(r"(?:player|p)\s*([0-9])\s*:\s*(?=\S)")


@dataclass
class Line:
    number: int
    text: str
    seat: int | None = None  # of the player that a move is credited to


@dataclass
class Record:
    """A record split into lines, which a game then makes sense of."""

    source: str
    headers: dict[str, Line] = field(default_factory=dict)
    moves: list[Line] = field(default_factory=list)

    @contextmanager
    def at(self, line: Line) -> Iterator[str]:
        """Yield a line's text, and give any error in the block the file and the line."""
        try:
            yield line.text
        except FaceupError as error:
            raise RecordError(f"{self.source}, line {line.number}: {error}") from None

    def required(self, name: str, example: str) -> Line:
        if name in self.headers:
            return self.headers[name]
        lines = self.moves[:1] or list(self.headers.values())[-1:]
        where = f"{self.source}, line {lines[0].number}" if lines else self.source
        raise RecordError(f"{where}: no `{name}` header yet; expected a line like `{example}`")

    def allow_only(self, game: str, *names: str) -> None:
        for name, line in self.headers.items():
            if name not in ("format", "game", *names):
                with self.at(line):
                    raise NotationError(f"{game} has no `{name}`; expected {', '.join(names)}")

    def number(self, name: str, default: Default, low: int, high: int) -> int | Default:
        if name not in self.headers:
            return default
        with self.at(self.headers[name]) as text:
            text = text.strip(" \t,;.\"'")
            text = _COUNTS.get(text, text)
            value = int(text) if re.fullmatch(r"[0-9]{1,18}", text) else text
            return whole_number(name, value, low, high)

    def choice(self, name: str, default: str, choices: list[str]) -> str:
        if name not in self.headers:
            return default
        with self.at(self.headers[name]) as text:
            return one_of(name, " ".join(words(text)), choices)


def parse(text: str, source: str) -> Record:
    """Split a record's text into its headers and its moves."""
    if not isinstance(text, str):
        raise RecordError(f"expected a record's text, not {brief(text)}")
    if len(text) > MAX_RECORD_BYTES:
        raise RecordError(f"{source} is too long: at most {MAX_RECORD_BYTES:,} characters")
    record, last_header = Record(source), ""
    for number, written in enumerate(re.split(r"\r{1,2}\n|[\r\n\x85\u2028\u2029]", text), start=1):
        line = Line(number, clean(written))
        if not words(line.text):
            continue
        header = _HEADER.fullmatch(line.text) or _COUNT_FIRST.fullmatch(line.text)
        if header and not _PLAYER.match(line.text):
            last_header = _SPELLINGS[re.sub(r"[ _-]", "", header["name"])]
            _add_header(record, last_header, Line(number, header["text"].strip()))
        elif not record.moves and _continues(record, last_header, line.text):
            record.headers[last_header].text += "\n" + line.text
        else:
            record.moves.append(line)
    if not record.headers and not record.moves:
        raise RecordError(f"{source} is empty; expected a record that starts like `game 13`")
    _strip_numbers(record.moves)
    for line in record.moves:
        if player := _PLAYER.match(line.text):
            line.text, line.seat = line.text[player.end() :], int(player[1]) - 1
    return record


def _add_header(record: Record, name: str, line: Line) -> None:
    if name in record.headers:
        with record.at(line):
            first = record.headers[name].number
            raise NotationError(f"`{name}` was given on line {first}; expected it once")
    if record.moves:
        with record.at(record.moves[0]) as text:
            near = difflib.get_close_matches(words(text)[0][:100], _NAMES, n=1, cutoff=0.7)
            cure = (
                f"did you mean `{near[0]}`?"
                if near
                else "expected headers first, and `#` before a comment"
            )
            raise NotationError(
                f"{brief(text)} is no header, yet `{name}` follows on line {line.number}; {cure}"
            )
    record.headers[name] = line
    # At once, since a newer format's other lines may mean nothing here.
    if name == "format" and (version := record.number(name, FORMAT, 1, 10**6)) != FORMAT:
        with record.at(line):
            raise NotationError(f"format {version} is newer than this faceup reads; upgrade faceup")


def _continues(record: Record, header: str, text: str) -> bool:
    """Whether a line is one more row of a deal that is written on several."""
    if header not in _DEAL_SIZES or "+" in text:
        return False
    rows = [tokenize(row) for row in record.headers[header].text.split("\n") if row]
    row = tokenize(text)
    ranks = [token.rank for token in row if isinstance(token, Card)]
    if sum(map(len, rows)) >= _DEAL_SIZES[header] or len(ranks) < len(row):
        return False
    # Cards that add to 13 may be the first move, unless they match the rows above.
    return header != "board" or not rows or len(row) == len(rows[0]) or sum(ranks) != 13


def _strip_numbers(moves: list[Line]) -> None:
    """Drop `12.` before any move, and a bare `12` only where every move is numbered in order."""
    bare = [_BARE_NUMBER.match(line.text) for line in moves]
    numbers = [int(found[1]) for found in bare if found]
    steps = {later - earlier for earlier, later in pairwise([0, *numbers])}
    counted = len(numbers) == len(moves) and steps <= {0, 1}  # by the move or by the turn
    if len(moves) == 1:  # `1 10 2` is a set with an ace, and `4 K` is `four K`
        counted = numbers == [1] and bool(re.search(r"\+|[a-z]{2}", moves[0].text))
    for line, found in zip(moves, bare, strict=True):
        if number := found if counted else _MARKED_NUMBER.match(line.text):
            line.text = line.text[number.end() :]
