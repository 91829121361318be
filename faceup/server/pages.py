"""The pages and their files, held in memory so that no request opens a file.

The help takes its numbers from the games, and the page is told how 13's rules are declared.
"""

import hashlib
import html
import itertools
import json
import re
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from string import Template
from typing import Any, Literal, cast

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from faceup.games import game_spec, new_game, thirteen
from faceup.games.patience import scores as patience
from faceup.games.thirteen.game import Thirteen

STATIC = Path(__file__).with_name("static")
PAGES = {
    "/": "index.html",
    "/t/{table}": "index.html",
    "/t/{table}/{round:int}": "index.html",
    "/docs": "api.html",
}
# Not from `mimetypes`: Windows may call a script text, which no browser runs.
_TYPES = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}
_MARKED = re.compile(r"<!-- (server|site) -->(.*?)<!-- /\1 -->", re.DOTALL)


def routes() -> list[Route]:
    files = {
        f"/static/{file.relative_to(STATIC).as_posix()}": file
        for file in STATIC.rglob("*")
        if file.suffix in _TYPES and file.suffix != ".html"
    }
    return [
        *(_route(path, page(name).encode(), ".html") for path, name in PAGES.items()),
        *(_route(path, file.read_bytes(), file.suffix) for path, file in files.items()),
    ]


def page(
    name: str,
    host: Literal["server", "site"] = "server",
    title: str = "faceup",
    rules: Mapping[str, Any] = {},
    static: str = "/static",
    home: str = "/",
) -> str:
    """A page, less what its comments mark for the other `host`. `rules` are a site owner's."""
    declared = {key: asdict(rule) for key, rule in game_spec("thirteen").rules.items()}
    text = (STATIC / name).read_text(encoding="utf-8")
    text = _MARKED.sub(lambda part: part[2] if part[1] == host else "", text)
    numbers = vars(thirteen) | vars(patience) | _uses_by_decks(rules)
    frame = {"TITLE": html.escape(title), "STATIC": static, "HOME": home}
    return Template(text).substitute(
        numbers | frame, RULES=json.dumps(declared), RECOMMENDED=_recommended()
    )


def _recommended() -> str:
    """Each game's recommended rules at each of its sizes, as JSON."""
    presets: list[dict[str, Any]] = []
    for spec in map(game_spec, ("thirteen", "patience", "quicky")):
        ranges = {name: range(at.low, at.high + 1) for name, at in spec.rules.items() if at.size}
        for values in itertools.product(*ranges.values()):
            sizes = dict(zip(ranges, values, strict=True))
            rules = spec.configure(sizes).recommended_rules()
            presets.append({"game": spec.name, "sizes": sizes, "rules": rules})
    return json.dumps(presets)


def _uses_by_decks(rules: Mapping[str, Any]) -> dict[str, str]:
    """`PAIR_USES` and the like, as the cells of a table's row."""
    games = [new_game("13", **{**rules, "decks": decks}) for decks in thirteen.PAIR_LIMITS]
    uses = [cast(Thirteen, game).uses_left for game in games]
    rows = {f"{move.upper()}_USES": [game[move] for game in uses] for move in uses[0]}
    rows["DECKS"] = list(thirteen.PAIR_LIMITS)
    return {name: "".join(f"<td>{cell}</td>" for cell in row) for name, row in rows.items()}


def _route(path: str, body: bytes, suffix: str) -> Route:
    tag = f'"{hashlib.sha256(body).hexdigest()[:32]}"'

    async def answer(request: Request) -> Response:
        if tag in request.headers.get("if-none-match", ""):
            return Response(status_code=304, headers={"etag": tag})
        return Response(body, headers={"etag": tag}, media_type=_TYPES[suffix])

    return Route(path, answer, include_in_schema=False)
