import os
import signal
import subprocess
import sys
import threading
import time

import pytest

from faceup.arena.executor import Executor, WorkerError
from faceup.errors import OptionError

# No `if __name__ == "__main__"`, and a function far larger than a pipe holds.
SCRIPT = """
import time
from faceup.arena.executor import Executor
weights = bytes(3_000_000)
def nap(seconds):
    time.sleep(seconds)
    return len(weights)
try:
    with Executor(2) as executor:
        for result in executor.map(nap, [0] + [60] * 20):
            print(result, flush=True)
except KeyboardInterrupt:
    print("interrupted")
"""

# Each shard notes Ctrl-C, and takes a while to save its work, as a training run does.
SAVING = """
import signal, time
from faceup.arena import Executor
def work(name):
    interrupts = []
    signal.signal(signal.SIGINT, lambda *_: interrupts.append(1))
    print("working\\n", end="", flush=True)
    while not interrupts:
        time.sleep(0.01)
    time.sleep(0.3)
    return f"{name} saved after {len(interrupts)}"
try:
    with Executor(2) as executor:
        for _, result in executor.as_finished(work, "abcdefgh"):
            print(result)
except KeyboardInterrupt:
    print("interrupted")
"""


@pytest.fixture(scope="module")
def pool():
    """Its own, since these tests end its workers."""
    with Executor(2) as executor:
        yield executor


def test_one_worker_is_this_process_and_pickles_nothing():
    lock = threading.Lock()
    with Executor(1) as executor:
        assert list(executor.map(lambda _: (os.getpid(), lock), [0])) == [(os.getpid(), lock)]


def test_results_come_in_order_or_as_they_finish(pool, tmp_path):
    def wait_for(name):
        while not (tmp_path / name).exists():
            time.sleep(0.01)
        return name

    finished = pool.as_finished(wait_for, ["slow", "quick"])
    (tmp_path / "quick").touch()
    assert next(finished) == (1, "quick")
    (tmp_path / "slow").touch()
    assert list(finished) == [(0, "slow")]
    assert list(pool.map(lambda nap: time.sleep(nap) or nap, [0.2, 0, 0.01])) == [0.2, 0, 0.01]
    assert list(pool.map(abs, [])) == []


def test_calls_share_their_workers(pool):
    workers = {pid for _ in range(5) for pid in pool.map(lambda _: os.getpid(), range(4))}
    assert len(workers) <= pool.workers == 2
    assert os.getpid() not in workers


def test_errors_reach_the_caller_and_leave_the_executor_usable(pool):
    with pytest.raises(ZeroDivisionError):
        list(pool.map(lambda number: 1 / number, [0]))
    with pytest.raises(WorkerError, match="can't send"):
        pool.map(abs, [threading.Lock()])
    with pytest.raises(WorkerError, match="a worker process died"):
        list(pool.map(os._exit, [1]))
    assert list(pool.map(abs, [-1])) == [1]


def start(tmp_path, script, **options):
    (tmp_path / "script.py").write_text(script)
    return subprocess.Popen(
        [sys.executable, tmp_path / "script.py"],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        **options,
    )


@pytest.mark.skipif(os.name != "posix", reason="sends POSIX signals")
@pytest.mark.parametrize("ending", ["ctrl-c", "killed"])
def test_a_plain_script_works_and_leaves_no_orphans(tmp_path, ending):
    with start(tmp_path, SCRIPT) as script:
        assert script.stdout.readline() == "3000000\n"
        if ending == "ctrl-c":
            script.send_signal(signal.SIGINT)
        else:
            script.kill()
        output = script.communicate(timeout=25)  # returns once no worker holds the pipes
    if ending == "ctrl-c":
        assert output == ("interrupted\n", "")


@pytest.mark.skipif(os.name != "posix", reason="sends POSIX signals")
def test_ctrl_c_reaches_each_running_shard_once_and_its_result_still_comes(tmp_path):
    with start(tmp_path, SAVING) as script:
        assert [script.stdout.readline() for _ in "ab"] == ["working\n"] * 2
        os.killpg(script.pid, signal.SIGINT)
        output = script.communicate(timeout=60)
    assert output == ("a saved after 1\nb saved after 1\ninterrupted\n", "")


@pytest.mark.skipif(os.name != "posix", reason="starts a POSIX session")
def test_a_script_whose_workers_grow_ends_in_silence_without_pgrep_or_psutil(tmp_path):
    growing = """
import sys, time
sys.modules["psutil"] = None
from faceup.arena import Executor
def grow(size):
    time.kept = b"x" * size
    time.sleep(1.1 * bool(size))  # loky looks at a worker's memory once a second
with Executor(2) as executor:
    for sizes in [0] * 4, [400_000_000], [0] * 4:
        list(executor.map(grow, sizes))
"""
    with start(tmp_path, growing, env=os.environ | {"PATH": ""}) as script:
        assert script.communicate(timeout=60) == ("", "")


@pytest.mark.parametrize("workers", [0, -1, 1.5, "2", 10**6])
def test_a_nonsense_worker_count_is_refused(workers):
    with pytest.raises(OptionError, match="workers must be"):
        Executor(workers)


def test_workers_and_a_cluster_exclude_each_other():
    with pytest.raises(OptionError, match="`workers` or `cluster`"):
        Executor(2, "tcp://127.0.0.1:1")
