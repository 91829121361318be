"""A network's inner loops give NumPy's answers at every width, compiled and interpreted."""

import pytest

KERNELS = """
    @kernel
    def scaled(one, two, first, weights, scales, floor):
        add_scaled((one[0],), first, weights, (scales[0],), floor)
        add_scaled((one[1],), first, weights, (scales[1],), floor)
        add_scaled((two[0], two[1]), first, weights, (scales[0], scales[1]), floor)

    @kernel
    def by_level(base, sums, first, weights, starts, levels, marks):
        add_levels(base, first, weights, starts, levels, marks, False, -np.inf)
        add_levels(sums, base, weights, starts, levels[len(marks) :], marks, True, 0)
"""
CHECKS = """
    from layers import *
    draw = np.random.default_rng(0)
    for inputs, width in (16, 16), (48, 240), (64, 32), (144, 304):
        first, weights = np.split(draw.normal(size=(1 + inputs, width)).astype("f"), [1])
        scales = (draw.normal(size=(2, inputs)) * (draw.random((2, inputs)) < 0.4)).astype("f")
        one, two = np.empty((2, 2, width), "f")
        for floor in (0.0, -np.inf):
            scaled(one, two, first[0], weights.ravel(), scales, floor)
            assert np.array_equal(one, two)
            assert np.allclose(one, np.maximum(first + scales @ weights, floor), atol=1e-4)

        levels = draw.integers(0, 4, (3, inputs), np.uint8)
        levels[1:, ::2], starts = levels[0, ::2], 3 * np.arange(inputs)
        rows = draw.integers(-200, 200, (3 * inputs, width))
        marks = (levels != levels[0]).any(0)
        wanted = np.maximum(first[0] + rows[(starts + levels[1] - 1)[levels[1] > 0]].sum(0), 0)
        for kind in (np.float32, np.int16):
            weights = rows.astype(kind).ravel()
            by_level(*one, first[0], weights, starts, levels.ravel(), marks.view(np.uint8))
            assert np.allclose(one[1], wanted, atol=1e-2)

    from faceup.agents.mlp import softmax
    import numba
    tolerance = 1e-5 if numba.config.DISABLE_JIT else 1e-6
    logits = (draw.normal(size=(400, 8)) * np.geomspace(0.01, 20, 400)[:, None]).astype("f")
    logits[0, :2] = 1e38, -1e38
    powers = np.exp((logits[:, :5] - logits[:, :5].max(1, keepdims=True)).astype(float))
    for row in logits:
        softmax(row, 5)
    assert np.allclose(logits[:, :5], powers / powers.sum(1, keepdims=True), tolerance, 1e-34)
    print("agreed")
"""


@pytest.mark.parametrize(
    "mode",
    [{}, {"NUMBA_BOUNDSCHECK": 1}, {"NUMBA_DISABLE_JIT": 1}],
    ids=["fast", "checked", "python"],
)
def test_layers_and_the_softmax_agree_with_numpy(site, mode):
    site.write(layers=KERNELS)
    assert site.run(CHECKS, **mode) == "agreed"
