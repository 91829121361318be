"""`faceup export`."""

from pathlib import Path
from typing import Annotated

import typer

from faceup.errors import OptionError


def export(
    file: Annotated[
        str, typer.Argument(help="An opponent file, or a shipped network such as thirteen-duel.")
    ],
    onnx: Annotated[Path, typer.Option(metavar="OUT", help="The ONNX model to write.")],
) -> None:
    """Export an opponent to ONNX."""
    from faceup.agents import BUILT_IN
    from faceup.agents.onnx_export import export_onnx
    from faceup.agents.opponent_file import read_opponent_file
    from faceup.agents.shipped import shipped_file, shipped_names
    from faceup.files import as_path

    if file in BUILT_IN:
        raise OptionError(f"{file} is not one network; export one of {', '.join(shipped_names())}")
    if as_path(onnx).resolve() == as_path(file).resolve():
        raise OptionError(f"--onnx would overwrite {file}; choose another name")
    export_onnx(shipped_file(file) if file in shipped_names() else read_opponent_file(file), onnx)
    print(f"Wrote {onnx}")
