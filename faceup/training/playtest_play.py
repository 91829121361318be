"""The games of a playtest: find a variant's strongest player, and measure the variant with it."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import numpy as np

from faceup.agents.loader import plays, plays_quickly
from faceup.agents.runner import MoveLog, dealt, play_out
from faceup.arena.deals import Variant, held_out_deals, in_shards
from faceup.arena.entrants import Entrant, load_for
from faceup.arena.executor import Executor, map_shards
from faceup.arena.intervals import Estimate, across_runs, least_of
from faceup.arena.matches import Samples, outcomes_of, play_every_seat, solo_figures
from faceup.arena.self_play import counted_moves, summarise
from faceup.games.kernels import successes
from faceup.training.playtest_figures import REPLAYS, SIMPLE_PLAYERS, TRAINED, Player

# A search takes a thousand times as long as a network, so it plays one deal in so many.
SEARCH_SHARE, SEARCH_TRIAL_SHARE = 8, 16
FEWEST_SEARCH_GAMES = 100
_TRIAL_BLOCK = 1  # other deals than those that are reported, so that no player is picked for luck
_REPLAY_SEED = 1  # with the first game's seed, a sample would show the replay's own cards

Rivals = dict[str, Entrant]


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
    searches = agents[0].searches
    played = few_deals if searches else deals
    measures = [partial(_figures, each, simple, REPLAYS) for each in agents]
    figures = estimates(measures, played, quick=not searches)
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
    trained_leads = [partial(_leads, each, simple) for each in trained]
    figures["trained_skill"] = least_of([*estimates(trained_leads, deals, quick=True).values()])
    studies = [
        partial(_leads, each, {"shorter_run": load_for(run, variant)})
        for each, run in zip(trained, shorter, strict=True)
    ]
    return {"skill": skill} | figures | estimates(studies, deals, quick=True), player


def _wins_trial(
    executor: Executor, variant: Variant, agent: Entrant, rival: Entrant, games: int
) -> bool:
    searches = agent.searches or rival.searches
    deals = held_out_deals(_trial_games(games) if searches else games, _TRIAL_BLOCK)
    (lead,) = _estimates(executor, variant, [partial(_leads, agent, {"": rival})], deals).values()
    # Alone, a search is seldom the worse player, so one standard error will do for it, and not two.
    lenient = variant.players == 1 and agent.searches
    return ((lead.low + lead.value) / 2 if lenient else lead.low) > 0


def _trial_games(games: int) -> int:
    return -(-games // SEARCH_TRIAL_SHARE)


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


def _leads(agent: Entrant, rivals: Rivals, variant: Variant, deals: range) -> Samples:
    """The share of a deal's games that the agent wins, less the share that one rival wins."""
    if variant.players == 1:
        return _solo_leads(_successes(agent, variant, deals), rivals, variant, deals)
    leads = {}
    for name, rival in rivals.items():
        others = [rival.seated(variant)] * (variant.players - 1)
        outcomes = play_every_seat(variant, agent.seated(variant), others, deals)
        leads[f"lead_over_{name}"] = (outcomes["win_rate"] - outcomes["others_win_rate"]).mean(1)
    return leads


def _solo_leads(own: np.ndarray, rivals: Rivals, variant: Variant, deals: range) -> Samples:
    return {f"lead_over_{name}": own - _successes(rivals[name], variant, deals) for name in rivals}


def _successes(agent: Entrant, variant: Variant, deals: range) -> np.ndarray:
    return successes(play_out(variant.blank(), [agent.seated(variant)], deals), 0).astype(int)


def _uses(agent: Entrant, variant: Variant, deals: range) -> Samples:
    samples, _ = summarise(variant, agent, deals)
    return {verb: samples[verb] for verb in counted_moves(variant.spec)}


def _figures(
    agent: Entrant, rivals: Rivals, replays: dict[str, float], variant: Variant, deals: range
) -> Samples:
    """The agent's leads, and what the games are like with it in every seat."""
    if variant.players > 1:
        return _leads(agent, rivals, variant, deals) | summarise(variant, agent, deals)[0]
    samples, finals = summarise(variant, agent, deals, log := MoveLog())
    outcomes, (rows, positions, _) = outcomes_of(variant, finals, 0), log.columns()
    succeeded, scores = outcomes["success_rate"], outcomes["mean_score"]
    samples |= solo_figures(variant, outcomes)
    samples |= _solo_leads(succeeded.astype(int), rivals, variant, deals)
    np.maximum.at(peaks := scores.copy(), rows, positions["scores"][:, 0])
    samples["outscored_wins"] = outcomes["win_rate"] & (peaks > scores)
    for name, share in replays.items():
        start = positions["moves"] == (share * finals["moves"][rows]).astype(int)
        replay = dealt(variant.blank(), [agent.seated(variant)], deals, _REPLAY_SEED)
        replay.states[rows[start]] = positions[start]  # a sample's unseen cards are shuffled
        replay.run(np.arange(len(deals)))
        samples[name] = successes(replay.states, 0) != succeeded
    return samples
