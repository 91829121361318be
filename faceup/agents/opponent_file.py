"""The opponent file: one safetensors file, whose metadata says what it plays and how.

Nothing in it is ever unpickled or run.
"""

import importlib
import json
import struct
import zlib
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import safetensors.numpy

from faceup.agents.base import Policy
from faceup.agents.features import FEATURES, chosen_version, feature_versions, versions_for
from faceup.agents.mlp import MAX_LAYERS
from faceup.errors import OpponentError
from faceup.files import StrPath, read_bytes, write_atomically
from faceup.games import GAMES, Game
from faceup.values import brief

FORMAT = "faceup-opponent"
FORMAT_VERSION = 1
MAX_OPPONENT_BYTES = 64 * 1024 * 1024
MAX_HEADER_BYTES = 1024 * 1024
ALWAYS, WHERE_NEEDED = "always", "where needed"  # when a file searches

AFTERSTATE_VALUE, AFTERSTATE_POLICY = "afterstate-value", "afterstate-policy"
# Each module has `build(file) -> Policy`, which raises `OpponentError` for tensors that don't fit.
ARCHITECTURES = {
    AFTERSTATE_VALUE: "faceup.agents.value_network",
    AFTERSTATE_POLICY: "faceup.agents.value_network",
    "policy-mlp": "faceup.agents.policy_network",
}


@dataclass(frozen=True, eq=False)
class OpponentFile:
    """An opponent file in memory. docs/formats.md describes each field."""

    game: str
    rules: dict[str, list[Any]]  # the values that it plays of each rule; see `rules_of`
    observation_version: int
    architecture: dict[str, Any]  # has "kind", a key of `ARCHITECTURES`
    tensors: dict[str, np.ndarray] = field(repr=False)
    training: dict[str, Any] = field(default_factory=dict)
    source: str = "this opponent"
    free_rules: list[str] = field(default_factory=list)  # those of which it plays any value

    def policy(self, game: Game, any_rules: bool = False) -> Policy:
        """The policy, if the file was made for this `game` and, unless `any_rules`, its rules."""
        bound = self.search != WHERE_NEEDED  # or a search plays what the network can't
        require_fit(self.source, self.game, self.features_version if bound else None, game)
        if bound and not any_rules:
            require_rules(self.source, self.game, self.rules, self.free_rules, game)
        if not self.search:
            return self.built
        policy: Policy = FEATURES[self.game].searching(self.built, game, self.search == ALWAYS)
        return policy

    @property
    def reads_features(self) -> bool:
        """Whether its inputs are the features of each afterstate, and not the observation."""
        return self.architecture["kind"] in (AFTERSTATE_VALUE, AFTERSTATE_POLICY)

    @property
    def features_version(self) -> int | None:
        return self.observation_version if self.reads_features else None

    @property
    def search(self) -> str | None:
        """When a search makes its moves: `ALWAYS`, `WHERE_NEEDED`, or None for never."""
        return self.architecture.get("search")

    def with_search(self, search: str | None) -> Self:
        """The same network, with another `search`."""
        alone = {key: value for key, value in self.architecture.items() if key != "search"}
        return replace(self, architecture=alone | {"search": search} if search else alone)

    def unlearnt_rules(self, game: Game) -> dict[str, list[Any]]:
        """The rules of `game` that it was not trained for, each with the values that it was."""
        return _unlearnt_rules(self.rules, self.free_rules, game)

    def mismatch(self, game: Game) -> str | None:
        """Why it can't play this `game`, or None if it can."""
        if self.search == WHERE_NEEDED and game.name == self.game:
            return None
        return mismatch(self.game, self.rules, self.free_rules, game)

    @cached_property
    def built(self) -> Policy:
        """The policy, whatever the rules."""
        module = importlib.import_module(ARCHITECTURES[self.architecture["kind"]])
        built: Policy = module.build(self)
        built.file = self
        return built

    def require_observation(self, version: int) -> None:
        if self.observation_version != version:
            raise OpponentError(
                f"it reads observation version {self.observation_version}, and this faceup gives "
                f"version {version}; upgrade faceup"
            )

    def metadata(self) -> dict[str, str]:
        return {
            "format": FORMAT,
            "format_version": str(FORMAT_VERSION),
            "game": self.game,
            "rules": json.dumps(self.rules),
            "free_rules": json.dumps(self.free_rules),
            "observation_version": str(self.observation_version),
            "architecture": json.dumps(self.architecture),
            "training": json.dumps(self.training),
        }

    def as_bytes(self) -> bytes:
        """The file, which is the same for the same weights and metadata."""
        tensors = {name: np.ascontiguousarray(tensor) for name, tensor in self.tensors.items()}
        metadata = self.metadata() | {"checksum": _checksum(self.metadata(), tensors)}
        data = safetensors.numpy.save(tensors)
        (length,) = struct.unpack_from("<Q", data)
        # The library would write the metadata in a random order.
        header = json.dumps({"__metadata__": metadata} | json.loads(data[8 : 8 + length])).encode()
        header += b" " * (-len(header) % 8)  # aligns the tensors
        return struct.pack("<Q", len(header)) + header + data[8 + length :]

    def write(self, path: StrPath) -> None:
        write_atomically(path, self.as_bytes())

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in self.__dict__.items() if name != "built"}


