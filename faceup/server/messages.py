"""The shapes of what clients send, and of the answers to their HTTP requests."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Annotated, Any, Literal

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    TypeAdapter,
    ValidationError,
    create_model,
)

from faceup.agents import Advice
from faceup.errors import OptionError
from faceup.games.rng import MAX_SEED
from faceup.games.spec import MAX_SEATS, variant_rules
from faceup.server.store import GameSummary
from faceup.values import brief

PERSON = "person"
# Controls, halves of characters, and the marks that would turn the text around a name about.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\u202a-\u202e\u2066-\u2069]")
_EXAMPLE_RECORD = "game 13\nplayers 2\nboard 10 3 K 8 5 A Q 7 6 2 9 4 J 5 * 8\n10+3\nend\n"


def tidy(name: str) -> str:
    return " ".join(_UNPRINTABLE.sub(" ", unicodedata.normalize("NFC", name)).split())


PlayerName = Annotated[
    str, Field(max_length=24, description="What the others see."), AfterValidator(tidy)
]
Word = Annotated[str, Field(max_length=300)]


class Incoming(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, allow_inf_nan=False)


class MoveRequest(Incoming):
    record: str | None = Field(None, description="The game so far.", examples=[_EXAMPLE_RECORD])
    position: dict[str, Any] | None = Field(
        None, description="In place of `record`: a game of 13 as it stands, with no history."
    )
    values: bool = Field(False, description="Whether to return every legal move's value too.")
    agent: Word = Field(
        "expert", description="A listed opponent, or `mcts:N`. Never a path.", examples=["expert"]
    )
    seed: int | None = Field(None, ge=0, le=MAX_SEED, description="Makes the answer repeat.")


class _TableOptions(Incoming):
    game: Word = Field("thirteen", description="`thirteen`, `patience` or `quicky`.")
    name: PlayerName = ""
    seats: list[Word] = Field(
        [PERSON],
        min_length=1,
        max_length=MAX_SEATS,
        description="In playing order, each `person` or an opponent. You take the first `person`.",
        examples=[[PERSON, "expert"]],
    )
    winnable: bool = Field(False, description="Patience: a deal that can be won with no mark.")
    clock: float | None = Field(
        None, ge=1, le=3600, description="Seconds for a turn of 13, or for a game of patience."
    )
    pace: float = Field(1.2, ge=0, le=5, description="Seconds between an opponent's moves.")
    listed: bool = Field(False, description="Whether the lobby shows the table.")
    open_discards: bool = Field(False, description="13: the page's log lists every discard.")

    def rules(self) -> dict[str, Any]:
        return self.model_dump(include=set(_RULE_FIELDS), exclude_none=True)


_RULE_FIELDS: dict[str, Any] = {
    name: ((Word if rule.kind is str else rule.kind) | None, Field(None, description=text))
    for name, (rule, text) in variant_rules().items()
    if name != "players" and name not in _TableOptions.model_fields
}

if TYPE_CHECKING:
    NewTable = _TableOptions
else:
    NewTable = create_model("NewTable", __base__=_TableOptions, **_RULE_FIELDS)


class NewPlayer(Incoming):
    name: PlayerName = ""
    token: str | None = Field(
        None,
        pattern=r"^[A-Za-z0-9_-]{32,64}$",
        description="A random token of your own. Asking twice with it takes only one seat.",
    )


class MySeats(Incoming):
    tokens: dict[Word, Word] = Field(
        max_length=500, description="Your token at each table, by its id.", examples=[{}]
    )
    games: int = Field(10, ge=0, le=1000, description="How many finished games to list.")


class Hello(Incoming):
    type: Literal["hello"]
    token: Word | None = None


class MakeMove(Incoming):
    type: Literal["move"]
    state: int
    move: Word
    picked: list[int] = Field([], max_length=64)


class Ping(Incoming):
    type: Literal["ping"]


class HandOver(Incoming):
    type: Literal["hand_over"]
    state: int
    seat: int = Field(ge=0)


class Command(Incoming):
    type: Literal[
        "start", "hint", "undo", "rematch", "cancel_rematch", "photograph", "resume", "leave"
    ]
    state: int


Message = Hello | Ping | MakeMove | HandOver | Command
_MESSAGE: TypeAdapter[Message] = TypeAdapter(Annotated[Message, Field(discriminator="type")])
_RULES = TypeAdapter(dict[str, Any])


def read_message(text: str | bytes) -> Message:
    try:
        return _MESSAGE.validate_json(text)
    except ValidationError as error:
        raise first_fault(error.errors()) from None


def read_rules(text: str) -> dict[str, Any]:
    try:
        return _RULES.validate_json(text)
    except ValidationError:
        raise OptionError(f"`rules`: expected a JSON object, not {brief(text)}") from None


def first_fault(faults: Sequence[Mapping[str, Any]]) -> OptionError:
    """One line for pydantic's list."""
    fields = [part for part in faults[0]["loc"][1:] if isinstance(part, str)]
    where = brief(fields[-1]) if fields else "expected a JSON object"
    return OptionError(f"{where}: {faults[0]['msg'][:200]}")


class Problem(BaseModel):
    code: str = Field(description="The kind of refusal, for programs.")
    error: str = Field(description="Its cause and cure, for people.")


class Health(BaseModel):
    status: Literal["ok"]
    version: str
    tables: int


class ChosenMove(BaseModel):
    move: str = Field(description="A legal move's name, such as `10+3` or `fill`.")
    values: list[Advice] | None = Field(None, description="If asked for: each move, best first.")


class ListedOpponent(BaseModel):
    name: str
    game: str | None = Field(default=None, description="What a file plays. Null if built in.")
    rules: dict[str, Any] | None = None
    free_rules: list[str] | None = Field(default=None, description="Those that don't bind a file.")
    plays: bool | None = Field(default=None, description="Whether a file plays the rules given.")


class ListedSeat(BaseModel):
    name: str | None = Field(description="Null while the seat is free.")
    agent: str | None
    left: bool = Field(description="Whether its person has left.")
    rematch: bool


class ListedTable(BaseModel):
    table: str
    game: str
    phase: str
    rules: dict[str, Any]
    seats: list[ListedSeat]
    house_rules: dict[str, Any] = Field(description="Those of the rules that are not the usual.")
    clock: float | None
    open_discards: bool
    shuffling: bool = Field(description="Whether Elevens is being played.")


class MyTable(ListedTable):
    you: int
    to_move: int | None
    scores: list[int]
    moves: int = Field(description="How many have been made in this game.")
    visited: float = Field(description="When it last changed, in seconds since 1970.")


class MyGame(GameSummary):
    table: str
    round: int
    ended: float | None = Field(description="In seconds since 1970.")
    seats: list[ListedSeat]
    you: int
    house_rules: dict[str, Any]
    practice: bool


class MyGames(BaseModel):
    tables: list[MyTable] = Field(description="Where you still have a seat.")
    games: list[MyGame] = Field(description="Finished games, newest first.")
    finished: int = Field(description="How many there are in all.")
    kept_days: float = Field(description="For how long a finished game is kept.")
    gone: list[str] = Field(description="Tables that have closed, and kept no game of yours.")


class Ticket(BaseModel):
    table: str
    token: str | None = Field(description="Your seat's secret. Null if no seat is a person's.")
