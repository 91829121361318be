"""A real scheduler and two worker processes, all on loopback."""

import json
import os
import random
import signal
import socket
import sys
import time
from contextlib import nullcontext, suppress
from threading import Event

import psutil
import pytest

from faceup.agents import load_opponent
from faceup.arena import evaluate
from faceup.arena.executor import Executor, WorkerError
from faceup.errors import OptionError
from faceup.interrupts import catching_ctrl_c
from tests.arena.agents import First, untimed

distributed = pytest.importorskip("distributed")


def local_cluster(**options):
    return distributed.LocalCluster(
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        worker_dashboard_address=None,
        **options,
    )


@pytest.fixture(scope="module")
def cluster():
    with local_cluster(n_workers=2, threads_per_worker=1) as running:
        yield running


@pytest.fixture(scope="module")
def client(cluster):
    """Each client has processes of its own there, which take seconds to load their kernels."""
    with Executor(cluster=cluster.scheduler_address) as executor:
        yield executor


def test_the_threads_of_one_worker_share_no_generator():
    def draw(seed):
        random.seed(seed)
        time.sleep(0.05)
        return random.random()

    with (
        local_cluster(
            n_workers=1, threads_per_worker=2, processes=False, protocol="tcp"
        ) as threaded,
        Executor(cluster=threaded.scheduler_address) as executor,
    ):
        assert list(executor.map(draw, range(4))) == [random.Random(n).random() for n in range(4)]


def test_shards_run_on_both_workers_and_errors_come_back(cluster):
    with Executor(cluster=cluster.scheduler_address) as executor:
        assert executor.workers == 2
        pids = set(executor.map(lambda _: time.sleep(0.05) or os.getpid(), range(8)))
        assert len(pids - {os.getpid()}) == 2
        assert list(executor.map(len, [(abs, 1), [], "abc"])) == [2, 0, 3]
        assert list(executor.map(len, [])) == []
        with pytest.raises(ZeroDivisionError):
            list(executor.map(lambda number: 1 / number, [1, 0]))


def test_killing_a_worker_in_mid_run_changes_no_result(client, network_file, tmp_path):
    class Fatal(First):
        """Kills the first process that gets well into a shard, and then the next one's worker."""

        moves = 0

        def choose(self, game):
            self.moves += 1
            if self.moves == 100 and os.getpid() != here:
                for name, victim in ("process", os.getpid()), ("worker", os.getppid()):
                    with suppress(FileExistsError):
                        (tmp_path / name).mkdir()
                        psutil.Process(victim).kill()
            return super().choose(game)

    here = os.getpid()
    network = load_opponent(path := network_file())
    path.unlink()  # a worker elsewhere would not have it
    survived = evaluate("thirteen", network, Fatal(), games=96, workers=client)
    assert (tmp_path / "worker").exists()
    undisturbed = evaluate("thirteen", network, Fatal(), games=96)
    assert untimed(survived.as_dict()) == untimed(undisturbed.as_dict())


def test_a_sweep_runs_there_and_its_files_come_back(client, tmp_path):
    from faceup.training import compare, train_sweep

    small = {"steps": 1, "check_games": 2, "td": {"hidden": [4], "shard_steps": 50}}
    sweep = {"td.gamma": [1, 0.5]}
    list(train_sweep("13", tmp_path, sweep, overrides=small, workers=client))
    groups = compare(tmp_path, games=8, workers=client).groups
    assert sorted(group.name for group in groups) == ["td.gamma=0.5", "td.gamma=1.0"]


def test_a_tournament_is_the_same_on_a_cluster(cluster, cli, tmp_path):
    command = "tournament 13 random greedy tests.arena.agents:Unseeded --games 32 --json"
    places = ["--cluster", cluster.scheduler_address], ["--workers", 1]
    there, here = (cli(*command.split(), *at, "--out", tmp_path / at[0])[1] for at in places)
    assert untimed(json.loads(there)) == untimed(json.loads(here))


def test_ctrl_c_stops_the_running_shards_and_those_that_save_come_back(cluster, tmp_path):
    def work(name):
        with catching_ctrl_c() if name == "saves" else nullcontext(Event()) as interrupted:
            (tmp_path / name).write_text(str(os.getpid()))
            if name == "presses":
                while len(list(tmp_path.iterdir())) < 2:
                    time.sleep(0.01)
                os.kill(here, signal.SIGINT)
            return interrupted.wait(60)

    here, results = os.getpid(), []
    with Executor(cluster=cluster.scheduler_address) as executor:
        with pytest.raises(KeyboardInterrupt):
            results.extend(executor.as_finished(work, ["saves", "presses"]))
        assert results == [(0, True)]
        while any(psutil.pid_exists(int(file.read_text())) for file in tmp_path.iterdir()):
            time.sleep(0.01)
        assert list(executor.map(abs, [-1])) == [1]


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


@pytest.mark.parametrize("address", ["", "127.0.0.1", "127.0.0.1:port", "nope://127.0.0.1:1", 8786])
def test_a_malformed_address_is_refused(address):
    with pytest.raises(OptionError, match="cluster must be"):
        Executor(cluster=address)
