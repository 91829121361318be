import socket
import threading
from contextlib import suppress
from urllib.parse import urlsplit

import pytest

from tests.server.helpers import store_table


class Relay:
    """A way to a server, on loopback, that can stall or go dead without closing anything."""

    def __init__(self, site):
        self._listener = socket.create_server(("127.0.0.1", 0))
        self._server = ("127.0.0.1", urlsplit(site.url).port)
        self._sockets, self._dead = [], set()
        self.url = f"http://127.0.0.1:{self._listener.getsockname()[1]}"
        self.flowing = threading.Event()
        self.flowing.set()
        threading.Thread(target=self._accept, daemon=True).start()

    def cut_silently(self):
        self._dead.update(self._sockets)

    def close(self):
        self.flowing.set()
        for end in (self._listener, *self._sockets):
            with suppress(OSError), end:
                end.shutdown(socket.SHUT_RDWR)

    def _accept(self):
        with suppress(OSError):
            while True:
                ends = self._listener.accept()[0], socket.create_connection(self._server)
                self._sockets += ends
                for way in (ends, ends[::-1]):
                    threading.Thread(target=self._carry, args=way, daemon=True).start()

    def _carry(self, source, target):
        with suppress(OSError):
            while self.flowing.wait() and (sent := source.recv(65536)):
                self.flowing.wait()
                if source not in self._dead:
                    target.sendall(sent)
            if source not in self._dead:
                target.shutdown(socket.SHUT_WR)


@pytest.fixture
def relay():
    relays = []
    yield lambda site: relays.append(Relay(site)) or relays[-1]
    for each in relays:
        each.close()


@pytest.fixture
def sit(host, data, browse):
    """Serve a known deal at table `one`, and open it as ann."""

    def open_table(deal, seats=("ann",), phone=False, **options):
        store_table(data, "one", deal, seats, **options)
        site = host()
        page = browse(site, "/t/one", token="ann", phone=phone)
        page.locator("#room[data-state]").wait_for()
        return site, page

    return open_table
