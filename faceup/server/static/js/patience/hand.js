// What the player's clicks and drags mean in patience: the card in hand, and the moves to send.

import { speak, toast } from "../notices.js";
import { cardName, inWords, rankOf } from "../words.js";
import { enableDragging } from "./drag.js";
import { pilesOf } from "./tableau.js";

/** Each click names its card or move at once, and is carried out after those before it. */
export class Hand {
  held = null;
  #room;

  constructor(room) {
    this.#room = room;
    enableDragging(room.root, {
      onLift: (card) => this.#lift(card),
      onDrop: (card, pile) => room.inTurn(() => this.#drop(card, pile)),
    });
  }

  handlers() {
    const room = this.#room;
    return {
      held: this.held,
      onCard: (card, pile) => room.inTurn(() => this.#click(card, pile)),
      onPile: (pile) => room.inTurn(() => this.held && this.#drop(this.held, pile)),
      onPool: () => room.inTurn(() => this.#draw()),
    };
  }

  hold(card) {
    this.held = card;
    this.#room.render();
  }

  #play(move, picked = []) {
    this.#room.ask("move", { move, picked });
  }

  #movesOf(card) {
    return this.#room.view.board.moves.filter((move) => move.card === card);
  }

  #draw() {
    const { board, legal, phase } = this.#room.view;
    if (phase === "over") return; // while the draw waited its turn
    if (board.pool) this.#play("draw");
    else toast(`the pool is empty${legal.includes("flip") ? ". Flip turns the waste over, for a mark" : ""}`);
  }

  /** Take a card in hand if it can move, and say whether it can. */
  #lift(card) {
    const movable = this.#movesOf(card).length > 0;
    if (!movable && this.#room.view.phase === "playing") toast(`the ${cardName(card)} has no move`);
    this.hold(movable ? card : null);
    return movable;
  }

  #click(card, pile) {
    if (this.#movesOf(this.held).flatMap(pilesOf).includes(pile)) return this.#drop(this.held, pile);
    if (card === this.held || this.#room.view.phase !== "playing") return this.hold(null);
    const moves = this.#movesOf(card);
    if (moves.length === 1) return this.#play(moves[0].move);
    if (this.#lift(card)) speak(`Choose where it goes: ${moves.map(({ move }) => inWords(move, cardName)).join(", or ")}.`);
  }

  /** Name the move and let the server judge it, so that a refusal comes with its reason. */
  #drop(card, pile) {
    if (pile === undefined || pile === "waste") return this.hold(null);
    const { columns } = this.#room.view.board;
    this.held = null;
    if (["up", "out"].includes(pile)) this.#play(`${card} ${pile}`);
    else if (columns[pile]?.length) this.#play(`${card} on ${columns[pile].at(-1)}`);
    else this.#putAlone(card, Number(pile));
  }

  #putAlone(card, column) {
    const open = this.#room.view.board.columns.length;
    const move = `${card} alone`;
    if (column >= open && rankOf(card) !== "10") {
      toast("only a ten opens a new column");
      return this.hold(null);
    }
    const opens = this.#movesOf(card).some(({ columns }) => columns.includes(open));
    if (opens && column < open) toast("a ten always opens a new column, so you still have an empty one");
    if (opens && column > open) toast("columns open from the left");
    this.#play(move, [Math.min(column, open)]);
  }
}
