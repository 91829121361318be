import json

from faceup.arena import held_out_deals
from faceup.arena.deals import MAX_BLOCK, MAX_GAMES, in_shards
from faceup.games import new_game, replay
from faceup.games.rng import HELD_OUT, MAX_SEED


def test_the_first_held_out_deals_are_the_pinned_ones(records):
    pinned = json.loads((records.parent / "held-out.json").read_text())["deals"]
    assert pinned
    for deal in pinned:
        seed = held_out_deals(10, deal["block"])[deal["deal"]]
        recorded = replay("\n".join(deal["record"]))
        game = new_game(recorded.name, seed=seed, **recorded.rules)
        for played in recorded.history:
            game.play(played.name)
        assert (seed, game.record().splitlines()) == (deal["seed"], deal["record"])


def test_blocks_are_held_out_and_never_overlap():
    first, second, last = (held_out_deals(MAX_GAMES, block) for block in (0, 1, MAX_BLOCK))
    assert HELD_OUT == first[0] < first[-1] < second[0] < last[-1] <= MAX_SEED


def test_shards_hold_each_deal_once():
    for games in 1, 9, 1000, 40_001:
        deals = held_out_deals(games)
        assert [deal for shard in in_shards(deals) for deal in shard] == list(deals)
