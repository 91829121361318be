import os
import signal
import subprocess
import sys
import threading
import time

import psutil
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

# A worker on a mock of Windows, whose parent lives until this script's input is closed.
WINDOWS_WORKER = """
import os, sys, time, types
from faceup.arena.executor import _follower_of
def open_process(access, inherit, pid):
    if sys.argv[1] == "gone" or (access, pid) != (0x100000, 77):
        raise OSError(22, "The parameter is incorrect")
    return sys.stdin
def wait(handle, milliseconds):
    if milliseconds == 0xFFFFFFFF:
        handle.read()
sys.modules["_winapi"] = types.SimpleNamespace(
    SYNCHRONIZE=0x100000, INFINITE=0xFFFFFFFF, OpenProcess=open_process, WaitForSingleObject=wait
)
sys.platform, os.name, os.getppid = "win32", "nt", lambda: 77
_follower_of(77)()
time.sleep(0.5)
print("working", flush=True)
time.sleep(20)
"""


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


@pytest.mark.skipif(os.name != "posix", reason="sends POSIX signals")
@pytest.mark.parametrize("ending", ["ctrl-c", "killed"])
def test_a_plain_script_works_and_leaves_no_orphans(tmp_path, ending):
    (tmp_path / "script.py").write_text(SCRIPT)
    with subprocess.Popen(
        [sys.executable, tmp_path / "script.py"],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as script:
        assert script.stdout.readline() == "3000000\n"
        assert len(psutil.Process(script.pid).children()) >= 2
        if ending == "ctrl-c":
            os.killpg(script.pid, signal.SIGINT)
        else:
            script.kill()
        output = script.communicate(timeout=30)  # returns once no worker holds the pipes
    if ending == "ctrl-c":
        assert output == ("interrupted\n", "")


@pytest.mark.parametrize("parent", ["alive", "gone"])
def test_on_windows_a_worker_ends_with_its_parent_and_no_sooner(parent):
    command = [sys.executable, "-c", WINDOWS_WORKER, parent]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(command, text=True, **pipes) as worker:
        if parent == "alive":
            assert worker.stdout.readline() == "working\n"
        _, errors = worker.communicate()
    assert (worker.returncode, errors) == (1, "")


@pytest.mark.parametrize("workers", [0, -1, 1.5, "2", 10**6])
def test_a_nonsense_worker_count_is_refused(workers):
    with pytest.raises(OptionError, match="workers must be"):
        Executor(workers)


def test_workers_and_a_cluster_exclude_each_other():
    with pytest.raises(OptionError, match="`workers` or `cluster`"):
        Executor(2, "tcp://127.0.0.1:1")
