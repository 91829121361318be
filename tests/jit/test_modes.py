"""Kernels give the same answers compiled, with bounds checked and interpreted."""

import re
import sys
import textwrap

import numpy as np
import pytest
from numba.core.codegen import get_host_cpu_features

from faceup.envs import observe
from faceup.games import new_game
from faceup.games.encoding import _observe_all
from faceup.jit import kernel, put_bits

INTERPRETED, CHECKED = {"NUMBA_DISABLE_JIT": 1}, {"NUMBA_BOUNDSCHECK": 1}

KERNELS = """
    STATE = np.dtype([("cards", np.int8, 4), ("seat", np.int8), ("done", np.bool_)])
    SMALL = np.array([40, -3], np.int8)
    WEIGHTS = np.array([5**9, -1, 7, 1000], np.int32)
    WORDS = np.random.default_rng(0).integers(-(2**63), 2**63, (4, 4, 2))

    @kernel
    def card(state, place):
        return state.cards[place]

    any_card = by_game({STATE: card}.get)

    @kernel
    def first_card(states, place):
        return any_card(states[0], place)

    @kernel
    def integers(states, big):
        state = states[0]
        state.seat = 200
        wide = 1 << state.cards[0], 1 << SMALL[0], 1 << np.uint8(40), state.cards.sum() << 40
        cast = np.uint8(SMALL[1]), np.int8(big), np.int64(np.uint64(-big) >> np.uint64(1))
        flags = (state.seat < 0) + (big > 0) + state.done
        return wide, cast, flags, states.seat[0], big * 77, (big << 30) // 5

    @kernel
    def intrinsics(states, out):
        copy = clone(states[0])
        copy.cards[1] = 3
        add_at(copy.cards, 3, -1)
        assign(states[1], copy)
        take_from_last(copy.cards)
        take_from_last(copy.cards)
        put_bits(out, 0, 5, -6)
        put_levels(out, 5, (copy.cards, states[0].cards), 3)
        put_shares(out, 17, copy.cards, 1 / 3)
        prefetch(out, 10**9)
        lists = common_bits(WORDS, copy.cards, 1, 3), batch_of(copy)[0].cards[1]
        owners = owner_of(copy.cards, 49), owner_of(copy.cards, 50), owner_of(copy.cards, 51)
        weighed = dot((copy.cards, states[0].cards), WEIGHTS)
        return lowest_bit(-8), lowest_bit(0), count_bits(-2), lists, owners, weighed

    @kernel
    def write(out, start):
        put_bits(out, start, 4, 0)

    @kernel
    def copy_card(state, out):
        out[0] = state.cards[0]

    @kernel
    def builtins(states, half):
        state, out = states[0], scratch(1, np.int64)
        copy_card(state, out)
        huge = max(np.uint64(2**63), np.uint64(1))
        whole = min(state.seat, np.uint8(200)), float(huge), int(out[0])
        others = max(half, 0), min(3, state.seat, 1), max((2, 5)), int(-3 * half), int(half > 0)

        def plus_seat(number):
            return number + state.seat

        return whole, others, plus_seat(1)

    @kernel
    def add(sums, weights, scales):
        add_scaled((sums,), sums, weights, (scales,), 0)

    @kernel
    def add_level(sums, weights, starts, levels):
        add_levels(sums, sums, weights, starts, levels, levels, True, 0)

    @kernel
    def cut(array, start, length):
        return len(part(array, start, length))

    states = np.zeros(2, STATE)
    states["cards"][0] = 50, 1, 0, 2
"""
ANSWERS = """
from kernels import *
out = np.zeros(2 * LANES, np.float32)
print(integers(states, 3**39), intrinsics(states, out), first_card(states, 3))
print(builtins(states, 0.5))
print(states.tolist(), out.tolist())
"""


@pytest.fixture(scope="module")
def kernels(shared_site):
    """With a warm cache, which no other mode may use. `answers` are the compiled ones."""
    shared_site.write(kernels=KERNELS)
    shared_site.answers = shared_site.run(ANSWERS)
    return shared_site


