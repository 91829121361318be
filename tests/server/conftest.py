import logging

import pytest

from faceup.games import replay_file
from tests.server.helpers import DUEL, Hosted, deal_and_moves, store_table


@pytest.fixture
def data(tmp_path):
    return tmp_path / "data"


@pytest.fixture
def host(data, caplog):
    """Start servers on `data`. A test fails if one of them logs an error that it didn't clear."""
    started = []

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
