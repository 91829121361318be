"""`faceup replay`, `hint`, `review` and `play`."""

import json
import re
import time
from pathlib import Path

import pytest

from faceup.agents.shipped import shipped_file
from faceup.games import new_game, replay_file
from tests.agents.test_lost import DOOMED_BY_A_SET
from tests.damage import lay
from tests.games.positions import patience, thirteen

BOARD = "* * K K Q 10 3 9 4 8 5 7 6 A 2 J"
COLUMNS = "6s | 4c 2s | 8c 8s 9s | 3s 10s 5h 4s | 7s As 5s 6h 7h"


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def play(cli, monkeypatch):
    """Run `faceup play` and type these lines. A function among them is called at its prompt."""

    def run(arguments, *typed):
        lines = iter(typed)

        def answer(prompt):
            print(prompt)
            line = next(lines, None)
            if line is None:
                raise EOFError
            return line() if callable(line) else line

        monkeypatch.setattr("builtins.input", answer)
        return cli("play", *arguments.split())

    return run


def kept(game):
    Path("game.txt").write_text(game.record())


def moves_in(path):
    return [move.name for move in replay_file(path).history]


def interrupt():
    raise KeyboardInterrupt


# ---- replay, hint and review


def test_replay_gives_a_line_a_file_and_goes_on_past_a_bad_one(cli, records):
    expected = json.loads((records / "expected.json").read_text())
    status, out, _ = cli("replay", "--json", "missing.txt", *(records / name for name in expected))
    bad, *good = map(json.loads, out.splitlines())
    assert status == 2
    assert "can't read missing.txt" in bad["error"]
    for line, (name, result) in zip(good, expected.items(), strict=True):
        assert Path(line["file"]).name == name
        assert {key: line[key] for key in result} | {"legal": sorted(line["legal"])} == result


def test_replay_says_how_a_game_stands_and_animates_it(cli, records):
    status, out, _ = cli("replay", records / "thirteen-duel-stuck.txt", "--show", "--gif", "a.gif")
    assert status == 0
    assert "3 moves. Player 1 wins: no move is left. Scores 130, 0." in out
    assert "Deck 36" in out
    assert Path("a.gif").read_bytes().startswith(b"GIF")


def test_hint_ranks_every_legal_move(cli):
    kept(game := thirteen(BOARD, players=2))
    moves = json.loads(cli("hint", "game.txt", "--agent", "expert", "--json")[1])["moves"]
    values = [move["value"] for move in moves]
    assert sorted(move["move"] for move in moves) == sorted(game.legal_moves())
    assert 1 >= values[0] > values[-1] >= 0
    assert values == sorted(values, reverse=True)


def test_hint_says_when_a_value_is_exact(cli, records):
    *lines, last = replay_file(records / "thirteen-solo-won.txt").record().splitlines()
    Path("game.txt").write_text("\n".join(lines))
    assert re.search(rf"{re.escape(last)} +100.0% +exact", cli("hint", "game.txt")[1])


def test_review_lists_the_costliest_moves_first(cli, records):
    command = ["review", records / "thirteen-jokers.txt", "--agent", "expert"]
    moves = json.loads(cli(*command, "--json")[1])["moves"]
    assert [move["move"] for move in moves] == moves_in(command[1])
    worst = max(moves, key=lambda move: move["loss"])
    out = cli(*command, "--top", 1)[1]
    turn = 1 + moves_in(command[1])[: worst["number"] - 1].count("end")
    assert re.search(
        rf"^Turn {turn}\b.*lost {worst['loss']:.1%}\n.*\] +Turn {turn}:", out, re.MULTILINE
    )
    assert re.search(
        rf"^Best +{re.escape(worst['best'])} +{worst['best_value']:.1%}", out, re.MULTILINE
    )


@pytest.mark.parametrize(
    ("position", "row"),
    [
        ({"table": "10 9 6 4 3 K"}, r"6\+4\+3 .* \+130  leaves no set$"),
        ({"table": "10 9 6 4 3 K"}, r"10\+3 .* \+130$"),
        (
            {"table": "K K K K * 9 4", "set_made": True},
            "end .* -50  pays for jokers; leaves four K",
        ),
        (DOOMED_BY_A_SET, r"8\+4\+A .*  can't win: the number cards"),
    ],
)
def test_a_hint_gives_points_and_reasons(cli, position, row):
    Path("game.json").write_text(json.dumps({"players": 2} | position))
    assert re.search(f"^{row}", cli("hint", "game.json", "--agent", "expert")[1], re.MULTILINE)


