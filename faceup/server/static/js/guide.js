// A guided first game: a few steps beside the cards, each of which ends when it has been done.

import { h } from "./dom.js";
import { keepSeat, mySeats } from "./memory.js";

export class Guide {
  #room;
  #steps;
  #at;

  /** A step has its `text(view)`, and perhaps `endsWith(move, view)` and the `move(view)` to point at. */
  constructor(room, steps) {
    this.#room = room;
    this.#steps = steps;
    this.#at = mySeats()[room.table]?.guide ?? steps.length;
  }

  get #step() {
    const { view, seated } = this.#room;
    return seated && view.phase === "playing" && view.round === 1 ? this.#steps[this.#at] : null;
  }

  get move() {
    return this.#room.myTurn ? this.#step?.move?.(this.#room.view) : undefined;
  }

  /** Only a move made while a step is on show ends it, so that none is skipped unread. */
  advance(moves) {
    const own = (moves ?? []).filter(({ seat }) => seat === this.#room.view.you);
    if (own.some(({ move }) => this.#step?.endsWith?.(move, this.#room.view))) this.#goTo(this.#at + 1);
  }

  panel() {
    const [step, at, steps] = [this.#step, this.#at, this.#steps.length];
    const go = (text, to, disabled = false) => {
      const onclick = () => {
        if (!disabled) this.#goTo(to);
        this.#room.render();
      };
      return h("button.quiet", { onclick, "aria-disabled": disabled }, text);
    };
    return h("section.guide", { hidden: !step, "aria-label": "Guide" }, step && [
      h("p", { role: "status" }, h("b", `${at + 1} of ${steps}. `), step.text(this.#room.view)),
      h(".steps", go("Skip all", steps), go("Back", at - 1, at === 0), go(at + 1 < steps ? "Next" : "Got it", at + 1)),
    ]);
  }

  #goTo(step) {
    this.#at = step;
    keepSeat(this.#room.table, { guide: step });
  }
}
