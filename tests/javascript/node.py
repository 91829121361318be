"""Calling the JavaScript opponent under Node."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from faceup.agents.thirteen import javascript

MODULE = Path(javascript.__file__).with_name("index.js")
ONNX_RUNTIME = Path(__file__).parents[2] / "node_modules" / "onnxruntime-web"
# Optimizing onnxruntime's WebAssembly would take longer than the few moves that it makes.
QUICK_START = "--no-wasm-dynamic-tiering", "--no-wasm-tier-up"


def require(found, what):
    if not found:
        give_up = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        give_up(f"this test needs {what}")


def require_onnx_runtime():
    require(ONNX_RUNTIME.exists(), "onnxruntime-web, which `make test` installs")


def node(*arguments, given="", cwd=None):
    require(shutil.which("node"), "Node.js 18 or later")
    run = subprocess.run(
        ["node", *QUICK_START, *arguments],
        input=given,
        capture_output=True,
        encoding="utf-8",
        cwd=cwd,
    )
    assert run.returncode == 0, run.stderr
    return run.stdout


def call_bare(calls, module):
    """As `call`, for one joined module in a context that has only the language."""
    script, given = Path(__file__).with_name("call.js"), json.dumps(list(calls), default=str)
    return json.loads(node("--experimental-vm-modules", script, module, "bare", given=given))


def call(calls, module=MODULE):
    """The answer to each call. See call.js."""
    given = json.dumps(list(calls), default=str)
    return json.loads(node(Path(__file__).with_name("call.js"), module, given=given))
