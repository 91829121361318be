import asyncio
import logging
from functools import cache

import pytest

from faceup.games import replay_file
from faceup.server.boards import rehearse
from faceup.server.thinking import Thinker
from tests.server.helpers import DUEL, Hosted, deal_and_moves, store_table

rehearse_once = cache(rehearse)


@pytest.fixture
def data(tmp_path):
    return tmp_path / "data"


@pytest.fixture
def host(data, caplog, monkeypatch):
    """Start servers on `data`. A test fails if one of them logs an error that it didn't clear."""
    started = []

    # What one server has compiled, the next in this process need not try out.
    monkeypatch.setattr(Thinker, "warm_up", lambda _: asyncio.sleep(0))
    monkeypatch.setattr("faceup.server.app.rehearse", rehearse_once)

    def start(**options):
        started.append(Hosted(data, **options))
        return started[-1]

    yield start
    for site in started:
        site.close()
    assert not [line for line in caplog.get_records("call") if line.levelno >= logging.ERROR]


@pytest.fixture
def site(host):
    return host()


@pytest.fixture
def duel(host, data):
    """A server, and the two people at its table `duel`."""
    store_table(data, "duel", DUEL, ["ann", "bob"])
    site = host()
    return site, site.visit("duel", "ann"), site.visit("duel", "bob")


@pytest.fixture
def sample_patience(records):
    """The deal and the moves of the inventor's game, which wins 37."""
    return deal_and_moves(replay_file(records / "patience-sample.txt").record())
