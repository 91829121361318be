"""Playthroughs: all that an env returns, step by step, as text.

A file starts with its case, in TOML. To add one, write that and run `python -m tests.frozen`.

    env, seed, options  what to make and reset
    actions             the moves; without them they are random, and a share `illegal` is illegal
    episodes            of a single env; 1 by default
    num_envs, steps     for a native batch
    watch               PettingZoo agents whose observations are listed even when others move

Each step then lists only the parts that differ from the step before. A slice of the observation,
`obs.NAME`, starts from zeros and lists only the entries that differ: `2,5:8=1` says that entries 2,
5, 6 and 7 are now 1. A mask lists the legal moves, or if it is shorter those that came (+) and
went (-).
"""

import math
import random
import re
import tomllib
from collections import defaultdict
from itertools import chain, zip_longest
from pathlib import Path

import gymnasium as gym
import numpy as np

from faceup.envs import thirteen_v1

FOLDER = Path(__file__).with_name("playthroughs")
NUMBER = re.compile(r"(-?\d+(?:\.\d+)?)")
DECIMALS = 5
TOLERANCE = 1.5 * 10**-DECIMALS  # a float's last bit may differ by processor, and round otherwise


class TriesItsCopy:
    """Its move depends on how chance falls in the copy that it is given."""

    def choose(self, game):
        moves = game.legal_moves()
        game.play("fill" if "fill" in moves else moves[0])
        return moves[len(game.legal_moves()) % len(moves)]


OBJECTS = {"<tries its copy>": TriesItsCopy}


def written(value):
    if isinstance(value, float | np.floating):
        return f"{value:z.{DECIMALS}f}".rstrip("0").rstrip(".")
    if isinstance(value, np.ndarray):
        return " ".join(map(written, value))
    return str(value)


def type_of(value):
    if isinstance(value, np.ndarray):
        return f"{value.dtype}{list(value.shape)}"
    return f"numpy.{value.dtype}" if isinstance(value, np.generic) else type(value).__name__


