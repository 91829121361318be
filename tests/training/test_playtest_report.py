from faceup.arena.intervals import Estimate
from tests.training.playtests import made_up


def test_it_opens_with_which_rules_are_best_and_how_sure_that_is():
    skills = {16: 0.5, 18: 0.68, 20: 0.7, 22: 0.695}
    found = made_up(*(({"table_size": size}, {"skill": skills[size]}) for size in skills))
    assert found.sentences()[:2] == [
        "Skill: Good play counts most with “a table of 20 cards”, where a strong player wins 70 "
        "more games in 100 than a simple one. Between that and “a table of 22 cards” it is too "
        "close to call. It clearly counts less with “a table of 16 cards” (present rule: 50). It "
        "probably counts less with “a table of 18 cards” (68).",
        "Fairness: These rules are too close to call. With “a table of 16 cards” (present rule), "
        "the best seat wins 5.0% of games on top of its fair share.",
    ]


def test_the_present_rules_are_marked_wherever_they_stand():
    found = made_up(({"decks": 4}, {}), ({"decks": 1}, {}))
    assert found.titles == ["4 decks", "1 deck (present rule)"]
    assert made_up(({"winner": "points"}, {})).titles == ["these rules"]
    found = made_up(({"decks": 2, "pair_limit": 2}, {}), ({"decks": 2, "pair_limit": 4}, {}))
    assert ["present" in title for title in found.titles] == [False, True]


def test_a_difference_between_later_variants_in_a_lesser_figure_is_told():
    found = made_up(
        ({}, {"match": Estimate(0.1, 0, 0.3)}),
        ({"decks": 2}, {"match": 0.05}),
        ({"decks": 3}, {"match": 0.15}),
    )
    assert "“3 decks”:\n- Uses of match: clearly rises from 0.050 to 0.150" in found.sentences()[-1]
    assert found.html().count("Uses of match: ") == 1


def test_what_is_true_by_definition_is_no_finding():
    barred = {"winner": "points", "recall_limit": 0}, {"top_score_wins": 1, "recall": 0}
    found = made_up(({}, {}), barred, ({"players": 3}, {"seat_1_wins": 0.38}))
    changes = [text for text in found.sentences() if text.startswith("From")]
    assert [text.count("Nothing clearly changes") for text in changes] == [1, 1]
    assert ["Uses of recall", "fixed by the rules"] in [row[:3:2] for row in found.rows()]
    alone = made_up(barred).html()
    assert not any(label in alone for label in ("top score", "Uses of recall", "bust"))


def test_a_figure_that_tells_nothing_gives_way_to_what_to_run():
    nothing = Estimate(0.2, -1, 1)
    found = made_up(({}, {"skill": nothing}), games=2)
    assert found.sentences()[0].endswith("run again with --resume --games 4000.")
    assert "-100" not in found.html()
    found = made_up(({}, {"trained_skill": nothing}), seeds=2)
    assert found.rows()[-1][1] == "too little play: run again with --resume --seeds 4"
