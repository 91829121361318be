"""The games of a playtest: find a variant's strongest player, and measure the variant with it."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import numpy as np

from faceup.agents.loader import plays, plays_quickly
from faceup.agents.runner import dealt, play_out
from faceup.arena.deals import Variant, held_out_deals, in_shards
from faceup.arena.executor import Executor, map_shards
from faceup.arena.intervals import Estimate, across_runs, least_of
from faceup.arena.named_agent import NamedAgent, load_for
from faceup.arena.self_play import SHORT_GAME, counted_moves, has_turns, summarise
from faceup.games.kernels import successes
from faceup.games.state import NOBODY, copied
from faceup.training.playtest_figures import REPLAYS, SIMPLE_PLAYERS, TRAINED, Player

# A search takes a thousand times as long as a network, so it plays one deal in so many.
SEARCH_SHARE, SEARCH_TRIAL_SHARE = 8, 16
FEWEST_SEARCH_GAMES = 100
_TRIAL_BLOCK = 1  # other deals than those that are reported, so that no player is picked for luck
_REPLAY_SEED = 1  # with the first game's seed, a sample would show the replay's own cards

Samples = dict[str, np.ndarray]
"""Each figure's value on every deal."""

Rivals = dict[str, NamedAgent]


def measure(
    executor: Executor, variant: Variant, runs: list[Path], shorter: list[Path], games: int
) -> tuple[dict[str, Estimate], Player]:
    """A variant's figures, and whose games they are from."""
    ladder = [name for name in (*SIMPLE_PLAYERS, "expert") if plays(name, variant.deal())]
    # In a game with no `expert`, the best of the simple players stands in for it.
    simple = {name: load_for(name, variant) for name in ladder[:-1] or ladder}
    trained = [load_for(run, variant) for run in runs]
    estimates, deals = partial(_estimates, executor, variant), held_out_deals(games)
    few_deals = deals[: max(FEWEST_SEARCH_GAMES, games // SEARCH_SHARE)]

    name, agents = ladder[-1], [load_for(ladder[-1], variant)]
    if _wins_trial(executor, variant, trained[0], agents[0], games):
        name, agents = TRAINED, trained
    searches = _searches(variant, agents[0])
    played = few_deals if searches else deals
    figures = estimates(
        [partial(_figures, each, simple, REPLAYS) for each in agents], played, quick=not searches
    )
    player = Player(name, searches, len(played))

    # Where `expert` searches, `champion` is the same search at many times the cost.
    if plays("champion", variant.deal()) and plays_quickly(ladder[-1], variant.deal()):
        champion = load_for("champion", variant)
        if _wins_trial(executor, variant, champion, agents[0], games):
            figures |= estimates([partial(_figures, champion, simple, {})], few_deals)
            player = Player("champion", True, len(few_deals))
        elif counted_moves(variant.spec):
            # A search drops a network's bad habits, which may cost too little for a trial to show.
            figures |= estimates([partial(_uses, champion)], deals[: _trial_games(games)])

    skill = least_of([figures[f"lead_over_{name}"] for name in simple])
    if variant.players > 1:
        figures["seat_edge"] = _seat_edge(figures, variant.players)
    trained_leads = estimates(
        [partial(_leads, each, simple) for each in trained], deals, quick=True
    )
    figures["trained_skill"] = least_of([*trained_leads.values()])
    studies = [
        partial(_leads, each, {"shorter_run": load_for(run, variant)})
        for each, run in zip(trained, shorter, strict=True)
    ]
    return {"skill": skill} | figures | estimates(studies, deals, quick=True), player


def _wins_trial(
    executor: Executor, variant: Variant, agent: NamedAgent, rival: NamedAgent, games: int
) -> bool:
    searches = _searches(variant, agent) or _searches(variant, rival)
    deals = held_out_deals(_trial_games(games) if searches else games, _TRIAL_BLOCK)
    (lead,) = _estimates(executor, variant, [partial(_leads, agent, {"": rival})], deals).values()
    # Alone, a search is seldom the worse player, so one standard error will do for it, and not two.
    lenient = variant.players == 1 and _searches(variant, agent)
    return ((lead.low + lead.value) / 2 if lenient else lead.low) > 0


def _trial_games(games: int) -> int:
    return -(-games // SEARCH_TRIAL_SHARE)


def _searches(variant: Variant, agent: NamedAgent) -> bool:
    return bool((policy := agent.seated(variant).policy) and policy.searches)


def _estimates(
    executor: Executor,
    variant: Variant,
    runs: Sequence[Callable[[Variant, range], Samples]],
    deals: range,
    quick: bool = False,
) -> dict[str, Estimate]:
    """Each of the `runs` plays all the deals. The intervals cover other deals, and other runs."""
    play, pieces = partial(_play_shard, variant, runs), in_shards(deals, large=quick)
    shards = list(map_shards(executor, play, pieces, str(variant)))
    estimates = {}
    for name in shards[0]:
        values = np.hstack([shard[name] for shard in shards])
        # A rare count has no bound, but the largest that was seen gives its interval a width.
        least = -1 if name.startswith("lead_over_") else min(0, values.min())
        bounds = () if name in ("turns", "moves", "mean_score") else (least, max(1, values.max()))
        estimates[name] = across_runs(values, *bounds)
    return estimates


def _play_shard(
    variant: Variant, runs: Sequence[Callable[[Variant, range], Samples]], deals: range
) -> Samples:
    by_run = [play(variant, deals) for play in runs]
    return {name: np.array([run[name] for run in by_run], float) for name in by_run[0]}


def _seat_edge(figures: dict[str, Estimate], players: int) -> Estimate:
    best = -least_of([-figures[f"seat_{seat + 1}_wins"] for seat in range(players)])
    return Estimate(*(max(0.0, share - 1 / players) for share in (best.value, best.low, best.high)))


def _leads(agent: NamedAgent, rivals: Rivals, variant: Variant, deals: range) -> Samples:
    """The share of a deal's games that the agent wins, less the share that one rival wins."""
    if variant.players == 1:
        return _solo_leads(_successes(agent, variant, deals), rivals, variant, deals)
    leads = {}
    for name, rival in rivals.items():
        own, others = agent.seated(variant), [rival.seated(variant)] * (variant.players - 1)
        lead = np.zeros(len(deals))
        for seat in range(variant.players):
            seats = [*others[:seat], own, *others[seat:]]
            winners = play_out(variant.blank(), seats, deals)["winner"]
            lead += np.select([winners == seat, winners != NOBODY], [1, -1 / len(others)])
        leads[f"lead_over_{name}"] = lead / variant.players
    return leads


def _solo_leads(own: np.ndarray, rivals: Rivals, variant: Variant, deals: range) -> Samples:
    return {f"lead_over_{name}": own - _successes(rivals[name], variant, deals) for name in rivals}


def _successes(agent: NamedAgent, variant: Variant, deals: range) -> np.ndarray:
    return successes(play_out(variant.blank(), [agent.seated(variant)], deals), 0).astype(int)


def _uses(agent: NamedAgent, variant: Variant, deals: range) -> Samples:
    uses = summarise(variant, agent, deals)["uses"]
    return {verb: uses[verb] for verb in counted_moves(variant.spec)}


def _figures(
    agent: NamedAgent, rivals: Rivals, replays: dict[str, float], variant: Variant, deals: range
) -> Samples:
    """The agent's leads, and what the games are like with it in every seat."""
    seen: list[tuple[np.ndarray, np.ndarray]] = []

    def keep(rows: np.ndarray, samples: np.ndarray, _: np.ndarray) -> None:
        seen.append((rows.copy(), copied(samples)))

    games = summarise(variant, agent, deals, keep if variant.players == 1 else None)
    if variant.players > 1:
        return _leads(agent, rivals, variant, deals) | _of_any_game(variant, games)

    rows, positions = map(np.concatenate, zip(*seen, strict=True))
    won, peaks = games["winner"] == 0, games["score"].copy()
    np.maximum.at(peaks, rows, positions["scores"][:, 0])
    samples = _solo_leads(games["success"], rivals, variant, deals) | _of_any_game(variant, games)
    samples |= {"win_rate": won, "mean_score": games["score"]}
    samples["outscored_wins"] = won & (peaks > games["score"])
    samples |= {metric.name: games["metrics"][metric.name] for metric in variant.spec.metrics}
    for name, share in replays.items():
        start = positions["moves"] == (share * games["moves"][rows]).astype(int)
        replay = dealt(variant.blank(), [agent.seated(variant)], deals, _REPLAY_SEED)
        replay.states[rows[start]] = positions[start]  # a sample's unseen cards are shuffled
        replay.run(np.arange(len(deals)))
        samples[name] = successes(replay.states, 0) != games["success"]
    return samples


def _of_any_game(variant: Variant, games: np.ndarray) -> Samples:
    spec, players = variant.spec, variant.players
    shared = (games["winner"] == NOBODY) * (players > 1) / players  # a draw favours no seat
    endings = list(enumerate(spec.load("game").ENDINGS))[1:]
    return {
        **{name: games["ending"] == code for code, name in endings},
        **{verb: games["uses"][verb] for verb in counted_moves(spec)},
        **{f"seat_{seat + 1}_wins": (games["winner"] == seat) + shared for seat in range(players)},
        "turns" if has_turns(spec) else "moves": games["turn"],
        "short_games": games["turn"] <= SHORT_GAME,
        "lead_changes": games["lead_changes"],
        "top_score_wins": games["top_score_won"],
    }
