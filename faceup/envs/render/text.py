"""A game as lines of text: plain ASCII, or in a terminal's colours."""

from faceup.envs.render.base import renderer_for
from faceup.games import Game
from faceup.games.cards import JOKER, RANK_NAMES, SUIT_SYMBOLS, Card

CELL = 5  # of a card

# ANSI styles: an ink, then a background.
FELT = "38;5;151;48;5;22"
EDGE = "38;5;231;48;5;22"
WARNING = "1;38;5;220;48;5;22"
_BLACK, _RED, _PURPLE = (f"1;38;5;{ink};48;5;231" for ink in (16, 160, 91))
BACK = "38;5;231;48;5;25"

Span = tuple[str, str]  # text and its style


def render_text(game: Game, colour: bool = False) -> str:
    """What the players of a `game` can see: in `colour`, or with cards as they are typed."""
    renderer = renderer_for(game)
    lines = renderer.lines(colour) + ([renderer.outcome()] if game.over else [])
    return "\n".join(line.rstrip() for line in lines) + "\n"


def card_cell(card: Card, colour: bool) -> Span:
    if not colour:
        return f"[{card!s:>3}]", ""
    if card.rank == JOKER:
        return "JOKER", _PURPLE
    return f" {RANK_NAMES[card.rank]:>2}{SUIT_SYMBOLS[card.suit]} ", _RED if card.red else _BLACK


def space_cell(sign: str = ".", style: str = FELT) -> Span:
    return sign.center(CELL), style


def paint(cells: list[Span], colour: bool) -> str:
    """One line of the table, with felt around each cell."""
    spans = [span for cell in cells for span in ((" ", FELT), cell)] + [(" ", FELT)]
    if not colour:
        return "".join(text for text, _ in spans)
    return "".join(f"\x1b[0;{style}m{text}" for text, style in spans) + "\x1b[0m"