def test_replay_steps_through_a_game_and_waits_only_in_a_terminal(cli, monkeypatch):
    kept(thirteen(BOARD, "10+3, end, 9+4", players=2))

    def moves_shown():
        out = cli("replay", "game.txt", "--step")[1]
        return re.findall(r"^Turn (\d), Player \d: (\S+)", out, re.MULTILINE)

    first, second, _ = every = [("1", "10+3"), ("1", "end"), ("2", "9+4")]
    assert moves_shown() == every
    typed = iter(["b", "", "b", "q"])
    monkeypatch.setattr("builtins.input", lambda _: next(typed))
    for stream in "stdin", "stdout":
        monkeypatch.setattr(f"sys.{stream}.isatty", lambda: True)
    assert moves_shown() == [first, first, second, first]


@pytest.mark.parametrize(
    ("command", "says"),
    [
        ("replay game.txt game.txt --gif a.gif", "one record, not 2"),
        ("replay game.txt --gif game.txt", "ends in .gif"),
        ("replay game.txt --gif game.txt/a.gif", "can't write"),
        ("hint over.txt", "is over"),
        ("hint game.txt --agent greedy", "does not value moves"),
        ("review game.txt --top 0", "--top must be"),
        ("review game.txt --player 2", "--player must be"),
        ("solve over.txt --out game.txt", "game.txt exists"),
        ("play", "name a game"),
        ("play 13 --decks 9", "decks must be"),
        ("play 13 --seat 3", "--seat must be"),
        ("play 13 --vs nobody", "no agent or file"),
        ("play 13" + " --vs human" * 4, "only 4 seats"),
        ("play 13 --minutes 3", "13 has no clock"),
        ("play 13 --players 1 --save game.txt", "game.txt exists"),
        ("play 13 --players 1 --save game.txt/a.txt", "can't write"),
        ("play patience --open-discards", "hides no discards"),
        ("play patience --vs greedy", "is played alone"),
        ("play patience --minutes nan", "--minutes must be"),
        ("play patience --resume game.txt", "is a game of thirteen"),
        ("play --resume game.txt --decks 2", "has its own rules"),
        ("play --resume over.txt", "is over"),
    ],
)
def test_nonsense_gets_one_line(cli, command, says):
    kept(thirteen(BOARD))
    Path("over.txt").write_text(patience(COLUMNS, moves="time").record())
    status, _, errors = cli(*command.split())
    assert (status, errors.count("\n")) == (2, 1)
    assert says in errors


# ---- play


def test_play_takes_typed_moves_gives_reasons_and_shows_each_point(play):
    kept(thirteen(BOARD))
    typed = ["end", "9 9", "", "3 10", "fill K K", "e", "moves", "help"]
    status, out, _ = play("--resume game.txt", *typed)
    assert status == 0
    for said in (
        "must total 1 or 14",
        "a turn needs a set before it can end",
        "those cards add to 18",
        "10+3  (+130 set)",
        "chance picks the cards",
        "end  (-5 jokers)",
        "9+4, 8+5, 7+6",
        "rescue K",
    ):
        assert said in out
    assert moves_in("game.txt") == ["10+3", "end"]


@pytest.mark.parametrize(
    ("name", "goal"),
    [
        ("13", "last player able to move"),
        ("13 --players 1", "Clear every"),
        ("patience", "Empty the"),
    ],
)
def test_the_opening_screen_and_the_help_state_the_goal(play, name, goal):
    assert play(name, "help")[1].count(goal) == 2


@pytest.mark.parametrize(
    ("deal", "moves"),
    [
        (lambda: thirteen(BOARD, players=2), ["10 3", "fill", "end"]),
        (lambda: patience(COLUMNS, "5c"), ["d", "d", "d"]),
    ],
)
def test_undo_brings_the_same_cards_again_and_marks_the_game_as_practice(play, deal, moves):
    kept(deal())
    records = []

    def note_and(line):
        return lambda: records.append(Path("game.txt").read_text()) or line

    flags = "--resume game.txt" + " --vs greedy" * (deal().players - 1)
    out = play(flags, *moves, note_and("undo"), "u", "undo", note_and("undo"), *moves)[1]
    assert "no move to take back" in out
    assert re.sub("# setup .*\n", "", records[1]) == f"# practice\n{deal().record()}"
    assert Path("game.txt").read_text() == f"# practice\n{records[0]}"
    assert "Practice" in play(flags)[1]


