"""The rules of 13, one test each."""

import pytest

from faceup.errors import IllegalMoveError, NotationError, OptionError
from faceup.games import new_game, replay, replay_file
from faceup.games.cards import JOKER, KING, RANK_NAMES
from tests.games.positions import played, thirteen

NUMBERS = "10 3 9 4 8 5 7 6 10 3 9 4 8 5 7 6"
JACKS = "J J J J K K 10 3 9 4 8 5 7 6 10 3"
JOKERS = "* * K K Q 10 3 9 4 8 5 7 6 A 2 J"
ONE_JOKER = "* 2 K K Q 10 3 9 4 8 5 7 6 A 2 J"
ONE_SET = "J J J Q Q Q K K K 10 10 10 9 9 7 6"
HEAVY = "J J J J Q Q Q Q K K K K * 10 3 J"  # 310 a turn in penalties, from turn 5


def table(game):
    counts = game.state["table"]
    return [name for name, count in zip(RANK_NAMES, counts, strict=True) for _ in range(count)]


def gain(game, move):
    seat = game.seat
    before = game.scores[seat]
    game.play(move)
    return game.scores[seat] - before


# ---- Cards and turns


@pytest.mark.parametrize(("decks", "cards"), [(1, 54), (2, 106), (3, 158), (4, 210)])
def test_any_number_of_packs_has_two_jokers_and_sixteen_cards_face_up(decks, cards):
    game = new_game("13", decks=decks, seed=1)
    assert len(table(game)) == 16
    assert game.state["deck_size"] == cards - 16
    assert game.state["table"][JOKER] + game.state["deck"][JOKER] == 2


@pytest.mark.parametrize(
    "rules",
    [
        {"decks": 0},
        {"decks": 5},
        {"players": 5},
        {"players": 1.5},
        {"pair_limit": 100},
        {"dekcs": 2},
    ],
)
def test_other_sizes_are_refused(rules):
    with pytest.raises(OptionError):
        new_game("thirteen", **rules)


def test_there_are_97_sets_and_110_moves():
    moves = new_game("thirteen").MOVES
    assert len(set(moves)) == 110
    assert sum("+" in move for move in moves) == 97


def test_a_set_adds_to_13_with_the_ace_as_one_and_pays_130():
    game = thirteen(JOKERS, "10+2+A")
    assert game.scores == [130]
    assert not {"10", "2", "A"} & set(table(game))


@pytest.mark.parametrize("cards", ["K", "Q+A", "J+2", "10+3+*"])
def test_faces_and_jokers_never_count(cards):
    with pytest.raises(NotationError, match="never count"):
        thirteen(JOKERS).play(cards)


def test_a_set_needs_its_cards_on_the_table():
    assert thirteen(JOKERS).why_not("6+6+A") == "it needs 2 × 6, and the table has 1"


def test_a_turn_has_exactly_one_set():
    game = thirteen(NUMBERS)
    assert "end" not in game.legal_moves()
    assert played(game, "10+3").legal_moves() == ["fill", "end"]


def test_other_moves_come_before_or_after_the_set():
    before, after = thirteen(JACKS, "four J, 10+3, end"), thirteen(JACKS, "10+3, four J, end")
    assert before.scores == after.scores == [250]


def test_turns_go_round_the_table():
    game = thirteen(NUMBERS, players=3)
    assert [played(game, f"{cards}, end").seat for cards in ("10+3", "9+4", "8+5")] == [1, 2, 0]


# ---- fill, four and match


def test_fill_needs_a_space():
    assert thirteen(NUMBERS).why_not("fill") == "no space is empty"


def test_fill_fills_every_space_for_nothing():
    game = thirteen(JACKS, "four J, 10+3")
    assert gain(game, "fill") == 0
    assert len(table(game)) == 16


def test_fill_goes_as_far_as_the_deck_and_takes_the_oldest_spaces_first():
    game = thirteen(NUMBERS, "10+3, end, 9+4")
    game.state["deck"], game.state["deck_size"] = [0] * KING + [3], 3
    assert game.play("fill").line == "fill K K K"
    assert game.state["spaces"].tolist() == [1, 0, 0, 0]
    assert game.why_not("fill") == "the deck is empty"


@pytest.mark.parametrize(("face", "points"), [("J", 120), ("Q", 160), ("K", 200)])
def test_four_of_a_face_pay_once_for_all_four(face, points):
    game = thirteen(HEAVY, decks=2)
    assert gain(game, f"four {face}") == points
    assert len(table(game)) == 12


def test_three_of_a_face_are_not_enough():
    assert thirteen(ONE_SET).why_not("four K") == "it needs 4 × K, and the table has 3"


def test_match_discards_both_jokers_for_250():
    game = thirteen(JOKERS, "match")
    assert game.scores == [250]
    assert game.state["discards"][JOKER] == 2


