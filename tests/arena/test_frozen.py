"""Recorded runs pin the arena's deals, seeds and statistics, so that published figures repeat."""

import pytest

from tests.frozen import figures


@pytest.mark.parametrize("run", figures.RUNS)
def test_a_run_gives_the_figures_that_it_gave(run):
    recorded, measured = figures.recorded(run), figures.measured(run)
    kept = {name: measured.get(name, "(absent)") for name in recorded}  # new keys are welcome
    assert kept == pytest.approx(recorded, abs=2e-5)
