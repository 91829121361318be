"""What a player does on the page."""

from playwright.sync_api import expect


def button(page, name):
    return page.get_by_role("button", name=name)


def move(page, name):
    return page.locator(f'.move[value="{name}"]')


def card(page, name):
    return page.locator(f'button[data-card="{name}"]')


def at_state(page, number):
    expect(page.locator("#room")).to_have_attribute("data-state", str(number))


def click_afresh(target, **where):
    """Click as if after a pause, which the page would otherwise take for a double click."""
    target.page.mouse.click(1, 1)
    target.click(**where)


def double_click(target, meanwhile=lambda: None):
    """The second half lands where the first did, however long the page took over the first."""
    page, where = target.page, middle(target)
    page.mouse.click(1, 1)
    page.mouse.click(*where)
    meanwhile()
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)


def middle(target):
    target.scroll_into_view_if_needed()
    box = target.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def drag(page, name, pile):
    start, end = card(page, name).bounding_box(), page.locator(pile).bounding_box()
    page.mouse.move(start["x"] + 10, start["y"] + 10)
    page.mouse.down()
    page.mouse.move(end["x"] + 10, end["y"] + 10, steps=2)
    page.mouse.up()


def click_through_a_game(watcher, pages):
    """Make each person's first legal move with clicks. A watching socket says which that is."""
    while (view := watcher.until(lambda v: v["ending"] or v["to_move"] in pages))["legal"]:
        page, name = pages[view["to_move"]], view["legal"][0]
        at_state(page, view["state"])
        if "+" in name:
            lying = [(place["card"] or "")[:-1] for place in view["board"]["places"]]
            for rank in name.split("+"):
                page.locator(".place").nth(lying.index(rank)).click()
                lying[lying.index(rank)] = None
        again = watcher.log and watcher.log[-1]["move"] == name
        click_afresh(move(page, name)) if again else move(page, name).click()
        score = view["seats"][view["to_move"]]["score"] + view["board"]["moves"]["end"]["points"]
        if name == "end" and score <= view["board"]["bust"]:
            button(page, "End my turn").press("Enter")
        watcher.until(lambda now, view=view: now["state"] > view["state"])
    return view


def played(site):
    return [entry["move"] for entry in site.visit("one").log]


def watch(site, page):
    page.wait_for_url("**/t/*")
    return site.visit(page.url.split("/")[-1])