def features_of(file: Any) -> Any:
    """The features that an `OpponentFile` or `OnnxFile` reads. For a policy, version 1."""
    if file.features_version:
        return feature_versions(file.game)[file.features_version]
    return FEATURES[file.game]


def require_room(tensors: Mapping[str, np.ndarray]) -> None:
    """Refuse weights that no file could be read back with."""
    most = MAX_OPPONENT_BYTES - MAX_HEADER_BYTES
    if len(tensors) > 2 * MAX_LAYERS or sum(each.nbytes for each in tensors.values()) > most:
        raise OpponentError(
            f"an opponent file holds at most {MAX_LAYERS} layers and {most:,} bytes"
        )
    if not all(np.isfinite(tensor).all() for tensor in tensors.values()):
        raise OpponentError("the network's weights are not finite; lower the learning rate")


def require_fit(source: str, name: str, features: int | None, game: Game) -> None:
    """Refuse a game that can't give a file its inputs, since kernels check no bounds.

    Observations have one shape under all of a game's rules. A version of `features` may not.
    """
    if game.name != name:
        raise OpponentError(
            f"{source} plays {name}, not {game.name}; train one for this game, or use `expert`"
        )
    if features is None or features in versions_for([game]):
        return
    only = feature_versions(name)[features].RULES
    rule = next((rule for rule, value in only.items() if game.rules[rule] != value), None)
    if rule is None:  # they are moot
        return
    suitable = chosen_version("features", True, [game])
    bounds = " and ".join(f"{rule} {value}" for rule, value in only.items())
    raise OpponentError(
        f"{source} was trained for other rules: {rule} {only[rule]}, not {game.rules[rule]}. Not "
        f"even `any_rules=True` plays it, since version {features} of the features is only for "
        f"{bounds}; train one with td.features={suitable}, or use `expert`"
    )


def require_rules(
    source: str, name: str, rules: dict[str, list[Any]], free: list[str], game: Game
) -> None:
    """Refuse a game that a file for the game of this name, and these rules, does not play."""
    if cause := mismatch(name, rules, free, game):
        raise OpponentError(
            f"{source} {cause}; train one for these rules, use `expert`, which plays them all, "
            "or evaluate it with `any_rules=True`"
        )


def mismatch(name: str, rules: dict[str, list[Any]], free: list[str], game: Game) -> str | None:
    if game.name != name:
        return f"plays {name}, not {game.name}"
    others = [
        f"{rule} {' or '.join(map(str, trained))}, not {game.rules[rule]}"
        for rule, trained in _unlearnt_rules(rules, free, game).items()
    ]
    return f"was trained for other rules: {'; '.join(others)}" if others else None


def _unlearnt_rules(
    rules: dict[str, list[Any]], free: list[str], game: Game
) -> dict[str, list[Any]]:
    # A rule that the file doesn't name is newer than it, so it was trained at the default.
    named = {rule: value for rule, value in game.rules.items() if rule in (*rules, *free)}
    defaults, moot = vars(game.spec.configure(named)), game.spec.configure(game.rules).moot_rules()
    others = {}
    for rule, value in game.rules.items():
        trained = rules.get(rule, [defaults[rule]])
        if game.spec.rules[rule].variant and rule not in moot and value not in trained:
            others[rule] = trained
    return others


def rules_of(*games: Game) -> dict[str, list[Any]]:
    """The `rules` of a file that was trained on games like these."""
    tied = [name for name, rule in games[0].spec.rules.items() if rule.variant]
    return {rule: sorted({game.rules[rule] for game in games}) for rule in tied}


