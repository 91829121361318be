"""Taking a move back."""

from tests.server.helpers import DUEL, GAPS, store_table


def test_undo_takes_the_ais_replies_too_and_changes_no_card_to_come(host, data):
    store_table(data, "duel", DUEL, ["ann", "@greedy"])
    site = host()
    ann = site.visit("duel", "ann")
    assert (ann.view["undo"], ann.ask("undo")["code"]) == (False, "conflict")
    before = ann.play("10+3")["board"]
    after = ann.play("recall", "fill")["board"]
    ann.play("end")
    ann.wait_for_turn()
    for _ in range(3):
        state = ann.view["state"]
        ann.send("undo")
        ann.until(lambda view, state=state: view["state"] == state + 1)
    assert (ann.view["board"], len(ann.log), ann.view["practice"]) == (before, 1, True)
    assert ann.ask("undo", state=state)["code"] == "stale"
    site.close()

    site = host()
    ann = site.visit("duel", "ann")
    assert ann.view["state"] == state + 1
    assert ann.play("recall", "fill")["board"] == after
    ann.finish_game()
    assert ann.ask("undo")["code"] == "conflict"
    assert site.http.get("/tables/duel/record").text.startswith("# practice\n")
    ann.send("rematch")
    assert not ann.until(lambda view: view["round"] == 2)["practice"]


def test_undo_in_patience_gives_no_time_back(host, data):
    store_table(data, "one", GAPS, clock=240)
    ann = host().visit("one", "ann")
    drawn = ann.play("draw", "draw")
    ann.send("undo")
    view = ann.until(lambda view: view["practice"])
    assert view["board"]["waste"] == ["3h"]
    assert view["clock"]["left"] <= drawn["clock"]["left"]
    assert ann.play("draw")["board"] == drawn["board"]


def test_there_is_no_undo_against_a_person_even_one_who_has_left(duel):
    _, ann, bob = duel
    assert ann.play("10+3")["undo"] is None
    bob.send("leave")
    ann.until(lambda view: view["seats"][1]["left"])
    assert ann.ask("undo")["code"] == "forbidden"
