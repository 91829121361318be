"""Gumbel AlphaZero for a game with chance, in plain torch on `GameArray`.

    python examples/alphazero.py                    # the duel of 13, for ten minutes
    python examples/alphazero.py --game patience

The search is that of Danihelka and others, "Policy improvement by planning with Gumbel", with
a tree for each game of a batch. A move that turns a card gets no lasting child: each visit draws
the cards anew, so its value tends to the mean over them and the search never learns the true deck.
Every value in a tree is the first seat's result, from 0 to 1.
"""

import argparse
import itertools
import time
from typing import Any

import numpy as np
import torch
from torch import nn
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy

from faceup.agents import BatchAgent, Policy, PolicyAgent
from faceup.arena import evaluate
from faceup.envs import observe
from faceup.games import GameArray

RULES: dict[str, dict[str, Any]] = {"thirteen": {"players": 2}, "patience": {"hard": True}}
GAMES, ROLLOUT = 512, 16  # played side by side, and their moves between updates
# Sequential halving: in each phase, how many moves are still tried, and the visits that they share.
IN_TRAINING, IN_PLAY = ((4, 4), (2, 4)), ((8, 32), (4, 32), (2, 32))
VALUE_SCALE = 15  # logits for a whole win
HIDDEN, BATCH, LEARNING_RATE, LAMBDA = (384, 384, 256), 2048, 0.02, 0.5
ILLEGAL = -1e9

rng = np.random.default_rng(0)


