"""What every command shares: its flags for rules, and the shell and console that it runs in."""

import io
import json
import os
import subprocess
import sys
from contextlib import redirect_stdout
from types import SimpleNamespace

import pytest
from typer.main import get_command

from faceup.cli import build_app
from faceup.cli._options import quoted
from faceup.games import new_game
from tests.damage import lay

EVALUATE = "evaluate", "13", "greedy", "--games", 2, "--workers", 1, "--json"


def python(*arguments, **variables):
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(command, env=os.environ | variables, capture_output=True)


def test_rules_are_read_from_a_recipe(cli, tmp_path):
    recipe = "steps = 9\ntable_size = 20\n[rules]\ndecks = 2\n[td]\ngamma = 0.5"
    rules = json.loads(cli(*EVALUATE, "--rules", lay(tmp_path, "r.toml", recipe))[1])["rules"]
    assert (rules["decks"], rules["table_size"]) == (2, 20)


@pytest.mark.parametrize(
    ("text", "cause"),
    [("[rules]", "has no rules"), ("rules = 2", "mapping"), ("deks = 2\n[rules]", "'decks'")],
)
def test_a_recipe_with_no_sound_rules_is_refused(cli, tmp_path, text, cause):
    status, _, error = cli(*EVALUATE, "--rules", lay(tmp_path, "r.toml", text))
    assert (status, cause in error) == (2, True)


@pytest.mark.parametrize("command", ["play patience", "evaluate quicky greedy"])
def test_an_unknown_rule_gets_the_rules_of_its_own_game(cli, command):
    error = cli(*command.split(), "--rule", "zzz=1")[2]
    assert ("hard" in error, "decks" in error) == (True, False)


def test_a_name_that_the_console_lacks_is_escaped(cli, tmp_path):
    record = lay(tmp_path, "партия.txt", new_game("13", seed=0).record())
    with redirect_stdout(console := io.TextIOWrapper(io.BytesIO(), "cp1252", write_through=True)):
        status, _, _ = cli("replay", record)
    assert (status, rb"\u043f" in console.buffer.getvalue()) == (0, True)


@pytest.mark.parametrize("backend", ["module://matplotlib_inline.backend_inline", "nonsense"])
def test_plots_do_not_depend_on_the_backend(tmp_path, backend):
    script = "import sys; from faceup.arena import plots; plots.Figure().savefig(sys.argv[1])"
    done = python("-c", script, tmp_path / "plot.png", MPLBACKEND=backend)
    assert (done.returncode, (tmp_path / "plot.png").exists()) == (0, True)


def test_a_backend_that_works_is_kept_for_the_users_own_plots():
    script = "import faceup.arena.plots, matplotlib; print(matplotlib.get_backend(), end='')"
    assert python("-c", script, MPLBACKEND="pdf").stdout == b"pdf"


@pytest.mark.parametrize(("system", "line"), [("nt", r'"a b" c\d'), ("posix", r"'a b' 'c\d'")])
def test_suggested_commands_are_quoted_for_the_systems_shell(monkeypatch, system, line):
    monkeypatch.setattr("faceup.cli._options.os", SimpleNamespace(name=system))
    assert quoted("a b", r"c\d") == line


@pytest.mark.parametrize("command", ["replay", "hint", "evaluate 13", "compare"])
def test_a_files_name_reaches_the_terminal_as_text(cli, command):
    status, _, errors = cli(*command.split(), "no/\x1b[2J\r.txt")
    assert (status, errors.strip().isprintable()) == (2, True)


def test_the_help_groups_every_command_and_gives_its_whole_first_sentence(cli):
    status, output, _ = cli("--help")
    headings = [line for line in output.splitlines() if line.endswith(":")]
    assert (status, headings[:3]) == (0, ["Options:", "Train an agent:", "Measure an agent:"])
    commands, words = get_command(build_app()).commands, " ".join(output.split())
    assert len(commands) == 18
    for name, command in commands.items():
        summary = " ".join(command.help.partition("\n\n")[0].split())
        assert summary.endswith(".")
        assert f" {name} {summary}" in words.replace("- ", "-")
