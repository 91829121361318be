"""The JavaScript copy of the rules, and of the position reader, is held to Python's."""

import itertools
import json
import random
import re
from collections import Counter
from pathlib import Path

import pytest

from faceup.agents.thirteen.levels import LAPSES
from faceup.errors import FaceupError, PositionError
from faceup.games import from_position, game_spec, position_schema, thirteen
from faceup.games.thirteen import moves
from tests.games.positions import VARIANTS, random_game, random_rules
from tests.games.sample_positions import EXAMPLE, IMPOSSIBLE, PACK, SAME_AS_THE_EXAMPLE
from tests.javascript.agreement import SIZES, plays
from tests.javascript.node import MODULE, call, node, require

ROOT = Path(__file__).parents[2]
DECLARED = game_spec("thirteen").rules
RULES = [rules for name, rules in VARIANTS if name == "thirteen"]
RULES += [random_rules(seed, **size) for seed, size in enumerate(SIZES)]


def some_games(seeds):
    for rules, seed in itertools.product(RULES, seeds):
        yield from (game.copy() for game in random_game("thirteen", seed, **rules))


def test_the_rules_the_moves_and_the_lapses_are_pythons():
    rules = {}
    for name, rule in DECLARED.items():
        kinds = {int: {"low": rule.low, "high": rule.high}, str: {"choices": rule.choices}}
        rules[name] = {"usual": rule.default, **kinds.get(rule.kind, {})}
    scores, *found = call(["constant", name] for name in ("SCORES", "RULES", "MOVES", "LAPSES"))
    assert found == json.loads(json.dumps([rules, moves.NAMES, LAPSES]))
    assert list(found[0]) == list(rules)
    for name in ("OVERDUE", "FACES_COST_FROM_TURN", "PAIR_LIMITS", "RECALL_LIMIT"):
        assert json.dumps(scores[name]) == json.dumps(getattr(thirteen, name))


def test_a_move_leads_to_the_same_position_and_ending():
    jokers = [
        {"table": "* * K K K K 10 3 A", "discards": "J 8 5"},
        {"table": "* K Q 10 3 A", "discards": "* J"},
    ]
    games = [from_position(position | rules) for position in jokers for rules in RULES]
    games += [*some_games([0])][::3]
    tries = [
        (game, move)
        for game in games
        for move in game.legal_moves()
        if "+" not in move or move == game.legal_moves()[0]
    ]
    ours, theirs = zip(*plays(tries), strict=True)
    assert ours == theirs
    assert any(each["over"] for each in ours)
    assert {move.split()[0] for _, move in tries} >= {"four", "pair", "rescue", "recall", "match"}


def test_when_points_decide_every_tie_and_ending_has_the_same_winner():
    tries = []
    for table, move in ("K", "end"), ("K K K K", "four K"), ("* 8 5", "end"):
        discards = [*(Counter(PACK) - Counter(table.split())).elements()]
        cards = {"table": table, "discards": discards, "set_made": True, "turn": 20}
        rules = {"winner": "points", "king_points": 0, "face_penalty": 0}
        for *scores, seat in itertools.product(*[[-490, 0]] * 3, range(3)):
            tries.append((from_position(cards | rules | {"scores": scores, "seat": seat}), move))
            out = {"scores": [*scores, -500], "out": [3], "seat": seat}
            tries.append((from_position(cards | rules | out), move))
    ours, theirs = zip(*plays(tries), strict=True)
    assert ours == theirs
    assert any(each["winner"] in each["out"] for each in ours)


@pytest.mark.parametrize("size", [9, 25])
def test_a_deal_fills_a_table_of_any_size_though_a_fill_deals_one_card(size):
    rules = {"table_size": size, "fill_spaces": "one"}
    for deal in call([["deal", rules]] * 20):
        assert (len(deal["table"]), from_position(deal).over) == (size, False)
        assert deal.items() >= rules.items()


