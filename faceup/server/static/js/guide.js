// A guided first game: a few steps beside the cards, each of which ends when it has been done.

import { h } from "./dom.js";
import { keepSeat, mySeats } from "./memory.js";

export class Guide {
  #room;
  #steps;
  #at;

  /** A step has its `text(view)`, and perhaps `done(view)` and the `move(view)` to point at. */
  constructor(room, steps) {
    this.#room = room;
    this.#steps = steps;
    this.#at = mySeats()[room.table]?.guide ?? steps.length;
  }

  get #step() {
    const { view, seated } = this.#room;
    if (!seated || view.phase !== "playing" || view.round > 1) return null;
    while (this.#steps[this.#at]?.done?.(view)) this.#goTo(this.#at + 1);
    return this.#steps[this.#at];
  }

  get move() {
    return this.#room.myTurn ? this.#step?.move?.(this.#room.view) : undefined;
  }

  panel() {
    const step = this.#step;
    const last = this.#at === this.#steps.length - 1;
    const go = (text, to) => {
      const onclick = () => {
        this.#goTo(to);
        this.#room.render();
      };
      return h("button.quiet", { onclick }, text);
    };
    return h("section.guide", { hidden: !step, "aria-label": "Guide" }, step && [
      h("p", { role: "status" }, h("b", `${this.#at + 1} of ${this.#steps.length}. `), step.text(this.#room.view)),
      h(".steps", go(last ? "Got it" : "Next", this.#at + 1), !last && go("Skip all", this.#steps.length)),
    ]);
  }

  #goTo(step) {
    this.#at = step;
    keepSeat(this.#room.table, { guide: step });
  }
}
