"""Playing cards, drawn from shapes and Pillow's own font, so they look the same everywhere."""

import functools
import math

from PIL import Image, ImageDraw, ImageFont

from faceup.games.cards import ACE, JACK, JOKER, KING, QUEEN, RANK_NAMES, TEN, Card

WIDTH, HEIGHT = 72, 100
CORNER = 6

PAPER, BLACK, RED, BLUE, GOLD = "#fdfcf7", "#1c1c22", "#c8202c", "#27508f", "#e6b230"
_SKIN, _PURPLE, _EDGE = "#f6d9b5", "#6b2f96", "#8b8b86"
_FINE = 4  # cards are drawn this much larger, and shrunk to smooth their edges

Point = tuple[float, float]

# Pips as (across, down) from the card's middle, each from -1 to 1.
_CORNERS = [(x, y) for x in (-1, 1) for y in (-1.0, 1.0)]
_SIX = [*_CORNERS, (-1, 0.0), (1, 0.0)]
_EIGHT = [*_CORNERS, *((x, y / 3) for x, y in _CORNERS)]
_PIPS: dict[int, list[tuple[int, float]]] = {
    2: [(0, -1), (0, 1)],
    3: [(0, -1), (0, 0), (0, 1)],
    4: _CORNERS,
    5: [*_CORNERS, (0, 0)],
    6: _SIX,
    7: [*_SIX, (0, -0.5)],
    8: [*_SIX, (0, -0.5), (0, 0.5)],
    9: [*_EIGHT, (0, 0)],
    10: [*_EIGHT, (0, -2 / 3), (0, 2 / 3)],
}
_HATS: dict[int, list[Point]] = {
    JACK: [(-8, -19), (-10, -23), (-2, -26), (11, -24), (8, -19)],
    QUEEN: [(-7, -19), (-8, -24), (-4, -22), (0, -27), (4, -22), (8, -24), (7, -19)],
    KING: [(-7, -19), (-10, -27), (-4, -23), (0, -27), (4, -23), (10, -27), (7, -19)],
}


