"""Splitting a record of any game into its lines: headers, and then one move a line."""

import difflib
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

from faceup.errors import FaceupError, NotationError, RecordError
from faceup.games.cards import RANK_WORDS, Card
from faceup.games.spec import SPECS, GameSpec, game_spec
from faceup.games.state import State, blank_state
from faceup.games.tokens import clean, tokenize, words
from faceup.values import brief, one_of, whole_number

RECORD_FORMAT = 1
MAX_RECORD_BYTES = 256 * 1024

_YES, _NO = ["yes", "true", "on", "y", "1"], ["no", "false", "off", "n", "0"]
_COUNTS = {word: str(count) for count, word in enumerate(("one", *RANK_WORDS[2:11]), start=1)}

_LINE_BREAK = re.compile(r"\r{1,2}\n|[\r\n\x85\u2028\u2029]")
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
    """A record split into lines, as `Game.from_headers` gets it.

    Attributes:
        source: What errors call it.
        headers: Each header's line, by its name. A line has a `number` and a `text`.
        moves: The lines after them.
    """

    source: str
    headers: dict[str, Line] = field(default_factory=dict)
    moves: list[Line] = field(default_factory=list)

    @contextmanager
    def at(self, line: Line) -> Iterator[str]:
        """Yield the text of a `line`, and give any error in the block the file and the line."""
        try:
            yield line.text
        except FaceupError as error:
            raise RecordError(f"{self.source}, line {line.number}: {error}") from None

    def required(self, name: str, example: str) -> Line:
        """The header of this `name`. If there is none, the error shows the `example`."""
        if name in self.headers:
            return self.headers[name]
        lines = self.moves[:1] or list(self.headers.values())[-1:]
        where = f"{self.source}, line {lines[0].number}" if lines else self.source
        raise RecordError(f"{where}: no `{name}` header yet; expected a line like `{example}`")

    def number(self, name: str, low: int, high: int) -> int:
        """The number in the header of this `name`, which must be from `low` to `high`."""
        with self.at(self.required(name, f"{name} {low}")) as text:
            text = text.strip(" \t,;.\"'")
            text = _COUNTS.get(text, text)
            value = int(text) if re.fullmatch(r"-?[0-9]{1,18}", text) else text
            return whole_number(name, value, low, high)

    def blank(self, name: str) -> State:
        """A state of the game of this `name` with the record's rules, yet to be dealt."""
        spec = game_spec(name)
        rules, known = spec.untimed, _headers_of(spec)
        for header, line in self.headers.items():
            if header not in ("format", "game", *known):
                with self.at(line):
                    game = (*spec.aliases, name)[0]
                    raise NotationError(f"{game} has no `{header}`; expected {', '.join(known)}")
        for header in filter(self.headers.get, spec.rules):
            rules[header] = self._rule(spec, header)
        return blank_state(name, **rules)

    def _rule(self, spec: GameSpec, name: str) -> Any:
        rule = spec.rules[name]
        if rule.kind is int:
            return self.number(name, rule.low, rule.high)
        with self.at(self.headers[name]) as text:
            word = one_of(name, " ".join(words(text)), rule.choices or _YES + _NO)
        return word if rule.choices else word in _YES


def parse(text: str, source: str) -> Record:
    """Split a record's text into its headers and its moves."""
    if not isinstance(text, str):
        raise RecordError(f"expected a record's text, not {brief(text)}")
    if len(text) > MAX_RECORD_BYTES:
        raise RecordError(f"{source} is too long: at most {MAX_RECORD_BYTES:,} characters")
    record, last_header, known = Record(source), "", _Headers()
    lines = [
        (Line(number, cleaned), known.find(cleaned, written))
        for number, written in enumerate(_LINE_BREAK.split(text), start=1)
        if words(cleaned := clean(written))
    ]
    # The rule that gives a deal's size may come after it.
    found = {header[0]: Line(line.number, header[1]) for line, header in lines if header}
    all_headers = Record(source, found)
    for line, header in lines:
        if header:
            last_header, line.text = header
            _add_header(record, last_header, line, known.names)
        elif not record.moves and _continues_deal(record, all_headers, last_header, line.text):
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


