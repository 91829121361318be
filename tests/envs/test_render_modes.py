import gymnasium as gym
import moviepy
import numpy as np
import pytest

from faceup.envs.render.image import render_image
from faceup.envs.render.screen import Screen
from faceup.envs.render.text import render_text
from faceup.envs.sb3 import make_vec_env
from faceup.games import replay

from .helpers import DUEL, PATIENCE, assert_same, each_id


@each_id
@pytest.mark.parametrize(("mode", "draw"), [("ansi", render_text), ("rgb_array", render_image)])
def test_a_frame_shows_the_game_so_far(env_id, mode, draw):
    env = gym.make(env_id, render_mode=mode)
    env.reset(seed=0)
    first = env.render()
    env.step(env.action_masks().argmax())
    assert np.array_equal(env.render(), draw(replay(env.record())))
    assert not np.array_equal(env.render(), first)


def test_human_mode_shows_every_step_unasked(monkeypatch):
    frames = []
    monkeypatch.setattr(Screen, "show", lambda _, frame: frames.append(frame))
    env = gym.make(DUEL, render_mode="human")
    env.reset(seed=0)
    env.step(env.action_masks().argmax())
    env.close()
    assert len(frames) == 2
    assert np.array_equal(frames[1], render_image(env.game))


def test_a_batch_renders_as_single_envs_do():
    batches = [gym.make_vec(DUEL, 2, mode, render_mode="ansi") for mode in (None, "sync")]
    for batch in batches:
        batch.reset(seed=0)
    for _ in range(40):
        actions = batches[0].action_masks().argmax(1)
        for batch in batches:
            batch.step(actions)
        assert_same(*(batch.render() for batch in batches))


def test_sb3_tiles_the_frames():
    env = make_vec_env(PATIENCE, 2, render_mode="rgb_array")
    env.reset()
    assert env.render().size == 2 * env.get_images()[0].size


def test_record_video_writes_an_episode(tmp_path):
    env = gym.make(PATIENCE, render_mode="rgb_array", limit=3)
    env = gym.wrappers.RecordVideo(env, str(tmp_path / "videos"), lambda _: True)
    env.reset(seed=0)
    for _ in range(3):
        env.step(env.unwrapped.action_masks().argmax())
    env.close()
    (video,) = (tmp_path / "videos").glob("*.mp4")
    with moviepy.VideoFileClip(video) as clip:
        assert clip.duration == pytest.approx(4 / env.metadata["render_fps"])