def test_a_person_starts_at_level_3_and_is_told_of_the_others(play):
    assert re.search(r"Player 2 \(level:3\)\n.*level:1\b.*level:10", play("13")[1])


def test_there_is_no_undo_against_another_person(play):
    kept(thirteen(BOARD, players=2))
    assert "no undo" in play("--resume game.txt --vs human", "10 3", "undo")[1]
    assert moves_in("game.txt") == ["10+3"]


@pytest.mark.parametrize("flag", ["", "--open-discards"])
def test_a_terminal_shows_only_the_last_round_of_discards(play, monkeypatch, flag):
    monkeypatch.setattr("faceup.cli._terminal.can_redraw", lambda: True)
    kept(thirteen(BOARD, players=2))
    typed = ["10 3", "end", "9 4", "end", "8 5", "end", "log"]
    out = play(f"--resume game.txt --vs human {flag}", *typed)[1]
    on_show = out.split("\x1b[2J")[-1]
    assert ("10+3  (" in on_show, on_show.count("9+4  (")) == (bool(flag), 2)
    assert out.count("\x1b[?1049h") == out.count("\x1b[?1049l") == (not flag)


def test_every_discard_is_listed_once_the_game_is_over(play, monkeypatch):
    monkeypatch.setattr("faceup.cli._terminal.can_redraw", lambda: True)

    def first_legal_move():
        return replay_file("a.txt").legal_moves()[0]

    out = play("13 --seed 1 --vs greedy --save a.txt", *[first_legal_move] * 200)[1]
    listed = re.findall(
        r"^Player \d \(\w+\): (.+?)(?:  |$)", out.split("\x1b[?1049l")[1], re.MULTILINE
    )
    assert listed == [move.line for move in replay_file("a.txt").history]


def test_people_and_agents_sit_in_any_seats(play):
    kept(thirteen(BOARD, players=3))
    seating = "--vs greedy --vs human --seat 2"
    _, out, _ = play(f"--resume game.txt --seed 1 {seating}", "9+4", "end", "quit")
    game = replay_file("game.txt")
    assert "Player 1 (greedy): 10+3" in out
    assert [move.name for move in game.history if move.seat == 1] == ["9+4", "end"]
    assert game.seat == 2
    assert out.endswith(f"faceup play --resume game.txt {seating}\n")


def test_a_resumed_game_keeps_its_players_from_any_folder(play, monkeypatch):
    shipped_file("thirteen-any").write("mine.safetensors")
    play("13 --vs level:2 --vs mine.safetensors --seat 2 --hints greedy --save a.txt")
    Path("elsewhere").mkdir()
    monkeypatch.chdir("elsewhere")
    out = play("--resume ../a.txt", "hint")[1]
    assert "Player 1 (level:2), Player 2 (you), Player 3 (mine)" in out
    assert "greedy would play" in out
    assert "Player 1 (easy), Player 2 (you)" in play("--resume ../a.txt --vs easy")[1]
    assert not list(Path().iterdir())


@pytest.mark.parametrize(
    ("setup", "says"),
    [
        ('{"vs": ["bots:Mine"]}', "add --vs bots:Mine"),
        ('{"vs": 7}', "damaged"),
        (r'{"vs": ["\u001b[2J"]}', "damaged"),
    ],
)
def test_a_saved_game_runs_no_code_and_may_be_damaged(play, setup, says):
    Path("game.txt").write_text(f"# setup {setup}\n{thirteen(BOARD, players=2).record()}")
    status, _, errors = play("--resume game.txt")
    assert (status, says in errors) == (2, True)


@pytest.mark.parametrize("name", ["13 --vs random --vs greedy", "patience", "quicky --hard"])
def test_agents_alone_play_to_the_end_and_a_seed_repeats_the_game(play, name):
    for file in ("a.txt", "b.txt"):
        assert play(f"{name} --as random --seed 4 --save {file}")[0] == 0
    assert replay_file("a.txt").over
    assert Path("a.txt").read_text() == Path("b.txt").read_text()


class Peeker:
    """Tries to read the future from the game that it is given."""

    streams = ()

    def choose(self, game):
        Peeker.streams += (game.state["stream"],)
        return game.play(game.legal_moves()[0]).line