def _headers_of(spec: GameSpec) -> list[str]:
    rules = [name for name, rule in spec.rules.items() if rule.header]
    return [*spec.load("game").DEAL_HEADERS, *rules]


class _Headers:
    """Recognizes the headers of every game, so that one in the wrong record is named as such."""

    def __init__(self) -> None:
        self.names = ["format", "game", *(n for spec in SPECS.values() for n in _headers_of(spec))]
        rules = {name: rule for spec in SPECS.values() for name, rule in spec.rules.items()}
        self._switches = [name for name, rule in rules.items() if rule.kind is bool]
        self._spellings = {name.replace("_", "").removesuffix("s"): name for name in self.names}
        any_name = "|".join(name.replace("_", "[ _-]?").removesuffix("s") for name in self.names)
        any_size = "|".join(name.removesuffix("s") for name, rule in rules.items() if rule.size)
        self._name_first = re.compile(
            rf"""["']?(?P<name>{any_name})s?(?![a-z_])["']?\s*(?:[:=]|- )?(?P<text>.*)"""
        )
        self._count_first = re.compile(rf"(?P<text>\w+)[ -](?P<name>{any_size})s?")

    def find(self, line: str, written: str) -> tuple[str, str] | None:
        """The name and the value in a cleaned line, if it is a header."""
        found = self._name_first.fullmatch(line) or self._count_first.fullmatch(line)
        if not found or _PLAYER.match(line):
            return None
        name, text = self._spellings[re.sub(r"[ _-]", "", found["name"])], found["text"].strip()
        # `hard` alone says yes, but after `hard:` or `hard,` the value is missing.
        if name in self._switches and not words(text):
            return name, "" if re.search(rf"""(?i){name}["'\s]*[:=,;]""", written) else "yes"
        return name, text


def _add_header(record: Record, name: str, line: Line, names: list[str]) -> None:
    if name in record.headers:
        with record.at(line):
            first = record.headers[name].number
            raise NotationError(f"`{name}` was given on line {first}; expected it once")
    if record.moves:
        with record.at(record.moves[0]) as text:
            near = difflib.get_close_matches(words(text)[0][:100], names, n=1, cutoff=0.7)
            cure = (
                f"did you mean `{near[0]}`?"
                if near
                else "expected headers first, and `#` before a comment"
            )
            raise NotationError(
                f"{brief(text)} is no header, yet `{name}` follows on line {line.number}; {cure}"
            )
    record.headers[name] = line
    # The format is checked at once, since a newer one's other lines may mean nothing here.
    if name == "format" and (version := record.number(name, 1, 10**6)) > RECORD_FORMAT:
        with record.at(line):
            raise NotationError(f"format {version} is newer than this faceup reads; upgrade faceup")


def _continues_deal(record: Record, all_headers: Record, header: str, text: str) -> bool:
    """Whether a line is one more row of a deal that is written on several."""
    spec = next((spec for spec in SPECS.values() if header in spec.load("game").DEAL_HEADERS), None)
    if spec is None:
        return False
    kind = spec.load("game")
    size = kind.DEAL_HEADERS[header]
    if rule := spec.rules.get(size):
        is_stated = size in all_headers.headers
        size = all_headers.number(size, rule.low, rule.high) if is_stated else rule.default
    rows = [tokenize(row) for row in record.headers[header].text.split("\n") if row]
    row = tokenize(text)
    if sum(map(len, rows)) >= size or "+" in text:
        return False
    # Cards that make a move may be the first move, unless they match the rows above.
    like_the_rest = not rows or len(row) == len(rows[0])
    return all(isinstance(token, Card) for token in row) and (
        like_the_rest or not kind._is_move(row)
    )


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