def test_a_rule_out_of_its_range_is_refused_as_python_refuses_it():
    numbers = {name: rule for name, rule in DECLARED.items() if rule.kind is int}
    changes = [{name: n} for name, rule in numbers.items() for n in (rule.low - 1, rule.high + 1)]
    refusals = call(["legalMoves", EXAMPLE | change] for change in changes)
    for change, refusal in zip(changes, refusals, strict=True):
        with pytest.raises(PositionError) as raised:
            from_position(EXAMPLE | change)
        assert refusal["message"].split("must")[1] == str(raised.value).split("must")[1]


def test_deals_are_fresh_games_with_every_card_as_likely_as_the_next():
    deals = call([["deal", {"players": 3}]] * 400)
    assert all(from_position(deal).record() and not from_position(deal).over for deal in deals)
    dealt = Counter(card for deal in deals for card in deal["table"])
    for card, copies in Counter(PACK).items():
        assert abs(dealt[card] / (400 * 16 * copies / 54) - 1) < 0.2


def test_an_illegal_move_is_refused_with_the_legal_ones():
    [refusal] = call([["play", EXAMPLE, "10+3"]])
    assert 'can\'t play "10+3"; expected one of 9+4, 8+5' in refusal["message"]


def test_both_languages_accept_and_read_the_same_moves():
    texts = """
        3+10|3 10|3♠ + 10♥|Th3s|three and ten|set 3, 10|3+10=13|13 = 3 10|3+10=12|3+9|K|*+3+10|
        A+2+10|a 4 4 4|three fours and an ace|four nine|4 9|4+K|4 K|4 kings|four kings|FOUR k|KKKK|
        K+K+K+K|four Q|four|four K Q|pair of kings|pair 8|rescue K|match jokers|match * *|match 3|
        end turn|Done!|end 3|fill 8|fill 8 8|fill 8h 8s 7|fill 8 8 8 8|fill K K K|fill end|
        recall J|recall 7|recall *|recall J 8|3+10 # why|3+10 end|constructor|"""
    cards = {"table": "* * K K K K 10 3 A 2 4 4 4 9", "discards": "J 8 5", "table_size": 17}
    tries = [
        (from_position(cards | {"set_made": made}), text.strip())
        for made, text in itertools.product([False, True], texts.split("|"))
    ]
    answers = call(["play", game.position(), text] for game, text in tries)
    accepted = 0
    for (game, text), answer in zip(tries, answers, strict=True):
        try:
            game.play(text)
        except FaceupError:
            assert answer["error"] == "RangeError", text
            continue
        assert "error" not in answer, answer
        ours, theirs = from_position(answer).position(), game.position()
        assert sorted(ours.pop("table")) == sorted(theirs.pop("table")), text
        assert ours == theirs, text
        accepted += 1
    assert accepted > 30


SUITED = {"table": ["10♥", "3s", "ten of clubs", "K", "*", 8], "discards": "5d Jh 5c"}


@pytest.mark.parametrize(
    ("move", "table", "discards"),
    [
        ("10+3", ["10♥", "K", "*", "8"], ["Jh", "ten of clubs", "5d", "5c", "3s"]),
        ("3+10h", ["ten of clubs", "K", "*", "8"], ["Jh", "10♥", "5d", "5c", "3s"]),
        ("recall 5d", ["10♥", "3s", "ten of clubs", "K", "8", "5d"], ["Jh", "5c", "*"]),
        ("recall J", ["10♥", "3s", "ten of clubs", "K", "8", "Jh"], ["5d", "5c", "*"]),
        ("fill 7♦", ["10♥", "3s", "ten of clubs", "K", "*", "8", "7d"], ["Jh", "5d", "5c"]),
    ],
)
def test_cards_keep_their_suits(move, table, discards):
    [played] = call([["play", SUITED | {"fill_spaces": "one"}, move]])
    assert (played["table"], played["discards"]) == (table, discards)


