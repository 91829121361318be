import copy
import re
import warnings

import numpy as np
import pytest
from PIL import Image

from faceup.envs.render import artwork
from faceup.envs.render.image import render_image, save_gif
from faceup.envs.render.screen import Screen
from faceup.envs.render.text import render_text
from faceup.games import new_game, replay_file
from faceup.games.cards import SUITS, Card
from tests.games.positions import PACK, patience, played, thirteen

BOARD = "* * K K Q 10 3 9 4 8 5 7 6 A 2 J"
COLUMNS = "6s | 4c 2s | 8c 8s 9s | 3s 10s 5h 4s | 7s As 5s 6h 7h"


def test_the_text_of_13_shows_each_card_in_its_place():
    text = render_text(thirteen(BOARD, "10+3, end", players=2))
    rows = [re.findall(r"\[ *(\S+?)[csdh]?\]| (\.) ", line) for line in text.splitlines()[:4]]
    assert [" ".join(map("".join, row)) for row in rows] == [
        "* * K K",
        "Q . . 9",
        "4 8 5 7",
        "6 A 2 J",
    ]
    assert re.search(r"Player 1 +125\n +> Player 2 +0", text)
    assert text.isascii()


def test_the_text_marks_the_spaces_that_would_cost_points():
    game = thirteen(BOARD, "10+3, end, 9+4, end, 8+5")
    assert "-10" not in render_text(game)
    assert render_text(played(game, "end")).count("-10") == 2


@pytest.mark.parametrize(
    ("moves", "says"),
    [
        ("10+2+A", "Recall must bring 1 or 14"),
        ("10+2+A, recall 10", "Recall must bring 4"),
        ("10+2+A, recall A", "No recall is needed"),
        ("10+2+A, recall 2", "The cards can't come out"),
        ("match", "The cards can't come out"),
    ],
)
def test_a_solo_player_is_shown_what_recall_must_bring(moves, says):
    assert render_text(thirteen(BOARD, moves)).endswith(f"{says}\n")


def test_the_text_of_patience_names_every_card_that_was_seen_and_no_other():
    text = render_text(patience(COLUMNS, "5c Ah 2h", "draw, draw"))
    assert set(re.findall(r"\w+", text)) & set(PACK) == set(COLUMNS.split()) - {"|"} | {"5c", "Ah"}


def test_the_discards_of_13_lie_face_down():
    game = thirteen(BOARD, "10+3, end")
    other = game.copy()
    other.state["discards"] = np.roll(game.state["discards"], 1)
    assert render_text(game) == render_text(other)
    assert (render_image(game) == render_image(other)).all()


@pytest.mark.parametrize("name", ["thirteen", "patience"])
def test_colour_is_given_on_request_and_ends_with_each_line(name):
    game = new_game(name, seed=1)
    assert "\x1b" not in render_text(game)
    lines = [line for line in render_text(game, colour=True).splitlines() if "\x1b" in line]
    assert len(lines) > 4
    assert all(re.findall(r"\x1b\[[\d;]*m", line)[-1] == "\x1b[0m" for line in lines)


def test_a_games_pictures_have_one_even_size(records):
    for pattern, shape in (("thirteen-*", (496, 592, 3)), ("[pq]*", (592, 608, 3))):
        frames = [render_image(replay_file(path)) for path in records.glob(pattern)]
        assert {(frame.shape, frame.dtype) for frame in frames} == {(shape, np.dtype("uint8"))}
        assert len({frame.tobytes() for frame in frames}) == len(frames)


def test_every_card_can_be_told_by_the_strip_that_shows_when_it_is_covered():
    cards = [Card(0), *(Card(rank, suit) for rank in range(1, 14) for suit in SUITS)]
    assert len({artwork.front(card).crop((0, 0, 72, 20)).tobytes() for card in cards}) == 53


@pytest.mark.parametrize("name", ["thirteen-jokers.txt", "patience-no-moves.txt"])
def test_a_gif_has_the_deal_and_a_frame_for_each_move(records, tmp_path, name):
    game = replay_file(records / name)
    save_gif(game, tmp_path / "game.gif")
    with Image.open(tmp_path / "game.gif") as gif:
        assert gif.n_frames == len(game.history) + 1
        gif.seek(gif.n_frames - 1)
        assert np.abs(np.array(gif.convert("RGB"), int) - render_image(game)).mean() < 4


def test_a_window_with_no_display_is_silent_and_leaves_nothing_open():
    import matplotlib
    from matplotlib import pyplot

    matplotlib.use("agg")
    before, window = set(pyplot.get_fignums()), Screen("human", 2)
    frames = [render_image(new_game("thirteen", seed=seed)) for seed in range(2)]
    with warnings.catch_warnings(action="error"):
        for frame in frames:
            window.show(frame)
    (opened,) = set(pyplot.get_fignums()) - before
    assert (pyplot.figure(opened).axes[0].images[0].get_array() == frames[-1]).all()
    copy.deepcopy(window)
    window.close()
    window.close()
    assert set(pyplot.get_fignums()) == before
