"""The commands that make an opponent, or a machine, ready for use."""

import time
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from faceup import arena
from faceup.cli._options import Workers, quoted
from faceup.errors import OptionError
from faceup.files import as_path
from faceup.games.spec import SPECS
from faceup.outputs import output_file


def export(
    agent: Annotated[
        str,
        Argument(
            metavar="AGENT",
            help="A level such as level:3, expert, a run, an opponent file or an ONNX model.",
        ),
    ],
    site: Annotated[
        Path | None, Option(metavar="DIR", help="The site to write: the whole game of 13.")
    ] = None,
    title: Annotated[str | None, Option(help="The site's title.  [default: Thirteen]")] = None,
    js: Annotated[
        Path | None, Option(metavar="DIR", help="The JavaScript package to write.")
    ] = None,
    onnx: Annotated[Path | None, Option(metavar="OUT", help="The ONNX model to write.")] = None,
    game: Annotated[
        str | None, Option(help="The game that it is to play.  [default: thirteen]")
    ] = None,
    overwrite: Annotated[
        bool, Option("--overwrite", help="Replace an earlier export, and any edits to it.")
    ] = False,
    **rules: Any,
) -> None:
    """Export an opponent in a site that needs no server, or to JavaScript or ONNX.

    To publish 13, start with: faceup export level:3 --site site

    For a game of your own, start with: faceup export level:3 --js ai
    """
    from faceup.agents.exporting import export_js, find_exported
    from faceup.agents.onnx_export import export_onnx
    from faceup.agents.onnx_opponent import OnnxFile

    if [site, js, onnx].count(None) != 2:
        raise OptionError("say where to export, with one of --site DIR, --js DIR and --onnx OUT")
    if title is not None and site is None:
        raise OptionError("only a site has a --title; leave it out, or use --site DIR")
    exported = find_exported(agent, game, rules)
    if site is not None:
        from faceup.server.publishing import export_site

        export_site(exported, site, "Thirteen" if title is None else title, overwrite)
        serve = quoted("python", "-m", "http.server", "--bind", "127.0.0.1", "--directory", site)
        print(f"Wrote {site}. Upload that folder to any host, or try it with: {serve}")
    if onnx is not None:
        if isinstance(exported.file, OnnxFile):
            raise OptionError(f"{agent} is an ONNX model already; to export it, use --js DIR")
        if exported.lapses:
            raise OptionError(
                f"ONNX holds only the network, without the lapses of {exported.agent.name}; "
                "export `expert`, or use --js"
            )
        if as_path(onnx).resolve() == as_path(exported.file.source).resolve():
            raise OptionError(f"--onnx would overwrite {agent}; choose another name")
        network = exported.file.with_search(None)
        if network.mismatch(exported.game):
            raise OptionError(
                f"{agent} plays these rules by search, which ONNX can't hold; use --js, or train a "
                "network for them"
            )
        export_onnx(network, output_file(onnx, overwrite))
        searches = exported.agent.policy(exported.game).searches
        print(f"Wrote {onnx}, without the search of {agent}" if searches else f"Wrote {onnx}")
    if js is not None:
        export_js(exported, js, overwrite)
        steps = "serve that folder"
        if isinstance(exported.file, OnnxFile):
            steps = "run `npm install onnxruntime-web` in that folder, serve it"
        print(f"Wrote {js}. To play it, {steps} and open its index.html.")


def warmup(
    games: Annotated[
        list[str] | None, Argument(metavar="[GAME]...", help="By default, every game.")
    ] = None,
    workers: Workers = None,
) -> None:
    """Compile now, so that nothing has to wait for it later."""
    from faceup.warming import warm_up

    began = time.monotonic()
    with arena.Executor(workers) as executor:
        for variant, part in warm_up(games or SPECS, executor):
            print(f"{time.monotonic() - began:4.0f} s  {variant}: {part}", flush=True)
    print("Ready.")
