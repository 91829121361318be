"""Moves for a game on another site: positions, values, levels and `--allow-origin`."""

import pytest
from websockets.exceptions import InvalidStatus

from faceup.agents import LEVELS, load_opponent
from faceup.errors import OptionError
from faceup.games import from_position
from faceup.server.guard import checked_origin
from tests.games.sample_positions import EXAMPLE
from tests.server.helpers import DUEL

THEIRS = "https://cards.example"  # only ever a header's value
ALLOW = "access-control-allow-origin"


def test_a_position_gets_a_move_and_if_asked_every_value(site):
    ranked = load_opponent("expert").advise(from_position(EXAMPLE))
    assert site.http.post("/move", json={"position": EXAMPLE}).json() == {"move": ranked[0].move}
    answer = site.http.post("/move", json={"position": EXAMPLE, "values": True}).json()
    assert answer["values"] == [vars(advice) for advice in ranked]

    for asked, cause in [
        ({}, "either a `record` or a `position`"),
        ({"record": DUEL, "position": EXAMPLE}, "either a `record` or a `position`"),
        ({"position": EXAMPLE | {"discards": "K K K K"}}, "position, `discards`: "),
        ({"position": EXAMPLE | {"out": [0]}}, "the game is over"),
        ({"position": EXAMPLE, "agent": "greedy", "values": True}, "does not value moves"),
    ]:
        response = site.http.post("/move", json=asked)
        assert (response.status_code, cause in response.json()["error"]) == (400, True)


def test_the_levels_are_listed_and_take_a_seat(site):
    assert set(LEVELS) <= {entry["name"] for entry in site.http.get("/opponents").json()}
    table = site.open(seats=["person", "level:2"])["table"]
    assert site.http.get(f"/tables/{table}").json()["seats"][1]["agent"] == "level:2"


def test_an_allowed_site_gets_the_stateless_routes_and_no_others(host):
    site = host(allow_origin=["http://localhost:8000", "HTTPS://cards.example:443/"])
    theirs, table = {"origin": THEIRS}, site.open()["table"]
    asking = {
        "access-control-request-method": "POST",
        "access-control-request-headers": "content-type",
    }
    answers = [
        site.http.options("/move", headers=theirs | asking),
        site.http.post("/move", json={"position": EXAMPLE}, headers=theirs),
        site.http.post("/move", json={}, headers=theirs),
        site.http.post("/move", content=b" " * 70_000, headers=theirs),
        site.http.get("/opponents", headers=theirs),
        site.http.get("/health", headers=theirs),
    ]
    assert [answer.status_code for answer in answers] == [200, 200, 400, 413, 200, 200]
    assert {answer.headers[ALLOW] for answer in answers} == {THEIRS}

    refused = [
        site.http.post("/tables", json={}, headers=theirs),
        site.http.options("/tables", headers=theirs | asking),
        site.http.get(f"/tables/{table}", headers=theirs),
        *(
            site.http.post("/move", json={"position": EXAMPLE}, headers={"origin": other})
            for other in ("http://cards.example", f"{THEIRS}.org", f"{THEIRS}:8", "null")
        ),
    ]
    assert {(answer.status_code, ALLOW in answer.headers) for answer in refused} == {(403, False)}
    with pytest.raises(InvalidStatus):
        site.socket(table, origin=THEIRS)


@pytest.mark.parametrize(("allowed", "status"), [([], 403), (["*"], 200)])
def test_no_site_is_allowed_by_default_and_a_star_allows_all(host, allowed, status):
    site, theirs = host(allow_origin=allowed), {"origin": THEIRS}
    assert site.http.get("/opponents", headers=theirs).status_code == status
    assert site.http.get("/tables", headers=theirs).status_code == 403


@pytest.mark.parametrize("url", ["cards.example", f"{THEIRS}/play", "null", "https://*.example"])
def test_what_is_no_origin_is_refused(url):
    with pytest.raises(OptionError, match="is not an origin"):
        checked_origin(url)
