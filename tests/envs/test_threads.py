import gc
import threading

import gymnasium as gym
import numpy as np
import pytest

from faceup.envs.core.threads import Threads

from .helpers import SOLO


@pytest.mark.parametrize(("rows", "count"), [(2, 2), (5, 4), (1000, 3)])
def test_every_row_is_worked_on_once(rows, count):
    threads, visits = Threads(np.arange(rows), count), np.zeros(rows, int)
    for _ in range(300):
        threads.run(lambda share, amount: np.add.at(visits, share, amount), 2)
    threads.close()
    assert (visits == 600).all()


@pytest.mark.parametrize("failing", [0, 8])
def test_an_error_in_any_share_is_raised_once_all_have_ended(failing):
    def job(share):
        if failing in share:
            raise KeyError(failing)
        threading.Event().wait(0.02)
        ended.append(share)

    threads, ended = Threads(np.arange(9), 3), []
    with pytest.raises(KeyError):
        threads.run(job)
    assert len(ended) == 4
    threads.run(ended.append)
    assert len(ended) == 9
    threads.close()


@pytest.mark.parametrize("closed", [True, False])
def test_threads_end_with_their_batch(closed):
    before, batch = set(threading.enumerate()), gym.make_vec(SOLO, 8, threads=3)
    batch.reset(seed=0)
    started = set(threading.enumerate()) - before
    assert len(started) == 2
    if closed:
        batch.close()
    else:
        del batch
        gc.collect()
    for thread in started:
        thread.join(30)
        assert not thread.is_alive()
