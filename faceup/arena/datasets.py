"""An agent's games as arrays, for imitation and offline learning."""

from contextlib import closing, suppress
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from faceup.agents import Policy
from faceup.agents.asking import AGENTS, seeds_at
from faceup.agents.loader import AgentLike
from faceup.agents.runner import MoveLog
from faceup.arena.deals import Variant, in_shards
from faceup.arena.entrants import Entrant, line_up
from faceup.arena.executor import Executor, map_shards
from faceup.arena.matches import play_deals, repeats
from faceup.envs.core.episodes import NO_ENTRY, entry_at, lookup_index, reward
from faceup.envs.core.options import EnvOptions
from faceup.errors import OpponentError, OptionError
from faceup.games import game_at
from faceup.games.encoding import Mask, observe_states
from faceup.games.rng import checked_seed, derive
from faceup.games.state import Array
from faceup.jit import kernel
from faceup.values import true_or_false, whole_number

FORMAT_VERSION = 1
MAX_GAMES = 1_000_000
_CGROUPS, _OWN_CGROUPS = Path("/sys/fs/cgroup"), Path("/proc/self/cgroup")

Arrays = dict[str, np.ndarray]


def dataset(
    game: str,
    agent: AgentLike,
    vs: AgentLike | None = None,
    *,
    games: int = 1000,
    seed: int = 0,
    reward: str = "shaped",
    memory: bool = True,
    mask: Mask = "useful",
    values: bool = True,
    workers: int | Executor | None = 1,
    **rules: Any,
) -> Arrays:
    """Play training deals, never held-out ones, and keep each of an agent's moves as a row.

    An episode is one seat's moves in one game, as a duel env would give them, and its rows are
    together. A seat that never moves has none.

    Args:
        game: The game's name.
        agent: As `evaluate` takes one. It plays every seat, and every seat is kept.
        vs: Another agent, for all the seats but one. The agent's seat then varies by the game.
        games: How many to play. If they would not fit in memory, that is said at the start.
        seed: Decides the deals.
        reward: `"shaped"`, `"win"` or `"score"`, as in the `-v1` envs.
        memory: As in the envs.
        mask: As in the envs. A row's mask also has the move that was made, useful or not.
        values: Whether to keep each move's value, if the agent has them. A search pays twice.
        workers: A number of processes, None for one a core, or an open `Executor`.
        **rules: As in `evaluate`.

    Returns:
        `observations`, `action_masks`, `actions`, `rewards`, `terminations`, `games` (the game's
        number) and `seats`; `values`, which are NaN for illegal moves, if there are any; and
        `action_names` and `format_version`.
    """
    variant, agents = line_up(game, [agent] if vs is None else [agent, vs], rules)
    memory, values = true_or_false("memory", memory), true_or_false("values", values)
    env = EnvOptions(variant.game, reward, memory=memory, mask=mask, **variant.rules)
    if vs is not None and variant.players == 1:
        raise OptionError(f"{variant} is played alone; leave out `vs=`")
    numbers = range(whole_number("games", games, 1, MAX_GAMES))
    for each in agents:
        repeats(variant, each, len(numbers))
    shards = in_shards(numbers, large=any(each.batched for each in agents))
    play = partial(_play_shard, variant, agents, env, checked_seed(seed), values)
    with closing(map_shards(workers, play, shards, agents[0].name)) as results:
        parts = next(results)
        _require_memory(parts, len(shards[0]), len(numbers))
        parts += [part for shard in results for part in shard]
    if not parts:
        raise OptionError(f"{agents[0].name} had no move in {games} games; play more")
    order = np.argsort(np.concatenate([part["games"] for part in parts]), kind="stable")
    arrays = {key: np.concatenate([part.pop(key) for part in parts])[order] for key in [*parts[0]]}
    return arrays | {
        "action_names": np.array(env.moves),
        "format_version": np.array(FORMAT_VERSION),
    }


