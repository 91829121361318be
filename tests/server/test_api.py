"""The move API, the opponents that it may name, and `faceup serve`."""

import re
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import pytest

import faceup.agents
from faceup.games import new_game, replay
from faceup.server.pages import STATIC
from faceup.server.store import FILE_NAME
from tests.server.helpers import DUEL

DUEL_FILE = Path(faceup.agents.__file__).with_name("trained") / "thirteen-duel-2.safetensors"


def ask(site, agent, record=DUEL, **more):
    return site.http.post("/move", json={"record": record, "agent": agent, **more})


def listed_files(site):
    return [entry["name"] for entry in site.http.get("/opponents").json() if entry["game"]]


@pytest.mark.parametrize("name", ["thirteen", "patience", "quicky"])
def test_the_api_plays_a_game_and_keeps_nothing(site, name):
    game = new_game(name, seed=3)
    for _ in range(10):
        game.play(ask(site, "heuristic", game.record()).json()["move"])
    while not game.over:
        game.play(game.legal_moves()[0])
    assert "the game is over" in ask(site, "heuristic", game.record()).json()["error"]
    assert site.http.get("/health").json()["tables"] == 0


def test_the_bot_in_the_docs_finishes_a_game(site, capsys):
    page = (Path(__file__).parents[2] / "docs" / "hosting.md").read_text()
    [bot] = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    exec(bot.replace("localhost:8013", site.url.removeprefix("http://")), {})
    assert capsys.readouterr().out in ("won\n", "lost\n")


def test_a_seed_makes_an_answer_repeat(site):
    answers = [{ask(site, "random", seed=s).json()["move"] for _ in range(3)} for s in range(6)]
    assert all(len(answer) == 1 for answer in answers)
    assert set(replay(DUEL).legal_moves()) >= set.union(*answers) != answers[0]


def test_a_bad_record_gets_its_line(site):
    response = ask(site, "greedy", DUEL + "9+2+2")
    assert response.status_code == 400
    assert response.json()["error"].startswith("record, line 4: can't play 9+2+2")


def test_a_client_names_an_opponent_and_never_a_path_or_a_module(host, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("runs").mkdir()
    Path("planted.py").write_text("open('imported', 'w')")
    for name in ("outside.safetensors", "outside"):
        shutil.copy(DUEL_FILE, name)
    site = host(opponents=Path("runs"))
    for name in (DUEL_FILE, "outside", "../outside", "outside.safetensors", "planted:x", "mcts:0"):
        assert "no opponent is named" in ask(site, str(name)).text
        assert "no opponent" in site.http.post("/tables", json={"seats": [str(name)]}).text
    assert not Path("imported").exists()
    assert "at most mcts:20000" in ask(site, "mcts:20001").text


def test_files_come_and_go_with_no_restart(host, tmp_path, caplog):
    runs = tmp_path / "runs"
    site = host(opponents=runs)
    assert listed_files(site) == []

    (runs / "monday").mkdir(parents=True)
    for name in ("monday/opponent", "loose", "expert"):
        shutil.copy(DUEL_FILE, runs / f"{name}.safetensors")
    (runs / "torn.safetensors").write_bytes(DUEL_FILE.read_bytes()[:5000])
    assert ask(site, "monday").json()["move"] in replay(DUEL).legal_moves()
    assert listed_files(site) == listed_files(site) == ["loose", "monday"]
    assert caplog.text.count("torn.safetensors") == caplog.text.count("'expert' is not free") == 1

    refusal = site.http.post("/tables", json={"seats": ["person", "loose", "easy"]}).json()["error"]
    assert refusal.startswith("loose was trained for other rules: players 2, not 3")

    ann = site.sit(seats=["person", "monday"])
    shutil.rmtree(runs)
    assert listed_files(site) == []
    seat = ann.finish_game()["seats"][1]
    assert (seat["name"], seat["agent"]) == ("heuristic (was monday)", "heuristic")


def test_the_page_loads_nothing_from_other_sites(site):
    for path in ("/", "/t/any", "/docs"):
        policy = site.http.get(site.url + path).headers["content-security-policy"]
        assert policy.startswith("default-src 'self'")
    texts = [file.read_text() for file in STATIC.rglob("*.*")]
    addresses = {found for text in texts for found in re.findall(r"https?://[\w./]+", text)}
    assert addresses == {"http://www.w3.org/2000/svg"}  # a namespace, which is never fetched


def test_no_kernel_is_left_for_the_event_loop_to_compile():
    script = """if True:
        import random
        from numba.core.event import install_recorder
        from faceup.games import new_game
        from faceup.server.boards import board_for, rehearse

        rehearse()
        with install_recorder("numba:compiler_lock") as compiling:
            for seed in range(6):
                name = ("thirteen", "patience", "quicky")[seed % 3]
                board = board_for(new_game(name, seed=seed).record(), seed)
                while not board.game.over:
                    board.payload(), board.game.sample()
                    board.game.why_not(random.Random(len(board.log)).choice(board.game.MOVES))
                    board.apply(board.check(board.game.legal_moves()[0]))
        print(len(compiling.buffer))
    """
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "0\n"


def test_what_keeps_the_server_from_starting_gets_one_line(cli, site, data, tmp_path):
    file, garbled = tmp_path / "file", tmp_path / "garbled"
    file.touch()
    garbled.mkdir()
    (garbled / FILE_NAME).write_text("not a database, though long enough to be taken for one")
    with socket.create_server(("127.0.0.1", 0)) as taken:
        causes = {
            ("--port", taken.getsockname()[1]): "is in use",
            ("--port", 70_000): "from 0 to 65535",
            ("--data", file / "below"): "a file is in the way",
            ("--data", data): "another server is using it",
            ("--data", garbled): "not a database",
            ("--opponents", file): "is a file",
            ("--allow-host", "https://cards.example/"): "--allow-host takes",
        }
        for flag, cause in causes.items():
            status, _, errors = cli("serve", "--port", 0, "--data", tmp_path / "unused", *flag)
            assert (status, errors.count("\n"), cause in errors) == (2, 1, True), errors
