"""The disk cache of kernels, tried in new processes on tiny packages."""

import random

import pytest

from faceup.agents.features import chosen_version
from faceup.warming import warm_up

SHOW = "def show(k, *args): print(k(*args), 'cached' if k.stats.cache_hits else 'new')\n"
WORTH = SHOW + "from rule import worth; show(worth)"


@pytest.fixture
def rule(site):
    site.write(rule="POINTS = 130\n@kernel\ndef worth(): return POINTS")
    return site


# A module's imports, and a kernel's body that returns the constant in a third file.
READERS = [
    ("from shop.prices import PRICE", "return PRICE"),
    ("from shop.prices import PRICE as cost", "return cost"),
    ("from shop.prices import *", "return PRICES[1]"),
    ("from shop import prices", "return prices.PRICE"),
    ("from shop import prices", "held = prices; return held.PRICE"),
    ("from shop import prices", "return (lambda: prices.PRICE)()"),
    ("import shop.prices", "return shop.prices.SALE.price"),
    ("import shop.prices", "return shop.prices.Tag.PRICE.value"),
    ("import shop.till", "return shop.till.charge()"),
    ("from shop.till import plain", "return plain()"),
    ("from shop.till import enclosed", "return enclosed()"),
    ("from shop.till import by_default", "return by_default()"),
    ("import shop", "return shop.lazy()"),
]


def test_an_edit_in_another_package_reaches_its_callers_however_they_import_it(site):
    site.write(
        shop__="""
            def __getattr__(name):
                if name != "lazy":
                    raise AttributeError(name)
                from .till import charge
                return charge
        """,
        shop__prices="""
            import collections, enum
            PRICE = 130
            PRICES = np.array([0, PRICE])
            SALE = collections.namedtuple("Sale", "price")(PRICE)
            class Tag(enum.Enum): PRICE = PRICE
        """,
        shop__till="""
            import numba
            from .prices import PRICE
            @kernel
            def charge(): return PRICE
            @numba.njit
            def plain(): return PRICE
            @kernel
            def by_default(price=PRICE): return price
            enclosed = (lambda price: kernel(lambda: price))(PRICE)
        """,
        **{
            f"buyer{number}": f"{imports}\n@kernel\ndef pay(): {body}"
            for number, (imports, body) in enumerate(READERS)
        },
    )
    script = SHOW + f"for n in range({len(READERS)}): show(__import__(f'buyer{{n}}').pay)"
    assert site.run(script).splitlines() == ["130 new"] * len(READERS)
    entries = sorted(site.folder.glob("__pycache__/*"))
    assert site.run_afresh(script).splitlines() == ["130 cached"] * len(READERS)
    site.edit("shop/prices.py", "130", "150")
    assert site.run(script).splitlines() == ["150 new"] * len(READERS)
    assert sorted(site.folder.glob("__pycache__/*")) == entries, "stale entries are replaced"


@pytest.fixture
def games(site):
    """A kernel for every game, and two games that it finds only when it meets them."""
    game = """
        STATE = np.dtype([("{name}", np.int64)])
        @kernel
        def bonus(): return {bonus}
        @kernel
        def score(state): return state.{name} + bonus()
    """
    site.write(
        shared="""
            import importlib
            score = by_game(lambda dtype: importlib.import_module(dtype.names[0]).score)
            by_default = by_game(lambda dtype: score)
            @kernel
            def first(states): return by_default(states[0])
            @kernel
            def total(states, notes): return first(states) + notes[0].extra
            def arguments(name):
                return np.zeros(1, [(name, np.int64)]), np.zeros(1, [("extra", np.int64)])
        """,
        nim=game.format(name="nim", bonus=1),
        hex=game.format(name="hex", bonus=2),
    )
    return lambda *names: site.run(
        f"{SHOW}import shared\nfor name in {names}: show(shared.total, *shared.arguments(name))"
    )


def test_an_edit_to_a_game_reaches_shared_kernels_and_spares_other_games(site, games):
    assert games("nim", "hex") == "1 new\n2 new"
    site.edit("nim.py", "return 1", "return 7")
    assert games("nim", "hex") == "7 new\n2 cached"


def test_an_edit_reaches_a_kernel_that_is_given_a_nested_state_or_a_kernel(site, games):
    site.write(
        outer="""
            from shared import score
            @kernel
            def nested(rows): return score(rows[0].state)
            @kernel
            def apply(function): return function()
        """
    )
    script = f"""{SHOW}
import numpy as np, nim, outer
show(outer.nested, np.zeros(1, [("state", nim.STATE)]))
show(outer.apply, nim.bonus)
print(outer.apply(outer.kernel(lambda: 3)))
"""
    assert site.run(script) == "1 new\n1 new\n3"
    assert site.run(script) == "1 cached\n1 cached\n3"
    site.edit("nim.py", "return 1", "return 7")
    assert site.run(script) == "7 new\n7 new\n3"


