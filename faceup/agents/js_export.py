"""Writing an opponent as a folder that a web page or Node can import.

A game has one if its spec names a `javascript` package. That holds `index.js`, `index.d.ts` and
`index.html`, and has `LEVELS`: the module's `level` for each built-in agent that it can play as.
"""

import hashlib
import json
import re
from collections.abc import Mapping
from contextlib import suppress
from importlib import resources
from typing import Any

from faceup import __version__
from faceup.agents.exporting import EXPERT, Exported
from faceup.agents.loader import OPPONENT
from faceup.agents.opponent_file import MAX_OPPONENT_BYTES
from faceup.agents.vectors import vectors
from faceup.errors import FileError, OptionError
from faceup.files import StrPath, read_bytes
from faceup.games import position_schema
from faceup.games.base import stated_rules
from faceup.outputs import OutputFolder

MANIFEST, FORMAT, FORMAT_VERSION = ".faceup-export.json", "faceup-js", 1


def export_js(exported: Exported, path: StrPath) -> None:
    """Write the folder at `path`. It replaces only files that are still as an export wrote them."""
    files = _contents(exported)
    folder = _ExportFolder(path, files)
    folder.require_free()
    with folder.locked():
        for name, content in files.items():
            folder.write(name, content)
        manifest = {"format": FORMAT, "format_version": FORMAT_VERSION, "sha256": folder.digests}
        folder.write(MANIFEST, _json(manifest))


class _ExportFolder(OutputFolder):
    """A user may well edit the demo page, so files are known by checksum and not by a mark."""

    def __init__(self, path: StrPath, files: Mapping[str, bytes]) -> None:
        ours = re.compile(f'"format": "{FORMAT}"'.encode()).search
        names = dict.fromkeys([*files, MANIFEST], ours)
        super().__init__(path, "JavaScript export", names, option="js")
        self.digests = {name: _digest(content) for name, content in files.items()}

    def owns(self, name: str) -> bool:
        if name == MANIFEST or not self.head(name):
            return super().owns(name)
        known = [self.digests[name]]
        with suppress(ValueError, LookupError, TypeError, RecursionError):
            known.append(json.loads(self.head(MANIFEST) or b"")["sha256"][name])
        with suppress(FileError):
            return _digest(read_bytes(self.path / name, MAX_OPPONENT_BYTES, "a file")) in known
        return False


def _contents(exported: Exported) -> dict[str, bytes]:
    game, file = exported.game, exported.file
    if (package := game.spec.load("javascript")) is None:
        raise OptionError(f"{game.name} has no JavaScript opponent; export it with `onnx=`")
    if exported.built_in:
        weights = file.as_bytes()
    else:
        weights = read_bytes(file.source, MAX_OPPONENT_BYTES, "an opponent file")
    level = package.LEVELS[exported.agent.name if exported.built_in else EXPERT]
    rules = stated_rules(game.name, game.rules, {})
    literal = ", ".join(f"{name}: {json.dumps(value)}" for name, value in rules.items())
    checks = vectors(exported.agent, file, game)

    def source(name: str) -> str:
        return resources.files(package).joinpath(name).read_text("utf-8")

    module = _with_constant(source("index.js"), "DEFAULT_LEVEL", json.dumps(level))
    texts = {
        "index.js": _with_constant(module, "DEFAULT_FEATURES", str(checks["features_version"])),
        "index.d.ts": source("index.d.ts"),
        "index.html": _with_constant(source("index.html"), "RULES", f"{{ {literal} }}"),
        "package.json": _json(_package(game.name)),
        "position.schema.json": _json(position_schema(game.name)),
        "vectors.json": _a_case_a_line({"level": level} | checks),
    }
    return {name: text.encode() for name, text in texts.items()} | {OPPONENT: weights}


def _package(game: str) -> dict[str, Any]:
    return {
        "name": f"faceup-{game}",
        "version": __version__,
        "description": f"An opponent for the card game {game}, exported by faceup",
        "license": "MIT",
        "type": "module",
        "main": "./index.js",
        "types": "./index.d.ts",
    }


def _with_constant(source: str, name: str, value: str) -> str:
    before, after = re.split(rf"(?<=const {name} = ).*(?=;)", source)
    return before + value + after


def _a_case_a_line(checks: dict[str, Any]) -> str:
    def tight(value: object) -> str:
        return json.dumps(value, separators=(",", ":"))

    heading = [f'"{key}":{tight(value)},\n' for key, value in checks.items() if key != "cases"]
    cases = ",\n".join(map(tight, checks["cases"]))
    return f'{{\n{"".join(heading)}"cases":[\n{cases}\n]}}\n'


def _json(value: object) -> str:
    return json.dumps(value, indent=2) + "\n"


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
