"""A playtest's report in a real browser."""

from faceup.arena.intervals import Estimate
from tests.server.browser.conftest import PHONE
from tests.training.playtests import made_up

WORDS = """() => [...document.querySelectorAll("h1, h2, h3, p, li, span, b, text")]
    .filter((part) => part.textContent)
    .map((part) => [part.textContent, part.getBoundingClientRect().toJSON()])"""


def test_every_word_is_readable_and_on_the_screen_of_a_phone(chromium):
    long = {"winner": "points", "fill_spaces": "one", "head_start": 1000}
    found = made_up(
        ({}, {"skill": -0.06}),
        ({"decks": 4}, {"trained_skill": Estimate(0, -1, 1)}),
        (long, {"seat_1_wins": 0.75}),
        (long | {"players": 4}, {}),
    )
    with chromium.new_context(**PHONE) as phone:
        page = phone.new_page()
        page.set_content(found.html())
        assert page.evaluate("document.documentElement.scrollWidth") == 360
        for text, box in page.evaluate(WORDS):
            assert 0 <= box["left"] < box["right"] <= 360, text
            assert box["height"] >= 13, text

        seats = page.locator("section", has_text="Won by seat 1")
        assert seats.locator(".bar span").all_inner_texts() == found.titles
        scale, *_ = (bar.bounding_box() for bar in seats.locator("svg").all())
        marks = [mark.bounding_box()["x"] + 1 - scale["x"] for mark in seats.locator(".mark").all()]
        assert [round(x / scale["width"], 2) for x in marks] == [0.5, 0.5, 0.5, 0.25]
        assert seats.locator("text").all_text_contents() == ["fair", "fair"]