def test_games_cached_by_two_processes_do_not_share_code_in_a_third(site, games):
    assert (games("nim"), games("hex")) == ("1 new", "2 new")
    site.write(
        both="from shared import total\n@kernel\ndef both(a, b): return total(*a), total(*b)"
    )
    script = "import both, shared; print(both.both(*map(shared.arguments, ['nim', 'hex'])))"
    assert site.run(script) == "(1, 2)"


def test_reordering_a_named_tuple_reaches_the_kernels_that_are_given_one(site):
    site.write(
        pair="import collections\nPair = collections.namedtuple('Pair', 'low high')",
        rule="@kernel\ndef low(pair): return pair.low",
    )
    script = SHOW + "import pair, rule; show(rule.low, pair.Pair(low=1, high=2))"
    assert site.run(script) == "1 new"
    site.edit("pair.py", "low high", "high low")
    assert site.run(script) == "1 new"


def test_a_constant_changed_while_running_does_not_reach_later_runs(site):
    site.write(rule="POINTS = 130\n@kernel\ndef worth(times): return POINTS * times")
    site.run("import rule; rule.worth(1); rule.POINTS = 150; rule.worth(1.0)")
    assert site.run(SHOW + "import rule; show(rule.worth, 1.0)") == "130.0 new"


def test_a_damaged_entry_is_compiled_again(rule):
    rule.run(WORTH)
    (entry,) = rule.folder.glob("__pycache__/*")
    sound, draw = entry.read_bytes(), random.Random(0)
    damaged = [b""]
    for at in [0, *draw.sample(range(len(sound)), 5)]:
        flipped = bytes([sound[at] ^ 1 << draw.randrange(8)])
        damaged.append(sound[:at] + flipped + sound[at + 1 :])
        damaged.append((sound[:at] + bytes(4096) + sound[at + 4096 :])[: len(sound)])
        damaged.append(sound[:at])
    (rule.folder / "damaged").write_text(repr(damaged))
    script = f"""{SHOW}
import importlib, pathlib, rule
for data in eval(pathlib.Path("damaged").read_text()):
    pathlib.Path({str(entry)!r}).write_bytes(data)
    show(importlib.reload(rule).worth)
show(importlib.reload(rule).worth)
"""
    assert rule.run(script).splitlines() == ["130 new"] * len(damaged) + ["130 cached"]


def test_a_read_only_install_caches_for_the_user(rule):
    (rule.folder / "__pycache__").touch()  # permissions would not stop root; a file in the way does
    home = {"HOME": rule.folder, "XDG_CACHE_HOME": rule.folder / ".cache"}
    assert [rule.run(WORTH, **home) for _ in range(2)] == ["130 new", "130 cached"]


def test_a_warm_cache_that_cannot_be_written_is_used(rule):
    rule.run(WORTH)
    # Permissions would not stop root, so every way of opening a file to write is refused.
    read_only = """
import os, sys
def refuse(event, arguments):
    if event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR) and "pycache" in str(arguments):
        raise PermissionError(13, "Permission denied")
sys.addaudithook(refuse)
"""
    assert rule.run(read_only + WORTH, XDG_CACHE_HOME=rule.folder / "user") == "130 cached"


def test_with_nowhere_to_write_kernels_still_run(rule):
    (blocked := rule.folder / "__pycache__").touch()
    assert rule.run(WORTH, HOME=blocked, XDG_CACHE_HOME=blocked) == "130 new"


def test_numba_is_left_as_it_was(rule):
    script = """
        from numba.core import bytecode, types
        hooks = lambda: (types.Record.mangling_args, bytecode.FunctionIdentity._unique_ids)
        before = hooks()
        import rule
        print(rule.worth(), hooks() == before)
    """
    assert rule.run_afresh(script) == "130 True"


def test_compiling_is_announced_once_and_a_warm_start_is_silent(site):
    site.write(rule="@kernel\ndef one(): return 1\n@kernel\ndef two(): return one() + one()")
    script = "import sys; sys.stderr = sys.stdout; import rule; rule.one(); rule.two()"
    assert site.run(script) == "Compiling on first use. Later runs start at once."
    assert site.run(script) == ""


def test_warmup_leaves_nothing_to_compile_for_a_game(site):
    cache = {"NUMBA_CACHE_DIR": site.folder / "cache", "FACEUP_GAMES": "tests.nim.game"}
    warm = "from faceup.cli import main; main(['warmup', 'nim', '--workers', '1'])"
    assert site.run(warm, **cache).endswith("Ready.")
    use = """
        import sys; sys.stderr = sys.stdout
        import tests.nim.game
        from faceup.arena import evaluate
        from faceup.envs import DuelBatch, DuelEnv
        for env in DuelEnv("nim", "random"), DuelBatch("nim", "random", num_envs=9, threads=2):
            env.step(env.reset()[1]["action_mask"].argmax(-1))
        print(evaluate("nim", "random", "random", games=8).games)
    """
    assert site.run(use, **cache) == "8"


def test_warmup_covers_both_versions_of_the_features():
    class Listing:
        def as_finished(self, job, tasks):
            return enumerate(tasks)

    games = {repr(variant): variant.deal(0) for variant, _ in warm_up(["13"], Listing())}
    assert [chosen_version("", True, [game]) for game in games.values()] == [2, 1]
