"""Records and typed moves, as people write and save them."""

import json
import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from faceup.errors import FaceupError, FileError, IllegalMoveError, NotationError, RecordError
from faceup.games import game_at, new_game, replay, replay_file
from faceup.games.records import MAX_RECORD_BYTES
from tests.games.positions import patience, played

RECORDS = Path(__file__).parents[2] / "seeds" / "records"
EXPECTED = json.loads((RECORDS / "expected.json").read_text())
TEXTS = {name: (RECORDS / name).read_text() for name in EXPECTED}

BOARD = "board * * K K Q 10 3 9 4 8 5 7 6 A 2 J"
THIRTEEN = f"game 13\nplayers 2\n{BOARD}\n10+3\nfill 8 8\nend\n7+6\n"
COLUMNS = "columns 6s | 4c 2s | 8c 8s 9s | 3s 10s 5h 4s | 7s As 5s 6h 7h"
POOL = "pool 5c Ah 2h 8h 10d 3h 4h 9h 3c 7c 6c 9c 10c 9d 8d 7d 6d 5d 4d Ad 2d 3d 2c 10h Ac"
PATIENCE = f"game patience\n{COLUMNS}\n{POOL}\ndraw\n5c on 6s\n"
MOVES = "10+3\nfill 8 8\nend\n7+6\n"


def rewritten(clean, written):
    """Whichever of the two small records holds `clean`, before and after it is rewritten."""
    (text,) = (text for text in (THIRTEEN, PATIENCE) if clean in text)
    return text, text.replace(clean, written, 1)


@pytest.mark.parametrize("name", sorted(path.name for path in RECORDS.glob("*.txt")))
def test_a_sample_record_has_its_expected_result(name):
    game, expected = replay_file(RECORDS / name), EXPECTED[name]
    assert (game.over, game.winner) == (expected["over"], expected["winner"])
    assert game.scores == expected["scores"]
    assert sorted(game.legal_moves()) == sorted(expected["legal"])


def test_format_1_is_written_so():
    assert (
        replay(THIRTEEN).record()
        == f"format 1\ngame thirteen\nplayers 2\ndecks 1\n{BOARD}\n{MOVES}"
    )
    assert replay(PATIENCE).record() == f"format 1\n{PATIENCE}"


def test_a_record_needs_no_generator_and_the_seed_drives_later_chance():
    games = [replay(THIRTEEN, seed) for seed in (1, 1, 2, 3)]
    assert len({game.record() for game in games}) == 1
    fills = [game.play("fill").line for game in games]
    assert fills[0] == fills[1]
    assert len(set(fills)) > 1


def test_a_game_taken_up_midway_has_no_record():
    with pytest.raises(RecordError, match="has no record"):
        game_at(replay(THIRTEEN).state).record()


WHOLE_FILE = {
    "capitals": lambda text: text.upper().encode(),
    "spaces": lambda text: text.replace(" ", " \t ").replace("\n", "  \n\n  ").encode(),
    "no-break spaces": lambda text: text.replace(" ", "\xa0").encode(),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "notepad": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "utf-16 with no mark": lambda text: text.encode("utf-16-be"),
    "windows": lambda text: f"# café\n{text}".encode("cp1252"),
    "spreadsheet": lambda text: text.replace(" ", ",").replace("\n", ",,\n").encode(),
    "quoted": lambda text: re.sub(r"(?m)^(.+)$", r'"\1"', re.sub("#.*", "", text)).encode(),
    "bullets": lambda text: re.sub(r"(?m)^(?=\w)", "- ", text).encode(),
    "coloured": lambda text: re.sub(r"(?m)^(.+)$", "\x1b[1;32m\\1\x1b[0m", text).encode(),
}


@pytest.mark.parametrize("how", WHOLE_FILE)
def test_a_file_reads_the_same_however_it_was_saved(how, tmp_path):
    for text in TEXTS.values():
        (tmp_path / "game.txt").write_bytes(WHOLE_FILE[how](text))
        assert replay_file(tmp_path / "game.txt").record() == replay(text).record()