def leaves(values, prefix=""):
    """The entries of nested dictionaries, by dotted name."""
    for key, value in sorted(values.items()):
        if isinstance(value, dict):
            yield from leaves(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value


def new_entries(before, now):
    places = defaultdict(list)
    for at in np.flatnonzero(~(abs(now - before) < 1e-6)):
        places[written(now[at])].append(at)
    return " ".join(f"{ranges(at)}={value}" for value, at in places.items())


def new_mask(before, now):
    edits = [f"+{move}" for move in now if move not in before]
    edits += [f"-{move}" for move in before if move not in now]
    return ", ".join(edits if len(edits) < len(now) else now) or "(none)"


def ranges(places):
    runs = np.split(places, np.flatnonzero(np.diff(places) > 1) + 1)
    return ",".join(f"{run[0]}:{run[-1] + 1}" if len(run) > 1 else str(run[0]) for run in runs)


class Recorder:
    """Turns what an env returns into named parts, and keeps those that have changed."""

    def __init__(self, env):
        self.slices, self.names = env.observation_slices, env.action_names
        self.last = {}

    def layout(self, observation_space, action_space):
        return {
            "observation_space": str(observation_space),
            "action_space": str(action_space),
            "slices": " ".join(f"{name}={at.start}:{at.stop}" for name, at in self.slices.items()),
        }

    def changes(self, values, types=None):
        """`types` is what the env returned, where `values` has been rearranged."""
        parts = {f"type of {name}": type_of(value) for name, value in leaves(types or values)}
        for name, value in leaves(values):
            if name.endswith(("obs", "observation")):
                short = name.replace("observation", "obs")
                parts |= {f"{short}.{part}": value[at].copy() for part, at in self.slices.items()}
            elif name.endswith("action_mask"):
                legal = [self.names[at] for at in np.flatnonzero(value)]
                parts[name.replace("action_mask", "mask")] = legal
            else:
                parts[name] = written(value)
        gone = [name for name in self.last if name not in parts and "final_obs." not in name]
        changed = dict.fromkeys(gone, "(absent)")
        for name, now in parts.items():
            if isinstance(now, np.ndarray):
                if entries := new_entries(self.last.get(name, 0), now):
                    changed[name] = entries
            elif now != self.last.get(name):
                is_mask = isinstance(now, list)
                changed[name] = new_mask(self.last.get(name, []), now) if is_mask else now
        self.last = parts
        return changed


def chooser(case):
    """A function from a mask to the case's next action."""
    given, chance = iter(case.get("actions", ())), random.Random(case["seed"])

    def choose(mask):
        among = np.flatnonzero(mask)
        if chance.random() < case.get("illegal", 0) or not len(among):
            among = np.flatnonzero(mask == 0)
        return next(given, int(among[int(chance.random() * len(among))]))

    return choose


def options_of(case):
    options = dict(case.get("options", {}))
    if str(options.get("opponent")) in OBJECTS:
        options["opponent"] = OBJECTS[options["opponent"]]()
    return options


def record_of(env):
    return {f"line {n}": line for n, line in enumerate(env.record().splitlines(), 1)}


def named(returned):
    names = ["obs", "reward", "terminated", "truncated"][: len(returned) - 1]
    return dict(zip([*names, "info"], returned, strict=True))


def through_gymnasium(case):
    env, choose = gym.make(case["env"], **options_of(case)), chooser(case)
    recorder, number = Recorder(env.unwrapped), 0
    yield "layout", recorder.layout(env.observation_space, env.action_space)
    now = named(env.reset(seed=case["seed"]))
    yield "reset", recorder.changes(now)
    for _ in range(case.get("episodes", 1)):
        while not (now.get("terminated") or now.get("truncated")):
            action, number = choose(now["info"]["action_mask"]), number + 1
            now = named(env.step(action))
            yield f"step {number}: {recorder.names[action]}", recorder.changes(now)
        yield "record", record_of(env.unwrapped)
        now = named(env.reset())
        yield f"reset after step {number}", recorder.changes(now)


def through_pettingzoo(case):
    env, choose = thirteen_v1.env(**options_of(case)), chooser(case)
    recorder, first = Recorder(env.unwrapped), env.possible_agents[0]
    yield "layout", recorder.layout(env.observation_space(first), env.action_space(first))
    env.reset(seed=case["seed"])
    title = "reset"
    for number, agent in enumerate(env.agent_iter(), 1):
        now = named(env.last())
        seen = now.pop("obs")
        watching = {each: env.observe(each) for each in case.get("watch", ())}
        yield title, recorder.changes(now | seen | watching | {"agent": agent})
        action = None if now["terminated"] else choose(seen["action_mask"])
        env.step(action)
        title = f"step {number}: {'(leaves)' if action is None else recorder.names[action]}"
    yield "record", record_of(env.unwrapped)


def row_of(values, row):
    """One game's share of a batch. Gymnasium marks the rows that have a key under `_key`."""
    return {
        key: row_of(value, row) if isinstance(value, dict) else value[row]
        for key, value in values.items()
        if not key.startswith("_") and (f"_{key}" not in values or values[f"_{key}"][row])
    }


def through_a_batch(case):
    batch, choose = gym.make_vec(case["env"], case["num_envs"], **options_of(case)), chooser(case)
    memory = options_of(case).get("memory", True)
    recorder = Recorder(gym.make(case["env"], memory=memory).unwrapped)
    yield "layout", recorder.layout(batch.observation_space, batch.action_space)

    def changes(now):
        rows = {f"env{row}": row_of(now, row) for row in range(batch.num_envs)}
        return recorder.changes(rows, types=now)

    now = named(batch.reset(seed=case["seed"]))
    yield "reset", changes(now)
    for number in range(1, case["steps"] + 1):
        actions = [choose(mask) for mask in now["info"]["action_mask"]]
        now = named(batch.step(np.array(actions)))
        yield f"step {number}: {' | '.join(recorder.names[at] for at in actions)}", changes(now)


def play(case):
    """Yield each step's title and parts."""
    if case["env"] == "thirteen_v1":
        return through_pettingzoo(case)
    return through_a_batch(case) if "num_envs" in case else through_gymnasium(case)


def paths():
    return sorted(FOLDER.glob("*.txt"))


def read(path):
    """A file's case, and its steps as `play` yields them."""
    head, *blocks = path.read_text().split("\n> ")
    steps = []
    for block in blocks:
        title, *lines = block.splitlines()
        steps.append((title, dict(line.strip().split(": ", 1) for line in lines)))
    return tomllib.loads(head), steps


def write():
    for path in paths():
        head = path.read_text().split("\n> ")[0].strip()
        lines = [head, ""]
        for title, parts in play(tomllib.loads(head)):
            lines += [f"> {title}", *(f" {name}: {text}" for name, text in parts.items())]
        path.write_text("\n".join(lines) + "\n")


def alike(one, other):
    pieces = zip_longest(NUMBER.split(one), NUMBER.split(other), fillvalue="nan")
    return all(
        math.isclose(float(a), float(b), abs_tol=TOLERANCE) if place % 2 else a == b
        for place, (a, b) in enumerate(pieces)
    )


def drift(recorded, played):
    """How the first step that differs does so, or None."""
    for (title, then), (reached, now) in zip_longest(recorded, played, fillvalue=("the end", {})):
        if title != reached:
            return f"expected {title}, but came to {reached}"
        lines = []
        for name in dict.fromkeys(chain(then, now)):
            before, after = then.get(name, "(unchanged)"), now.get(name, "(unchanged)")
            if not alike(before, after):
                lines.append(f"  {name}\n    recorded: {before}\n    now:      {after}")
        if lines:
            return "\n".join([f"drift at {title}", *lines])
    return None
