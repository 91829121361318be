"""Two people meet through the lobby, and play a game of 13."""

from playwright.sync_api import expect

from tests.server.browser.acts import button, click_afresh, watch

SLY_NAME = "<img src=x onerror=z()>"


def fits_the_screen(page):
    return page.evaluate("document.documentElement.scrollWidth <= 360")


def test_two_browsers_sit_down_see_the_result_and_agree_on_a_rematch(site, browse):
    ann = browse(site)
    button(ann, "Open a table").click()
    ann.get_by_label("Your name").fill(SLY_NAME)
    button(ann, "Open the table").click()
    watcher = watch(site, ann)
    expect(ann.get_by_label("Send them this link")).to_have_value(ann.url)

    bob = browse(site, phone=True)
    expect(bob.locator("#lobby")).to_contain_text(SLY_NAME)
    assert fits_the_screen(bob)
    bob.get_by_role("link", name="Join").click()
    bob.get_by_role("textbox", name="Your name").fill("Bob")
    button(bob, "Take a seat").click()
    expect(bob.locator(".status")).to_contain_text(f"{SLY_NAME} is playing")
    assert fits_the_screen(bob)

    tokens = [
        page.evaluate("Object.values(JSON.parse(localStorage['faceup.1.seats']))[0].token")
        for page in (ann, bob)
    ]
    bots = [site.visit(watcher.view["table"], token) for token in tokens]
    while (view := watcher.view)["phase"] != "over":
        bot = bots[view["to_move"] or 0]
        bot.until(lambda now, view=view: now["state"] == view["state"] and now["legal"])
        bot.finish_turn()
        watcher.until(lambda now, bot=bot: now["state"] == bot.view["state"])
    for seat, page in enumerate((ann, bob)):
        winner = view["seats"][view["winner"]]["name"]
        verdict = "You win!" if seat == view["winner"] else f"{winner} wins"
        expect(page.locator(".result h2")).to_have_text(verdict)
        expect(page.locator("main img")).to_have_count(0)
        click_afresh(button(page, "Rematch"))
    expect(bob.locator(".my-turn")).to_be_visible()
