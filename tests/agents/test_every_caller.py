"""The same odd agents get the same outcome from everything that asks an agent for moves."""

import asyncio
import random
from types import SimpleNamespace

import gymnasium as gym
import numpy as np
import pytest

from faceup.agents import Policy, PolicyAgent, load_opponent
from faceup.arena import evaluate
from faceup.cli import _terminal
from faceup.errors import OpponentError
from faceup.games import game_at, new_game
from faceup.games.rng import HELD_OUT
from faceup.server.limits import Limits
from faceup.server.messages import MoveRequest
from faceup.server.thinking import Thinker

DEAL = HELD_OUT  # the arena's first
DUEL = "faceup/ThirteenDuel-v1"


def in_the_env(agent, _):
    env = gym.make(DUEL, opponent=agent, seat=1)
    info, over = env.reset(seed=DEAL)[1], False
    while not over:
        _, _, over, _, info = env.step(info["action_mask"].argmax())


def in_a_batch(agent, _):
    batch = gym.make_vec(DUEL, 1, opponent=agent, seat=1)
    info, over = batch.reset(seed=DEAL)[1], [False]
    while not over[0]:
        _, _, over, _, info = batch.step(info["action_mask"].argmax(axis=1))


def in_the_arena(agent, _):
    evaluate("thirteen", agent, "heuristic", games=2)


def in_the_terminal(agent, tools):
    tools.monkeypatch.setattr(_terminal, "load_agent", {"odd": agent, "greedy": GREEDY}.get)
    status, _, errors = tools.cli("play", "13", "--as", "odd", "--vs", "greedy", "--seed", DEAL)
    if status:
        raise OpponentError(errors)


def at_the_server(agent, _):
    thinker = Thinker(SimpleNamespace(find=lambda *_, **__: agent), Limits())
    record = new_game("13", players=2, seed=DEAL).record()
    asyncio.run(thinker.answer("", MoveRequest(record=record, agent="odd", seed=0)))


GREEDY = load_opponent("greedy")
CALLERS = [in_the_env, in_a_batch, in_the_arena, in_the_terminal, at_the_server]


@pytest.fixture(params=CALLERS)
def play(request, cli, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    return lambda agent: request.param(agent, SimpleNamespace(cli=cli, monkeypatch=monkeypatch))


class Odd:
    name = "odd"

    def __init__(self, answer):
        self.answer, self.events = answer, []

    def reseed(self, seed):
        self.events.append(seed)

    def choose(self, game):
        self.events.append(game.copy())
        return self.answer(game)

    @property
    def shown(self):
        return [event for event in self.events if not isinstance(event, int)]


def playing_on_its_sample(game):
    move = game.legal_moves()[0]
    game.play(move)
    return move


@pytest.mark.parametrize(
    "answer",
    [
        lambda game: game.legal_moves()[0],
        lambda game: game.legal_actions()[0],
        lambda game: np.int32(game.legal_actions()[0]),
        lambda game: np.array(game.legal_actions()[0]),
        lambda game: game.legal_moves()[0].upper().replace("+", " "),
        playing_on_its_sample,
    ],
)
def test_a_name_a_number_or_notation_is_a_move(play, answer):
    play(agent := Odd(answer))
    first, *later = agent.shown
    assert first.record() == new_game("13", players=2, seed=DEAL).record()
    assert not later or later[0].history[0].name == first.legal_moves()[0]


def raising(error):
    def answer(_):
        raise error

    return answer


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        (lambda _: "end", "odd chose 'end', but "),
        (lambda _: "fill 8 8", "odd chose 'fill 8 8', but chance picks the cards"),
        (lambda _: -1, "odd chose -1, but an action must be a whole number from 0 to 109"),
        (lambda _: True, "odd chose True, but an action must be"),
        (lambda _: None, "odd chose None, but expected a move's name"),
        (raising(KeyError("x")), "odd raised KeyError: 'x', at move 1"),
        (raising(SystemExit()), "odd raised SystemExit, at move 1"),
        (raising(asyncio.CancelledError()), "odd raised CancelledError, at move 1"),
    ],
)
def test_any_other_answer_is_the_agents_fault(play, answer, message):
    with pytest.raises(OpponentError, match=message):
        play(Odd(answer))


class Watching(Policy):
    def __init__(self, action=None):
        self.streams, self.action = [], action

    def act(self, states, seeds):
        self.streams += states["stream"].tolist()
        first = [game_at(state).legal_actions()[0] for state in states]
        return np.array(first if self.action is None else [self.action] * len(states))


def test_no_agent_or_policy_sees_the_true_stream(play):
    agent, policy = Odd(lambda game: game.legal_moves()[0]), Watching()
    play(agent)
    play(PolicyAgent("odd", lambda _: policy))
    true = new_game("13", players=2, seed=DEAL).state["stream"]
    for streams in [game.state["stream"] for game in agent.shown], policy.streams:
        assert streams
        assert true not in streams


@pytest.mark.parametrize("action", [109, -1, 110, 0.5])
def test_a_policys_illegal_action_is_its_fault(play, action):
    with pytest.raises(OpponentError, match=f"odd chose .?{action}"):
        play(PolicyAgent("odd", lambda _: Watching(action)))


def test_a_subclass_is_asked_through_its_own_choose(play):
    class Stubborn(PolicyAgent):
        def choose(self, game):
            return "end"

    with pytest.raises(OpponentError, match="odd chose 'end'"):
        play(Stubborn("odd", GREEDY.policy))


def test_reseed_comes_before_a_games_first_move_and_makes_it_repeat(play):
    def run():
        agent = Odd(lambda game: luck.choice(game.legal_moves()))
        luck = random.Random()
        agent.reseed = lambda seed: (agent.events.append(seed), luck.seed(seed))
        play(agent)
        return [event if isinstance(event, int) else event.record() for event in agent.events]

    events = run()
    assert isinstance(events[0], int)
    assert sum(isinstance(event, int) for event in events) <= 2  # the arena plays both seats
    assert run() == events
