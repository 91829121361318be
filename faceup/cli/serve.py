"""`faceup serve`."""

import gc
import signal
import threading
import webbrowser
from pathlib import Path
from typing import Annotated

from typer import Option, get_app_dir

from faceup.interrupts import TERMINATING


def serve(
    host: Annotated[str, Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, Option(help="The port; 0 takes any free one.")] = 8013,
    data: Annotated[
        Path | None,
        Option(metavar="DIR", help="Where tables are kept.  [default: faceup's app folder]"),
    ] = None,
    opponents: Annotated[
        Path | None, Option(metavar="DIR", help="Offer the opponent files and runs in this folder.")
    ] = None,
    allow_origin: Annotated[
        list[str] | None,
        Option(metavar="URL", help="Let this site's pages ask for moves; repeatable."),
    ] = None,
    allow_host: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="Answer to this name, such as a proxy's; repeatable."),
    ] = None,
    browse: Annotated[bool, Option("--open", help="Open the page in a browser.")] = False,
) -> None:
    """Serve the table: 13 and patience in the browser, and the move API."""
    from faceup.server.app import Server

    data = data or Path(get_app_dir("faceup"))
    server = Server(
        host, port, data, opponents, allow_origin=allow_origin or (), allow_host=allow_host or ()
    )
    # uvicorn catches SIGTERM only to raise it again, before the store has been closed.
    for number in TERMINATING:
        if signal.getsignal(number) == signal.SIG_DFL:
            signal.signal(number, lambda *_: server.stop())
    print(f"The table is open at {server.url} (Ctrl-C closes it)", flush=True)
    if browse:
        threading.Thread(target=webbrowser.open, args=[server.url], daemon=True).start()
    gc.freeze()  # or each full collection walks all of Numba, and holds up every table
    try:
        server.run()
    except KeyboardInterrupt:
        print("The table is closed. Its games are kept.")
