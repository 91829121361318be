"""Finding runs on disk, and grouping those that differ only by their seed."""

import hashlib
import json
import logging
import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from faceup.agents.opponent_file import OpponentFile, read_opponent_file
from faceup.errors import FileError, OptionError
from faceup.files import StrPath, as_path
from faceup.training.run_folder import CHECKPOINT, OPPONENT, SETTINGS, Progress, RunFolder
from faceup.training.settings import LEARNERS, Settings, flattened
from faceup.values import brief

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Run:
    path: Path
    settings: Settings
    progress: Progress  # with no checks, if its checkpoint has been removed
    opponent: OpponentFile


def find_runs(folders: StrPath | Iterable[StrPath]) -> list[Run]:
    """The runs in these folders or below them. One that is met twice, or a copy, counts once."""
    given = [folders] if isinstance(folders, str | os.PathLike) else folders
    if not isinstance(given, Iterable) or not (paths := [as_path(each) for each in given]):
        raise OptionError(f"expected the folders of runs, not {brief(folders)}")
    runs: dict[tuple[str, bytes], Run] = {}
    for path in paths:
        if not (found := list(_runs_under(path))):
            cause = "holds no run with an opponent" if path.is_dir() else "is not a folder"
            raise FileError(f"{path} {cause}; expected what `faceup train` wrote")
        for run in found:
            weights = b"".join(each.tobytes() for _, each in sorted(run.opponent.tensors.items()))
            key = run.settings.model_dump_json(), hashlib.sha256(weights).digest()
            if runs.setdefault(key, run).path.resolve() != run.path.resolve():
                logger.warning("%s is a copy of %s, and is left out", run.path, runs[key].path)
    return list(runs.values())


def grouped(runs: Iterable[Run]) -> list[tuple[dict[str, Any], list[Run]]]:
    """Each group's runs, with the settings that tell it from the other groups."""
    groups: dict[str, tuple[dict[str, Any], list[Run]]] = {}
    for run in runs:
        values = flattened(run.settings) | {"finished": run.progress.finished}
        for incidental in ("seed", "device", *(["threads"] if run.settings.steps else [])):
            del values[incidental]
        groups.setdefault(json.dumps(values, sort_keys=True), (values, []))[1].append(run)
    everyone = [values for values, _ in groups.values()]
    return [(_telling(values, everyone), members) for values, members in groups.values()]


def _telling(values: dict[str, Any], everyone: list[dict[str, Any]]) -> dict[str, Any]:
    """The game says enough about another game's settings, and the learner about another's."""
    telling = {}
    for key, value in values.items():
        scope = () if key == "game" else ("game", "algo") if _of_a_learner(key) else ("game",)
        peers = [other for other in everyone if all(other[by] == values[by] for by in scope)]
        if value is not None and any(other.get(key) != value for other in peers):
            telling[key] = value
    return telling


def _of_a_learner(key: str) -> bool:
    return key.partition(".")[0] in LEARNERS


def _runs_under(path: Path) -> Iterator[Run]:
    for place, inner, _ in os.walk(path):
        inner.sort()
        folder = RunFolder(place)
        if not folder.has(OPPONENT):
            continue
        if folder.has(CHECKPOINT):
            settings, progress, _ = folder.load()
        elif folder.has(SETTINGS):
            settings, progress = folder.saved_settings(), Progress(finished=True)
        else:
            continue
        yield Run(folder.path, settings, progress, read_opponent_file(folder.opponent))
