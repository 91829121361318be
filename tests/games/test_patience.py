"""The rules of patience, quicky, the hard game and Elevens, one test each."""

import pytest

from faceup.errors import IllegalMoveError, NotationError
from faceup.games import game_at, kernels, new_game, replay, replay_file
from faceup.games.patience.elevens import Elevens
from tests.games.positions import PACK, patience, played

SAMPLE = "6s | 4c 2s | 8c 8s 9s | 3s 10s 5h 4s | 7s As 5s 6h 7h"
RUNS = "Ah | 9d 7c | 2d 6s 5c | 3h 8d 4c 10d | 9c 9h 2h 3d 10h"
EASY = "Ac | 3c 2c | 6c 5c 4c | 10c 9c 8c 7c | 5s 4s 3s 2s As"
CLEAR = ",".join(f"{card} up" for card in PACK[:15])
# Of all forty cards only the pool's 4c could move, onto 5s.
ONE_HOPE = "2s | As 2c | Ac 10s 2h | Ah 10c 10h 2d | Ad 10d 4s 9d 5s"


def draws(count):
    return ",".join(["draw"] * count)


def columns(game):
    return [" ".join(map(str, column)) for column in game.columns]


def test_forty_cards_are_dealt_in_five_columns_and_a_pool():
    game = new_game("patience", seed=1)
    assert [len(column) for column in game.columns] == [1, 2, 3, 4, 5]
    assert (game.pool_size, game.waste) == (25, [])


def test_the_pool_is_drawn_one_card_at_a_time_and_only_the_top_one_plays():
    game = patience(SAMPLE, "Ah 5c", "draw, draw")
    assert list(map(str, game.waste)) == ["Ah", "5c"]
    assert "Ah up" not in game.legal_moves()
    assert "Ah up" in played(game, "5c on 6s").legal_moves()


def test_a_card_goes_on_one_higher_of_the_same_colour():
    game = patience(SAMPLE, "5c 5d")
    assert columns(played(game, "draw, 5c on 6s"))[0] == "6s 5c"
    for move in ("4s on 5h", "4s on 6s", "5c on 4s"):
        with pytest.raises(NotationError, match="its own colour and one higher"):
            game.play(move)


def test_a_card_goes_only_on_an_uncovered_one():
    assert patience(SAMPLE).why_not("2s on 3s") == "3s is not uncovered in a column"


def test_a_run_moves_whole():
    assert columns(patience(RUNS, moves="6s on 7c"))[1:3] == ["9d 7c 6s 5c", "2d"]


def test_a_card_under_anything_but_a_run_stays():
    assert patience(RUNS).why_not("9d on 10d") == "9d is covered"


def test_foundations_are_built_by_suit_from_the_ace():
    game = patience(EASY)
    assert game.why_not("2c up") == "its foundation is not ready for 2c"
    assert "2c up" not in played(game, "As up").legal_moves()
    assert played(game, "Ac up, 2c up").foundations == {"c": 2, "s": 1, "d": 0, "h": 0}


def test_a_covered_card_cant_go_up_even_from_a_run():
    assert patience(EASY, moves="Ac up, As on 2c").why_not("2c up") == "2c is covered"


def test_nothing_comes_back_down():
    assert patience(EASY, moves="Ac up").why_not("Ac on 2c") == "Ac has left play"


def test_a_run_or_the_wastes_top_takes_an_empty_column():
    game = patience(RUNS, "5d", "draw")
    assert game.why_not("6s alone") == "no column is empty"
    played(game, "Ah up")
    assert columns(played(game.copy(), "6s alone"))[0] == "6s 5c"
    assert columns(played(game, "5d alone"))[0] == "5d"


def test_a_ten_opens_a_new_column_even_when_one_is_empty():
    game = patience(RUNS, moves="Ah up, 10d alone")
    assert (columns(game)[0], columns(game)[5]) == ("", "10d")


