"""Runs each line's script in a fork of this process, which has spent a second starting Numba."""

import json
import os
import sys
import traceback

from numba.core.registry import cpu_target

import faceup.jit  # noqa: F401

cpu_target.target_context.refresh()
for line in sys.stdin:
    script, folder, variables = json.loads(line)
    if not (child := os.fork()):
        os.chdir(folder)
        os.environ.update(variables)
        sys.path.insert(0, folder)
        for number, name in enumerate(("stdout", "stderr"), start=1):
            os.dup2(os.open(name, os.O_WRONLY | os.O_CREAT | os.O_TRUNC), number)
        try:
            exec(script, {})
        except BaseException:
            traceback.print_exc()
            sys.exit(1)
        sys.stdout.flush()
        os._exit(0)
    print(os.waitpid(child, 0)[1], flush=True)
