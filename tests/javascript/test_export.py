"""`faceup export --js`."""

import errno
import json
import re
import shutil
from pathlib import Path

import pytest
import safetensors.numpy

from faceup.agents import load_opponent
from faceup.agents.opponent_file import _checksum, read_opponent_file
from faceup.games import from_position
from tests.games.sample_positions import EXAMPLE
from tests.javascript.node import MODULE, call, call_bare, node, require

ROOT = Path(__file__).parents[2]
RUN = ROOT / "tests" / "released" / "6642f1d" / "ppo"


@pytest.fixture(autouse=True)
def _few_vectors_in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("faceup.agents.vectors.MOST_GAMES", 3)


def contents(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


def test_the_examples_in_the_docs_run_on_an_export_of_under_one_and_a_half_megabytes(
    cli, monkeypatch
):
    monkeypatch.setattr("faceup.agents.vectors.MOST_GAMES", 60)
    assert cli("export", "level:3", "--js", "ai")[0] == 0
    assert sum(map(len, contents("ai").values())) < 1_500_000
    page = (ROOT / "docs" / "your-game.md").read_text()
    example = re.search(r"```js\n(import \{ readFileSync.*?)```", page, re.DOTALL)[1]
    printed = node("--input-type=module", "-e", example)
    assert printed.strip() in from_position(EXAMPLE).legal_moves()
    cases = json.loads(Path("ai/vectors.json").read_text())["cases"]
    offered = {move.split()[0] for case in cases for move in case["legal_moves"]}
    assert offered >= {"fill", "four", "pair", "rescue", "recall", "match", "end"}


@pytest.mark.parametrize(
    ("agent", "rules"),
    [
        ("level:3", {"players": 3, "decks": 2, "pair_limit": 7, "face_points": "card"}),
        ("medium", {"players": 1, "winner": "points"}),
        ("expert", {"winner": "points", "table_size": 25, "fill_spaces": "one"}),
        (RUN, {}),
    ],
)
def test_an_export_plays_its_vectors_as_the_agent_does(cli, agent, rules):
    flags = [part for rule, value in rules.items() for part in ("--rule", f"{rule}={value}")]
    assert cli("export", agent, "--js", "ai", *flags)[0] == 0
    cases = json.loads(Path("ai/vectors.json").read_text())["cases"][:8]
    calls, source = [], RUN / "opponent.safetensors" if agent == RUN else agent
    for case in cases:
        game = from_position(case["position"])
        assert game.rules.items() >= rules.items()
        assert case["move"] == load_opponent(source, case["seed"]).choose(game)
        calls += [["load", "ai/opponent.safetensors", {"seed": case["seed"]}]]
        calls += [["choose", case["position"]]]
    assert call(calls, "ai/index.js")[1::2] == [case["move"] for case in cases]


def test_an_export_is_one_module_with_the_public_names_and_none_undefined_or_unused(cli):
    eslint = ROOT / "node_modules" / "eslint" / "bin" / "eslint.js"
    require(eslint.exists(), "ESLint, which `make lint-js` installs")
    assert cli("export", RUN, "--js", "ai")[0] == 0
    assert [path.name for path in Path("ai").glob("*.js")] == ["index.js"]
    joined = Path("ai/index.js").read_text("utf-8")
    node(eslint, "--stdin", "--stdin-filename", MODULE, given=joined, cwd=ROOT)
    script = 'console.log(...Object.keys(await import("./ai/index.js")))'
    types = Path("ai/index.d.ts").read_text("utf-8")
    declared = re.findall(r"export (?:function|const|class) (\w+)", types)
    assert node("--input-type=module", "-e", script).split() == sorted(declared)


def test_an_export_needs_only_the_language(cli):
    assert cli("export", "expert", "--js", "ai")[0] == 0
    file = read_opponent_file("ai/opponent.safetensors")
    metadata = file.metadata() | {"note": "100% ♠ é 🃏"}
    metadata["checksum"] = _checksum(metadata, file.tensors)
    safetensors.numpy.save_file(file.tensors, "noted", metadata)
    text = Path("noted").read_bytes()
    Path("not-utf-8").write_bytes(text.replace(b"note", b"n\xffte", 1))
    calls = [["load", "noted"], ["choose", EXAMPLE], ["advise", EXAMPLE], ["deal", {}]]
    calls += [["play", EXAMPLE, "5♠ 8"], ["observation", EXAMPLE], ["load", "not-utf-8"]]
    answers = call_bare(calls, "ai/index.js")
    assert answers[1] == load_opponent("expert").choose(from_position(EXAMPLE))
    assert "its header is damaged" in answers[-1]["message"]
    assert answers == call(calls, "ai/index.js")


def test_a_position_that_leaves_out_a_rule_has_the_exports_own(cli):
    assert cli("export", "expert", "--js", "ai", "--players", 3, "--decks", 2)[0] == 0
    bare, game = {"table": "K K K K K 8 5 9 4"}, {"players": 3, "decks": 2, "pair_limit": 4}
    calls = [["load", "ai/opponent.safetensors"], ["advise", bare], ["advise", bare | game]]
    _, assumed, stated, dealt = call([*calls, ["deal", {}]], "ai/index.js")
    assert assumed == stated
    assert dealt.items() >= game.items()


def test_an_exports_house_rules_are_in_its_scores_and_give_way_to_a_positions(cli):
    flags = ["--rule", "winner=points", "--rule", "table_size=25", "--rule", "pair_points=500"]
    assert cli("export", "expert", "--js", "ai", *flags)[0] == 0
    usual = EXAMPLE | {"table_size": 16}
    calls = [["constant", "SCORES"], ["deal", {}], ["play", usual, "8+5"]]
    calls += [["load", "ai/opponent.safetensors"], ["choose", usual | {"winner": "last"}]]
    scores, dealt, played, _, chosen = call(calls, "ai/index.js")
    assert (scores["PAIR"], scores["RESCUE_DISCOUNT"], scores["SET"]) == (500, 340, 130)
    assert (len(dealt["table"]), from_position(dealt).rules["winner"]) == (25, "points")
    assert played["table_size"] == 16  # or the module would read it back as 25
    assert chosen in from_position(usual).legal_moves()


def test_an_earlier_export_is_replaced_only_when_told(cli):
    assert cli("export", RUN, "--js", "ai")[0] == 0
    Path("ai/notes.txt").write_text("mine")
    before = contents("ai")
    status, _, error = cli("export", "expert", "--js", "ai")
    assert (status, "--overwrite" in error, contents("ai")) == (2, True, before)
    assert cli("export", "expert", "--js", "ai", "--overwrite")[0] == 0
    assert contents("ai")["opponent.safetensors"] != before["opponent.safetensors"]
    assert contents("ai")["notes.txt"] == b"mine"


@pytest.mark.parametrize("agent", ["run", "expert"])
def test_a_folder_of_another_kind_is_never_written_in(cli, agent):
    Path("run").mkdir()
    shutil.copy(RUN / "opponent.safetensors", "run")
    before = contents("run")
    status, _, error = cli("export", agent, "--js", "run", "--overwrite")
    assert (status, "another --js" in error, contents("run")) == (2, True, before)


def test_a_full_disk_leaves_the_earlier_export_whole(cli, monkeypatch):
    def write_bytes(path, content, write=Path.write_bytes):
        if path.name.endswith(".safetensors"):
            raise OSError(errno.ENOSPC, "No space left on device")
        return write(path, content)

    assert cli("export", "level:1", "--js", "ai")[0] == 0
    before = contents("ai")
    with monkeypatch.context() as full:
        full.setattr(Path, "write_bytes", write_bytes)
        assert "no space" in cli("export", RUN, "--js", "ai", "--overwrite")[2]
    assert contents("ai") == before


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["expert"], "one of --site DIR, --js DIR and --onnx OUT"),
        (["champion", "--js", "ai"], "not one network"),
        (["level:11", "--js", "ai"], "from 1 to 10"),
        (["expert", "--players", "5", "--js", "ai"], "from 1 to 4"),
        ([RUN, "--decks", "2", "--js", "ai"], "trained for other rules"),
        ([RUN, "--rule", "winner=points", "--js", "ai"], "winner last, not points"),
        (["expert", "--rule", "table_size=26", "--js", "ai"], "from 9 to 25"),
        (["quicky-hard", "--js", "ai"], "quicky has no JavaScript opponent"),
        ([".", "--js", "ai"], "a folder with no opponent.safetensors"),
    ],
)
def test_a_wrong_export_gets_one_line_and_writes_nothing(cli, arguments, cause):
    status, _, error = cli("export", *arguments)
    assert (status, error.count("\n"), cause in error) == (2, 1, True), error
    assert not contents(".")
