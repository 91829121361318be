"""A game as people see it: as text, as a picture, and in a window.

Nothing here shows an undrawn card or the discards of 13.
"""

from faceup.envs.render.image import render_image, save_gif
from faceup.envs.render.text import render_text

__all__ = ["render_image", "render_text", "save_gif"]
