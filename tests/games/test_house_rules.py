"""13 under random house rules, beside a plain reading of them that shares no code with ours."""

import re
from collections import Counter

import numpy as np
import pytest

from faceup.envs import observe
from faceup.envs.render.base import renderer_for
from faceup.errors import FaceupError
from faceup.games import GameArray, from_position, game_spec, new_game, replay
from tests.games.positions import random_game, random_rules, thirteen
from tests.manual import ROOT

FACES = {"J": "jack_points", "Q": "queen_points", "K": "king_points"}
CARDS = ["*", "A", *map(str, range(2, 11)), *FACES]
SETS = {name: Counter(name.split("+")) for name in new_game("13").MOVES if "+" in name}


class PlainGame:
    def __init__(self, rules, board):
        self.rules, self.table, self.discards = rules, Counter(board), Counter()
        self.deck = Counter({card: 2 if card == "*" else 4 * rules["decks"] for card in CARDS})
        self.deck -= self.table
        self.scores = [seat * rules["head_start"] for seat in range(rules["players"])]
        self.bust = set()
        self.spaces, self.used = [], Counter()  # the turn in which each was emptied
        self.seat, self.turn, self.set_made, self.over, self.winner = 0, 1, False, False, None

    def legal_moves(self):
        table, rules, left = self.table, self.rules, self.table + self.deck
        rescue = table["*"] == self.discards["*"] == 1 and self.used["rescue"] < min(
            2, rules["decks"]
        )
        pair = table["*"] == 2 and self.used["pair"] < rules["pair_limit"]
        recall = table["*"] and self.used["recall"] < rules["recall_limit"]
        allowed = {name: cards <= table and not self.set_made for name, cards in SETS.items()} | {
            "fill": self.spaces and self.deck.total(),
            **{f"four {face}": table[face] >= 4 for face in FACES},
            **{f"pair {face}": pair and left["A"] and left[face] for face in FACES},
            **{f"rescue {face}": rescue and left["A"] and left[face] for face in FACES},
            "recall": recall and set(+self.discards) - {"*"},
            "match": table["*"] == 2,
            "end": self.set_made,
        }
        return [name for name, legal in allowed.items() if legal]

    def play(self, line):
        verb, *cards = line.split()
        self.used[verb] += 1
        if verb == "end":
            self.end_turn()
        elif verb == "fill":
            wanted = 1 if self.rules["fill_spaces"] == "one" else len(self.spaces)
            assert len(cards) == min(wanted, self.deck.total())
            self.deck, self.table = self.deck - Counter(cards), self.table + Counter(cards)
            del self.spaces[: len(cards)]
        else:
            self.scores[self.seat] += self.take(verb, *cards)
        playing = [seat for seat in self.round() if seat not in self.bust]
        if not (self.table + self.deck) or self.only_a_remainder_is_left():
            self.finish(self.seat)
        elif len(playing) < min(2, len(self.scores)):
            self.finish(playing[0] if playing else None)
        elif not self.legal_moves():
            self.finish(playing[-1] if len(self.scores) > 1 else None)

    def only_a_remainder_is_left(self):
        counts = self.rules["solo_win"] == "remainder" and self.rules["players"] == 1
        pips = [CARDS.index(card) for card in (self.table + self.deck).elements()]
        numbers = all(1 <= value <= 10 for value in pips)
        return counts and not self.deck.total() and numbers and sum(pips) < 13

    def take(self, verb, card=None):
        rules = self.rules
        if verb in SETS:
            self.set_made = True
            self.discard(SETS[verb])
            return rules["set_points"]
        if verb == "match":
            self.discard(Counter("**"))
            return rules["match_points"]
        worth = rules[FACES[card]] if card in FACES else rules["pip_points"] * CARDS.index(card)
        if verb == "recall":
            self.table += Counter([card])
            self.table -= Counter("*")
            self.discards = self.discards + Counter("*") - Counter([card])
            return rules["recall_points"] + worth
        lying = min(4, self.table[card])
        hidden = min(4 - lying, self.deck[card])
        self.discard(Counter({card: lying, "*": self.table["*"] * (verb != "four")}))
        self.deck[card] -= hidden
        self.discards[card] += hidden
        first_of_two = verb == "rescue" and self.used[verb] == 1 and rules["decks"] > 1
        if verb == "pair" or (first_of_two and rules["rescue_reshuffles"]):
            self.deck["*"], self.discards["*"] = 2, 0
        faces = worth * (lying + hidden if rules["face_points"] == "card" else 1)
        return faces + rules.get(f"{verb}_points", 0)

    def discard(self, cards):
        self.table, self.discards = self.table - cards, self.discards + cards
        self.spaces += [self.turn] * cards.total()

    def end_turn(self):
        rules, table = self.rules, self.table
        overdue = sum(self.turn >= emptied + 3 for emptied in self.spaces)
        cost = rules["space_penalty"] * overdue * bool(self.deck.total())
        cost += rules["face_penalty"] * sum(table[face] for face in FACES) * (self.turn >= 5)
        cost += [0, rules["joker_penalty"], rules["jokers_penalty"]][table["*"]]
        self.scores[self.seat] -= cost
        if self.scores[self.seat] <= rules["bust"]:
            self.bust.add(self.seat)
        later = [seat for seat in [*self.round()[1:], self.seat] if seat not in self.bust]
        self.seat, self.turn, self.set_made = [*later, 0][0], self.turn + 1, False

    def round(self, first=None):
        first = self.seat if first is None else first
        return [(first + ahead) % len(self.scores) for ahead in range(len(self.scores))]

    def finish(self, winner):
        self.over, self.winner = True, winner
        if winner is not None and self.rules["winner"] == "points":
            playing = [seat for seat in self.round(winner) if seat not in self.bust]
            self.winner = max(playing, key=self.scores.__getitem__)


