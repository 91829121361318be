"""Other libraries' card games as contenders, each by its fastest path.

They come with the `bench` extra, so each is imported only when it is asked for.
"""

import importlib
import random
from typing import Any

import numpy as np

from benchmarks.measure import Contender
from benchmarks.ours import random_legal


def _solitaire() -> tuple[Any, Any]:
    """OpenSpiel's game, and the buffer that it writes observations into."""
    game = importlib.import_module("pyspiel").load_game("solitaire")
    return game, importlib.import_module("open_spiel.python.observation").make_observation(game)


def open_spiel(steps: int) -> Contender:
    """Its cards are drawn beforehand, and it gives a list of legal actions in place of a mask."""
    game, observation = _solitaire()
    rng, games, decisions = random.Random(0), [], 0
    while decisions < steps:
        state, actions = game.new_initial_state(), []
        while not state.is_terminal():
            decisions += not state.is_chance_node()
            action = rng.choice(state.legal_actions())
            state.apply_action(action)
            actions.append((action, not state.is_chance_node()))
        games.append(actions)

    def run() -> None:
        for actions in games:
            state = game.new_initial_state()
            for action, ends_step in actions:
                state.apply_action(action)
                if ends_step:
                    observation.set_from(state, 0)
                    state.legal_actions()

    return Contender("OpenSpiel solitaire", observation.tensor.size, decisions, run)


def open_spiel_child(steps: int) -> Contender:
    """A search's step: `child`, and then the observation and the legal actions."""
    game, observation = _solitaire()
    rng, state, moves = random.Random(0), game.new_initial_state(), list[Any]()
    while len(moves) < steps:
        state = game.new_initial_state() if state.is_terminal() else state
        action = rng.choice(state.legal_actions())
        if not state.is_chance_node():
            moves.append((state, action))
        state = state.child(action)

    def run() -> None:
        for parent, action in moves:
            observation.set_from(child := parent.child(action), 0)
            child.legal_actions()

    return Contender("OpenSpiel solitaire, `child`", observation.tensor.size, steps, run)


def pgx_step(size: int, calls: int) -> Contender:
    """A search's step: gather some states, and `step`, which observes. All is one compiled call."""
    jax, env = importlib.import_module("jax"), importlib.import_module("pgx").make("leduc_holdem")
    keys, rng = jax.random.split(jax.random.PRNGKey(0), 16 * size), np.random.default_rng(0)
    nodes = jax.jit(jax.vmap(env.init))(keys)
    rows = [rng.integers(len(keys), size=size) for _ in range(calls)]
    masks = np.asarray(nodes.legal_action_mask)
    moves = jax.device_put([(each, random_legal(masks[each], rng)) for each in rows])

    def gather_and_step(nodes: Any, parents: Any, actions: Any) -> Any:
        gathered = jax.tree.map(lambda field: field[parents], nodes)
        return jax.vmap(env.step)(gathered, actions, keys[:size])

    expand = jax.jit(gather_and_step)

    def run() -> None:
        for parents, actions in moves:
            children = expand(nodes, parents, actions)
        jax.block_until_ready(children)

    return Contender("Pgx Leduc, `step`", nodes.observation[0].size, size * calls, run)


def pgx(size: int, calls: int) -> Contender:
    """Compiled and vectorized with its own auto-reset, and waited for only at the end."""
    jax, env = importlib.import_module("jax"), importlib.import_module("pgx").make("leduc_holdem")
    auto_reset = importlib.import_module("pgx.experimental").auto_reset
    start, step = jax.jit(jax.vmap(env.init)), jax.jit(jax.vmap(auto_reset(env.step, env.init)))
    first, *keys = jax.random.split(jax.random.PRNGKey(0), (calls + 1, size))
    state, rng, actions = start(first), np.random.default_rng(0), []
    for key in keys:
        actions.append(jax.numpy.asarray(random_legal(np.asarray(state.legal_action_mask), rng)))
        state = step(state, actions[-1], key)

    def run() -> None:
        state = start(first)
        for action, key in zip(actions, keys, strict=True):
            state = step(state, action, key)
        jax.block_until_ready(state)

    return Contender(f"Pgx Leduc, batch of {size:,}", state.observation[0].size, size * calls, run)


def envpool(name: str, env_id: str, size: int, calls: int, runs: int) -> Contender:
    """Its synchronous batch, with one worker thread. A call that only deals again is no step.

    It can't be seeded again, so a pool is made beforehand for each of so many `runs`.
    """
    make = importlib.import_module("envpool").make_gymnasium
    env, *pools = (make(env_id, num_envs=size, num_threads=1, seed=0) for _ in range(runs + 1))
    (observations, info), rng = env.reset(), np.random.default_rng(0)
    actions, steps, over = [], 0, np.zeros(size, np.bool_)
    for _ in range(calls):
        masks = info.get("legal_action_mask", np.ones((size, env.action_space.n), np.bool_))
        actions.append(random_legal(masks, rng).astype(np.int32))
        steps += size - int(over.sum())
        _, _, over, _, info = env.step(actions[-1])
    unused = iter(pools)

    def run() -> None:
        (pool := next(unused)).reset()
        for each in actions:
            pool.step(each)

    return Contender(f"EnvPool {name}, batch of {size:,}", observations[0].size, steps, run)


def rlcard(steps: int) -> Contender:
    env, actions = importlib.import_module("rlcard").make("uno"), []

    def play(choose: Any) -> Any:
        env.seed(0)
        state, _ = env.reset()
        for number in range(steps):
            state, _ = env.step(choose(number, state))
            if env.is_over():
                state, _ = env.reset()
        return state

    def choose_and_record(_: int, state: Any) -> Any:
        actions.append(rng.choice(list(state["legal_actions"])))
        return actions[-1]

    rng = random.Random(0)
    floats = play(choose_and_record)["obs"].size
    return Contender("RLCard uno", floats, steps, lambda: play(lambda number, _: actions[number]))


def pettingzoo(steps: int) -> Contender:
    """Without its wrappers."""
    env = importlib.import_module("pettingzoo.classic.rlcard_envs.texas_holdem").raw_env()
    games: list[list[int]] = []
    rng, decisions = np.random.default_rng(0), 0
    while decisions < steps:
        env.reset(seed=len(games))
        games.append(actions := [])
        while not any(env.terminations.values()):
            seen = env.observe(env.agent_selection)
            actions.append(int(random_legal(seen["action_mask"], rng)))
            env.step(actions[-1])
        decisions += len(actions)

    def run() -> None:
        for seed, actions in enumerate(games):
            env.reset(seed=seed)
            for action in actions:
                env.observe(env.agent_selection)
                env.step(action)

    return Contender("PettingZoo hold'em", seen["observation"].size, decisions, run)
