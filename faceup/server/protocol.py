"""The socket's messages, for `/docs`. OpenAPI has no place of its own for them."""

from typing import Any

_SENT = {
    "hello": "The first message. With a `token` you take up your seat, and without one you watch.",
    "ping": "Asks for a `pong`, to learn whether the connection is alive. It needs no `state`.",
    "move": "Makes the `move`, a name from `legal`. `picked` may give the places of the cards to "
    "take in 13, or the empty column to use in patience.",
    "undo": "Takes back your last move and the AI's replies, and marks the game as practice.",
    "hint": "Asks for a `hint`, on your turn, if you are the table's only person.",
    "start": "Gives the free seats to `expert`.",
    "hand_over": "Lets `expert` play an absent person's `seat` until they return, at any `state`.",
    "rematch": "Deals again once every person has asked.",
    "cancel_rematch": "Withdraws your request.",
    "photograph": "Puts a patience aside, with its clock stopped.",
    "resume": "Takes it up again.",
    "leave": "Gives up your seat, at any `state`.",
}
_RECEIVED = {
    "state": "The whole table, after `hello` and after every change.",
    "ack": "Your move is on disk. `state` is the new number.",
    "hint": "`advice` lists every legal `move`, best first, with its `value`.",
    "pong": "The answer to `ping`.",
    "error": "Your last message changed nothing. It has a `code` and an `error`. A hint "
    "that fails later also has `about`, which is `hint`.",
    "closed": "The socket is about to close. Connect again, unless its `code` is `not_found` or "
    "`forbidden`.",
}
_STATE = {
    "table, game, rules, house_rules": "Which table this is, what it plays, and the unusual rules.",
    "state, round": "The first grows with every move, undo and deal. The second counts deals.",
    "phase": "`waiting`, `playing`, `photographed` or `over`.",
    "seats": "Each with `name`, `agent`, `connected`, `left`, `handed_over`, `score`, `wins` and "
    "`rematch`.",
    "you, to_move, winner": "Seats, counted from 0, or null.",
    "stand_in": "The agent that is moving for a person, or null.",
    "legal": "The moves of the seat to move.",
    "ending, ended": "How the game ended, and when, in seconds since 1970.",
    "clock": "Null, or its `seconds` in all, those `left`, and whether it is `running`.",
    "watchers": "How many watch.",
    "hints, undo": "Whether hints are given. Whether there is a move to undo, or null if never.",
    "practice, winnable, open_discards": "Whether a move was taken back, the deal was proved "
    "winnable, and the page lists every discard.",
    "board": "The cards, and what each move would do. Null while `waiting`.",
    "log_from, log": "The log from that entry on, which replaces what you had from there.",
}

SOCKET: dict[str, Any] = {
    "path": "/api/v1/tables/{table}/socket",
    "description": "Every message is a JSON object with a `type`. What you send also carries "
    "`state`, the number of the state that it answers; with another the answer is `stale`.",
    "sections": {"You send": _SENT, "You get": _RECEIVED, "The fields of a state": _STATE},
}