def _require_memory(parts: list[Arrays], played: int, games: int) -> None:
    """Refuse if all the games, going by those played, would not fit while they are joined."""
    bytes_a_game = 2 * sum(array.nbytes for part in parts for array in part.values()) / played
    if bytes_a_game * games > (free := _free_memory()):
        raise OptionError(
            f"{games:,} games would need {bytes_a_game * games / 1e9:.1f} GB of memory, and "
            f"{free / 1e9:.1f} GB are free; play up to {int(free / bytes_a_game):,} at a time, "
            "each with another `seed=`"
        )


def _free_memory() -> int:
    """The machine's, or what a container's or a batch job's limit leaves this process."""
    import psutil  # only this needs it, and every worker imports this module

    free: list[int] = [psutil.virtual_memory().available]
    for line in _OWN_CGROUPS.read_text().splitlines() if _OWN_CGROUPS.exists() else ():
        _, controller, own = line.split(":", 2)  # version 2 names no controller
        name = "memory.limit_in_bytes" if controller else "memory.max"
        for group in Path(own[1:]), *Path(own[1:]).parents:
            with suppress(OSError, ValueError):  # it has no limit
                limit = int((_CGROUPS / controller / group / name).read_text())
                free.append(max(0, limit - psutil.Process().memory_info().rss))
    return min(free)


def _play_shard(
    variant: Variant, agents: list[Entrant], env: EnvOptions, seed: int, values: bool, shard: range
) -> list[Arrays]:
    """Against another agent, game n has the agent in seat n, counting round the table."""
    parts, players = [], variant.players
    for own in range(players) if len(agents) > 1 else [None]:  # None is every seat
        games = np.array([number for number in shard if own in (None, number % players)], np.int64)
        if not len(games):
            continue
        deals, log = [derive(seed, number) for number in games], MoveLog()
        seats = [agents[0 if own in (None, at) else 1].seated(variant) for at in range(players)]
        finals, _ = play_deals(variant.blank(), seats, deals, watch=log)
        rows, states, actions = log.columns()
        kept = np.lexsort((states["seat"], rows))
        if not len(kept := kept if own is None else kept[states["seat"][kept] == own]):
            continue
        rows, states, actions = rows[kept], states[kept], actions[kept]
        rewards, last = np.empty(len(kept), np.float32), np.empty(len(kept), np.bool_)
        _reward_all(states, rows, finals, env.episodes(1), env.lookup, rewards, last)
        observations, masks = observe_states(states, bool(env.view.memory), mask=env.view.mask)
        masks[np.arange(len(kept)), actions] = True  # or imitating it would have an infinite loss
        part = {"observations": observations, "action_masks": masks, "actions": actions}
        part |= {"rewards": rewards, "terminations": last}
        part |= {"games": games[rows], "seats": states["seat"].astype(np.int64)}
        if values and (policy := seats[own or 0].policy):
            part |= _values(policy, states, [deals[row] for row in rows])
        parts.append(part)
    return parts


def _values(policy: Policy, states: np.ndarray, deals: list[int]) -> Arrays:
    values = np.full((len(states), len(game_at(states[0]).MOVES)), np.nan, np.float32)
    for row, (game, deal) in enumerate(zip(map(game_at, states), deals, strict=True)):
        _, seed = seeds_at(derive(AGENTS, deal), game.state["moves"])  # that of its choice
        try:
            values[row, game.legal_actions()] = [each.value for each in policy.advise(game, seed)]
        except OpponentError:
            return {}  # it values no moves
    return {"values": values}


@kernel
def _reward_all(
    states: Array,
    rows: Array,
    finals: Array,
    episodes: Array,
    lookup: Array,
    rewards: Array,
    last: Array,
) -> None:
    """Each move's reward is due when its seat next moves, or else when the game ends."""
    episode = episodes[0]
    for place, state in enumerate(states):
        after = min(place + 1, len(states) - 1)
        last[place] = (
            after == place or rows[after] != rows[place] or states[after].seat != state.seat
        )
        if last[place]:
            final = finals[rows[place]]
            rewards[place] = reward(final, episode, state.seat, episode, True, NO_ENTRY)
            episode.rewarded = 0
        else:
            entry = entry_at(lookup, lookup_index(states[after], lookup))
            rewards[place] = reward(states[after], episode, state.seat, episode, False, entry)
