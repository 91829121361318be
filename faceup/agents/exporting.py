"""`faceup export`: finding the network that a user names, and writing it as a JavaScript package.

A game has such a package if its spec names a `javascript` one. That holds `index.js` and the
modules that it imports, `index.d.ts` and `index.html`. It has `LEVELS`: its `level` for each
built-in agent that it plays.
"""

import json
import os
import re
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from importlib import resources
from importlib.resources.abc import Traversable
from pathlib import Path
from typing import Any

from faceup import __version__
from faceup.agents.base import PolicyAgent
from faceup.agents.loader import BUILT_IN, LEVELS, OPPONENT, file_in, load_opponent, read_file
from faceup.agents.onnx_export import require_web_versions
from faceup.agents.onnx_opponent import OnnxFile
from faceup.agents.opponent_file import OpponentFile
from faceup.agents.shipped import FOLDER, shipped_names
from faceup.agents.vectors import vectors
from faceup.errors import FileError, OptionError
from faceup.files import StrPath, as_path, read_bytes, write_together
from faceup.games import Game, game_spec, new_game, position_schema
from faceup.games.base import stated_rules
from faceup.outputs import claim

MARK, FORMAT, FORMAT_VERSION = ".faceup-export.json", "faceup-js", 1
EXPERT = "expert"
ONNX_OPPONENT = "opponent.onnx"
MAX_MARK_BYTES = 4096
_FROM_MODULE = re.compile(r'(?<=\}) from "\./(.+)";')
_IMPORTS = re.compile(r"^(import \{[^}]*\} from .*|/\*\* @import .*)\n+", re.MULTILINE)


@dataclass(frozen=True)
class Exported:
    """An agent that one network can stand for.

    Attributes:
        agent: It, as Python plays it.
        built_in: Whether it is `expert` or a level, and not a file.
        file: Its network.
        game: A game of the size and rules that it is exported for.
    """

    agent: PolicyAgent
    built_in: bool
    file: OpponentFile | OnnxFile
    game: Game

    @property
    def lapses(self) -> bool:
        """Whether it sometimes passes over its network's best move, as every level does."""
        return self.built_in and self.agent.name != EXPERT


def find_exported(source: str, game: str | None, rules: Mapping[str, Any]) -> Exported:
    """The agent that a user names.

    Args:
        source: A level, `expert`, a shipped network, a run's folder, or a file, which may be ONNX.
        game: Which game a built-in agent is to play. By default 13, or a file's own.
        rules: The size and house rules. Those left out are the usual ones, or a file's own.
    """
    if source in shipped_names():
        source = str(FOLDER / f"{source}.safetensors")
    elif source not in BUILT_IN:
        source = str(file_in(source))
    agent = load_opponent(source, 0)
    if agent.name not in (*BUILT_IN, *LEVELS) and as_path(source).is_file():
        file = read_file(source)
        like = game_for(file, game or file.game, rules)
        file.policy(like)
        return Exported(agent, False, file, like)
    spec = game_spec(game or "thirteen")
    like = new_game(spec.name, seed=0, **{**spec.usual, **rules})
    agent.policy(like)
    if agent.name not in (EXPERT, *getattr(spec.load("javascript"), "LEVELS", ())):
        raise OptionError(
            f"{agent.name} is not one network; export a level, `expert`, a run or an opponent file"
        )
    return Exported(agent, True, expert_file(like), like)


def game_for(file: OpponentFile | OnnxFile, name: str, rules: Mapping[str, Any]) -> Game:
    """The game with these rules, and with the rest as usual wherever the file plays that."""
    spec = game_spec(name)
    chosen = {**spec.usual, **rules}
    for rule in spec.rules:  # in order, since a size may decide what is usual for a house rule
        played = file.rules.get(rule)
        if played and rule not in rules and getattr(spec.configure(chosen), rule) not in played:
            chosen[rule] = played[0]
    return new_game(spec.name, seed=0, **chosen)


def expert_file(game: Game) -> OpponentFile:
    """The expert's network for this game. In 13 it plays any rules, by search where needed."""
    file: OpponentFile | None = load_opponent(EXPERT).policy(game).file
    if file is None:
        raise OptionError(f"the `expert` of {game.name} is not one network; export a file")
    return file


def export_js(exported: Exported, path: StrPath, overwrite: bool = False) -> None:
    """Write all of the package in the folder at `path`, or none of it.

    An earlier export there, which may have been edited, is replaced only with `overwrite`.
    """
    files = _js_files(exported)
    with claim_export(path, "a JavaScript export", MARK, "js", files, overwrite) as folder:
        network = ONNX_OPPONENT if ONNX_OPPONENT in files else OPPONENT
        earlier = _earlier_network(folder)
        mark = {"format": FORMAT, "format_version": FORMAT_VERSION, "network": network}
        files[MARK] = _json(mark)
        write_together({folder / name: content for name, content in files.items()})
        if earlier and earlier != network:  # or a page that names it would play the old opponent
            (folder / earlier).unlink(missing_ok=True)


