"""Test vectors: positions with all that an opponent works out in each, for checking a port."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

import numpy as np

from faceup.agents.base import PolicyAgent, RecurrentPolicy, as_batch
from faceup.agents.features import describe_states
from faceup.agents.loader import load_opponent
from faceup.agents.onnx_opponent import OnnxFile
from faceup.agents.opponent_file import OpponentFile, features_of
from faceup.agents.policy_network import NetworkPolicy
from faceup.agents.value_network import AfterstatePolicy
from faceup.games import Game, GameArray, from_position, new_game
from faceup.games.encoding import observe_states

FORMAT, FORMAT_VERSION = "faceup-vectors", 1
CASES, MOST_GAMES, SPACING = 60, 60, 7
DIGITS = 7  # as many as a 32-bit float has


def vectors(agent: PolicyAgent, file: OpponentFile | OnnxFile, like: Game) -> dict[str, Any]:
    """The vectors of an `agent` whose network is `file`, in games `like` this one."""
    games, features = _varied_positions(like), features_of(file)
    return {
        "format": FORMAT,
        "format_version": FORMAT_VERSION,
        "game": like.name,
        "kind": "onnx" if isinstance(file, OnnxFile) else file.architecture["kind"],
        "moves": like.MOVES,
        "features_version": features.VERSION,
        "feature_levels": features.FEATURES,
        "observation_slices": {
            name: [at.start, at.stop] for name, at in like.spec.load("observation").SLICES.items()
        },
        **({"playthrough": _playthrough(agent, like)} if isinstance(file, OnnxFile) else {}),
        "cases": [case(agent, file, game, seed) for seed, game in enumerate(games)],
    }


def case(
    agent: PolicyAgent, file: OpponentFile | OnnxFile, game: Game, seed: int
) -> dict[str, Any]:
    """One position. Its `move` is the agent's first after this `seed`, unless it has a memory."""
    position = game.position()
    game = from_position(position, seed)  # so that a case follows from its position alone
    (observation,), _ = observe_states(game.states, memory=True)
    actions = game.legal_actions()
    after = GameArray([game] * len(actions)).afterstates(actions)
    levels = describe_states(as_batch(after), features_of(file)).tolist()
    values = None if isinstance(file, OnnxFile) else _rounded(_values(file, game, observation))
    agent.reseed(seed)
    return {
        "position": position,
        "legal_moves": game.legal_moves(),
        "features": [None if over else row for row, over in zip(levels, after.over, strict=True)],
        "observation": _rounded(observation.tolist()),
        "values": values,
        "seed": seed,
        "move": None if isinstance(agent.policy(game), RecurrentPolicy) else agent.choose(game),
    }


def _playthrough(agent: PolicyAgent, like: Game) -> list[dict[str, Any]]:
    """A game with the agent in every seat. No single case shows what it remembers."""
    game, steps = new_game(like.name, seed=0, **like.rules), []
    while not game.over:
        move = agent.choose(game)
        steps.append({"position": game.position(), "move": move})
        game.play(move)
    return steps


def _values(file: OpponentFile, game: Game, observation: np.ndarray) -> list[float]:
    policy = file.policy(game)
    if isinstance(policy, AfterstatePolicy):
        return [advice.value for advice in policy.ratings(game)]
    if not isinstance(policy, NetworkPolicy):  # it searches
        return [advice.value for advice in policy.advise(game, 0)]
    logits = policy.logits(observation)[game.legal_actions()].astype(np.float64)
    odds = np.exp(logits - logits.max())
    return list(map(float, odds / odds.sum()))


def _rounded(numbers: list[float]) -> list[float]:
    return [int(n) if n.is_integer() else float(f"{n:.{DIGITS}g}") for n in numbers]


def _varied_positions(like: Game) -> list[Game]:
    """Positions of random games: some with each rare kind of move, and a spread of the rest."""
    seen: Counter[str] = Counter()
    rare: list[Game] = []
    others: list[Game] = []
    for number, game in enumerate(_random_positions(like)):
        kinds = {move.split()[0] for move in game.legal_moves() if move[0].islower()}
        if any(seen[kind] < 3 for kind in kinds):
            seen.update(kinds)
            rare.append(game.copy())
        elif number % SPACING == 0 and len(others) < CASES:
            others.append(game.copy())
    return (rare + others)[:CASES]


def _random_positions(like: Game) -> Iterator[Game]:
    player = load_opponent("random", 0)
    for seed in range(MOST_GAMES):
        game = new_game(like.name, seed=seed, **like.rules)
        while not game.over:
            yield game
            game.play(player.choose(game))
