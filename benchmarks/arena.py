"""What the arena costs: for a user's own network, and as a tournament grows."""

import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.measure import Contender, Effort, pinned, print_table, race
from faceup.agents import BatchAgent
from faceup.agents.shipped import shipped_file
from faceup.arena import Executor, evaluate, tournament


def own_network(effort: Effort) -> None:
    """Evaluating a small torch MLP on one core, beside the same weights in an opponent file."""
    import torch

    from faceup.training import save_opponent

    torch.set_num_threads(1)
    torch.manual_seed(0)
    layers = torch.nn.Linear(208, 64), torch.nn.ReLU(), torch.nn.Linear(64, 110)
    network, games = torch.nn.Sequential(*layers).requires_grad_(False), effort.of(10_000)

    def act(observations: np.ndarray, masks: np.ndarray) -> np.ndarray:
        return np.array(np.where(masks, network(torch.from_numpy(observations)), -np.inf).argmax(1))

    with tempfile.TemporaryDirectory() as folder, pinned(1):
        save_opponent(network, path := Path(folder, "mlp.safetensors"), "thirteen")
        runs = [
            partial(evaluate, "thirteen", agent, games=games) for agent in (path, BatchAgent(act))
        ]
        rates = race([Contender("", 0, games, run) for run in runs], effort.rounds)
    as_file, as_agent = (games / rate for rate in rates)
    row = [f"{games:,}", f"{as_file:.2f}", f"{as_agent:.2f}", f"{as_agent / as_file:.2f}"]
    print_table(["Games", "Seconds as a file", "As a BatchAgent", "Ratio"], [row])


def growth(effort: Effort) -> None:
    """A game's cost by the wall clock in tournaments of 3 and 30 opponent files, on two workers.

    The small one plays longer pairings, so that both take seconds, but its shards are as large.
    """
    rows, games = [], effort.of(64)
    with tempfile.TemporaryDirectory() as folder:
        files = [Path(folder, f"{number}.safetensors") for number in range(30)]
        for path in files:
            shipped_file("thirteen-any").write(path)
        for where in "Local", "Dask":
            with _cluster() if where == "Dask" else Executor(2) as executor:
                tournament("thirteen", files[:3], games=games, workers=executor)  # to warm up
                costs = []
                for count, per_pairing in (3, 32 * games), (30, games):
                    began = time.perf_counter()
                    tournament("thirteen", files[:count], games=per_pairing, workers=executor)
                    played = per_pairing * count * (count - 1) // 2
                    costs.append(1000 * (time.perf_counter() - began) / played)
            rows.append([where, *(f"{cost:.2f}" for cost in costs), f"{costs[1] / costs[0]:.2f}"])
    print_table(["Workers", "ms a game, 3 files", "30 files", "Ratio"], rows)


@contextmanager
def _cluster() -> Iterator[Executor]:
    from distributed import LocalCluster

    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    cluster = LocalCluster(n_workers=2, **options)  # type: ignore[no-untyped-call]
    with cluster, Executor(cluster=cluster.scheduler_address) as executor:
        yield executor
