"""How fast the envs step: against the peers, the memory limit, size, decks and threads."""

import time
import tracemalloc
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

import gymnasium
import numpy as np

from benchmarks import ours, peers
from benchmarks.measure import Contender, Effort, pinned, print_table, race

SOLO, DUEL, SELF_PLAY = "faceup/Thirteen-v1", "faceup/ThirteenDuel-v1", "faceup/ThirteenSelfPlay-v1"
PATIENCE, QUICKY = "faceup/Patience-v1", "faceup/Quicky-v1"
GAMES = {"solo 13": SOLO, "patience": PATIENCE, "quicky": QUICKY, "duel against heuristic": DUEL}
IN_PLACE = {"solo 13": SOLO, "self-play": SELF_PLAY, "patience": PATIENCE}
ENVPOOL = {"blackjack": "Blackjack-v1", "Leduc": "LeducHoldem-v1", "mahjong": "SparrowMahjong-v1"}
BATCH = 1024


def against_peers(effort: Effort) -> None:
    """Steps a second on one core, beside other libraries' card games."""
    envpools = [
        partial(peers.envpool, name, env_id, BATCH, effort.of(40), effort.rounds + 1)
        for name, env_id in ENVPOOL.items()
    ]
    slow_peers = [partial(peer, effort.of(2000)) for peer in (peers.rlcard, peers.pettingzoo)]
    with pinned(1):
        yardsticks = _installed(
            partial(peers.open_spiel, effort.of(20_000)), partial(peers.pgx, BATCH, effort.of(200))
        )
        contenders = [*yardsticks, *_installed(*envpools, *slow_peers), *_our_envs(effort)]
        rates = race(contenders, effort.rounds)
    print_table(
        ["Env", "Observation", "Steps a second", *(f"× {each.name}" for each in yardsticks)],
        [
            [each.name, f"{each.floats:,}", f"{rate:,.0f}"]
            + [f"{rate / other:.2f}" for other in rates[: len(yardsticks)]]
            for each, rate in zip(contenders, rates, strict=True)
        ],
    )


def _our_envs(effort: Effort) -> Iterator[Contender]:
    def batch(name: str, env_id: str, calls: int, **options: Any) -> Contender:
        label = f"{name}, batch of {BATCH:,}"
        return ours.random_batch(label, env_id, BATCH, effort.of(calls), **options)

    for game, env_id in GAMES.items():
        yield ours.single(f"{game}, one env", env_id, effort.of(20_000))
    for game, env_id in GAMES.items():
        yield batch(game, env_id, 400)
    yield batch("duel against expert", DUEL, 40, opponent="expert")
    yield batch("duel with move features", DUEL, 40, move_features=True)
    for game, env_id in IN_PLACE.items():
        yield batch(f"{game} with copy=False", env_id, 400, copy=False)


def searching(effort: Effort) -> None:
    """A search's step at 1,024 states (gather, play and observe), beside a native batch's step."""
    with pinned(1):
        contenders = _installed(
            partial(peers.open_spiel_child, effort.of(5000)),
            partial(peers.pgx_step, BATCH, effort.of(100)),
        )
        for game, env_id in ("thirteen", SOLO), ("patience", PATIENCE):
            contenders += [
                ours.random_batch(f"{game}, native batch", env_id, BATCH, effort.of(400)),
                ours.expanding(f"{game}, `GameArray`", game, BATCH, effort.of(400)),
                ours.expanding_one_by_one(f"{game}, a `Game` each", game, BATCH),
            ]
        rates = race(contenders, effort.rounds)
    rows = [[each.name, f"{1e9 / rate:,.0f}"] for each, rate in zip(contenders, rates, strict=True)]
    print_table(["Step", "ns a state"], rows)


def against_memory(effort: Effort) -> None:
    """A step of a batch of 1,024, beside the time that only writing its results takes."""
    rows = []
    with pinned(1):
        for game in ("solo 13", "patience"):
            job = game, GAMES[game], BATCH, effort.of(400)
            step, limit = race([ours.random_batch(*job), ours.memory_limit(*job)], effort.rounds)
            rows.append([game, f"{1e9 / step:.0f}", f"{1e9 / limit:.0f}", f"{step / limit:.0%}"])
    print_table(["Game", "ns a step", "ns to write it", "Share of the limit"], rows)


def by_size(effort: Effort) -> None:
    """Time and peak memory for each game of solo 13, by the size of the batch and by decks."""
    cases = [(BATCH, 1), (effort.of(10 * BATCH), 1), (effort.of(100 * BATCH), 1), (BATCH, 4)]
    calls = {1: effort.of(60), 4: effort.of(400)}  # by decks: enough for games to end
    with pinned(1):
        batches = [ours.random_batch("", SOLO, n, calls[decks], decks=decks) for n, decks in cases]
        limits = [ours.memory_limit("", SOLO, n, calls[decks]) for n, decks in cases]
        times = [f"{1e9 / rate:.0f}" for rate in race(batches + limits, effort.rounds)]
    print_table(
        ["Batch", "Decks", "ns a step", "ns to write it", "Peak bytes a game"],
        [
            [f"{size:,}", decks, step, limit, f"{_peak_bytes(size, decks) / size:,.0f}"]
            for (size, decks), step, limit in zip(cases, times, times[len(cases) :], strict=False)
        ],
    )


def by_threads(effort: Effort) -> None:
    """Two threads beside one, at a batch of 8,192, by the wall clock.

    The limit is two batches of half the size, on two threads that never wait for each other.
    """
    rows = []
    with pinned(2), ThreadPoolExecutor(2) as pool:
        for game in ("solo 13", "patience"):
            actions = ours.batch_actions(GAMES[game], 8 * BATCH, effort.of(60))
            pair = [ours.batch(game, GAMES[game], actions, threads=threads) for threads in (1, 2)]
            same = np.array_equal(*(each.run() for each in pair))  # type: ignore[arg-type]
            one, two = race(pair, 3 * effort.rounds, time.perf_counter)
            # In a race of its own, so that its arrays and threads can't disturb the first.
            halves = [
                ours.random_batch(game, GAMES[game], 4 * BATCH, len(actions)) for _ in range(2)
            ]
            apart = Contender(game, 0, 2 * halves[0].steps, partial(_side_by_side, pool, halves))
            alone, limit = race([pair[0], apart], effort.rounds, time.perf_counter)
            ratios = f"{two / one:.2f}", f"{limit / alone:.2f}"
            rows.append([game, f"{one:,.0f}", f"{two:,.0f}", *ratios, same])
    headings = ["Game", "Steps a second, one thread", "Two", "Ratio", "Limit", "Same results"]
    print_table(headings, rows)


def _side_by_side(pool: ThreadPoolExecutor, contenders: list[Contender]) -> None:
    list(pool.map(lambda each: each.run(), contenders))


def _installed(*makers: partial[Contender]) -> list[Contender]:
    """The contenders whose libraries are installed."""
    found = []
    for make in makers:
        try:
            found.append(make())
        except ModuleNotFoundError as error:
            print(f"Left out: {error.name} is missing; install faceup[bench].\n")
    return found


def _peak_bytes(size: int, decks: int) -> int:
    """Of making a batch and stepping it, while the last results are still held."""
    tracemalloc.start()
    env = gymnasium.make_vec(SOLO, size, decks=decks)
    _, info = kept = env.reset(seed=0)
    env.step(info["action_mask"].argmax(axis=1))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    del kept
    return peak
