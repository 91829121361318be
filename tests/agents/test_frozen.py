"""Recorded games pin how the built-in agents play. Better play needs a new name."""

import pytest

from tests.frozen import moves


@pytest.mark.parametrize("agent", moves.AGENTS)
def test_an_agent_makes_the_moves_that_it_made(agent):
    assert moves.drift(agent, moves.path_of(agent)) == []


@pytest.mark.parametrize(("agent", "other"), [("expert", "greedy"), ("greedy", "heuristic")])
def test_one_agent_does_not_pass_for_another(agent, other, tmp_path):
    first_games = moves.path_of(other).read_text().splitlines(keepends=True)[:2]
    (path := tmp_path / "moves.txt").write_text("".join(first_games))
    assert "recorded" in moves.drift(agent, path)[0]