def test_random_rules_play_as_they_read():
    seen = Counter()
    for seed in range(400):
        *_, ended = random_game("thirteen", seed, **random_rules(seed))
        game = replay(ended.record().partition("\n" + ended.history[0].line + "\n")[0])
        plain = PlainGame(game.rules, [CARDS[rank] for rank in game.board])
        assert (game.rules, plain.table.total()) == (ended.rules, game.rules["table_size"])
        for move in ended.history:
            assert (plain.over, plain.seat) == (False, game.seat)
            assert plain.legal_moves() == game.legal_moves()
            plain.play(game.play(move.line).line)
            assert plain.scores == game.scores
        assert (plain.over, plain.winner) == (True, ended.winner)
        seen.update([*plain.used, ended.ending, f"{plain.used['rescue']} rescues"])
    assert {"pair", "2 rescues", "match", "four", "bust", "stuck"} <= seen.keys()


@pytest.mark.parametrize("seed", range(12))
def test_positions_observations_and_pictures_hold_under_them(seed):
    for game in random_game("thirteen", seed, **random_rules(seed)):
        again = from_position(game.position())
        assert (again.key(), again.winner) == (game.key(), game.winner)
        observation, _ = observe(game)
        assert 0 <= observation.min() <= observation.max() <= 1
        renderer = renderer_for(game)
        assert (
            len(re.findall(r"\[...\]", "".join(renderer.lines(False)))) == game.state["table"].sum()
        )
    assert all(side % 16 == 0 for side in renderer.picture().image.size)


@pytest.mark.parametrize(
    ("scores", "winner"),
    [([0, 0, 0], 0), ([0, 131, 131], 1), ([0, 130, 130], 0), ([0, 130, 131], 2)],
)
def test_a_tie_goes_round_from_whoever_would_have_won(scores, winner):
    rules = {"winner": "points", "table_size": 9, "turn": 2, "scores": scores}
    game = from_position({"table": "10 3 9 9 9 9 8 8 8", **rules})
    game.play("10+3")
    state = game.state
    state["discards"] += state["deck"]
    state["deck"] = state["deck_size"] = 0
    game.play("end")
    assert (game.ending, game.winner) == ("stuck", winner)
    assert f"Player {winner + 1} wins" in renderer_for(game).outcome()
    assert f"Player {winner + 1} (out)" not in "".join(renderer_for(game).lines(False))