@pytest.mark.parametrize("move", ["match", "pair K"])
def test_match_and_pair_need_both_jokers(move):
    assert thirteen(ONE_JOKER).why_not(move) == "it needs both jokers on the table"


# ---- pair and rescue


def test_pair_takes_four_faces_from_the_table_first_and_then_the_deck():
    game = thirteen(JOKERS, "pair K", decks=2)
    assert game.scores == [300 + 200]
    assert [game.state[pile][KING] for pile in ("table", "deck", "discards")] == [0, 4, 4]


def test_pair_takes_no_more_than_four():
    assert table(thirteen("* * K K K K K 9 4 8 5 7 6 A 2 J", "pair K", decks=2)).count("K") == 1


def test_pair_takes_fewer_when_fewer_are_left():
    game = thirteen("* * J J J J 3 9 4 8 5 7 6 A 2 K", "four J, recall J, rescue J")
    assert "J" not in table(game)
    assert game.scores == [120 + 125 + 120 + 300 + 120 - 140]


def test_pair_shuffles_the_jokers_into_the_deck():
    game = thirteen(JOKERS, "pair K")
    assert "*" not in table(game)
    assert game.state["deck"][JOKER] == 2


def test_pair_and_rescue_need_an_ace_outside_the_discards():
    game = thirteen("* * A A A A 9 10 3 4 8 5 7 6 2 K", "9+A+A+A+A")
    assert game.why_not("pair K") == "every ace has been discarded"
    assert played(game, "recall 9").why_not("rescue K") == "every ace has been discarded"


def test_an_ace_in_the_deck_will_do():
    assert "pair K" in thirteen(JOKERS, "10+2+A").legal_moves()


def test_pair_needs_a_card_of_the_face_outside_the_discards():
    game = thirteen("* * J J J J 3 9 4 8 5 7 6 A 2 K", "four J")
    assert game.why_not("pair J") == "every card of that face has been discarded"


@pytest.mark.parametrize(("decks", "uses"), [(1, 2), (2, 4), (3, 6), (4, 10)])
def test_pair_has_more_uses_with_more_decks(decks, uses):
    assert new_game("thirteen", decks=decks).rules["pair_limit"] == uses


def test_the_uses_of_pair_count_for_the_whole_table():
    moves = "pair K, 10+3, fill * * 2 2 2 3, end, pair Q, fill * * 4"
    assert (
        thirteen(JOKERS, moves, players=2).why_not("pair J") == "this game has no uses of it left"
    )
    assert "pair J" in thirteen(JOKERS, moves, players=2, pair_limit=3).legal_moves()


def test_a_house_rule_can_forbid_pair():
    assert "pair K" not in thirteen(JOKERS, pair_limit=0).legal_moves()


def test_a_house_rule_pays_for_each_face_removed():
    game = thirteen("* * J J J J 3 9 4 8 5 7 6 A 2 K", face_points="card")
    assert gain(game.copy(), "pair K") == 300 + 4 * 200
    assert gain(game, "four J") == 4 * 120
    assert gain(played(game, "recall J"), "rescue J") == 300 + 120 - 140


@pytest.mark.parametrize("board", [JOKERS, ONE_JOKER])
def test_rescue_needs_one_joker_on_the_table_and_one_in_the_discards(board):
    assert "the other in the discards" in thirteen(board).why_not("rescue K")


def test_rescue_pays_140_less_than_pair_and_spends_both_jokers():
    game = thirteen(JOKERS, "10+3, recall 3")
    assert gain(game, "rescue Q") == 300 + 160 - 140
    assert game.state["discards"][JOKER] == 2


def test_with_several_decks_only_the_first_rescue_shuffles_the_jokers_back():
    game = thirteen(JOKERS, "10+3, recall 3, rescue Q", decks=2)
    assert game.state["deck"][JOKER] == 2
    played(game, "fill * * 2 2, recall 10, rescue K")
    assert game.state["discards"][JOKER] == 2


# ---- recall


@pytest.mark.parametrize(("card", "value"), [("A", 10), ("10", 100), ("J", 120)])
def test_recall_swaps_a_joker_for_a_discard_and_pays_125_and_its_value(card, value):
    game = thirteen("* Q J J J J 3 9 4 8 10 7 6 A 2 K", "four J, 10+2+A")
    assert gain(game, f"recall {card}") == 125 + value
    assert card in table(game)
    assert "*" not in table(game)
    assert len(table(game)) == 9


def test_recall_needs_a_joker_and_a_discard():
    assert thirteen(NUMBERS, "10+3").why_not("recall") == "it needs a joker on the table"
    assert thirteen(JOKERS).why_not("recall") == "the discards hold no card to bring back"


