"""Damage to the store costs as few tables as it can, and a clean stop leaves one file."""

import re
import signal
import sys
from contextlib import closing

import pytest

from faceup.errors import FileError
from faceup.server.limits import Limits
from faceup.server.lobby import Lobby
from faceup.server.store import FILE_NAME, Store
from tests.damage import damaged, one_line
from tests.server.helpers import DUEL, GAPS, run_sql, serving, store_table

TABLES = ["alpha", "bravo", "charlie"]


@pytest.fixture
def path(data):
    """A store of three tables, each two moves in."""
    for table in TABLES:
        store_table(data, table, DUEL, ["ann", "bob"], moves=["10+3", "end"], clock=30)
    return data / FILE_NAME


def opened(data):
    """The tables that a server would open, and their moves."""
    with closing(Store(data)) as store:
        rooms = Lobby(store, None, Limits())._rooms
        return {name: [move.line for move in room.saved.moves] for name, room in rooms.items()}


def test_a_flipped_bit_in_one_tables_rows_costs_no_other_table(data, path):
    whole, shut = path.read_bytes(), 0
    rows = [found.start() for found in re.finditer(b"bravo", whole)]
    places = [at + offset for at in rows for offset in range(-2, 7)]
    places += range(setup := whole.index(b"bravo{"), setup + 400, 23)
    for at in places:
        for bit in (0x01, 0x80):
            path.write_bytes(whole[:at] + bytes([whole[at] ^ bit]) + whole[at + 1 :])
            tables = opened(data)
            assert tables["alpha"] == tables["charlie"] == ["10+3", "end"], (at, bit)
            shut += "bravo" not in tables
    assert shut > len(places) / 2


@pytest.mark.parametrize(
    "damage",
    [
        "UPDATE tables SET setup = replace(setup, 'ann', 'anm') WHERE id = 'bravo'",
        "UPDATE tables SET clock = 31 WHERE id = 'bravo'",
        "UPDATE moves SET picked = '[2, 3]' WHERE table_id = 'bravo' AND number = 0",
        "UPDATE moves SET stand_in = 1 WHERE table_id = 'bravo'",
        "DELETE FROM moves WHERE table_id = 'bravo' AND number = 1",
    ],
)
def test_damage_that_leaves_valid_rows_shuts_their_table(data, path, caplog, damage):
    run_sql(data, damage)
    assert opened(data).keys() == {"alpha", "charlie"}
    assert "table bravo is damaged" in caplog.text


def test_a_finished_game_whose_score_has_changed_is_not_shown(host, data):
    store_table(data, "one", GAPS, moves=["Ac up", "time"])
    site = host()
    assert site.visit("one", "ann").ask("leave")["type"] == "closed"
    site.close()
    run_sql(data, "UPDATE games SET outcome = json_set(outcome, '$.scores[0]', 9)")
    site = host()
    assert site.http.post("/my-games", json={"tokens": {"one": "ann"}}).json()["games"] == []
    assert "damaged" in site.http.get("/tables/one/result").text


def test_any_damage_gives_one_line_or_a_store_that_opens(data, path):
    whole, refused = path.read_bytes(), 0
    for spoiled in damaged(whole, 120):
        for file in data.iterdir():
            file.unlink()
        path.write_bytes(spoiled)
        try:
            assert opened(data) == opened(data)
        except FileError as error:
            refused += 1
            assert one_line(error)  # noqa: PT017
            assert path.read_bytes() == spoiled
    assert refused


def test_a_rebuilt_store_keeps_a_copy_of_the_damaged_one(data, path, caplog):
    whole = path.read_bytes()
    path.write_bytes(whole.replace(b"bravo{", b"cravo{"))
    assert {"alpha", "charlie"} <= opened(data).keys()
    assert b"cravo{" in (data / f"{FILE_NAME}.damaged-1").read_bytes()
    assert "has been rebuilt" in caplog.text


def test_a_store_beyond_repair_gets_one_line(cli, data, path):
    path.write_bytes(path.read_bytes()[:5000])
    status, _, error = cli("serve", "--port", 0, "--data", data)
    assert (status, error.count("\n")) == (2, 1)
    assert re.search("damaged.*--data", error)


def test_the_store_may_be_at_home_and_reaches_the_disk_on_macos(home):
    with closing(Store("~/tables")) as store:
        assert store._db.read_now("PRAGMA fullfsync") == [(1,)]
    assert (home / "tables" / FILE_NAME).exists()


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such signals")
@pytest.mark.parametrize("name", ["SIGTERM", "SIGINT"])
def test_a_clean_stop_leaves_one_whole_file(data, name):
    with serving(data) as (server, site):
        ticket = site.open(game="patience")
        site.visit(**ticket).play("draw")
        server.send_signal(getattr(signal, name))
        assert server.wait(60) == 0
    assert [file.name for file in data.iterdir()] == [FILE_NAME]
    assert opened(data) == {ticket["table"]: ["draw"]}
