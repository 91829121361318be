"""`faceup export --site`: the table of 13 as static files, with site/ standing in for the server.

All but the page and its service worker go in one folder, where they lie as they do in the package.
It is named for its content, so that no cache can mix the files of two exports.
"""

import hashlib
import json
import shutil
from itertools import product
from pathlib import Path
from typing import Any

from faceup.agents.exporting import Exported, claim_export, expert_file, with_constants
from faceup.agents.opponent_file import OpponentFile
from faceup.agents.thirteen import javascript
from faceup.errors import OptionError
from faceup.files import StrPath, write_atomically, write_together
from faceup.games import Game, new_game
from faceup.games.base import stated_rules
from faceup.server.messages import tidy
from faceup.server.pages import STATIC, page

MARK, FORMAT, FORMAT_VERSION = ".faceup-site.json", "faceup-site", 1
PAGE, SERVICE_WORKER = "index.html", "offline.js"
LONGEST_TITLE = 60
TRAINED = "trained"  # what players know an exported file as

STAND_IN = STATIC.with_name("site")
_PACKAGE = STATIC.parents[1]
_REPLACED_MODULES = "panels.js", "screens.js", "server.js", "socket.js", "storage.js"
_HASH_DIGITS = 12


def export_site(exported: Exported, path: StrPath, title: str, overwrite: bool = False) -> None:
    """Write the site in the folder at `path`. An earlier one is replaced only with `overwrite`."""
    app, files = _site_files(exported, tidy(title))
    with claim_export(path, "a site", MARK, "site", [PAGE], overwrite) as folder:
        mark = {"format": FORMAT, "format_version": FORMAT_VERSION}
        write_atomically(folder / MARK, json.dumps(mark) + "\n")
        write_together({folder / name: content for name, content in files.items()})
        for earlier in set(folder.glob("app-" + "[0-9a-f]" * _HASH_DIGITS)) - {folder / app}:
            shutil.rmtree(earlier, ignore_errors=True)  # nothing names it any more


def _site_files(exported: Exported, title: str) -> tuple[str, dict[str, bytes | str]]:
    """The name of the one folder, and every file by its path."""
    if not 1 <= len(title) <= LONGEST_TITLE:
        raise OptionError(f"`title=` must have from 1 to {LONGEST_TITLE} characters")
    if exported.game.name != "thirteen":
        raise OptionError(f"a site has only 13; for {exported.game.name}, use `faceup serve`")
    settings, networks = _opponents(exported)
    settings["rules"] = rules = stated_rules(exported.game.name, exported.game.rules, {})
    inside = _scripts_and_styles(settings) | networks
    digest = hashlib.sha256(repr(sorted(inside.items())).encode())
    app = f"app-{digest.hexdigest()[:_HASH_DIGITS]}"
    files = {f"{app}/{name}": content for name, content in sorted(inside.items())}
    text = page(PAGE, "site", title, rules, static=f"{app}/server/static", home=PAGE)
    site = {"page": text, "folder": app, "files": list(files)}
    return app, {PAGE: text, SERVICE_WORKER: _filled_in(SERVICE_WORKER, SITE=site), **files}


def _scripts_and_styles(settings: dict[str, Any]) -> dict[str, bytes]:
    files = {
        file.relative_to(_PACKAGE).as_posix(): file.read_bytes()
        for folder in (STATIC, STAND_IN, Path(javascript.__file__).parent)
        for file in folder.rglob("*")
        if file.suffix in (".js", ".css", ".svg") and file.name != SERVICE_WORKER
    }
    for name in _REPLACED_MODULES:
        files[f"server/static/js/{name}"] = f'export * from "../../site/{name}";\n'.encode()
    return files | {"server/site/settings.js": _filled_in("settings.js", SETTINGS=settings)}


def _filled_in(name: str, **constants: object) -> bytes:
    return with_constants((STAND_IN / name).read_text("utf-8"), **constants).encode()


def _opponents(exported: Exported) -> tuple[dict[str, Any], dict[str, bytes]]:
    """What site/thinking.js must know, and the networks by their paths.

    `opponent` is offered first. `levels` has the JavaScript level of each built-in agent, `experts`
    their network for each size and way to win, and `trained` what an exported file plays.
    """
    experts = {key: expert_file(game) for key, game in _kinds_of_game(exported.game).items()}
    # Not `.safetensors`, since some hosts serve only the types of file that they know.
    paths = {file: f"networks/{file.source}.bin" for file in experts.values()}
    settings: dict[str, Any] = {
        "opponent": exported.agent.name,
        "levels": javascript.LEVELS,
        "experts": {key: paths[file] for key, file in experts.items()},
    }
    if not isinstance(own := exported.file, OpponentFile):
        raise OptionError("a site can't hold an ONNX model, whose runtime has 15 MB; use `js=`")
    if not exported.built_in:
        paths[own] = f"networks/{TRAINED}.bin"
        played = {"rules": own.rules, "freeRules": own.free_rules, "search": own.search}
        settings["trained"] = {"network": paths[own], **played}
        settings["opponent"] = TRAINED if exported.game.players > 1 else "level:3"
    return settings, {path: file.as_bytes() for file, path in paths.items()}


def _kinds_of_game(like: Game) -> dict[str, Game]:
    """A game for each value of the rules by which `expert` picks its network."""
    players, decks, winner = (like.spec.rules[name] for name in ("players", "decks", "winner"))
    kinds = product(range(1, players.high + 1), range(1, decks.high + 1), winner.choices)
    return {
        f"{seats} {packs} {way}": new_game(
            like.name, seed=0, players=seats, decks=packs, winner=way
        )
        for seats, packs, way in kinds
    }