def read_opponent_file(path: StrPath, name: str | None = None) -> OpponentFile:
    """Read the file at `path` and check all of it, so that only the rules can be wrong later.

    Messages call it by its `name`, if it is given one.
    """
    data = read_bytes(path, MAX_OPPONENT_BYTES, "an opponent file")
    try:
        metadata = _metadata(data)
        file = OpponentFile(
            game=metadata.get("game", ""),
            rules=_field(metadata, "rules", dict),
            observation_version=_field(metadata, "observation_version", int),
            architecture=_field(metadata, "architecture", dict),
            training=_field(metadata, "training", dict),
            tensors=_tensors(data),
            source=name or str(path),
            free_rules=free_rules_in(metadata),
        )
        if metadata.get("checksum") not in (None, _checksum(metadata, file.tensors)):
            raise OpponentError("it is damaged, since its checksum is wrong; copy it again")
        _check_known(file)
        _ = file.built  # which checks the tensors
    except OpponentError as error:
        raise OpponentError(f"can't load {path}: {error}") from None
    return file


def free_rules_in(metadata: dict[str, str]) -> list[str]:
    if "free_rules" in metadata:
        return [str(rule) for rule in _field(metadata, "free_rules", list)]
    # Version 0.1 exported `expert` with only its sizes, to mean any of the house rules of the time.
    sizes_only = _field(metadata, "rules", dict).keys() == {"players", "decks"}
    return ["pair_limit", "face_points"] if sizes_only else []


def _checksum(metadata: Mapping[str, str], tensors: Mapping[str, np.ndarray]) -> str:
    """A CRC-32, since JavaScript has no hash that it can call without waiting."""
    parts = {key: text.encode(errors="replace") for key, text in metadata.items()}
    parts |= {name: tensor.tobytes() for name, tensor in tensors.items()}
    crc = 0
    for name in sorted(parts.keys() - {"checksum"}):
        crc = zlib.crc32(name.encode(errors="replace") + parts[name], crc)
    return f"{crc:08x}"


def _metadata(data: bytes) -> dict[str, str]:
    if data.startswith(b"PK\x03\x04"):
        raise OpponentError(
            "it is a zip, such as SB3 saves, and loading one can run code. If the model is your "
            "own, convert it with faceup.training.save_opponent(model, path, game)"
        )
    if len(data) <= 8:
        raise OpponentError("it is empty or truncated; copy it again")
    (length,) = struct.unpack_from("<Q", data)
    if length > MAX_HEADER_BYTES or data[8:9] != b"{":
        raise OpponentError("it is not a safetensors file; expected an opponent.safetensors")
    if len(data) < 8 + length:
        raise OpponentError("it is truncated; copy it again")
    try:
        metadata = json.loads(data[8 : 8 + length]).get("__metadata__") or {}
        metadata = {key: str(value) for key, value in metadata.items()}
    except (ValueError, AttributeError, RecursionError):
        raise OpponentError("its header is damaged; copy it again") from None
    if metadata.get("format") != FORMAT:
        raise OpponentError("it is a safetensors file, but not a faceup opponent")
    if (version := _field(metadata, "format_version", int)) > FORMAT_VERSION:
        raise OpponentError(
            f"its format, version {brief(version)}, is newer than this faceup reads; upgrade faceup"
        )
    return dict(metadata)


def _field(metadata: dict[str, str], name: str, kind: type) -> Any:
    try:
        value = json.loads(metadata[name])
    except (KeyError, ValueError, RecursionError):
        value = None
    if type(value) is not kind or (type(value) is int and value < 1):
        raise OpponentError(f"its `{name}` is missing or damaged")
    return value


def _tensors(data: bytes) -> dict[str, np.ndarray]:
    try:
        tensors = safetensors.numpy.load(data)
    except (safetensors.SafetensorError, KeyError, TypeError, ValueError):
        raise OpponentError("its tensors are truncated or damaged; copy it again") from None
    for name, tensor in tensors.items():
        if tensor.dtype not in (np.float16, np.float32) or not np.isfinite(tensor).all():
            raise OpponentError(f"tensor {brief(name)} is damaged: expected finite floats")
    return tensors


def _check_known(file: OpponentFile) -> None:
    if not all(isinstance(values, list) for values in file.rules.values()):
        raise OpponentError("its `rules` are damaged")
    if file.game not in GAMES:
        raise OpponentError(f"it plays {brief(file.game)}, a game that this faceup lacks")
    if str(kind := file.architecture.get("kind")) not in ARCHITECTURES:
        raise OpponentError(f"its architecture, {brief(kind)}, is unknown; upgrade faceup")
    can_search = kind == AFTERSTATE_VALUE and hasattr(FEATURES.get(file.game), "searching")
    if file.search not in ((None, ALWAYS, WHERE_NEEDED) if can_search else (None,)):
        raise OpponentError(f"its search, {brief(file.search)}, is unknown; upgrade faceup")
