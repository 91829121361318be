"""The surface on which every game's picture is drawn."""

from PIL import Image, ImageDraw

from faceup.envs.render import artwork
from faceup.envs.render.artwork import HEIGHT, PAPER, WIDTH

GREEN, RAIL, FAINT, PALE = "#1d6b43", "#12452b", "#58a07a", "#cfe8d9"
MARGIN, GAP = 17, 10


class Felt:
    """Its `size` should be multiples of 16, which every video codec takes."""

    def __init__(self, size: tuple[int, int]) -> None:
        self.image = Image.new("RGB", size, GREEN)
        self.draw = ImageDraw.Draw(self.image)

    def lay(self, picture: Image.Image, x: int, y: int) -> None:
        self.image.paste(picture, (x, y), picture)

    def write(self, x: int, y: int, text: str, ink: str = PALE, anchor: str = "lm") -> None:
        self.draw.text((x, y), text, ink, artwork.font(16), anchor)

    def pile(self, cards: int, x: int, y: int) -> None:
        """Face-down cards, and how many."""
        self.lay(artwork.back() if cards else artwork.space(FAINT), x, y)
        x, y = x + WIDTH // 2, y + HEIGHT // 2
        if cards:
            self.draw.rounded_rectangle((x - 19, y - 12, x + 19, y + 12), 6, PAPER)
            self.write(x, y, str(cards), artwork.BLACK, "mm")


def across(place: int) -> int:
    return MARGIN + place * (WIDTH + GAP)
