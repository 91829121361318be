// One tab's visit to a table, in the messages of sockets.py and with the rules of room.py.
//
// The store has the truth, since another tab may be at the same table. Every change starts from
// what is stored, and is stored before it is shown.

import { Board } from "./board.js";
import { dealt } from "./lobby.js";
import { hasOnePerson, hintPayload, seatOf, statePayload, stateOf, undoTo } from "./payloads.js";
import { Refusal } from "./refusal.js";
import { replay } from "./store.js";
import { EXPERT } from "./thinking.js";

const RETRY_MS = 5000;
const OTHER_TAB_MS = 3000; // for which the tab that made the last move is left to make the AI's next

const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

export class Room {
  #lobby;
  #table;
  #send;
  #game = null;
  #board = null;
  #logSent = 0;
  #closed = false;

  /** `send` takes each message for the page. */
  constructor(lobby, table, send) {
    [this.#lobby, this.#table, this.#send] = [lobby, table, send];
  }

  /** Show the stored game, unless it is on show already. Returns whether the table is open. */
  catchUp() {
    if (this.#closed) return false;
    try {
      const game = this.#lobby.find(this.#table);
      if (JSON.stringify(game) !== JSON.stringify(this.#game)) this.#show(game, replay(game), this.#game ? OTHER_TAB_MS : 0);
    } catch (error) {
      this.#close(error);
    }
    return !this.#closed;
  }

  async receive({ type, state, move, picked }) {
    if (!this.catchUp()) return;
    try {
      if (seatOf(this.#game) === null) throw new Refusal("forbidden", "only a player may do that, and you are watching");
      if (type === "leave") return this.#leave();
      if (state !== stateOf(this.#game)) throw new Refusal("stale", `the table is at state ${stateOf(this.#game)}, so nothing changed`);
      if (type === "move") this.#move(move, picked);
      else if (type === "hint") await this.#hint();
      else if (type === "undo") this.#undo();
      else if (type === "rematch") this.#rematch();
      else throw new Refusal("invalid", `a site takes no message ${type}`);
    } catch (error) {
      this.#send({ type: "error", ...describe(error) });
    }
  }

  // ---- What people ask

  #move(name, picked) {
    this.#checkTurn();
    const move = this.#board.check(name, picked);
    this.#send({ type: "ack", state: stateOf(this.#game) + 1 });
    this.#play(move);
  }

  async #hint() {
    this.#checkTurn();
    if (!hasOnePerson(this.#game)) throw new Refusal("forbidden", "there are no hints in a game against other people");
    const game = this.#game;
    try {
      const advice = await this.#lobby.thinker.advise(this.#board);
      if (game !== this.#game) throw new Refusal("stale", "the table moved on first");
      this.#send(hintPayload(stateOf(game), this.#board, advice));
    } catch (error) {
      this.#send({ type: "error", ...describe(error), about: "hint" });
    }
  }

  /** The seed stays, so the same cards are still to come. */
  #undo() {
    const game = this.#game;
    if (!hasOnePerson(game)) throw new Refusal("forbidden", "there is no undo in a game against other people");
    const kept = undoTo(game, this.#board);
    if (kept < 0) throw new Refusal("conflict", "you have no move to take back in a game in play");
    const moves = game.moves.slice(0, kept);
    this.#change({ ...game, moves, practice: true, first_state: stateOf(game) + 1 - kept }, new Board(game, moves));
  }

  /** One press speaks for all who share the screen. */
  #rematch() {
    const game = this.#game;
    if (game.ended === null) throw new Refusal("conflict", "a rematch has to wait until this game is over");
    const [first, ...others] = game.seats.map((seat, number) => ({ ...seat, wins: seat.wins + (number === game.outcome.winner) }));
    const next = dealt({ ...game, seats: [...others, first], round: game.round + 1, first_state: stateOf(game) + 1 }); // the lead passes on
    this.#lobby.store.prune();
    this.#change(next, new Board(next));
    this.#lobby.store.save({ ...game, closed: true });
  }

  #leave() {
    if (this.#game.ended === null) this.#lobby.store.remove(this.#game);
    else this.#lobby.store.save({ ...this.#game, closed: true });
    this.#close(new Refusal("not_found", "this table has closed: the last player has left"));
  }

  #checkTurn() {
    if (this.#game.ended !== null) throw new Refusal("invalid", "the game is over");
    if (seatOf(this.#game) !== this.#game.outcome.to_move) throw new Refusal("conflict", "it is not your turn");
  }

  // ---- Changing the game

  #play(move, seats = this.#game.seats) {
    this.#board.apply(move);
    const ended = this.#board.state.over ? Date.now() / 1000 : null;
    this.#change({ ...this.#game, seats, moves: [...this.#game.moves, move], ended }, this.#board);
  }

  #change(game, board) {
    this.#show(this.#lobby.store.save({ ...game, outcome: board.outcome }), board);
  }

  /** Tell the page, and let any agent move, though not in the next `delay` milliseconds. */
  #show(game, board, delay = 0) {
    this.#send(statePayload(game, board, board === this.#board ? this.#logSent : 0));
    [this.#game, this.#board, this.#logSent] = [game, board, board.log.length];
    if (game.seats[game.outcome.to_move]?.agent) this.#playForAgent(game, delay + 1000 * game.pace);
  }

  async #playForAgent(game, ms) {
    const { thinker } = this.#lobby;
    const number = game.outcome.to_move;
    const seat = game.seats[number];
    // A new export may no longer have the agent that began this game.
    const mover = thinker.plays(seat.agent, this.#board.state.rules) ? seat : { ...seat, agent: EXPERT, name: `${EXPERT} (was ${seat.name})` };
    const isCurrent = () => this.catchUp() && this.#game === game;
    try {
      const [name] = await Promise.all([thinker.choose(mover.agent, this.#board), pause(ms)]);
      if (isCurrent()) this.#play(this.#board.check(name), game.seats.map((other) => (other === seat ? mover : other)));
    } catch (error) {
      this.#send({ type: "error", ...describe(error) });
      await pause(RETRY_MS);
      if (isCurrent()) this.#playForAgent(game, 0);
    }
  }

  #close(why) {
    this.#closed = true;
    this.#send({ type: "closed", ...describe(why) });
  }
}

/** An error that is no refusal is a fault of ours, and goes on to the console. */
function describe(error) {
  if (!(error instanceof Refusal)) throw error;
  return { code: error.code, error: error.message };
}