@contextmanager
def claim_export(
    path: StrPath, kind: str, mark: str, option: str, names: Iterable[str], overwrite: bool
) -> Iterator[Path]:
    """`claim` a folder, which without `overwrite` may have no file of these `names`."""
    with claim(path, kind, mark, option) as folder:
        if not overwrite and any(os.path.lexists(folder / name) for name in names):
            raise FileError(
                f"{folder} already holds {kind}; add `overwrite=True` to replace it and any "
                f"changes to it, or choose another `{option}=`"
            )
        yield folder


def _earlier_network(folder: Path) -> str | None:
    """The file in which the export in this folder has its network."""
    if not (folder / MARK).exists():
        return None
    mark = read_bytes(folder / MARK, MAX_MARK_BYTES, "the mark of an export")
    return ONNX_OPPONENT if ONNX_OPPONENT.encode() in mark else OPPONENT


def _js_files(exported: Exported) -> dict[str, str | bytes]:
    game, file = exported.game, exported.file
    if (package := game.spec.load("javascript")) is None:
        cure = "run the model itself" if isinstance(file, OnnxFile) else "export it with `onnx=`"
        raise OptionError(f"{game.name} has no JavaScript opponent; {cure}")
    sources = resources.files(package)
    texts = {name: (sources / name).read_text("utf-8") for name in ("index.d.ts", "index.html")}
    level = package.LEVELS[exported.agent.name if exported.built_in else EXPERT]
    checks = vectors(exported.agent, file, game)
    if isinstance(file, OnnxFile):
        network, content, model = ONNX_OPPONENT, file.data, _model(file, game)
    else:
        network, content, model = OPPONENT, file.as_bytes(), None
    texts["index.js"] = with_constants(
        _one_module(sources),
        DEFAULT_LEVEL=level,
        DEFAULT_RULES=stated_rules(game.name, game.rules, {}),
        DEFAULT_FEATURES=checks["features_version"],
        EXPORTED_MODEL=model,
    )
    texts["index.html"] = with_constants(texts["index.html"], OPPONENT_FILE=network)
    return {
        **texts,
        "package.json": _json(_package(game.name)),
        "position.schema.json": _json(position_schema(game.name)),
        "vectors.json": _a_case_a_line({"level": level} | checks),
        network: content,
    }


def _one_module(folder: Traversable) -> str:
    """index.js, with the modules that it imports put after its heading, in the order that they run.

    They then share one scope, so no two may declare the same name, and no import may rename one.
    """
    modules: dict[str, str] = {}

    def read_module(name: str) -> str:
        text = (folder / name).read_text("utf-8")
        for imported in _FROM_MODULE.findall(text):
            if imported not in modules:
                body = re.sub(r"(?m)^export ", "", _IMPORTS.sub("", read_module(imported)))
                modules[imported] = f"// ---- {imported}\n{body}"
        return text

    heading, _, index = read_module("index.js").partition("\n\n")
    return "\n".join([f"{heading}\n", *modules.values(), _FROM_MODULE.sub(";", index)])


def _model(file: OnnxFile, game: Game) -> dict[str, Any]:
    """What index.js must know of a model, since onnxruntime-web doesn't read its metadata."""
    require_web_versions(file.source, file.data)
    if any(dtype.kind not in "biuf" for dtype in file.input_types.values()):
        raise OptionError(f"{file.source} has an input that JavaScript can't fill; make it float")
    bound = {rule: values for rule, values in file.rules.items() if rule in game.rules}
    return {
        "checksum": f"{zlib.crc32(file.data):08x}",
        "rules": bound,
        "freeRules": [rule for rule in game.rules if rule in file.free_rules and rule not in bound],
        "inputs": {name: dtype.name for name, dtype in file.input_types.items()},
        "outputs": file.outputs,
        "features": file.features_version,
        "memory": file.memory,
        "stateShape": None if file.initial_state is None else file.initial_state.shape,
    }


def with_constants(source: str, **constants: object) -> str:
    """A script, with these values in place of those of its `const` declarations."""
    for name, value in constants.items():
        before, after = re.split(rf"(?<=const {name} = )[^;\n]*", source)
        source = before + json.dumps(value) + after
    return source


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


def _a_case_a_line(checks: dict[str, Any]) -> str:
    def compact(value: object) -> str:
        return json.dumps(value, separators=(",", ":"))

    heading = [f'"{key}":{compact(value)},\n' for key, value in checks.items() if key != "cases"]
    cases = ",\n".join(map(compact, checks["cases"]))
    return f'{{\n{"".join(heading)}"cases":[\n{cases}\n]}}\n'


def _json(value: object) -> str:
    return json.dumps(value, indent=2) + "\n"