WRITTEN = {
    "game 13": ["Game: Thirteen", "game=13", "format 1\ngame 13", "game13 # at home"],
    "players 2": ["players: 2", "Player = 2", "players two", "2 players", "players - 2"],
    BOARD: [
        "board: joker, Joker, K, K, Q, T, 3, 9, 4, 8, 5, 7, 6, 1, 2, J",
        "board\n* * K K\nQ 10 3 9\n4 8 5 7\n6 A 2 J",
        "board * * K K Q 10 3 9 4 8\n5 7 6 A 2 J",
        "board 🃏 🃏 K♠️ K♥️ Qd 10c 3h 9h 4h 8h 5h 7h 6h ace of spades 2♧ 🂫",
        "board *-*-K-K / Q-10-3-9 / 4-8-5-7 / 6-A-2-J",
    ],
    MOVES: [
        "1. 10+3\n2. fill 8 8\n3. end\n4. 7+6",
        "1 10 3\n2 fill 8 8\n3 end\n4 7 6",
        "1\t10 3\n1\tfill 8 8\n1\tend\n2\t7 6",
        "1 - 10+3\n2 - fill 8 8\n3 - end\n4 - 7+6",
        "Turn 1: 10+3\nfill 8 8\nend\nTurn 2: 7+6",
        "(1) 10+3\n2) fill 8 8\n[3] end\n4:7+6",
        "Player 1: 10+3\nP1: fill 8 8\nplayer 1: end\n4. Player 2: 7+6",
        "10+3\n// recall 3\n# recall 10\nfill 8 8\nend\n-----\n7+6",
    ],
    COLUMNS: [
        "columns: 6s,4c2s, 8c8s9s, 3s10s5h4s, 7sas5s6h7h",
        "columns\n6s\n4c 2s\n8c 8s 9s\n3s Ts 5h 4s\n7s 1s 5s 6h 7h",
        "columns 6s | 4c 2s | 8c 8s 9s\n3s 10s 5h 4s | 7s As 5s 6h 7h",
        "columns 6s; 4c, 2s; 8c, 8s, 9s; 3s, 10s, 5h, 4s; 7s, As, 5s, 6h, 7h",
        "columns 6 ♠ 4♣ 2♠ 8♣ 8♠ 9♠ 3♠ 10♠ 5♥ 4♠ 7♠ A♠ 5♠ 6♥ 7♥",
        "columns ♠6 ♣4♠2 ♣8♠8♠9 ♠3♠10♥5♠4 ♠7♠A♠5♥6♥7",
    ],
    POOL: [POOL.replace(" 9h ", "\n9h "), f"{POOL}\nhard: no"],
    "draw": ["Draw 5c", "draw."],
}


@pytest.mark.parametrize(
    ("clean", "written"), [(clean, form) for clean, forms in WRITTEN.items() for form in forms]
)
def test_a_record_reads_the_same_however_it_was_typed(clean, written):
    text, typed = rewritten(clean, written)
    assert replay(typed).record() == replay(text).record()


TYPED = {
    "10+3": ["10 3", "3+10", "10 + 3", "10+3=13", "13 = T,3", "10h 3♠", "ten and three", "T3"],
    "10+2+A": ["1 2 10", "a+2+t", "set 10, 2, ace", "１０＋２＋１"],  # noqa: RUF001
    "6+6+A": ["two sixes and an ace", "2 sixes, A", "two 6s + A", "two 6's + A"],
    "9+4": ["four nine", "4 9"],
    "four K": ["4 K", "four kings", "K K K K", "KKKK", "FOUR Ks"],
    "pair Q": ["pair queens", "pair of queens", "pair: q"],
    "end": ["End turn", "done"],
    "match": ["match jokers"],
    "5c on 6s": ["5♣ → 6♠", "5c->6s", "5C 6S", "5c-6s", "move five of clubs onto the 6 of spades"],
    "Ah up": ["1h up", "up ah", "ace of hearts to foundation"],
    "5s alone": ["5s to an empty column"],
    "10d out": ["Td out", "remove 10♦"],
}


@pytest.mark.parametrize(
    ("name", "typed"), [(name, form) for name, forms in TYPED.items() for form in forms]
)
def test_a_move_is_understood_as_typed(name, typed):
    (game,) = (game for game in map(replay, (THIRTEEN, PATIENCE)) if name in game.MOVES)
    assert game.name_of(typed) == name


@pytest.mark.parametrize("typed", ["fill two eights", "fill two 8s", "fill with 8♠, 8♥", "fill 88"])
def test_a_count_of_cards_is_not_a_card(typed):
    assert replay(THIRTEEN.replace("fill 8 8", typed)).history[1].ranks == (8, 8)


def test_a_first_set_that_starts_with_an_ace_is_not_a_numbered_move():
    assert replay(f"game 13\n{BOARD}\n1 10 2").history[0].name == "10+2+A"