@pytest.mark.parametrize(
    ("left", "rules", "won"),
    [
        ("9 3", {"solo_win": "remainder"}, True),
        ("9 3", {}, False),
        ("9 5", {"solo_win": "remainder"}, False),
        ("9 3 K", {"solo_win": "remainder"}, False),
        ("9 3 *", {"solo_win": "remainder"}, False),
        ("9 3", {"solo_win": "remainder", "players": 2}, False),
    ],
)
def test_a_remainder_wins_only_alone_and_only_if_it_is_numbers_under_13(left, rules, won):
    table = ["7", "6", *left.split()]
    discards = Counter({card: 2 if card == "*" else 4 for card in CARDS}) - Counter(table)
    position = {"table": table, "discards": [*discards.elements()], "turn": 9, "players": 1}
    game = from_position(position | rules)
    game.play("7+6")
    assert (game.ending, game.winner) == (("cleared", 0) if won else (None, None))
    assert renderer_for(game).outcome() == "Won: the cards left total 12" * won


def test_a_head_start_is_in_a_deal_its_record_and_its_position():
    game = new_game("13", players=3, head_start=160, seed=0)
    position = {name: value for name, value in game.position().items() if name != "scores"}
    for same in game, replay(game.record()), from_position(position):
        assert (same.scores, same.record()) == ([0, 160, 320], game.record())


@pytest.mark.parametrize("size_first", [True, False])
def test_a_board_in_rows_is_as_long_as_the_table(size_first):
    board = "board\nK K K K Q\nQ Q Q J J\nJ J 9 9 9\n9 8 8 8 8\n5 4 2 A A\n"
    headers = ["table_size: 25\n", board][:: 1 if size_first else -1]
    game = replay(f"game 13\nBust = −20\n{''.join(headers)}5 4 2 A A\n")
    assert (game.scores, game.rules["bust"]) == ([130], -20)


def test_help_states_this_games_rules():
    rules = {"winner": "points", "fill_spaces": "one", "king_points": 777, "bust": -42}
    text = renderer_for(new_game("13", players=2, **rules)).help()
    for words in "highest score wins", "deal one card", "K 777", "-42":
        assert words in text


@pytest.mark.parametrize(
    ("rule", "value", "cure"),
    [
        ("table_size", 26, "from 9 to 25"),
        ("bust", 0, "from -1000000 to -1"),
        ("face_penalty", -1, "from 0 to 10000"),
        ("recall_limit", 3, "from 0 to 2"),
        ("winner", "most", "last, points"),
    ],
)
def test_a_bad_value_gets_its_range(cli, rule, value, cure):
    status, _, error = cli("evaluate", "13", "random", "--rule", f"{rule}={value}")
    assert (status, error.count("\n")) == (2, 1)
    assert cure in error
    with pytest.raises(FaceupError, match=cure):
        thirteen("K " * 16, **{rule: value})


def test_an_array_holds_one_set_of_rules():
    with pytest.raises(FaceupError, match="differ in winner"):
        GameArray([new_game("13", winner=winner) for winner in ("last", "points")])
    games = GameArray.new("13", 50, seed=0, players=2, table_size=9)
    while not games.over.all():
        games = games[~games.over]
        games = games.play(np.argmax(observe(games)[1], axis=1))
    assert set(games.results.sum(axis=1)) == {1}


def test_the_manual_lists_every_rule_with_its_default():
    text = (ROOT / "docs" / "rules.md").read_text(encoding="utf-8")
    for name, rule in game_spec("thirteen").rules.items():
        usual = {True: "yes", None: ""}.get(rule.default, rule.default) if not rule.size else ""
        assert re.search(rf"\| `{name}` \| `?{usual}", text), name
