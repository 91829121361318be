"""An env's `render_mode`: text, a picture, or a window."""

from typing import Any

import numpy as np

from faceup.envs.render.image import render_image
from faceup.envs.render.text import render_text
from faceup.games import Game

_DPI = 100


class Screen:
    """Its window opens at the first frame. With no display it draws nothing, and does not wait."""

    def __init__(self, mode: str, fps: float) -> None:
        self._mode, self._seconds = mode, 1 / fps
        self._figure: Any = None
        self._picture: Any = None

    def draw(self, game: Game) -> Any:
        """Text, a picture, or None once the picture is in the window."""
        if self._mode == "ansi":
            return render_text(game)
        if self._mode == "rgb_array":
            return render_image(game)
        self.show(render_image(game))
        return None

    def show(self, frame: np.ndarray) -> None:
        """Show a frame, and leave it up for its share of a second."""
        from matplotlib import pyplot

        if self._figure is None:
            height, width, _ = frame.shape
            with pyplot.rc_context({"toolbar": "None"}):
                self._figure = pyplot.figure(figsize=(width / _DPI, height / _DPI), dpi=_DPI)
            self._figure.canvas.manager.set_window_title("faceup")
            axes = self._figure.add_axes((0, 0, 1, 1))
            axes.set_axis_off()
            self._picture = axes.imshow(frame)
            if self._figure.canvas.required_interactive_framework:
                self._figure.show()
        self._picture.set_data(frame)
        canvas = self._figure.canvas
        if canvas.required_interactive_framework and pyplot.fignum_exists(self._figure.number):
            canvas.draw_idle()
            canvas.start_event_loop(self._seconds)

    def close(self) -> None:
        if self._figure is not None:
            from matplotlib import pyplot

            pyplot.close(self._figure)
            self._figure = self._picture = None

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_figure": None, "_picture": None}  # a copy opens its own