def test_a_player_cant_dictate_chance_or_probe_the_pool():
    with pytest.raises(IllegalMoveError, match="chance picks"):
        replay(THIRTEEN).name_of("fill K K")
    with pytest.raises(NotationError):
        replay(PATIENCE).play("draw Ah")


@pytest.mark.parametrize(
    ("clean", "written", "line", "says"),
    [
        ("game 13", "game 14", 1, "unknown game '14'"),
        ("game 13", "My game\ngame 13", 1, "`#` before a comment"),
        ("game 13", "format 2\nnew header\ngame 13", 1, "format 2 is newer"),
        ("game 13\n", "", 3, "no `game` header"),
        ("players 2", "plyers 2", 2, "did you mean `players`?"),
        ("players 2", "players -2", 2, "from 1 to 4, not -2"),
        ("players 2", "players 2.5", 2, "from 1 to 4"),
        ("players 2", "decks 9", 2, "from 1 to 4, not 9"),
        ("players 2", "players 2\nplayers 3", 3, "was given on line 2"),
        ("players 2", "hard yes", 2, "13 has no `hard`"),
        (" 2 J", " 2", 3, "the board has 15 cards; expected 16"),
        (" 2 J\n10+3", "\n10 3", 3, "the board has 14 cards"),
        (" 2 J", " 2 11", 3, "'11' is not a card"),
        (" 2 J", " 2 *", 3, "3 × *; expected at most 2"),
        ("10+3", "10+4", 4, "add to 14"),
        ("10+3", "2 10+3", 4, "add to 15"),
        ("10+3", "10+3=12", 4, "a set adds to 13"),
        ("10+3", "10+3, fill 8 8", 4, "expected one move a line"),
        ("10+3", "end", 4, "a turn needs a set before it can end; expected one of 10+3, 9+4"),
        ("fill 8 8", "fil 8 8", 5, "did you mean 'fill'?"),
        ("fill 8 8", "fill", 5, "a record names what `fill` brought"),
        ("fill 8 8", "fill 8", 5, "brings 2 cards, not 1"),
        ("fill 8 8", "fill 8 *", 5, "the deck has none; expected cards from A 2 3"),
        ("fill 8 8", "recall 9", 5, "the discards have none; expected cards from 3 10"),
        ("7+6", "Player 1: 7+6", 7, "expected player 2"),
        ("6h 7h", "6h 6s", 2, "6s is dealt twice"),
        ("6h 7h", "6h 7", 2, "7 has no suit"),
        ("6h 7h", "6h Kh", 2, "patience has no Kh"),
        ("6h 7h", "6h", 2, "the columns have 14 cards; expected 15"),
        ("2s | 8c", "2s 8c |", 2, "have 1, 3, 2, 4, 5 cards; expected 1, 2, 3, 4, 5"),
        (COLUMNS, "columns 6s,4c2s8c8s9s,3s10s5h4s,7sas5s6h7h", 2, "have 1, 5, 4, 5 cards"),
        (COLUMNS, "columns\n6s 4c 8c 3s 7s\n2s 8s Ts As\n9s 5h 5s\n4s 6h\n7h", 2, "5, 4, 3, 2, 1"),
        ("10h Ac", "10h 6s", 3, "6s is dealt twice"),
        ("10h Ac", "10h", 3, "the pool has 24 cards; expected 25, with Ac"),
        ("draw", "draw Ah", 4, "the pool's next card is 5c, not Ah"),
        ("draw", "draw on", 4, "expected one move at a time"),
        ("5c on 6s", "5c on 6s up", 5, "expected one move at a time"),
        ("5c on 6s", "5c on 6s, 2h on it", 5, "its own colour"),
        ("5c on 6s", "5c on 6s. 2h on Ah", 5, "can't play 2h up"),
        ("draw", "time", 5, "the game is over"),
        ("5c on 6s", "5c on 6h", 5, "its own colour"),
    ],
)
def test_a_mistake_gets_the_file_the_line_and_the_cause(clean, written, line, says):
    with pytest.raises(RecordError, match=f"^mine.txt, line {line}: .*{re.escape(says)}"):
        replay(rewritten(clean, written)[1], source="mine.txt")


@pytest.mark.parametrize("text", ["", "\n# nothing yet\n"])
def test_an_empty_record_is_called_so(text):
    with pytest.raises(RecordError, match="is empty"):
        replay(text)


