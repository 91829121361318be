"""A solo move that is proved lost is worth nothing, to hints and to agents."""

import pytest

from faceup.agents import load_opponent
from faceup.agents.onnx_export import onnx_inputs
from faceup.agents.shipped import shipped_file
from faceup.agents.thirteen.lost import proved_lost, why_lost
from faceup.games import from_position
from tests.agents.helpers import positions_of

DISCARDS = {"K": 8, "Q": 7, "J": 4, "10": 6, "9": 4, "8": 8, "7": 11, "6": 8, "5": 7, "4": 8}
DISCARDS |= {"3": 10, "2": 6, "A": 9, "*": 1}
DOOMED_BY_A_SET = {
    "players": 1,
    "decks": 4,
    "turn": 32,
    "scores": [1685],
    "used": {"recall": 1},
    "table": "K Q 8 3 6 10 9 Q A Q Q J J 9 9 4",
    "discards": [card for card, count in DISCARDS.items() for _ in range(count)],
}


@pytest.mark.parametrize("name", ["expert", "champion", "level:1", "level:10", "thirteen-any"])
def test_it_is_neither_advised_nor_made(name):
    game, agent = from_position(DOOMED_BY_A_SET), load_opponent(name, 0)
    doomed = {move for move in game.legal_moves() if why_lost(game.afterstate(move))}
    assert doomed == {"8+4+A", "6+4+3"}
    assert {advice.move for advice in agent.advise(game) if advice.value == 0} == doomed
    assert agent.choose(game) not in doomed


def test_nor_is_it_offered_to_an_onnx_model():
    game = from_position(DOOMED_BY_A_SET)
    offered = onnx_inputs(shipped_file("thirteen-any"), game)["actions"]
    assert set(game.legal_moves()) - {game.MOVES[each] for each in offered} == {"8+4+A", "6+4+3"}


def test_its_afterstate_is_worth_nothing():
    game = from_position(DOOMED_BY_A_SET)
    doomed, hopeful = load_opponent("expert").values(map(game.afterstate, ["8+4+A", "9+4"]))
    assert doomed == 0 < hopeful


def test_a_recall_is_lost_only_if_every_card_that_it_could_bring_is():
    games = [game for seed in range(30) for game in positions_of("thirteen", seed, "random")]
    recalls = [game.afterstate("recall") for game in games if "recall" in game.legal_moves()]
    verdicts = [proved_lost(pending.state) for pending in recalls]
    assert set(verdicts) == {True, False}
    for pending, lost in zip(recalls, verdicts, strict=True):
        following = [outcome.game for outcome in pending.outcomes()]
        if not any(game.over for game in following):
            assert lost == all(map(why_lost, following))
