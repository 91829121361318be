"""`game.position()`, `from_position`, and `faceup hint` from a position."""

import json
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from faceup.agents import BUILT_IN, LEVELS, load_opponent
from faceup.errors import PositionError, RecordError
from faceup.games import from_position, new_game, position_schema, replay
from faceup.games.encoding import observation_size
from faceup.games.kernels import observe
from tests.games.positions import VARIANTS, random_game, thirteen
from tests.games.sample_positions import EXAMPLE, IMPOSSIBLE, SAME_AS_THE_EXAMPLE, TABLE

RULES = [rules for name, rules in VARIANTS if name == "thirteen"]


def observations(game):
    seen = np.zeros((game.players, observation_size(game.state, True)), np.float32)
    for seat in range(game.players):
        observe(game.state, seat, seen[seat])
    return seen.tolist()


def test_a_position_is_plain_json_with_these_fields():
    assert thirteen(f"10 3 {' '.join(TABLE)}", "10+3, end", players=2).position() == EXAMPLE
    assert from_position(json.dumps(EXAMPLE)).position() == EXAMPLE


@settings(max_examples=12)
@given(st.sampled_from(RULES), st.integers(0, 10**6))
def test_a_round_trip_keeps_the_moves_the_observation_and_the_ending(rules, seed):
    for game in random_game("thirteen", seed, **rules):
        back = from_position(json.loads(json.dumps(game.position())))
        assert (back.rules, back.legal_moves()) == (game.rules, game.legal_moves())
        assert observations(back) == observations(game)
        assert (back.ending, back.winner) == (game.ending, game.winner)


@settings(max_examples=5)
@given(st.sampled_from(RULES), st.integers(0, 10**6), st.data())
def test_a_round_trip_keeps_every_agents_choice(rules, seed, data):
    games = [game.copy() for game in random_game("thirteen", seed, **rules)]
    game = data.draw(st.sampled_from(games[:-1]))
    back = from_position(game.position())
    for name in (*BUILT_IN, *LEVELS):
        assert load_opponent(name, seed).choose(back) == load_opponent(name, seed).choose(game)
    # A position has no history, and these two counts of it only say where playouts find their luck.
    back.state["moves"], back.state["drawn"] = game.state["moves"], game.state["drawn"]
    search = load_opponent("mcts:30").policy(game)
    assert search.act(back.states, [seed]) == search.act(game.states, [seed])


def test_a_won_solo_game_stays_won(records):
    game = replay((records / "thirteen-solo-won.txt").read_text())
    back = from_position(game.position())
    assert (back.ending, back.winner) == ("cleared", 0)


@pytest.mark.parametrize("change", SAME_AS_THE_EXAMPLE, ids=str)
def test_a_position_may_be_written_in_other_ways(change):
    found = from_position(EXAMPLE | change).position()
    assert found | {"table": sorted(found["table"])} == EXAMPLE | {"table": sorted(TABLE)}


def test_a_rules_word_may_be_in_any_case():
    assert from_position(EXAMPLE | {"face_points": "Card"}).rules["face_points"] == "card"


def test_usual_fields_may_be_left_out():
    dealt = new_game("thirteen", players=2, seed=5)
    game = from_position({"table": dealt.position()["table"]})
    assert (game.position(), game.record()) == (dealt.position(), dealt.record())
    assert from_position({"table": TABLE}).position()["spaces"] == [2, 0, 0, 0]
    assert from_position({"table": TABLE, "scores": np.zeros(3)}).players == 3


def test_a_seed_decides_the_cards_to_come_and_a_position_has_no_record():
    fills = [{from_position(EXAMPLE, seed).play("fill").line for _ in "ab"} for seed in range(9)]
    assert all(len(fill) == 1 for fill in fills)
    assert len(set.union(*fills)) > 1
    with pytest.raises(RecordError, match="no record"):
        from_position(EXAMPLE).record()


@pytest.mark.parametrize(("change", "field", "cause"), IMPOSSIBLE, ids=str)
def test_an_impossible_position_gets_its_field_and_cause(change, field, cause):
    with pytest.raises(PositionError) as refused:
        from_position(EXAMPLE | change)
    assert str(refused.value).startswith(f"position, `{field}`: ")
    assert cause in str(refused.value)


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ([], "must be a JSON object"),
        ('{"table": ', "position, line 1: can't read its end"),
        ('{\n"table": [], // none\n}', "line 2: can't read '// none'"),
        ('{"table": [], "table": []}', "'table' is given twice"),
        ("[" * 100_000, "can't read position"),
        ({"tabel": TABLE}, "did you mean 'table'"),
    ],
    ids=range(6),
)
def test_what_is_no_position_is_refused(given, cause):
    with pytest.raises(PositionError, match=cause):
        from_position(given)


def test_patience_has_no_positions():
    with pytest.raises(PositionError, match="use a record"):
        new_game("patience").position()


def test_the_published_schema_is_current():
    published = Path(__file__).parents[2] / "docs" / "position.schema.json"
    assert json.loads(published.read_text()) == position_schema(), "copy it from an export"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_hint_takes_a_position_in_place_of_a_record(cli, tmp_path, encoding):
    file, record = tmp_path / "saved", thirteen(f"10 3 {' '.join(TABLE)}", "10+3,end", players=2)
    hints = []
    for text in (record.record(), json.dumps(EXAMPLE, indent=2)):
        file.write_text(text, encoding)
        hints.append(cli("hint", file, "--agent", "expert", "--json"))
    assert hints[0] == hints[1]
    assert "Win chance" in cli("hint", file, "--agent", "expert")[1]
    file.write_text(json.dumps(EXAMPLE | {"seat": 2}), encoding)
    status, _, error = cli("hint", file)
    assert (status, f"{file}, `seat`: " in error) == (2, True)