def test_there_are_at_most_seven_columns_and_then_a_ten_takes_an_empty_one():
    game = patience(RUNS, "10c", "10d alone, 10h alone, draw")
    assert game.why_not("10c alone") == "no column is empty"
    assert columns(played(game, "Ah up, 10c alone"))[0] == "10c"
    assert len(game.columns) == 7


def test_columns_never_close():
    game = patience(RUNS, moves="10d alone, 10d out, 4c alone")
    assert columns(game)[5:] == ["4c"]


def test_a_columns_head_cant_move_alone():
    assert patience(RUNS, moves="10d alone").why_not("10d alone") == "10d already heads its column"


def test_only_an_uncovered_ten_in_a_column_leaves_the_game():
    game = patience(RUNS, "10c", "draw, 10d out")
    assert list(map(str, game.tens_out)) == ["10d"]
    assert game.why_not("10c out") == "only a ten in a column can leave the game"
    assert patience(SAMPLE).why_not("10s out") == "10s is covered"


def test_flip_and_stop_wait_for_the_pool_to_empty():
    game = patience(SAMPLE, moves=draws(24))
    assert not {"flip", "stop"} & set(game.legal_moves())
    assert played(game, "draw").legal_moves()[-2:] == ["flip", "stop"]
    assert "draw" not in game.legal_moves()


def test_flip_makes_a_mark_and_keeps_the_order_drawn():
    game = patience(SAMPLE, moves=draws(25))
    order = game.waste
    assert (played(game, "flip").marks, game.scores, game.pool_size) == (1, [-1], 25)
    assert played(game, draws(25)).waste == order


def test_flip_needs_a_waste():
    game = patience(EASY, moves=",".join(f"{card} up" for card in PACK[:14]))
    for card in PACK[15:20]:
        played(game, f"draw, {card} alone")
    for card in PACK[20:]:
        played(game, f"draw, {card} up")
    assert game.why_not("flip") == "the waste is empty"


@pytest.mark.parametrize("marks", [0, 2])
def test_emptying_the_columns_wins_40_less_the_marks(marks):
    game = patience(EASY, moves=f"{draws(25)}, flip," * marks + CLEAR)
    assert (game.ending, game.winner, game.scores) == ("cleared", 0, [40 - marks])


def test_a_ten_taken_out_counts_as_unused():
    assert patience(EASY, moves=CLEAR.replace("10c up", "10c out")).scores == [40]


def test_a_stuck_game_scores_cards_up_with_five_and_higher_twice_less_the_marks():
    up = ",".join(f"{card} up" for card in PACK[:6])
    game = patience(EASY, moves=f"{up}, {draws(25)}, flip, {draws(25)}")
    assert game.scores == [6 + 2 - 1], "the photograph"
    assert (played(game, "stop").ending, game.winner, game.scores) == ("stopped", None, [7])


def test_a_game_is_stuck_as_soon_as_no_card_of_columns_pool_or_waste_could_move():
    game = patience(ONE_HOPE, "4c 3c", "draw, draw")
    assert not game.over, "the buried 4c could move"
    played(game, f"{draws(23)}, flip, draw, 4c on 5s, draw, 3c on 4c")
    assert not game.over
    assert patience(ONE_HOPE.replace("9d", "4c")).ending == "stuck"


def test_the_clock_and_the_move_limit_end_a_game_as_stuck():
    for game in (patience(EASY, moves="Ac up, time"), patience(EASY, moves="Ac up, draw", limit=2)):
        assert (game.ending, game.winner, game.scores) == ("time", None, [1])


def test_a_win_on_the_last_move_allowed_is_a_win():
    assert patience(EASY, moves=CLEAR, limit=15).winner == 0


def test_agents_get_240_moves_and_a_record_has_no_limit_unless_it_says_so():
    game = new_game("patience", seed=1)
    while not game.over:
        game.play("draw" if game.pool_size else "flip")
    assert (game.ending, len(game.history)) == ("time", 240)
    assert not replay(game.record().replace("limit 240\n", "")).over