def test_a_move_takes_no_card_of_another_suit_than_it_names():
    [refusal] = call([["play", SUITED, "10s+3s"]])
    assert "can't take 10s from the table" in refusal["message"]


def test_the_rules_import_nothing_of_the_opponent():
    modules = ["game"]
    for name in modules:
        source = MODULE.with_stem(name).read_text("utf-8")
        modules += set(re.findall(r'from "\./(\w+)\.js";', source)) - set(modules)
    assert "rules" in modules
    assert not {"network", "features", "observation", "leftovers", "bytes"} & set(modules)


def test_an_impossible_position_gets_its_field_and_cause():
    refusals = call(["legalMoves", EXAMPLE | change] for change, _, _ in IMPOSSIBLE)
    for refusal, (_, field, cause) in zip(refusals, IMPOSSIBLE, strict=True):
        assert (refusal["error"], refusal["field"]) == ("PositionError", field)
        assert cause in refusal["message"]


def mangled_positions(count):
    chooser = random.Random(0)
    positions, fields = (
        [game.position() for game in some_games([1])],
        position_schema()["properties"],
    )
    odd = [None, True, -1, 0, 1, 2, 3, 4, 17, 0.5, "", "1", "card", [], [0], [1], [1, 2], {}, [[]]]
    odd += [[-500, 0], [0, 0, 0], [0, 0, 0, 16], {"pair": 2}, {"rescue": 2}, ["K"], "K K"]
    odd += [False, 25, -1000, 10_001, " Points", "one"]
    words = "two 2 one 1 ten 10 11 8s eights sixes of hearts h 10h h10 ♠ ❤️ 🂡 🂬 🃏 * jk T ace's"
    words = f"{words} KQ 8s9d 89 and - . , # = x constructor \N{FULLWIDTH DIGIT NINE}".split()
    for _ in range(count):
        position = chooser.choice(positions)
        field = chooser.choice(list(fields))
        yield position | {field: chooser.choice(odd)}
        cards = chooser.choice(["", " ", " "]).join(chooser.choices(words, k=chooser.randint(1, 3)))
        yield {"decks": 4, "table": cards, "set_made": True}


def test_both_languages_accept_and_read_the_same_positions():
    positions = [EXAMPLE | change for change in [*SAME_AS_THE_EXAMPLE, {"face_points": " Card"}]]
    positions += mangled_positions(600)
    legal, seen = (
        call([name, each] for each in positions) for name in ("legalMoves", "observation")
    )
    accepted = 0
    for position, answer, observation in zip(positions, legal, seen, strict=True):
        if isinstance(answer, dict):
            with pytest.raises(PositionError, match=f"^position, `{answer['field']}`: "):
                from_position(position)
        else:
            game = from_position(position)
            assert answer == game.legal_moves(), position
            table = [round(game.rules["table_size"] * share) for share in observation[56:70]]
            assert table == [*game.state["table"]], position
            accepted += 1
    assert 200 < accepted < 1000


def test_the_schema_accepts_every_position_and_refuses_a_wrong_shape():
    require((ROOT / "node_modules" / "ajv").exists(), "the validator that `make lint-js` installs")
    good = [game.position() for game in some_games([2])]
    good += [EXAMPLE | change for change in SAME_AS_THE_EXAMPLE]
    changes = [{"tabel": []}, {"table": PACK[:26]}, {"used": {"recall": 3}}, {"spaces": [2]}]
    bad = [{}, *(EXAMPLE | change for change in changes)]
    script = """
        const [schema, positions] = JSON.parse(require("fs").readFileSync(0));
        const valid = new (require("ajv/dist/2020"))({ allowUnionTypes: true }).compile(schema);
        console.log(JSON.stringify(positions.map((position) => valid(position))));"""
    given = json.dumps([position_schema(), good + bad])
    verdicts = json.loads(node("--input-type=commonjs", "-e", script, given=given, cwd=ROOT))
    assert verdicts == [True] * len(good) + [False] * len(bad)
