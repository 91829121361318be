import pytest
import torch
from torch import nn

from faceup.agents import BatchAgent, load_opponent
from faceup.agents.opponent_file import read_opponent_file
from faceup.arena import evaluate
from faceup.errors import FaceupError
from faceup.games import new_game
from faceup.training import save_opponent


class Own(nn.Module):
    """Its layers are declared out of order, and `how` joins them."""

    def __init__(self, how):
        super().__init__()
        self.critic, self.actor = nn.Linear(32, 1), nn.Linear(32, 110)
        self.middle, self.first, self.how = nn.Linear(32, 32), nn.Linear(208, 32), how

    def forward(self, x):
        return self.how(self, x)


def actor_critic(it, x):
    hidden = it.middle(it.first(x).tanh()).tanh()
    return it.critic(hidden), it.actor(hidden)


def mlp(*between, inputs=208, outputs=110, **options):
    return nn.Sequential(
        nn.Linear(inputs, 32, **options), *between, nn.Linear(32, outputs, **options)
    )


@pytest.mark.parametrize(
    ("make", "game"),
    [
        (lambda: mlp(nn.ReLU(inplace=True), nn.Dropout()), "13"),
        (lambda: mlp(nn.GELU(), inputs=99, bias=False).double(), "13"),
        (lambda: nn.Sequential(nn.Flatten(), mlp(nn.SiLU()), nn.Softmax(1)), "13"),
        (lambda: nn.Linear(416, 159), "quicky"),
        (lambda: Own(actor_critic), "13"),
    ],
)
def test_the_file_plays_the_models_games(make, game, tmp_path):
    torch.manual_seed(0)
    save_opponent(model := make(), path := tmp_path / "mine.safetensors", game)
    assert all(module.training for module in model.modules())
    weight = next(model.eval().parameters())

    def act(observations, masks):
        output = model(torch.tensor(observations).to(weight))
        logits = output[1] if isinstance(output, tuple) else output
        return logits.masked_fill(~torch.tensor(masks), -torch.inf).argmax(1)

    agent = BatchAgent(act, memory=weight.shape[1] != 99)
    assert evaluate(game, path, games=20).mean_score == evaluate(game, agent, games=20).mean_score


@pytest.mark.parametrize("part", [False, True])
def test_a_compiled_model_is_saved_as_the_plain_one_is(tmp_path, part):
    plain = mlp(nn.ReLU())
    compiled = torch.compile(plain, backend="eager")
    compiled(torch.zeros(1, 208))
    save_opponent(plain, tmp_path / "plain", "13")
    save_opponent(nn.Sequential(compiled) if part else compiled, tmp_path / "compiled", "13")
    one, other = (read_opponent_file(path).tensors for path in tmp_path.iterdir())
    assert all((one[name] == other[name]).all() for name in one)


def test_its_rules_are_kept(tmp_path):
    save_opponent(mlp(nn.ReLU()), path := tmp_path / "mine.safetensors", "13", players=3)
    with pytest.raises(FaceupError, match="players 3, not 2"):
        load_opponent(path).choose(new_game("13", players=2))


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (mlp(nn.LayerNorm(32), nn.ReLU()), "linear layers.*ONNX"),
        (mlp(nn.Mish()), "one activation"),
        (mlp(nn.ReLU(), nn.Linear(32, 32), nn.Tanh()), "one activation"),
        (mlp(nn.ReLU(), inputs=100), "takes the 208 or 99 values"),
        (mlp(nn.ReLU(), outputs=1), "must give 110 logits"),
        (Own(lambda it, x: it.actor(it.first(2 * x - 1).relu())), "the observation as it is"),
        (
            Own(lambda it, x: it.actor((h := it.first(x).relu()) + it.middle(h).relu())),
            "linear layers",
        ),
        (
            Own(lambda it, x: -it.actor(it.first(x).relu())),
            r"differ from the model on \d+% of moves",
        ),
        (Own(lambda it, x, mask: None), "can't be called with observations alone"),
    ],
    ids=range(9),
)
def test_any_other_network_is_refused_and_the_old_file_kept(model, message, tmp_path):
    (path := tmp_path / "mine.safetensors").write_text("old")
    with pytest.raises(FaceupError, match=message):
        save_opponent(model, path, "13")
    assert [each.read_text() for each in tmp_path.iterdir()] == ["old"]
