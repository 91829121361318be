"""A phone's tab, with the same few calls in Chromium and in a stock Firefox.

Playwright drives only its own build of Firefox, so we speak WebDriver BiDi to the installed one.
"""

import json
import re
import subprocess
from abc import ABC, abstractmethod
from contextlib import contextmanager, suppress
from itertools import count

from playwright.sync_api import Error as PlaywrightError
from websockets.sync.client import connect

from tests.server.helpers import WAIT, eventually

VIEWPORT = {"width": 360, "height": 640}
FIREFOX_PREFERENCES = {
    "network.dns.disabled": True,  # so it reaches no site by name, whatever else it would try
    "network.proxy.type": 0,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "app.update.disabledForTesting": True,
    "app.normandy.enabled": False,
    "extensions.update.enabled": False,
    "media.gmp-manager.updateEnabled": False,
    "datareporting.healthreport.uploadEnabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "datareporting.usage.uploadEnabled": False,
    "toolkit.telemetry.enabled": False,
    "dom.w3c_touch_events.enabled": 1,
    "ui.prefersReducedMotion": 1,
}


class Tab(ABC):
    """It has storage of its own, trusts any certificate, and lists its scripts' `errors`."""

    errors: list

    @abstractmethod
    def goto(self, url): ...

    @abstractmethod
    def evaluate(self, expression):
        """The value of a JavaScript expression, awaited. It must be one that JSON can hold."""

    @abstractmethod
    def touch(self, x, y): ...

    @abstractmethod
    def set_offline(self, offline): ...

    def texts(self, selector):
        """Of the elements that match, and are shown."""
        found = f"[...document.querySelectorAll({json.dumps(selector)})]"
        return self.evaluate(f"{found}.filter(e => e.checkVisibility()).map(e => e.textContent)")

    def wait_for(self, selector, text=""):
        def shown():
            with suppress(PageError):  # the next page is loading
                return any(text in found for found in self.texts(selector))

        eventually(shown)

    def middle(self, selector, text=""):
        """Wait for the first match that has this text, bring it into view and say where it is."""
        self.wait_for(selector, text)
        return self.evaluate(f"""(() => {{
            const target = [...document.querySelectorAll({json.dumps(selector)})]
                .find(e => e.checkVisibility() && e.textContent.includes({json.dumps(text)}));
            target.scrollIntoView({{block: "nearest"}});
            const {{x, y, width, height}} = target.getBoundingClientRect();
            return [x + width / 2, y + height / 2].map(Math.round);
        }})()""")

    def tap(self, selector, text=""):
        self.touch(*self.middle(selector, text))


class PageError(Exception):
    pass


class ChromiumTab(Tab):
    def __init__(self, browser):
        self._context = browser.new_context(
            viewport=VIEWPORT,
            has_touch=True,
            is_mobile=True,
            reduced_motion="reduce",
            ignore_https_errors=True,
        )
        self._page, self.errors = self._context.new_page(), []
        self._page.on("pageerror", lambda error: self.errors.append(error))

    def goto(self, url):
        self._page.goto(url)

    def evaluate(self, expression):
        try:
            return self._page.evaluate(expression)
        except PlaywrightError as error:
            raise PageError(error) from None

    def touch(self, x, y):
        self._page.touchscreen.tap(x, y)

    def set_offline(self, offline):
        self._context.set_offline(offline)

    def close(self):
        self._context.close()


class FirefoxTab(Tab):
    def __init__(self, firefox):
        self._call, self._logged = firefox.call, firefox.logged
        self._user = self._call("browser.createUserContext")["userContext"]
        created = self._call("browsingContext.create", type="window", userContext=self._user)
        self._id = created["context"]
        self._call("browsingContext.setViewport", context=self._id, viewport=VIEWPORT)

    @property
    def errors(self):
        own = [entry for entry in self._logged if entry["source"].get("context") == self._id]
        # Firefox lists a socket that failed to connect among the exceptions.
        return [entry["text"] for entry in own if re.match(r"\w*Error", entry["text"] or "")]

    def goto(self, url):
        self._call("browsingContext.navigate", context=self._id, url=url, wait="complete")

    def evaluate(self, expression):
        script = f"(async () => JSON.stringify(await ({expression})))()"
        target = {"context": self._id}
        answer = self._call("script.evaluate", expression=script, target=target, awaitPromise=True)
        if answer["type"] == "exception":
            raise PageError(answer["exceptionDetails"]["text"])
        return json.loads(answer["result"].get("value", "null"))

    def touch(self, x, y):
        steps = [
            {"type": "pointerMove", "x": x, "y": y},
            {"type": "pointerDown", "button": 0},
            {"type": "pointerUp", "button": 0},
        ]
        finger = {"type": "pointer", "id": "finger", "parameters": {"pointerType": "touch"}}
        self._call("input.performActions", context=self._id, actions=[finger | {"actions": steps}])

    def set_offline(self, offline):
        state = {"type": "offline"} if offline else None
        self._call(
            "emulation.setNetworkConditions", networkConditions=state, userContexts=[self._user]
        )

    def close(self):
        self._call("browser.removeUserContext", userContext=self._user)


class Firefox:
    """A session with a running Firefox."""

    def __init__(self, socket):
        self._socket, self._ids, self.logged = socket, count(), []
        self.call("session.new", capabilities={"alwaysMatch": {"acceptInsecureCerts": True}})
        self.call("session.subscribe", events=["log.entryAdded"])

    def call(self, method, **params):
        number = next(self._ids)
        self._socket.send(json.dumps({"id": number, "method": method, "params": params}))
        while (message := json.loads(self._socket.recv(WAIT))).get("id") != number:
            if message["type"] == "event":
                self.logged.append(message["params"])
        if message["type"] == "error":
            raise PageError(f"{method}: {message['message']}")
        return message["result"]


@contextmanager
def running_firefox(path, profile):
    """A headless Firefox that listens on loopback, with a new profile in an empty folder."""
    lines = [f'user_pref("{key}", {json.dumps(to)});' for key, to in FIREFOX_PREFERENCES.items()]
    (profile / "user.js").write_text("\n".join(lines))
    command = [path, "--headless", "--no-remote", "--profile", profile, "--remote-debugging-port=0"]
    address = profile / "WebDriverBiDiServer.json"
    with subprocess.Popen(command) as process:
        try:
            eventually(lambda: address.exists() and address.read_text().rstrip().endswith("}"))
            url = "ws://{ws_host}:{ws_port}/session".format(**json.loads(address.read_text()))
            with connect(url, proxy=None, max_size=None, ping_interval=None) as socket:
                yield Firefox(socket)
        finally:
            process.terminate()
