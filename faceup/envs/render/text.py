"""A game as lines of text: plain ASCII, or in a terminal's colours."""

from collections.abc import Callable
from itertools import zip_longest
from typing import Any

from faceup.envs.render import captions
from faceup.games import Game
from faceup.games.cards import JOKER, RANK_NAMES, SUIT_SYMBOLS, Card
from faceup.games.patience.game import Patience
from faceup.games.thirteen.game import Thirteen
from faceup.games.thirteen.layout import Layout

_WIDTH = 5  # of a card

# ANSI styles: an ink, then a background.
_FELT = "38;5;151;48;5;22"
_EDGE = "38;5;231;48;5;22"
_OVERDUE = "1;38;5;220;48;5;22"
_BLACK, _RED, _PURPLE = (f"1;38;5;{ink};48;5;231" for ink in (16, 160, 91))
_BACK = "38;5;231;48;5;25"

Span = tuple[str, str]  # text and its style


def render_text(game: Game, colour: bool = False) -> str:
    """What the players can see. Without `colour`, cards are written as they are typed."""
    lines = _DRAW[type(game)](game, colour)
    if game.over:
        lines.append(captions.outcome(game))
    return "\n".join(line.rstrip() for line in lines) + "\n"


def _thirteen(game: Thirteen, colour: bool) -> list[str]:
    layout = Layout(game)
    table = []
    for first in range(0, len(layout.places), 4):
        row = layout.places[first : first + 4]
        faces = [
            _card(place, colour)
            if isinstance(place, Card)
            else _space(overdue=captions.is_overdue(game, layout, place))
            for place in row
        ]
        if not colour:
            table.append(_paint(faces, colour))
            continue
        top, bottom = (
            [((edge if isinstance(place, Card) else " ") * _WIDTH, _EDGE) for place in row]
            for edge in "▄▀"
        )
        table += [_paint(spans, colour) for spans in (top, faces, bottom)]

    gap = [""] if colour else []
    panel = [
        captions.turn(game),
        f"Deck {game.state['deck_size']}, discards {captions.discard_count(game)}",
        f"Uses left: {captions.uses_left(game)}",
        *gap,
        *(
            f"{'>' if to_move else ' '} {name:<15}{score:>5}"
            for name, score, to_move in captions.seats(game)
        ),
    ]
    if target := captions.recall_target(game):
        panel += [*gap, target]
    no_table = " " * (4 * (_WIDTH + 1) + 1)
    return [f"{row or no_table}  {note or ''}" for row, note in zip_longest(table, gap + panel)]


def _patience(game: Patience, colour: bool) -> list[str]:
    waste, columns = game.waste, game.columns
    blank = (" " * _WIDTH, _FELT)
    pool = (f"({game.pool_size})".center(_WIDTH), _BACK) if game.pool_size else _space()
    foundations = [
        _card(Card(up, suit), colour) if up else _space(SUIT_SYMBOLS[suit] if colour else suit)
        for suit, up in game.foundations.items()
    ]
    rows = [
        [(label.center(_WIDTH), _FELT) for label in ("pool", "waste", "", "up")],
        [pool, _card(waste[-1], colour) if waste else _space(), blank, *foundations],
        [],
        [_card(column[0], colour) if column else _space() for column in columns],
    ]
    for covering in zip_longest(*(column[1:] for column in columns)):
        rows.append([_card(card, colour) if card else blank for card in covering])
    if colour:
        rows.append([])
    width = len(rows[1])
    lines = [_paint(row + [blank] * (width - len(row)), colour) for row in rows]
    for label, cards in (("Under the waste's top", waste[-2::-1]), ("Out", game.tens_out)):
        if cards:
            lines.append(f"{label}: {' '.join(map(str, cards))}")
    return [captions.patience_status(game), *lines]


def _card(card: Card, colour: bool) -> Span:
    if not colour:
        return f"[{card!s:>3}]", ""
    if card.rank == JOKER:
        return "JOKER", _PURPLE
    return f" {RANK_NAMES[card.rank]:>2}{SUIT_SYMBOLS[card.suit]} ", _RED if card.red else _BLACK


def _space(sign: str = ".", *, overdue: bool = False) -> Span:
    return ("-10".center(_WIDTH), _OVERDUE) if overdue else (sign.center(_WIDTH), _FELT)


def _paint(cells: list[Span], colour: bool) -> str:
    """One line of the table, with felt around each cell."""
    spans = [span for cell in cells for span in ((" ", _FELT), cell)] + [(" ", _FELT)]
    if not colour:
        return "".join(text for text, _ in spans)
    return "".join(f"\x1b[0;{style}m{text}" for text, style in spans) + "\x1b[0m"


_DRAW: dict[type[Game], Callable[[Any, bool], list[str]]] = {
    Thirteen: _thirteen,
    Patience: _patience,
}
