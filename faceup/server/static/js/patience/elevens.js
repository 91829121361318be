// Elevens, the shuffle that is played: gather pairs that add to 11.

import { cardBack, cardFace } from "../cards.js";
import { h } from "../dom.js";
import { flyOut } from "../motion.js";
import { toast } from "../notices.js";
import { cardName, count, rankOf } from "../words.js";

const SUM = 11;

export class Elevens {
  held = null;
  #room;

  constructor(room) {
    this.#room = room;
  }

  felt() {
    const { places, gathered } = this.#room.view.board.elevens;
    const cells = places.map((card, place) =>
      h("button.place", {
        class: { picked: place === this.held },
        "data-card": card,
        "aria-label": card ? cardName(card) : "empty space",
        "aria-pressed": place === this.held,
        onclick: () => card && this.#room.inTurn(() => this.#pick(place)),
      }, card ? cardFace(card) : h("span.space")),
    );
    return h("section.felt.elevens",
      h(".status", h("h1", "Elevens: gather pairs that add to 11")),
      h(".spread",
        h(".piles", h(".pile.gathered", gathered ? cardBack() : h("span.space"), h("b", gathered), h("small", "taken"))),
        h(".grid", { "data-arrows": "", role: "group", "aria-label": "Elevens" }, cells),
      ),
    );
  }

  panel() {
    const { gathered } = this.#room.view.board.elevens;
    return h("section.panel.result",
      h("h2", { tabindex: -1 }, "The shuffle"),
      h("p", `The order in which you gather is your next deal. ${count(gathered / 2, "pair")} so far.`),
      this.#room.seated && h("button", { onclick: () => this.#room.ask("rematch") }, "Just shuffle for me"),
    );
  }

  #pick(place) {
    const { view, root } = this.#room;
    if (!view.board.elevens?.places[place]) return;
    const picked = [this.held, place];
    const isPair = view.board.elevens.pairs.some((pair) => picked.every((one) => pair.includes(one)));
    if (isPair && place !== this.held) {
      const cards = picked.map((one) => root.querySelectorAll(".place")[one].firstChild);
      for (const card of cards) flyOut(card, root.querySelector(".gathered > :first-child"));
      this.#room.ask("move", { move: "gather", picked });
    } else if (this.held !== null && place !== this.held) {
      const [first, second] = picked.map((one) => Number(rankOf(view.board.elevens.places[one])) || 1);
      toast(`${first} and ${second} make ${first + second}, not ${SUM}`);
    }
    this.held = isPair || place === this.held ? null : place;
    this.#room.render();
  }
}
