"""`skip_forced=True`."""

import gymnasium as gym
import numpy as np
import pytest

from faceup.agents import BatchAgent
from faceup.errors import OptionError
from faceup.games import new_game, replay

from .helpers import DUEL, PATIENCE, QUICKY, SELF_PLAY, SOLO, assert_same, episode, legal_action


class First:
    def choose(self, game):
        return game.legal_moves()[0]


CASES = [
    (SOLO, {}),
    (SOLO, {"reward": "score"}),
    (DUEL, {"opponent": "random"}),
    (DUEL, {"opponent": First(), "players": 3, "winner": "points"}),
    (PATIENCE, {"hard": True}),
    (QUICKY, {"mask": "legal"}),
]


def by_hand(env, step):
    """Go on from a step of a plain env, through each forced move, as a wrapper would."""
    seen, reward, over, _, info = step
    points = info["points"]
    while not over and info["action_mask"].sum() == 1:
        seen, more, over, _, info = env.step(info["action_mask"].argmax())
        reward, points = reward + more, points + info["points"]
    return seen, reward, over, info, points


@pytest.mark.parametrize(("env_id", "options"), CASES)
def test_it_is_the_plain_env_with_its_forced_moves_made_and_their_rewards_summed(env_id, options):
    plain, skipping = (gym.make(env_id, skip_forced=skip, **options) for skip in (False, True))
    chance, steps = np.random.default_rng(0), 0
    for seed in range(8):
        seen, info = plain.reset(seed=seed)
        seen, owed, over, *_ = by_hand(plain, (seen, 0, False, False, info))
        shown, info = skipping.reset(seed=seed)
        while not over:
            assert_same(shown, seen)
            assert info["action_mask"].sum() > 1
            action = legal_action(info["action_mask"], chance)
            seen, reward, over, last, points = by_hand(plain, plain.step(action))
            shown, paid, ended, _, info = skipping.step(action)
            assert (paid, ended) == (pytest.approx(reward + owed), over)
            assert_same(info, last | {"points": points})
            owed, steps = 0, steps + 1
        assert skipping.record() == plain.record()
    assert steps > 40


def test_in_self_play_every_seat_is_spared_them_and_gets_its_result():
    env = gym.make(SELF_PLAY, skip_forced=True, players=3)
    for seed in range(6):
        steps = list(episode(env, seed))
        assert all(step.info["action_mask"].sum() > 1 for step in steps[:-1])
        returns = sum(step.info["rewards"] for step in steps)
        assert returns == pytest.approx([1 if seat == env.game.winner else -1 for seat in range(3)])


def test_a_batch_keeps_them_in_its_records():
    batch = gym.make_vec(DUEL, 8, skip_forced=True, records=True)
    _, info = batch.reset(seed=0)
    for _ in range(30):
        *_, info = batch.step(info["action_mask"].argmax(axis=1))
    scores = [replay(record).scores for record in batch.call("record")]
    assert scores == batch.games.scores.tolist()


def test_a_record_with_no_choice_left_is_refused_and_not_swapped_for_another_game():
    env = gym.make(PATIENCE)
    *_, before_last, _ = steps = list(episode(env, 0))
    assert before_last.info["action_mask"].sum() == 1
    record = "\n".join(env.record().splitlines()[:-1])
    assert len(replay(record).history) == len(steps) - 1
    with pytest.raises(OptionError, match="no choice left"):
        gym.make(PATIENCE, skip_forced=True).reset(options={"record": record})


def test_an_agent_with_a_memory_is_shown_the_same_steps_in_an_evaluation():
    def note(observations, masks, counts):
        noted.append(observations[0])
        return masks.argmax(axis=1), counts + 1

    env, noted = gym.make(SOLO, skip_forced=True, memory="recent"), []
    seen, info = env.reset(seed=3)
    shown, over = [], False
    while not over:
        shown.append(seen)
        seen, _, over, _, info = env.step(info["action_mask"].argmax())
    agent = BatchAgent(note, memory="recent", skip_forced=True, initial_state=np.zeros(1))
    game = new_game("thirteen", seed=3)
    while not game.over:
        game.play(agent.choose(game))
    assert game.record() == env.record()
    assert_same(noted, shown)
