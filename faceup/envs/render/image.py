"""A game as a picture, and a whole game as an animation."""

import numpy as np
from PIL import Image

from faceup.envs.render import artwork
from faceup.envs.render.artwork import GOLD, HEIGHT, PAPER, WIDTH
from faceup.envs.render.base import renderer_for, seat_name
from faceup.envs.render.felt import FAINT, GAP, MARGIN, PALE, RAIL, Felt
from faceup.errors import OptionError
from faceup.files import StrPath, replacing
from faceup.games import Game, positions
from faceup.games.cards import Card

BAR = 32
_MOVE_MS, _LAST_MS = 700, 3000
MAX_GIF_MOVES = 1000  # Pillow holds every frame in memory


def render_image(game: Game) -> np.ndarray:
    """What the players of a `game` can see, as height × width × RGB bytes."""
    return np.array(_picture(game))


def save_gif(game: Game, path: StrPath) -> None:
    """Write a `game` to `path`, from its deal on, one frame a move."""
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


def _picture(game: Game) -> Image.Image:
    renderer = renderer_for(game)
    felt = renderer.picture()
    width, height = felt.image.size
    felt.draw.rectangle((0, height - BAR, width, height), RAIL)
    line = height - BAR // 2
    if game.history:
        played = game.history[-1]
        move = played.line if game.players == 1 else f"{seat_name(played.seat)}: {played.line}"
        felt.write(MARGIN, line, move.replace(" ", "  "))  # or `8 8` reads as 88
    felt.write(width - MARGIN, line, renderer.outcome(), GOLD, "rm")
    return felt.image


def _palette() -> Image.Image:
    """One palette for all frames, so that a GIF stores only what each move changed."""
    felt = Felt((8 * WIDTH, HEIGHT + BAR))
    cards = (Card(0), Card(11, "c"), Card(12, "h"), Card(13, "s"), Card(10, "d"))
    pictures = (*map(artwork.front, cards), artwork.back(), artwork.space(FAINT, "c"))
    for place, picture in enumerate(pictures):
        felt.lay(picture, place * (WIDTH + GAP), 0)
    felt.draw.rectangle((0, HEIGHT, 4 * WIDTH, HEIGHT + BAR), RAIL)
    for place, ink in enumerate((GOLD, PALE, GOLD, PAPER)):
        felt.write(2 * WIDTH * place, HEIGHT + BAR // 2, "0123456789 wins", ink)
    return felt.image.quantize(255)
