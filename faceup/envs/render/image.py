"""A game as a picture, and a whole game as an animation."""

from collections.abc import Callable
from typing import Any

import numpy as np
from PIL import Image, ImageDraw

from faceup.envs.render import artwork, captions
from faceup.envs.render.artwork import GOLD, HEIGHT, PAPER, WIDTH
from faceup.errors import OptionError
from faceup.files import StrPath, replacing
from faceup.games import Game, positions
from faceup.games.cards import Card
from faceup.games.patience.game import Patience
from faceup.games.thirteen.game import Thirteen
from faceup.games.thirteen.layout import Layout

# Multiples of 16, which every video codec takes.
THIRTEEN_SIZE, PATIENCE_SIZE = (592, 496), (608, 592)

_FELT, _RAIL, _FAINT, _PALE = "#1d6b43", "#12452b", "#58a07a", "#cfe8d9"
_MARGIN, _GAP, _FAN, _BAR = 17, 10, 22, 32
_MOVE_MS, _LAST_MS = 700, 3000
MAX_GIF_MOVES = 1000  # Pillow holds every frame in memory


def render_image(game: Game) -> np.ndarray:
    """What the players can see, as height × width × RGB bytes. A game's size never changes."""
    return np.array(_picture(game))


def save_gif(game: Game, path: StrPath) -> None:
    """Write a game from its deal on, one frame a move."""
    if len(game.history) > MAX_GIF_MOVES:
        raise OptionError(f"a GIF shows at most {MAX_GIF_MOVES:,} moves, not {len(game.history):,}")
    palette = _palette()
    first, *rest = (
        _picture(position).quantize(palette=palette, dither=Image.Dither.NONE)
        for position in positions(game)
    )
    durations = [_MOVE_MS] * len(rest) + [_LAST_MS] if rest else _LAST_MS
    with replacing(path) as scratch:
        first.save(scratch, "GIF", save_all=True, append_images=rest, duration=durations, loop=0)


class _Felt:
    def __init__(self, size: tuple[int, int]) -> None:
        self.image = Image.new("RGB", size, _FELT)
        self.draw = ImageDraw.Draw(self.image)

    def lay(self, picture: Image.Image, x: int, y: int) -> None:
        self.image.paste(picture, (x, y), picture)

    def write(self, x: int, y: int, text: str, ink: str = _PALE, anchor: str = "lm") -> None:
        self.draw.text((x, y), text, ink, artwork.font(16), anchor)

    def pile(self, cards: int, x: int, y: int) -> None:
        """Face-down cards, and how many."""
        self.lay(artwork.back() if cards else artwork.space(_FAINT), x, y)
        x, y = x + WIDTH // 2, y + HEIGHT // 2
        if cards:
            self.draw.rounded_rectangle((x - 19, y - 12, x + 19, y + 12), 6, PAPER)
            self.write(x, y, str(cards), artwork.BLACK, "mm")


def _picture(game: Game) -> Image.Image:
    felt = _DRAW[type(game)](game)
    width, height = felt.image.size
    felt.draw.rectangle((0, height - _BAR, width, height), _RAIL)
    line = height - _BAR // 2
    felt.write(_MARGIN, line, captions.last_move(game).replace(" ", "  "))  # or `8 8` reads as 88
    if game.over:
        felt.write(width - _MARGIN, line, captions.outcome(game), GOLD, "rm")
    return felt.image


def _across(place: int) -> int:
    return _MARGIN + place * (WIDTH + _GAP)


def _thirteen(game: Thirteen) -> _Felt:
    felt, layout = _Felt(THIRTEEN_SIZE), Layout(game)
    for number, place in enumerate(layout.places):
        x, y = _across(number % 4), _MARGIN + number // 4 * (HEIGHT + _GAP)
        if isinstance(place, Card):
            felt.lay(artwork.front(place), x, y)
        elif captions.is_overdue(game, layout, place):
            felt.lay(artwork.space(GOLD), x, y)
            felt.write(x + WIDTH // 2, y + HEIGHT // 2, "-10", GOLD, "mm")
        else:
            felt.lay(artwork.space(_FAINT), x, y)

    left, right = _across(4) + 2 * _GAP, THIRTEEN_SIZE[0] - _MARGIN
    piles = {"deck": int(game.state["deck_size"]), "discards": captions.discard_count(game)}
    for x, (name, cards) in zip((left, left + WIDTH + 3 * _GAP), piles.items(), strict=True):
        felt.pile(cards, x, _MARGIN)
        felt.write(x + WIDTH // 2, _MARGIN + HEIGHT + 14, name, anchor="mm")
    felt.write(left, 184, captions.turn(game), PAPER)
    for seat, (name, score, to_move) in enumerate(captions.seats(game)):
        y = 224 + 32 * seat
        if to_move:
            felt.draw.rounded_rectangle((left - 8, y - 14, right + 8, y + 14), 6, _RAIL, GOLD)
        felt.write(left, y, name, PAPER)
        felt.write(right, y, str(score), PAPER, "rm")
    felt.write(left, 372, captions.recall_target(game))
    felt.write(left, 414, "Uses left")
    felt.write(left, 436, captions.uses_left(game))
    return felt


def _patience(game: Patience) -> _Felt:
    felt, top = _Felt(PATIENCE_SIZE), 40
    felt.write(_MARGIN, top // 2, captions.patience_status(game), PAPER)
    if game.tens_out:
        out = " ".join(map(str, game.tens_out))
        felt.write(PATIENCE_SIZE[0] - _MARGIN, top // 2, f"out: {out}", anchor="rm")
    felt.pile(game.pool_size, _across(0), top)
    felt.lay(artwork.space(_FAINT), _across(1), top)
    for place, card in enumerate(game.waste[-3:]):
        felt.lay(artwork.front(card), _across(1) + place * (_FAN + 6), top)
    for place, (suit, up) in enumerate(game.foundations.items(), start=3):
        picture = artwork.front(Card(up, suit)) if up else artwork.space(_FAINT, suit)
        felt.lay(picture, _across(place), top)

    heads = top + HEIGHT + 2 * _GAP
    for place, column in enumerate(game.columns):
        felt.lay(artwork.space(_FAINT), _across(place), heads)
        for depth, card in enumerate(column):
            felt.lay(artwork.front(card), _across(place), heads + depth * _FAN)
    return felt


def _palette() -> Image.Image:
    """One palette for all frames, so that a GIF stores only what each move changed."""
    felt = _Felt((8 * WIDTH, HEIGHT + _BAR))
    cards = (Card(0), Card(11, "c"), Card(12, "h"), Card(13, "s"), Card(10, "d"))
    pictures = (*map(artwork.front, cards), artwork.back(), artwork.space(_FAINT, "c"))
    for place, picture in enumerate(pictures):
        felt.lay(picture, place * (WIDTH + _GAP), 0)
    felt.draw.rectangle((0, HEIGHT, 4 * WIDTH, HEIGHT + _BAR), _RAIL)
    for place, ink in enumerate((GOLD, _PALE, GOLD, PAPER)):
        felt.write(2 * WIDTH * place, HEIGHT + _BAR // 2, "0123456789 wins", ink)
    return felt.image.quantize(255)


_DRAW: dict[type[Game], Callable[[Any], _Felt]] = {Thirteen: _thirteen, Patience: _patience}