class Network(nn.Sequential):
    """From an observation to a logit for each move, and last the logit of the mover's result."""

    seconds = 0.0  # spent in running and training it

    def __init__(self, inputs: int, moves: int) -> None:
        super().__init__()
        for sizes in itertools.pairwise([inputs, *HIDDEN]):
            self.extend([nn.Linear(*sizes), nn.ReLU(inplace=True)])
        self.append(nn.Linear(HIDDEN[-1], moves + 1))
        self.moves = moves

    @torch.no_grad()
    def predict(self, observations: np.ndarray, masks: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The masked logits, and the mover's expected result."""
        began = time.perf_counter()
        outputs = self(torch.from_numpy(observations))
        self.seconds += time.perf_counter() - began
        return np.where(masks, outputs[:, :-1].numpy(), ILLEGAL), outputs[:, -1].sigmoid().numpy()


def new_seed() -> int:
    return int(rng.integers(2**61))  # the deals for evaluation start at 2**62


def for_seat(seats: np.ndarray, values: np.ndarray) -> np.ndarray:
    """The first seat's values as these seats', or theirs as the first seat's."""
    return np.where(seats == 0, values, 1 - values)


def softmax(logits: np.ndarray) -> np.ndarray:
    return torch.from_numpy(logits).softmax(dim=1).numpy()


class Trees:
    """The nodes of all the trees, numbered as they are added. The roots come first."""

    def __init__(self, roots: GameArray, network: Network, simulations: int) -> None:
        self.roots, self.network, self.count = roots, network, 0
        nodes, moves = len(roots) * (1 + simulations), network.moves
        self.seat, self.value = np.zeros(nodes, int), np.zeros(nodes, np.float32)
        self.logits, self.visits, self.totals = np.zeros((3, nodes, moves), np.float32)
        self.child = np.zeros((nodes, moves), np.int32)  # 0 for none, since a root is no child
        self.add(roots)

    def add(self, games: GameArray) -> np.ndarray:
        nodes, self.count = self.count + np.arange(len(games)), self.count + len(games)
        self.logits[nodes], values = self.network.predict(*observe(games))
        self.value[nodes] = np.where(games.over, games.results[:, 0], for_seat(games.seat, values))
        self.seat[nodes] = games.seat
        return nodes

    def move_values(self, nodes: np.ndarray) -> np.ndarray:
        """Each move's mean value to its mover. One with no visit is taken to be average."""
        visits, totals = self.visits[nodes], self.totals[nodes]
        average = (self.value[nodes] + totals.sum(axis=1)) / (1 + visits.sum(axis=1))
        means = np.where(visits > 0, totals / np.maximum(visits, 1), average[:, None])
        return for_seat(self.seat[nodes, None], means)

    def improved_logits(self, nodes: np.ndarray) -> np.ndarray:
        return np.asarray(self.logits[nodes] + VALUE_SCALE * self.move_values(nodes))

    def select(self, nodes: np.ndarray) -> np.ndarray:
        """Below the root: the move whose share of the visits lags most behind its probability."""
        visits = self.visits[nodes]
        lag = softmax(self.improved_logits(nodes)) - visits / (1 + visits.sum(axis=1)[:, None])
        return np.asarray(np.where(self.logits[nodes] > ILLEGAL, lag, -1).argmax(axis=1))

    def simulate(self, actions: np.ndarray) -> None:
        """Go down each tree to a move with no child, value what follows it, and back that up."""
        games = self.roots.sample(new_seed())
        trees = nodes = np.arange(len(games))
        path, leaves, last_moves = [], [], []
        while len(games):
            path.append((trees, nodes, actions))
            by_chance = games.afterstates(actions).pending
            games = games.play(actions)
            children = self.child[nodes, actions]
            at_leaf = children == 0
            leaves.append(games[at_leaf])
            last_moves.append(np.stack([trees, nodes, actions, by_chance | games.over])[:, at_leaf])
            games, trees, nodes = games[~at_leaf], trees[~at_leaf], children[~at_leaf]
            actions = self.select(nodes)
        added = self.add(GameArray(leaves))
        trees, parents, actions, childless = np.concatenate(last_moves, axis=1)
        self.child[parents, actions] = np.where(childless, 0, added)
        values = self.value[added[np.argsort(trees)]]  # each tree's leaf, in the trees' order
        for trees, nodes, actions in path:
            self.visits[nodes, actions] += 1
            self.totals[nodes, actions] += values[trees]


def search(games: GameArray, network: Network, training: bool) -> tuple[np.ndarray, ...]:
    """Each game's action, its improved policy, and what that is worth to the first seat."""
    phases, roots = IN_TRAINING if training else IN_PLAY, np.arange(len(games))
    trees = Trees(games, network, sum(visits for _, visits in phases))
    legal = trees.logits[roots] > ILLEGAL
    gumbel = rng.gumbel(size=legal.shape).astype(np.float32) if training else 0  # to explore

    def best_of(actions: np.ndarray, count: int) -> np.ndarray:
        scores = np.take_along_axis(gumbel + trees.improved_logits(roots), actions, axis=1)
        return np.take_along_axis(actions, np.argsort(-scores, axis=1)[:, :count], axis=1)

    tried = np.broadcast_to(np.arange(legal.shape[1]), legal.shape)
    for count, visits in phases:
        tried = best_of(tried, count)
        for visit in range(visits):
            trees.simulate(tried[roots, visit % np.minimum(count, legal.sum(axis=1))])
    policy = softmax(trees.improved_logits(roots))
    value = for_seat(games.seat, (policy * trees.move_values(roots)).sum(axis=1))
    return best_of(tried, 1)[:, 0], policy, value


def redeal_finished(games: GameArray) -> GameArray:
    """The same games, with a new deal in the place of each that is over."""
    deals = GameArray.new(games.spec.name, len(games), seed=new_seed(), **games.rules)
    rows = np.arange(len(games))
    return GameArray([games, deals])[np.where(games.over, len(games) + rows, rows)]


def self_play(games: GameArray, network: Network) -> tuple[GameArray, list[torch.Tensor]]:
    """Play on. Gives the games, and observations and masks with their policy and value targets."""
    steps = []
    for _ in range(ROLLOUT):
        actions, policy, value = search(games, network, training=True)
        after = games.play(actions)
        steps.append((*observe(games), policy, value, games.seat, after.results[:, 0]))
        games = redeal_finished(after)
    observations, masks, policies, values, seats, results = map(np.stack, zip(*steps, strict=True))
    returns = for_seat(games.seat, network.predict(*observe(games))[1])
    for step in reversed(range(ROLLOUT)):  # λ-returns, of the search's values and the results
        returns = np.where(np.isnan(results[step]), returns, results[step])
        returns = values[step] = (1 - LAMBDA) * values[step] + LAMBDA * returns
    targets = observations, masks, policies, for_seat(seats, values)
    return games, [torch.from_numpy(array).flatten(0, 1) for array in targets]


class Optimizer:
    """Muon for the hidden weights, and Adam for the rest. torch's Muon is slow on most CPUs."""

    def __init__(self, network: Network) -> None:
        *hidden, _ = (each for each in network.parameters() if each.ndim == 2)
        self.momenta = {weight: torch.zeros_like(weight) for weight in hidden}
        self.adam = torch.optim.Adam(p for p in network.parameters() if p not in self.momenta)

    @torch.no_grad()
    def step(self, learning_rate: float) -> None:
        self.adam.param_groups[0]["lr"] = learning_rate / 10
        self.adam.step()
        for weight, momentum in self.momenta.items():
            assert weight.grad is not None
            update = weight.grad.lerp(momentum.lerp_(weight.grad, 0.05), 0.95)
            update /= update.norm() + 1e-12
            for _ in range(4):  # Newton-Schulz steps, which bring its singular values near 1
                gram = update @ update.T
                update = 3.4445 * update + (2.0315 * gram @ gram - 4.775 * gram) @ update
            weight.mul_(1 - learning_rate / 100).sub_(update, alpha=learning_rate)


def learn(
    network: Network, optimizer: Optimizer, targets: list[torch.Tensor], learning_rate: float
) -> None:
    began = time.perf_counter()
    for rows in torch.randperm(len(targets[0])).split(BATCH):
        observations, masks, policies, values = (each[rows] for each in targets)
        outputs = network(observations)
        loss = cross_entropy(outputs[:, :-1].masked_fill(~masks, ILLEGAL), policies)
        loss += 4 * binary_cross_entropy_with_logits(outputs[:, -1], values)
        network.zero_grad()
        loss.backward()
        optimizer.step(learning_rate)
    network.seconds += time.perf_counter() - began


def train(game: str, minutes: float) -> Network:
    torch.manual_seed(0)
    games = GameArray.new(game, GAMES, seed=0, **RULES[game])
    observations, masks = observe(games)
    network = Network(observations.shape[1], masks.shape[1])
    optimizer = Optimizer(network)
    self_play(games[:1], network)  # compiles, before the clock starts
    network.seconds = 0
    began, moves = time.perf_counter(), 0
    while (spent := (time.perf_counter() - began) / 60) < minutes:
        games, targets = self_play(games, network)
        learn(network, optimizer, targets, LEARNING_RATE * (1 - spent / minutes))
        moves += GAMES * ROLLOUT
    print(f"{moves:,} moves, with {network.seconds / 60 / spent:.0%} of the time in the network")
    return network


class SearchPolicy(Policy):
    """The search as a policy, which `evaluate` asks about many games at once."""

    batched = True

    def __init__(self, network: Network) -> None:
        self.network = network

    def act(self, states: np.ndarray, seeds: np.ndarray) -> np.ndarray:
        return search(GameArray(states), self.network, training=False)[0]


def main() -> None:
    parser = argparse.ArgumentParser(description="Gumbel AlphaZero.")
    parser.add_argument("--game", choices=RULES, default="thirteen")
    parser.add_argument("--minutes", type=float, default=10, help="of training")
    parser.add_argument("--games", type=int, default=2000, help="for each evaluation")
    args = parser.parse_args()
    network = train(args.game, args.minutes)

    def likeliest_moves(observations: np.ndarray, masks: np.ndarray) -> np.ndarray:
        logits, _ = network.predict(observations, masks)
        return np.asarray(logits.argmax(axis=1))

    raw = BatchAgent(likeliest_moves, "raw policy")
    searching = PolicyAgent("search", lambda _: SearchPolicy(network))
    for agent, other in (raw, "heuristic"), (searching, "heuristic"), (searching, raw):
        result = evaluate(args.game, agent, other, games=args.games, **RULES[args.game])
        print(f"{result.agent} wins {result.win_rate:.1%}", end=", ")
        print(f"and {result.vs.agent} {result.vs.win_rate:.1%}, of {result.games:,} games")


if __name__ == "__main__":
    main()
