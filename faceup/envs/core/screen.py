"""An env's `render_mode`. Nothing that draws is imported until it is needed."""

from typing import TYPE_CHECKING, Any

from faceup.games import Game
from faceup.values import one_of

if TYPE_CHECKING:
    from faceup.envs.render.window import Window

METADATA: dict[str, Any] = {"render_modes": ["ansi", "rgb_array", "human"], "render_fps": 2}


class Screen:
    def __init__(self, mode: str | None) -> None:
        self.mode = None if mode is None else one_of("render_mode", mode, METADATA["render_modes"])
        self._window: Window | None = None

    def draw(self, game: Game) -> Any:
        """Text, a picture, or None once the picture is in a window."""
        if self.mode == "ansi":
            from faceup.envs.render.text import render_text

            return render_text(game)
        from faceup.envs.render.image import render_image
        from faceup.envs.render.window import Window

        if self.mode == "rgb_array":
            return render_image(game)
        self._window = self._window or Window(METADATA["render_fps"])
        self._window.show(render_image(game))
        return None

    def close(self) -> None:
        if self._window:
            self._window.close()
