"""The HTML pages, whose help takes its numbers from the score tables."""

from pathlib import Path
from string import Template

from faceup.games.patience import scores as patience
from faceup.games.thirteen import scores as thirteen

STATIC = Path(__file__).with_name("static")
PAGES = {"/": "index.html", "/t/{table}": "index.html", "/docs": "api.html"}


def page(name: str) -> str:
    numbers = vars(thirteen) | vars(patience)
    text = Template((STATIC / name).read_text(encoding="utf-8"))
    return text.substitute({key: str(value).replace("-", "−") for key, value in numbers.items()})
