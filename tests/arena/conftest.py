import numpy as np
import pytest

from faceup.agents.features import FEATURES
from faceup.agents.opponent_file import OpponentFile
from faceup.agents.valuation import OUTPUTS


@pytest.fixture
def network_file(tmp_path):
    """An untrained value network for duels. `seed` picks its weights."""

    def write(seed=0):
        features = FEATURES["thirteen"]
        weight = np.random.default_rng(seed).normal(0, 0.1, (OUTPUTS, features.LEVELS.sum()))
        tensors = {"layers.0.weight": weight, "layers.0.bias": np.array([0, 0, -9, -9, -9])}
        OpponentFile(
            "thirteen",
            {"players": [2], "decks": [1], "pair_limit": [0, 2]},
            features.VERSION,
            {"kind": "afterstate-value"},
            {name: tensor.astype(np.float32) for name, tensor in tensors.items()},
        ).write(path := tmp_path / "network.safetensors")
        return path

    return write