@functools.cache
def font(size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(size)


class _Pen:
    """Draws on one card, in pixels from its middle."""

    def __init__(self, fill: str | None, outline: str = _EDGE) -> None:
        self.image = Image.new("RGBA", (WIDTH * _FINE, HEIGHT * _FINE))
        self._draw = ImageDraw.Draw(self.image)
        self.box(WIDTH / 2 - 0.25, HEIGHT / 2 - 0.25, fill, outline, CORNER)

    def box(self, x: float, y: float, fill: str | None, outline: str | None, corner: int) -> None:
        corners = self._at((-x, -y), (x, y))
        self._draw.rounded_rectangle(corners, corner * _FINE, fill, outline, _FINE)

    def shape(self, points: list[Point], fill: str) -> None:
        self._draw.polygon(self._at(*points), fill)

    def disc(self, x: float, y: float, radius: float, fill: str) -> None:
        self._draw.ellipse(self._at((x - radius, y - radius), (x + radius, y + radius)), fill)

    def write(self, x: float, y: float, text: str, size: int, ink: str) -> None:
        (at,) = self._at((x, y))
        self._draw.text(at, text, ink, font(size * _FINE), "mm", stroke_width=_FINE // 2)

    def pip(self, suit: str, x: float, y: float, size: float, ink: str) -> None:
        """A suit's sign, upside down if `size` is negative."""
        for outline in _suit_outlines(suit):
            self.shape([(x + size * dx, y + size * dy) for dx, dy in outline], ink)

    def mirror(self) -> None:
        """Make the lower half the upper one, upside down."""
        upper = self.image.crop((0, 0, self.image.width, self.image.height // 2))
        self.image.paste(upper.rotate(180), (0, upper.height))

    def done(self) -> Image.Image:
        return self.image.reduce(_FINE)

    def _at(self, *points: Point) -> list[Point]:
        return [((x + WIDTH / 2) * _FINE, (y + HEIGHT / 2) * _FINE) for x, y in points]


@functools.cache
def front(card: Card) -> Image.Image:
    pen, ink = _Pen(PAPER), RED if card.red else BLACK
    if card.rank == JOKER:
        pen.write(0, -38, "JOKER", 14, _PURPLE)
        pen.mirror()
        _jester(pen)
        return pen.done()
    # Rank and suit are side by side, so that both show on a covered card.
    pen.write(-22 if card.rank == TEN else -25, -38, RANK_NAMES[card.rank], 18, ink)
    pen.pip(card.suit, 25, -38, 6.5, ink)
    if card.rank > TEN:
        _court(pen, card)
    pen.mirror()
    if card.rank == ACE:
        pen.pip(card.suit, 0, 0, 17, ink)
    for across, down in _PIPS.get(card.rank, []):
        pen.pip(card.suit, 14 * across, 20.5 * down, -6 if down > 0 else 6, ink)
    return pen.done()


@functools.cache
def back() -> Image.Image:
    pen = _Pen(PAPER)
    pen.box(WIDTH / 2 - 4, HEIGHT / 2 - 4, BLUE, None, 3)
    for x in range(-24, 25, 12):
        for y in range(-36, 37, 12):
            pen.pip("d", x, y, 5, "#5f83bd")
    return pen.done()


@functools.cache
def space(ink: str, suit: str = "") -> Image.Image:
    """The outline of an empty place, around the suit that belongs there if one does."""
    pen = _Pen(None, ink)
    if suit:
        pen.pip(suit, 0, 0, 15, ink)
    return pen.done()


def _court(pen: _Pen, card: Card) -> None:
    """The upper half of a jack, queen or king."""
    robe = RED if card.red else BLUE
    pen.box(24, 28, "#f8efd2", GOLD, 2)
    pen.shape([(-21, 1), (-17, -6), (-6, -10), (6, -10), (17, -6), (21, 1)], robe)
    pen.shape([(-8, -9), (8, -9), (2, 1), (-2, 1)], GOLD)
    hair = -7 if card.rank == QUEEN else -12
    pen.shape([(-7, -20), (7, -20), (10, hair), (-10, hair)], "#7a4a1e")
    pen.disc(0, -14.5, 6.5, _SKIN)
    if card.rank == KING:
        pen.shape([(-6, -13), (0, -12), (6, -13), (4, -7), (0, -4), (-4, -7)], "#d9d9d9")
    _eyes_and_smile(pen, -15.5, 1)
    pen.shape(_HATS[card.rank], robe if card.rank == JACK else GOLD)


def _jester(pen: _Pen) -> None:
    pen.shape([(-9, 14), (9, 14), (19, 23), (8, 21), (0, 28), (-8, 21), (-19, 23)], _PURPLE)
    pen.disc(0, 6, 12, _SKIN)
    for x, y, ink in ((-23, -14, RED), (23, -14, BLUE), (0, -23, _PURPLE)):
        pen.shape(
            [(x / 4 - 7, -1), (x / 2 - 3, -13), (x, y), (x / 2 + 3, -13), (x / 4 + 7, -1)], ink
        )
        pen.disc(x, y, 3, GOLD)
    _eyes_and_smile(pen, 4.5, 1.8)


def _eyes_and_smile(pen: _Pen, y: float, size: float) -> None:
    for side in (-1, 1):
        pen.disc(2.5 * size * side, y, 0.9 * size, BLACK)
    smile = [(-2.5, 3.5), (2.5, 3.5), (1, 5), (-1, 5)]
    pen.shape([(dx * size, y + dy * size) for dx, dy in smile], RED)


@functools.cache
def _suit_outlines(suit: str) -> list[list[Point]]:
    """The polygons of a suit's sign, within 1 of its middle."""
    turns = [step * math.tau / 48 for step in range(48)]
    stem: list[Point] = [(0, 0), (0.12, 0.7), (0.38, 1), (-0.38, 1), (-0.12, 0.7)]
    if suit == "d":
        return [[(0, -1.05), (0.8, 0), (0, 1.05), (-0.8, 0)]]
    if suit == "c":
        leaves = ((0, -0.55, 0.45), (-0.52, 0.2, 0.45), (0.52, 0.2, 0.45), (0, 0, 0.25))
        circles = [
            [(x + r * math.cos(t), y + r * math.sin(t)) for t in turns] for x, y, r in leaves
        ]
        return [*circles, stem]
    heart = [(math.sin(t) ** 3, _heart_depth(t)) for t in turns]
    return [heart] if suit == "h" else [[(0.92 * x, -0.85 * y - 0.2) for x, y in heart], stem]


def _heart_depth(turn: float) -> float:
    waves = zip((13, -5, -2, -1), range(1, 5), strict=True)
    return -(sum(size * math.cos(pace * turn) for size, pace in waves) + 2.5) / 14.5