def test_recall_never_brings_a_joker():
    with pytest.raises(IllegalMoveError, match="never brings a joker"):
        thirteen(JOKERS, "10+3, recall 3").play("recall *")


def test_recall_has_two_uses_a_game():
    game = thirteen(JOKERS, "10+3, recall 3, rescue Q, fill * * 2 2, recall 10", decks=2)
    assert game.why_not("recall") == "this game has no uses of it left"


# ---- Penalties


def test_a_space_costs_10_from_the_end_of_the_third_turn_after_and_every_turn_then():
    game = thirteen(NUMBERS)
    sets = ["10+3", "9+4", "8+5", "7+6", "10+3", "9+4"]
    assert [gain(played(game, cards), "end") for cards in sets] == [0, 0, 0, -20, -40, -60]


def test_spaces_cost_nothing_with_an_empty_deck_yet_go_on_ageing():
    game = thirteen("* * 10 3 9 4 8 5 7 6 10 3 9 4 A K", "10+3, end, 9+4, end, 8+5, end")
    game.state["deck"], game.state["deck_size"] = 0, 0
    assert played(game, "7+6").points("end") == (("jokers", -5),)
    assert played(game, "pair K").points("end") == (("overdue spaces", -20),)


def test_each_face_costs_20_from_turn_5():
    game = thirteen(JACKS, decks=2)
    costs = [gain(played(game, "10+3, fill 10 3"), "end") for _ in range(6)]
    assert costs == [0, 0, 0, 0, -120, -120]


@pytest.mark.parametrize(("board", "cost"), [(NUMBERS, 0), (ONE_JOKER, 50), (JOKERS, 5)])
def test_one_joker_costs_50_and_two_cost_5(board, cost):
    assert gain(thirteen(board, "10+3"), "end") == -cost


def test_penalties_fall_on_the_mover_and_every_players_turn_counts():
    game = thirteen(NUMBERS, "10+3, end, 9+4, end, 8+5, end, 7+6, end", players=4)
    assert game.scores == [130, 130, 130, 110]


# ---- The end


@pytest.mark.parametrize("players", [1, 2, 3, 4])
def test_whoever_takes_the_last_card_wins_at_once(records, players):
    won = replay_file(records / "thirteen-solo-won.txt")
    game = replay(won.record().replace("players 1", f"players {players}"))
    assert game.ending == "cleared"
    assert game.history[-1].name != "end"
    assert game.winner == game.history[-1].seat


def test_a_solo_player_with_no_move_loses():
    game = thirteen(ONE_SET, "7+6, fill 8 8, end")
    assert (game.ending, game.winner, game.legal_moves()) == ("stuck", None, [])


@pytest.mark.parametrize("players", [2, 3, 4])
def test_when_nobody_can_move_the_last_to_make_a_set_wins(players):
    assert thirteen(ONE_SET, "7+6, fill 8 8, end", players=players).winner == 0


def test_nobody_is_out_while_a_fill_four_or_joker_move_remains():
    assert thirteen(ONE_SET, "7+6, end", players=2).legal_moves() == ["fill"]
    assert thirteen(ONE_SET, "7+6, fill K 8, end", players=2).legal_moves() == ["four K"]
    assert thirteen(ONE_SET, "7+6, fill * 8, end", players=2).legal_moves() == ["recall"]


@pytest.mark.parametrize(("score", "out"), [(-449, False), (-450, True)])
def test_a_player_is_out_at_minus_500(score, out):
    game = thirteen(ONE_JOKER, "10+3", players=2)
    game.state["scores"][0] = score
    assert (played(game, "end").ending, game.winner) == (("bust", 1) if out else (None, None))


def test_the_others_play_on_without_a_player_who_is_out():
    game = thirteen(ONE_JOKER, "10+3", players=3)
    game.state["scores"][0] = -450
    assert [played(game, moves).seat for moves in ("end", "9+4, end", "8+5, end")] == [1, 2, 1]


def test_points_decide_nothing_else():
    game = thirteen("J J J J Q Q K K 10 10 10 9 9 7 7 6", "four J", players=2)
    played(game, "7+6, fill 7 8 8 8 9 5, end, 8+5, fill 8 10, end")
    assert game.scores == [250, 130]
    assert game.winner == 1


def test_a_recorded_deal_with_no_move_is_over_with_no_winner():
    game = thirteen("J J J Q Q Q K K K 10 10 10 9 9 8 8", players=2)
    assert (game.over, game.winner) == (True, None)


def test_a_solo_win_recalls_number_cards_that_total_1_or_14(records):
    game = replay_file(records / "thirteen-solo-won.txt")
    recalled = [move.ranks[0] for move in game.history if move.name == "recall"]
    assert sum(rank for rank in recalled if rank <= 10) in (1, 14)
