"""The shape of a record, whatever its game: headers, then one move a line."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TypeVar

from faceup.errors import FaceupError, NotationError, RecordError, brief, one_of, whole_number
from faceup.games.cards import Card
from faceup.games.tokens import clean, tokenize, words

Default = TypeVar("Default")

FORMAT = 1
MAX_RECORD_BYTES = 256 * 1024

_HEADER = re.compile(
    r"""["']?(format|game|board|decks?|players?|pair[ _-]?limit|face[ _-]?points"""
    r"""|columns?|pool|hard|limit)(?![a-z_])["']?\s*[:=]?\s*(.*)"""
)
_SPELLINGS = {
    "deck": "decks",
    "player": "players",
    "column": "columns",
    "pairlimit": "pair_limit",
    "facepoints": "face_points",
}
_DEAL_SIZES = {"board": 16, "columns": 15, "pool": 25}
_MARKED_NUMBER = re.compile(r"(?:move\s*)?\(?\d+\s*[.):]+\s*(?=\S)")
_BARE_NUMBER = re.compile(r"(\d{1,6})[\s,;]+(?=[^\s+,;])")


@dataclass
class Line:
    number: int
    text: str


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
        where = f"{self.source}, line {self.moves[0].number}" if self.moves else self.source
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
            text = " ".join(words(text))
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
    for number, written in enumerate(re.split(r"\r+\n|[\r\n\u2028]", text), start=1):
        line = Line(number, clean(written))
        if not words(line.text):
            continue
        if header := _HEADER.fullmatch(line.text):
            last_header = _add_header(record, header[1], Line(number, header[2]))
        elif not record.moves and _continues(record, last_header, line.text):
            record.headers[last_header].text += "\n" + line.text
        else:
            record.moves.append(line)
    _strip_numbers(record.moves)
    if (version := record.number("format", FORMAT, 1, 10**6)) != FORMAT:
        with record.at(record.headers["format"]):
            raise NotationError(f"format {version} is newer than this faceup reads; upgrade faceup")
    return record


def _add_header(record: Record, written: str, line: Line) -> str:
    name = re.sub(r"[ _-]", "", written)
    name = _SPELLINGS.get(name, name)
    with record.at(line):
        if name in record.headers:
            first = record.headers[name].number
            raise NotationError(f"`{name}` was given on line {first}; expected it once")
        if record.moves:
            first = record.moves[0].number
            raise NotationError(
                f"`{name}` follows line {first}, which is no header; expected all headers first"
            )
    record.headers[name] = line
    return name


def _continues(record: Record, header: str, text: str) -> bool:
    """Whether a line is one more row of a deal that is written on several."""
    if header not in _DEAL_SIZES or "+" in text:
        return False
    rows = [tokenize(row) for row in record.headers[header].text.split("\n") if row]
    row = tokenize(text)
    if sum(map(len, rows)) >= _DEAL_SIZES[header] or not all(isinstance(t, Card) for t in row):
        return False
    # In 13 a line of cards may be the first move, so a board's rows must be of one length.
    return header != "board" or not rows or len(row) == len(rows[0])


def _strip_numbers(moves: list[Line]) -> None:
    """Drop `12.` before any move, and a bare `12` only where the moves count up from 1."""
    bare = [_BARE_NUMBER.match(line.text) for line in moves]
    counted = [int(found[1]) if found else 0 for found in bare] == list(range(1, len(moves) + 1))
    # `1 10 2` alone is a set with an ace, not move 1.
    counted = counted and (len(moves) > 1 or any(re.search(r"[+a-z]", m.text) for m in moves))
    for line, found in zip(moves, bare, strict=True):
        if number := found if counted else _MARKED_NUMBER.match(line.text):
            line.text = line.text[number.end() :]