@pytest.mark.parametrize("mode", [CHECKED, INTERPRETED], ids=["checked", "interpreted"])
def test_another_mode_gives_the_same_answers_and_raises_out_of_range(kernels, mode):
    script = """
        row, starts = np.zeros(LANES, np.float32), np.zeros(LANES, np.int64)
        first, second = np.eye(2, LANES, dtype=np.float32)
        levels = first.astype(np.uint8)
        for function, fitting, *too_far in [
            (first_card, (states, 3), (states, 4), (states, -5), (states[:0], 0)),
            (write, (row, LANES - 4), (row, LANES - 3), (row, -1)),
            (add, (row, row, first), (row, row[1:], first), (row, row, second)),
            (
                add_level,
                (row, row, starts, levels),
                (row, row, starts, 2 * levels),
                (row, row, starts - 1, levels),
                (row, row, starts[:0], levels),
            ),
            (cut, (row, 1, LANES - 1), (row, 1, LANES), (row, -1, 1)),
        ]:
            function(*fitting)
            for arguments in too_far:
                try:
                    function(*arguments)
                except IndexError:
                    print("raised")
    """
    assert (
        kernels.run(ANSWERS + textwrap.dedent(script), **mode) == kernels.answers + "\nraised" * 12
    )


def test_a_debugger_steps_into_an_interpreted_kernel_even_with_a_warm_cache(kernels):
    script = """
        import io, pdb
        from kernels import *
        commands = io.StringIO("step\\n" * 3 + "p place, state.cards[place]\\ncontinue\\n")
        debugger = pdb.Pdb(stdin=commands, skip=["faceup.jit.*", "numpy.*"], readrc=False)
        debugger.use_rawinput = False
        debugger.runcall(first_card, states, 3)
    """
    session = kernels.run(script, **INTERPRETED)
    assert "-> return state.cards[place]" in session
    assert "(3, 2)" in session


GAMES = """
import gymnasium as gym, numpy as np
import faceup
from faceup.agents import load_opponent
from faceup.games import new_game

for name in ("thirteen", "patience", "quicky"):
    for agent in ("random", "greedy", "heuristic"):
        game, player = new_game(name, seed=1), load_opponent(agent, seed=2)
        while not game.over and len(game.history) < 60:
            game.play(player.choose(game))
        print(game.record(), game.scores)

for name in ("Thirteen", "ThirteenDuel", "Patience", "Quicky"):
    envs = gym.make_vec(f"faceup/{name}-v1", 2, potential="points")  # `last_set` takes hours
    draw = np.random.default_rng(0)
    envs.reset(seed=3)
    for _ in range(60):
        masks = envs.action_masks()
        observations, *outcome, _ = envs.step((draw.random(masks.shape) * masks).argmax(axis=1))
        print(observations.tolist(), *(each.tolist() for each in outcome))
"""


def test_the_games_envs_and_baselines_are_the_same_interpreted(site):
    assert site.run(GAMES, **INTERPRETED).splitlines() == site.run(GAMES).splitlines()


@kernel
def write_bits(out, word):
    put_bits(out[0], 1, 1, word)
    put_bits(out[1], 1, 3, word)
    put_bits(out[2], 1, 12, word)
    put_bits(out[3], 1, 32, word)
    put_bits(out[4], 1, 33, word)
    put_bits(out[5], 1, 46, word)
    put_bits(out[6], 1, 64, word)


def test_bits_of_any_width_reach_their_bytes_and_no_others():
    write_bits(out := np.full((7, 66), 7, np.int8), word := -0x1234_5678_9ABC_DEF1)
    for row, width in zip(out.tolist(), (1, 3, 12, 32, 33, 46, 64), strict=True):
        assert row == [7, *(word >> bit & 1 for bit in range(width)), *[7] * (65 - width)]


@pytest.mark.skipif("+sse4a" not in get_host_cpu_features(), reason="only AMD has it")
def test_the_observation_is_compiled_without_insertq():
    observe(new_game("thirteen"))
    for signature in _observe_all.signatures:  # the machine code is kept only in the cache
        paths = _observe_all._cache._paths(signature, _observe_all.targetctx)
        code = next(path for path in paths if path.exists()).read_bytes()
        assert b"\x7fELF" in code or sys.platform != "linux"
        assert not re.findall(rb"\xf2[\x40-\x4f]?\x0f\x78", code)
