"""Tables outlive the server."""

import math
import re
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from faceup.errors import FileError
from faceup.server.store import FILE_NAME, Store
from tests.server.helpers import DUEL, Site, store_table


def run_sql(data, script):
    data.mkdir(exist_ok=True)
    with closing(sqlite3.connect(data / FILE_NAME)) as database:
        database.executescript(script)


def test_every_table_resumes_after_kill_9_even_on_the_agents_turn(host, data):
    command = [sys.executable, "-m", "faceup", "serve", "--port", "0", "--data", data]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            site = Site(re.search(r"http://127\.0\.0\.1:\d+", server.stdout.readline())[0])
            tickets = [
                site.open(seats=["person", "person"]),
                site.open(game="patience", clock=240),
                site.open(seats=["person", "greedy"], pace=3),
            ]
            waiting, patient, duellist = (site.visit(**ticket) for ticket in tickets)
            patient.play("draw", "draw")
            duellist.finish_turn()
        finally:
            server.kill()
    site.close()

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
        full_disk.setattr(Store, "_commit", lambda *_: False)
        assert "can't write to its disk" in ann.ask("move", move="10+3")["error"]
    assert site.visit("duel").view["board"] == ann.view["board"]
    assert ann.play("8+5")["state"] == 1


def test_a_store_of_format_1_still_opens(host, data):
    run_sql(data, Path(__file__).with_name("format-1.sql").read_text())
    site = host(keep_finished=math.inf, keep_unfinished=math.inf, keep_photographed=math.inf)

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


def test_a_damaged_table_does_not_keep_the_others_shut(host, data, caplog):
    for table in ("good", "bad"):
        store_table(data, table, DUEL, ["ann", "bob"])
    run_sql(data, "INSERT INTO moves VALUES ('bad', 0, 'end', '[]', 0)")
    site = host()
    assert [site.http.get(f"/tables/{t}").status_code for t in ("good", "bad")] == [200, 404]
    assert "table bad is damaged" in caplog.text


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ("PRAGMA user_version = 3", "format 3 needs a newer faceup"),
        ("CREATE TABLE recipes (name)", "another program's database"),
    ],
)
def test_a_newer_or_foreign_store_is_refused_untouched(data, script, cause):
    run_sql(data, script)
    before = (data / FILE_NAME).read_bytes()
    with pytest.raises(FileError, match=cause):
        Store(data)
    assert (data / FILE_NAME).read_bytes() == before