def test_losing_can_outscore_winning(records):
    won, stalled = (replay_file(records / f"patience-{end}.txt") for end in ("sample", "stalled"))
    assert (won.winner, won.scores, stalled.winner, stalled.scores) == (0, [37], None, [51])


# ---- Quicky and the hard game


def test_quicky_has_no_flip():
    game = patience(SAMPLE, moves=draws(25), game="quicky")
    assert game.why_not("flip") == "this game has only one pass through the pool"


def test_quicky_goes_on_with_empty_columns_and_then_counts_as_won():
    game = patience(EASY, moves=CLEAR, game="quicky")
    assert not game.over
    assert (played(game, "time").winner, game.scores) == (0, [15 - 1])


def test_quicky_with_every_card_up_scores_39():
    game = patience(EASY, moves=CLEAR, game="quicky")
    for card in PACK[15:]:
        played(game, f"draw, {card} up")
    assert (game.winner, game.scores) == (0, [39])


def test_in_quicky_a_buried_card_is_no_hope():
    game = patience(ONE_HOPE, "4c", "draw", game="quicky")
    assert not game.over
    assert (played(game, "draw").ending, game.scores) == ("stuck", [-1])


@pytest.mark.parametrize("name", ["patience", "quicky"])
def test_in_the_hard_game_only_a_run_takes_an_empty_column(name):
    game = patience(RUNS, "5d 10c", "Ah up, draw", game=name, hard="yes")
    assert game.why_not("5d alone") == "in the hard game a waste card can't take an empty column"
    assert "6s alone" in game.legal_moves()
    assert columns(played(game, "draw, 10c alone"))[5] == "10c"


def test_in_the_hard_game_a_ten_from_the_waste_cant_take_an_empty_column_either():
    game = patience(RUNS, "10c", "10d alone, 10h alone, Ah up, draw", hard="yes")
    assert "10c alone" not in game.legal_moves()


# ---- Elevens


def test_elevens_lays_out_25_cards_and_gathers_only_pairs_that_add_to_11():
    elevens = Elevens(patience(SAMPLE))
    ranks = [card.rank for card in elevens.places]
    assert len(ranks) == 25
    assert {ranks[first] + ranks[second] for first, second in elevens.pairs()} == {11}
    with pytest.raises(IllegalMoveError, match="add to 11"):
        elevens.gather(0, 1)
    with pytest.raises(IllegalMoveError, match="40 cards are yet"):
        elevens.deal()


@pytest.mark.parametrize("seed", range(3))
def test_elevens_comes_out_and_its_order_of_gathering_is_the_next_deal(seed):
    elevens, order = Elevens(new_game("quicky", hard=True, seed=seed)), []
    while not elevens.done:
        assert sum(card is not None for card in elevens.places) == min(25, 40 - len(order))
        pair = elevens.pairs()[-1]
        order += [elevens.places[place] for place in pair]
        elevens.gather(*pair)
    game = elevens.deal()
    assert (game.name, game.rules["hard"]) == ("quicky", True)
    assert [card for column in game.columns for card in column] == order[:15]
    assert game.record().endswith(f"pool {' '.join(map(str, order[15:]))}\n")


def test_with_no_player_elevens_gathers_the_previous_games_cards_in_random_pairs():
    def deck_after(previous, seed):
        state = new_game("patience", shuffle="elevens", seed=previous).state
        kernels.deal(state, seed)
        game = game_at(state)
        pool = played(game.copy(), draws(25)).waste
        return [card for column in game.columns for card in column] + pool

    deck = deck_after(previous=1, seed=5)
    assert {a.rank + b.rank for a, b in zip(deck[::2], deck[1::2], strict=True)} == {11}
    assert deck == deck_after(1, 5)
    assert deck not in (deck_after(2, 5), deck_after(1, 6))
