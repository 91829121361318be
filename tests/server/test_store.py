"""Tables outlive the server."""

import shutil
from contextlib import closing
from pathlib import Path

import pytest

from faceup.errors import FileError
from faceup.games import new_game
from faceup.server.database import Database
from faceup.server.store import FILE_NAME, Store
from tests.server.helpers import DUEL, Hosted, eventually, run_sql, serving, store_table

FOR_EVER = dict.fromkeys(
    ["keep_finished", "keep_unfinished", "keep_photographed", "keep_games"], 1e12
)


def test_every_table_resumes_after_kill_9_even_on_the_agents_turn(host, data):
    with serving(data) as (_, site):
        tickets = [
            site.open(seats=["person", "person"]),
            site.open(game="patience", clock=240),
            site.open(seats=["person", "greedy"], pace=1),
        ]
        waiting, patient, duellist = (site.visit(**ticket) for ticket in tickets)
        patient.play("draw", "draw")
        duellist.finish_turn()

    site = host()
    for ticket, before in zip(tickets, (waiting, patient, duellist), strict=True):
        after = site.visit(**ticket)
        assert after.log == before.log
        for field in ("state", "phase", "seats", "you", "board", "to_move"):
            assert after.view[field] == before.view[field]
    assert after.view["to_move"] == 1
    assert after.until(lambda view: view["state"] > before.view["state"])


def test_a_restart_changes_no_card_to_come(host, data):
    for table in ("before", "after"):
        store_table(data, table, DUEL, ["ann", "bob"])
    site = host()
    filled = site.visit("before", "ann").play("10+3", "recall", "fill", "four K", "fill")
    site.visit("after", "ann").play("10+3", "recall", "fill")
    site.close()
    assert host().visit("after", "ann").play("four K", "fill")["board"] == filled["board"]


def test_a_move_that_cannot_be_stored_is_not_made(duel, monkeypatch):
    site, ann, _ = duel
    with monkeypatch.context() as full_disk:
        full_disk.setattr(Database, "_commit", lambda *_: False)
        assert "can't write to its disk" in ann.ask("move", move="10+3")["error"]
    assert site.visit("duel").view["board"] == ann.view["board"]
    assert ann.play("8+5")["state"] == 1


def test_a_store_of_format_1_still_opens(host, data):
    run_sql(data, Path(__file__).with_name("format-1.sql").read_text())
    site = host(**FOR_EVER)

    bob = site.visit("duel", "bob")
    ranks = [(place["card"] or "-").rstrip("csdh") for place in bob.view["board"]["places"]]
    assert " ".join(ranks) == "10 9 A 3 8 5 7 6 - - - - 9 4 10 A"
    assert [seat["score"] for seat in bob.view["seats"]] == [555, 0]
    assert (bob.view["you"], bob.view["state"]) == (1, 5)
    bob.play("8+5")

    view = site.visit("aside", "ann").view
    assert (view["phase"], view["clock"]["left"]) == ("photographed", 200)
    assert view["board"]["waste"] == ["5c", "Ah"]
    assert site.visit("shuffling", "ann").view["board"]["elevens"]["gathered"] == 2
    assert site.join("waiting")["token"]


def test_a_store_of_format_2_still_opens_and_a_rule_that_it_lacks_has_its_default(host, data):
    run_sql(data, Path(__file__).with_name("format-2.sql").read_text())
    run_sql(data, "UPDATE games SET outcome = json_remove(outcome, '$.rules.face_points')")
    site = host(**FOR_EVER)
    view = site.visit("duel", "ann").view
    assert (view["round"], view["you"], view["seats"][1]["name"]) == (2, 1, "ann")
    mine = site.http.post("/my-games", json={"tokens": {"duel": "ann", "timed": "ann"}}).json()
    timed, duel = mine["games"]
    assert (timed["ending"], duel["scores"]) == ("time", [1345, 960])
    assert duel["rules"] == view["rules"] == new_game("13", players=2).rules
    assert site.http.get("/tables/timed/result").json()["log"][-1]["stand_in"]


def test_a_store_of_format_3_still_opens_and_its_rows_gain_checksums(host, data):
    run_sql(data, Path(__file__).with_name("format-3.sql").read_text())
    site = host(**FOR_EVER)
    tokens = {"stopped": "ann", "timed": "ann"}
    games = site.http.post("/my-games", json={"tokens": tokens}).json()["games"]
    assert {g["table"]: g["ending"] for g in games} == {"stopped": "stopped", "timed": "time"}
    assert site.visit("duel", "bob").play("8+5")["state"] == 3
    site.close()

    site = host(**FOR_EVER)
    assert [entry["move"] for entry in site.visit("duel").log] == ["10+3", "end", "8+5"]
    site.close()
    run_sql(data, "UPDATE moves SET line = '7+6', picked = '[6, 7]' WHERE line = '8+5'")
    assert host(**FOR_EVER).http.get("/tables/duel").status_code == 404


def test_a_crash_keeps_a_hand_over_and_gives_no_time_back(host, data, tmp_path):
    store_table(data, "duel", DUEL, ["ann", "bob"], clock=30)
    site = host(clock_saved_seconds=0.05)
    ann = site.visit("duel", "ann")
    ann.send("hand_over", seat=1)
    ann.until(lambda view: view["seats"][1]["handed_over"])

    def after_a_crash():
        with closing(Store(shutil.copytree(data, tmp_path / "copy", dirs_exist_ok=True))) as store:
            return store.load("duel")

    eventually(lambda: after_a_crash().clock < 29.8)
    with closing(Hosted(tmp_path / "copy")) as restarted:
        view = restarted.visit("duel", "ann").view
    assert (view["seats"][1]["handed_over"], view["clock"]["left"] <= 29.8) == (True, True)


def test_a_damaged_table_does_not_keep_the_others_shut(host, data, caplog):
    for table in ("good", "bad"):
        store_table(data, table, DUEL, ["ann", "bob"])
    run_sql(data, "INSERT INTO moves VALUES ('bad', 0, 'end', '[]', 0, NULL)")
    site = host()
    assert [site.http.get(f"/tables/{t}").status_code for t in ("good", "bad")] == [200, 404]
    assert "table bad is damaged" in caplog.text


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ("PRAGMA user_version = 5", "format 5 needs a newer faceup"),
        ("CREATE TABLE recipes (name)", "another program's database"),
    ],
)
def test_a_newer_or_foreign_store_is_refused_untouched(data, script, cause):
    run_sql(data, script)
    before = (data / FILE_NAME).read_bytes()
    with pytest.raises(FileError, match=cause):
        Store(data)
    assert (data / FILE_NAME).read_bytes() == before
