"""A real scheduler and two worker processes, all on loopback."""

import os
import socket
import sys
import time

import psutil
import pytest

from faceup.arena.executor import Executor, WorkerError
from faceup.errors import OptionError

distributed = pytest.importorskip("distributed")


@pytest.fixture(scope="module")
def cluster():
    with distributed.LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        worker_dashboard_address=None,
    ) as running:
        yield running


def test_shards_run_on_both_workers_and_errors_come_back(cluster):
    with Executor(cluster=cluster.scheduler_address) as executor:
        assert executor.workers == 2
        pids = set(executor.map(lambda _: time.sleep(0.05) or os.getpid(), range(8)))
        assert len(pids - {os.getpid()}) == 2
        assert list(executor.map(len, [(abs, 1), [], "abc"])) == [2, 0, 3]
        assert list(executor.map(len, [])) == []
        with pytest.raises(ZeroDivisionError):
            list(executor.map(lambda number: 1 / number, [1, 0]))


def test_killing_a_worker_in_mid_run_loses_nothing(cluster):
    def square(number):
        time.sleep(0.05)
        return number**2, os.getpid()

    with Executor(cluster=cluster.scheduler_address) as executor:
        results = executor.map(square, range(20))
        _, pid = next(results)
        psutil.Process(pid).kill()
        assert [value for value, _ in results] == [number**2 for number in range(1, 20)]


def test_an_unreachable_cluster_is_reported(monkeypatch):
    monkeypatch.setattr("faceup.arena.executor.CONNECT_SECONDS", 0.3)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{closed.getsockname()[1]}"
        with pytest.raises(WorkerError, match="no Dask scheduler answers"):
            Executor(cluster=address)


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(WorkerError, match=r"faceup\[dask\]"):
        Executor(cluster="tcp://127.0.0.1:1")


def test_an_empty_address_starts_no_cluster():
    with pytest.raises(OptionError, match="cluster must be"):
        Executor(cluster="")
