"""Playthroughs pin what each released env does. If one fails, the change needs a new version."""

from pathlib import Path

import gymnasium as gym
import pytest

from faceup.registration import IDS
from tests.frozen.playthroughs import FOLDER, drift, paths, play, read

from .helpers import each_id


@pytest.mark.parametrize("path", paths(), ids=lambda path: path.stem)
def test_a_playthrough_goes_as_it_did(path):
    case, steps = read(path)
    if found := drift(steps, play(case)):
        pytest.fail(f"{path.name}: {found}", pytrace=False)


@pytest.mark.parametrize("part", ["obs.table", "info.mask", "info.score", "reward"])
def test_a_drift_is_named_by_its_step_and_part(part):
    case, steps = read(FOLDER / "solo.txt")
    title, parts = next(step for step in steps[5:] if part in step[1])
    parts[part] = "1" + parts[part]
    assert drift(steps, play(case)).splitlines()[:2] == [f"drift at {title}", f"  {part}"]


def test_every_id_and_every_reward_has_a_playthrough():
    cases = [read(path)[0] for path in paths()]
    assert {case["env"] for case in cases} >= set(IDS)
    rewards = {case.get("options", {}).get("reward", "shaped") for case in cases}
    assert rewards == {"shaped", "win", "score"}


@each_id
def test_the_manual_lists_the_slices(env_id):
    manual = (Path(__file__).parents[2] / "docs" / "environments.md").read_text()
    visible = gym.make(env_id, memory=False).observation_slices
    for name, at in gym.make(env_id).observation_slices.items():
        assert f"| `{name}`{'' if name in visible else ' ✱'} | {at.stop - at.start} |" in manual