def test_a_record_past_the_size_limit_is_refused_unread(tmp_path):
    with (tmp_path / "huge.txt").open("wb") as file:
        file.truncate(1 << 36)  # sparse: reading it would exhaust memory
    with pytest.raises(FileError, match="at most 262,144 bytes"):
        replay_file(tmp_path / "huge.txt")
    with pytest.raises(RecordError, match="too long"):
        replay(THIRTEEN + " " * MAX_RECORD_BYTES)


@pytest.mark.parametrize("filler", ["\r", " ", ".", "1", "-", "(", "Ah", "\x1b[", "ten 8s "])
def test_a_long_run_of_anything_is_refused_in_one_short_line(filler):
    run = filler * (100_000 // len(filler))
    for text in (f"{THIRTEEN}{run}?", PATIENCE.replace("6s |", f"6s{run}? |")):
        with pytest.raises(RecordError) as refused:
            replay(text)
        assert len(str(refused.value)) < 200


WORDS = sorted({word for text in (THIRTEEN, PATIENCE) for word in text.split()})
SCRAPS = st.sampled_from([*WORDS, *"\n \t,.:=-+|#0٣²", "recall", "four", "time", "two", "limit"])
MANGLINGS = st.lists(
    st.tuples(st.floats(0, 1), st.integers(0, 6), SCRAPS | st.text(max_size=3)), max_size=3
)


@settings(max_examples=500)
@given(st.sampled_from([THIRTEEN, PATIENCE, TEXTS["thirteen-jokers.txt"]]), MANGLINGS)
def test_a_mangled_record_gives_our_own_error_or_a_sound_game(text, manglings):
    for share, length, scrap in manglings:
        place = int(share * len(text))
        text = text[:place] + scrap + text[place + length :]
    try:
        record = replay(text).record()
    except RecordError as error:
        assert str(error).startswith("record")  # noqa: PT017
        assert len(str(error).splitlines()) == 1  # noqa: PT017
    else:
        assert replay(record).record() == record


@given(st.binary(max_size=60), st.sampled_from([b"", b"\xff\xfe", b"game 13\nboard "]))
def test_stray_bytes_give_only_our_own_error(tmp_path, data, start):
    (tmp_path / "bytes").write_bytes(start + data)
    with pytest.raises(FaceupError):
        replay_file(tmp_path / "bytes")


@settings(max_examples=300)
@given(
    st.sampled_from(["thirteen", "patience"]), st.lists(SCRAPS | st.text(max_size=3), max_size=5)
)
def test_anything_typed_is_played_or_refused_with_nothing_changed(name, scraps):
    game = new_game(name, seed=1)
    played(game, game.legal_moves()[0])
    before = game.copy()
    try:
        move = game.play(" ".join(scraps))
    except FaceupError:
        assert (game.states == before.states).all()
        assert game.history == before.history
    else:
        assert move.name in [*before.legal_moves(), "time"]


@pytest.mark.parametrize("move", [-1, 110, 1.5, None, True, b"fill"])
def test_what_is_neither_a_name_nor_an_action_is_refused(move):
    with pytest.raises(FaceupError):
        replay(THIRTEEN).play(move)


@pytest.mark.parametrize(
    "written",
    [
        "draw\n5c to 6s\n4s on 5c\ndraw\nah to shapes\n"
        "draw\n2h on ah\ndraw\ndraw\n10d to new column",
        "draw: moved 5c to 6s so 4s on it.\ndraw, ah went to shape section, later draw 2h, "
        "2h on Ah\ndraw draw; 10d alone",
        "draw 5c on 6s 4s 5c\ndraw Ah up\ndraw\n2h on ah in shape\n"
        "draw 8h draw 10d\n10d in empty column",
    ],
)
def test_patience_is_read_in_its_inventors_words_and_with_several_moves_a_line(written):
    game = replay(PATIENCE.replace("draw\n5c on 6s", written))
    moves = "draw,5c on 6s,4s on 5c,draw,Ah up,draw,2h up,draw,draw,10d alone"
    assert [move.name for move in game.history] == moves.split(",")


def test_several_cards_go_up_in_one_breath():
    deal = patience("Ac | 3c 2c | 8c 8s 9s | 3s 10s 5h 4s | 7s As 5s 6h 7h").record()
    moves = [move.name for move in replay(f"{deal}so ac 2c 3c to shapes").history]
    assert moves == ["Ac up", "2c up", "3c up"]