def test_an_agent_gets_only_a_sample_and_cant_pick_its_own_cards(play):
    status, _, errors = play(f"13 --players 1 --seed 4 --as {__name__}:Peeker --save a.txt")
    assert Peeker.streams
    assert new_game("13", seed=4).state["stream"] not in Peeker.streams
    assert (status, len(moves_in("a.txt"))) == (2, 1)
    assert "chance picks the cards" in errors


@pytest.mark.parametrize("leave", [[], [interrupt], ["quit"]], ids=["eof", "ctrl-c", "quit"])
def test_leaving_loses_nothing(play, leave):
    status, out, _ = play("patience --seed 1", "draw", "d", *leave)
    (saved,) = Path().iterdir()
    assert (status, moves_in(saved)) == (0, ["draw", "draw"])
    assert f"--resume {saved}" in out


def test_the_record_is_on_disk_after_every_move(play):
    seen = []
    play("quicky --save a.txt", "draw", lambda: seen.extend(moves_in("a.txt")) or "quit")
    assert seen == ["draw"]


def test_leaving_before_a_move_leaves_no_file(play):
    assert play("quicky", "quit")[0] == 0
    assert not list(Path().iterdir())


def test_a_typed_record_and_other_files_are_never_written_over(play):
    typed = f"# With my own notes\ngame 13\nboard {BOARD}\n"
    Path("mine.txt").write_text(typed)
    _, out, _ = play("--resume mine.txt", "10 3", "save mine.txt", "save My Game.txt", "end")
    assert "mine.txt exists" in out
    assert Path("mine.txt").read_text() == typed
    assert moves_in("My Game.txt") == ["10+3", "end"]


def test_a_record_that_cant_be_saved_is_printed(play):
    def block_the_folder():
        Path("saves/a.txt").unlink()
        Path("saves").rmdir()
        Path("saves").touch()
        return "draw"

    assert "\ndraw\n" in play("quicky --save saves/a.txt", block_the_folder)[1].split("record:")[1]


def test_a_card_alone_makes_its_only_move(play):
    kept(patience(COLUMNS, "5c"))
    _, out, _ = play("--resume game.txt", "9s", "d", "5♣")
    assert "9s has no move" in out
    assert moves_in("game.txt") == ["draw", "5c on 6s"]


def test_the_clock_ends_a_game_while_the_player_thinks(play):
    _, out, _ = play("patience --minutes 0.002 --save a.txt", lambda: time.sleep(5) or "draw")
    assert "The clock has run out" in out
    assert moves_in("a.txt") == ["time"]


@pytest.mark.parametrize(
    ("flag", "prompt"), [("", "4:00 > "), ("--minutes 1.5", "1:30 > "), ("--minutes 0", "> ")]
)
def test_a_resumed_game_keeps_its_clock(play, monkeypatch, flag, prompt):
    monkeypatch.setattr("faceup.cli._terminal.time.monotonic", lambda: 0)
    play(f"patience --save a.txt {flag}", "draw")
    assert f"\n{prompt}\n" in play("--resume a.txt", "draw")[1]
    assert moves_in("a.txt") == ["draw", "draw"]


@pytest.mark.parametrize("name", ["13 --players 1", "patience", "quicky --hard"])
def test_a_hint_names_legal_moves_and_plays_none(play, name):
    _, out, _ = play(f"{name} --seed 2 --save a.txt", "hint")
    game = replay_file("a.txt")
    best = re.search(r"^Move .*\n(.+?)  ", out, re.MULTILINE)[1]
    assert best in game.legal_moves()
    assert not game.history


def test_a_baseline_hints_at_its_own_move(play):
    kept(thirteen(BOARD))
    assert "greedy would play pair K" in play("--resume game.txt --hints greedy", "hint")[1]


def test_a_record_that_was_edited_during_play_is_left_alone(cli, tmp_path, monkeypatch):
    def annotate_and_draw(_):
        lay(tmp_path, "game.txt", "my notes")
        return next(typed)

    typed = iter(["draw", "quit"])
    monkeypatch.setattr("builtins.input", annotate_and_draw)
    cli("play", "quicky", "--save", "game.txt")
    assert (tmp_path / "game.txt").read_text() == "my notes"
    (other,) = tmp_path.glob("faceup-quicky-*.txt")
    assert len(replay_file(other).history) == 1
