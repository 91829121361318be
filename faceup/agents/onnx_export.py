"""An opponent file as an ONNX model whose output `action` is the move that it makes."""

import json
from typing import Any

import numpy as np

from faceup import __version__
from faceup.agents import value_network
from faceup.agents.base import as_batch, check_states
from faceup.agents.features import describe_states
from faceup.agents.opponent_file import OpponentFile, features_of
from faceup.agents.valuation import hopeful_moves
from faceup.errors import FaceupError, OptionError
from faceup.files import StrPath, write_atomically
from faceup.games import GAMES, Game, GameArray
from faceup.games.encoding import observe_states
from faceup.games.kernels import listed

OPSET, IR_VERSION = 13, 7  # the oldest that will do, so that the most runtimes take it
WEB_OPSET, WEB_IR_VERSION = 26, 13  # the newest that onnxruntime-web 1.31 loads
GOES_ON = -1.0

_ACTIVATIONS = {
    "relu": "{y} = Relu({x})",
    "tanh": "{y} = Tanh({x})",
    "leaky_relu": "{y} = LeakyRelu({x})",
    "elu": "{y} = Elu({x})",
    "sigmoid": "{y} = Sigmoid({x})",
    "gelu": """{x}_scaled = Mul({x}, root_half)  {x}_erf = Erf({x}_scaled)
               {x}_half = Mul({x}, half)  {x}_rest = Mul({x}_half, {x}_erf)
               {y} = Add({x}_half, {x}_rest)""",
    "silu": "{x}_gate = Sigmoid({x})  {y} = Mul({x}, {x}_gate)",
}

# As tensors, since tools that convert a model to float16 miss a `Constant` with a `value_float`.
_CONSTANTS: dict[str, np.ndarray] = {
    "columns": np.array([1], np.int64),
    "zero": np.array(0, np.float32),
    "half": np.array(0.5, np.float32),
    "root_half": np.array(0.5**0.5, np.float32),
    "never": np.array(-np.inf, np.float32),
}

_VALUE_GRAPH = """
opponent (int64[moves] actions, uint8[moves, {features}] features, int64[moves] mover,
          float[moves] outcome) => (int64 action, float[moves] values) {{
    levels = Cast<to = 1>(features)
    repeated = Gather<axis = 1>(levels, feature_of_input)
    reached = Greater(repeated, level_of_input)
    layer_0 = Cast<to = 1>(reached)
    {layers}
    shares = Softmax<axis = 1>(logits)
    places = Unsqueeze(mover, columns)
    own = GatherElements<axis = 1>(shares, places)
    estimates = Squeeze(own, columns)
    goes_on = Less(outcome, zero)
    values = Where(goes_on, estimates, outcome)
    best = ArgMax<keepdims = 0>(values)
    action = Gather(actions, best)
}}"""

_POLICY_GRAPH = """
opponent (float[games, {inputs}] observation, bool[games, {moves}] action_mask)
         => (int64[games] action, float[games, {moves}] logits) {{
    layer_0 = Identity(observation)
    {layers}
    allowed = Where(action_mask, logits, never)
    action = ArgMax<axis = 1, keepdims = 0>(allowed)
}}"""


def export_onnx(file: OpponentFile, path: StrPath) -> None:
    """Write the opponent `file` to `path` as an ONNX model. It needs the `onnx` extra."""
    try:
        import onnx
    except ImportError:
        raise FaceupError("exporting needs the onnx extra; run `pip install onnx`") from None
    constants = {name.replace(".", "_"): t.astype(np.float32) for name, t in file.tensors.items()}
    depth = len(file.tensors) // 2
    if file.reads_features:
        levels = features_of(file).LEVELS
        feature, level = value_network.thermometer(levels)
        constants |= {"feature_of_input": feature, "level_of_input": level.astype(np.float32)}
        graph = _VALUE_GRAPH.format(features=len(levels), layers=_layers(depth, "relu"))
    else:
        graph = _POLICY_GRAPH.format(
            inputs=file.tensors["layers.0.weight"].shape[1],
            moves=len(file.tensors[f"layers.{depth - 1}.bias"]),
            layers=_layers(depth, file.architecture["activation"]),
        )
    model = onnx.parser.parse_model(
        f'<ir_version: {IR_VERSION}, opset_import: ["": {OPSET}]>{graph}'
    )
    read = {name for node in model.graph.node for name in node.input}
    constants |= {name: tensor for name, tensor in _CONSTANTS.items() if name in read}
    model.graph.initializer.extend(onnx.numpy_helper.from_array(t, n) for n, t in constants.items())
    model.producer_name, model.producer_version = "faceup", __version__
    ours = {"format": "faceup-onnx", "moves": json.dumps(GAMES[file.game].MOVES)}
    onnx.helper.set_model_props(model, file.metadata() | ours)
    onnx.checker.check_model(model)
    write_atomically(path, model.SerializeToString())


def _layers(depth: int, activation: str) -> str:
    lines = []
    for n in range(depth):
        total = "logits" if n == depth - 1 else f"sum_{n}"
        lines.append(f"{total} = Gemm<transB = 1>(layer_{n}, layers_{n}_weight, layers_{n}_bias)")
        if n < depth - 1:
            lines.append(_ACTIVATIONS[activation].format(x=total, y=f"layer_{n + 1}"))
    return "\n".join(lines)


def require_web_versions(source: str, data: bytes) -> None:
    """Refuse a model that is too new for onnxruntime-web, though Python's runtime may load it."""
    import onnx

    model = onnx.load_model_from_string(data)
    opsets = [each.version for each in model.opset_import if each.domain in ("", "ai.onnx")]
    opset = max(opsets, default=OPSET)
    if opset > WEB_OPSET or model.ir_version > WEB_IR_VERSION:
        raise OptionError(
            f"{source} has opset {opset} and IR version {model.ir_version}, too new for the web; "
            f"save it with at most opset {WEB_OPSET} and `ir_version` {WEB_IR_VERSION}"
        )


def onnx_inputs(file: OpponentFile, game: Game) -> dict[str, Any]:
    """What the ONNX model of a `file` takes to choose a move in this `game`."""
    file.policy(game)
    check_states(game.states)
    if file.reads_features:
        return value_inputs(features_of(file), game)
    observations, masks = observe_states(game.states, file.architecture["memory"])
    return {"observation": observations, "action_mask": masks}


def value_inputs(features: Any, game: Game) -> dict[str, Any]:
    actions = np.array(listed(hopeful_moves, game.state, features.tables()))
    after = GameArray([game] * len(actions)).afterstates(actions)
    return {
        "actions": actions,
        "features": describe_states(as_batch(after), features),
        "mover": (game.seat - after.seat) % game.players,
        "outcome": np.where(after.over, after.results[:, game.seat], GOES_ON).astype(np.float32),
    }
