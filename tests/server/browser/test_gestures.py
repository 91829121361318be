"""One action a gesture, on every control that is not meant to repeat."""

import pytest
from playwright.sync_api import expect

from tests.server.browser.acts import at_state, button, card, double_click, middle, played
from tests.server.helpers import GAPS


def test_a_double_click_is_one_action(sit):
    site, page = sit(GAPS, moves=["draw"] * 3)
    double_click(card(page, "Ah"), lambda: at_state(page, 4))
    double_click(button(page, "Undo"), lambda: at_state(page, 5))
    double_click(button(page, "Stop and score"))
    page.locator("#confirm").get_by_role("button", name="Stop").press("Enter")
    at_state(page, 6)
    assert played(site)[:-1] == ["draw"] * 3

    double_click(button(page, "Shuffle by Elevens"), lambda: at_state(page, 7))
    double_click(page.locator(".place").first)
    expect(page.locator(".picked")).to_have_count(1)
    double_click(button(page, "Just shuffle"), lambda: at_state(page, 8))
    page.keyboard.press("d")
    at_state(page, 9)
    assert played(site) == ["draw"]

    page.goto("/")
    double_click(page.get_by_text("Four-minute clock"))
    expect(page.get_by_label("Four-minute clock")).to_be_checked()


@pytest.mark.parametrize("by", ["clicking", "tapping D", "holding D"])
def test_each_press_of_the_pool_draws_but_none_runs_on_into_a_flip(sit, by):
    site, page = sit(GAPS, moves=["draw"] * 22)
    where = middle(page.locator(".pool"))
    press = {
        "clicking": lambda: page.mouse.click(*where),
        "tapping D": lambda: page.keyboard.press("d"),
        "holding D": lambda: page.keyboard.down("d"),
    }[by]
    # However busy the machine, every press seems to follow the last at once.
    page.evaluate("Object.defineProperty(Event.prototype, 'timeStamp', { get: () => 0 })")
    for state in (23, 24, 25, 25, 25):
        press()
        at_state(page, state)
    page.keyboard.up("d")
    card(page, "4c").click()
    at_state(page, 26)
    press()  # as after a pause
    expect(page.locator("#toast")).to_contain_text("The pool is empty")
    page.keyboard.press("f")
    at_state(page, 27)
    assert played(site)[24:] == ["draw", "4c on 5s", "flip"]
