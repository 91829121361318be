// The screen for patience and quicky: the card in hand, and how the parts fit together.

import { h, patch } from "../dom.js";
import { Guide } from "../guide.js";
import { keepSeat, mySeats, scoreSheet } from "../memory.js";
import { sliding } from "../motion.js";
import { speak } from "../notices.js";
import { cardName, cardSymbol, endingOf, figure, gameName, inWords, moment, sentence } from "../words.js";
import { Elevens } from "./elevens.js";
import { Hand } from "./hand.js";
import { LESSONS } from "./lessons.js";
import { scoreGame, sheetTable, tally } from "./sheet.js";
import { tableau } from "./tableau.js";

const SHEET_LINES = 6;

const moveInWords = (move, name) => sentence(inWords(move, name));

export class PatienceScreen {
  #room;
  #elevens;
  #hand;
  #guide;

  constructor(room) {
    this.#room = room;
    this.#elevens = new Elevens(room);
    this.#hand = new Hand(room);
    this.#guide = new Guide(room, LESSONS);
  }

  get scene() {
    return this.#room.view.board.elevens ? "elevens" : "table";
  }

  show(moves, before) {
    const { view, root } = this.#room;
    const focused = root.contains(document.activeElement) && document.activeElement;
    if (before?.state !== view.state) this.#hand.held = null;
    if (view.you !== null) this.#remember(view);
    this.#guide.advance(moves);
    this.#room.render();
    for (const { move } of moves ?? []) {
      const top = view.board.waste.at(-1);
      speak(move === "draw" && top ? `Drew the ${cardName(top)}.` : `${moveInWords(move, cardName)}.`);
    }
    if (view.board.elevens?.done && this.#room.seated) this.#room.ask("rematch");
    if (view.phase !== "playing" && view.phase !== before?.phase) this.#focus(".result h2");
    else if (focused && !focused.isConnected) this.#focus(`button[data-card="${focused.dataset.card}"], .elevens .place`, ".pool");
  }

  takeHint({ move }) {
    this.#hand.held = null;
    speak(`Hint: ${moveInWords(move, cardName)}.`);
  }

  putBack() {
    this.#elevens.held = null;
    this.#hand.hold(null);
  }

  render() {
    const { view, root } = this.#room;
    const shuffling = view.board.elevens;
    const screen = h(".patience", { class: { [view.phase]: true } },
      shuffling ? this.#elevens.felt() : this.#felt(),
      h(".controls",
        this.#guide.panel(),
        shuffling ? this.#elevens.panel() : this.#panel(),
        h("section.panel", h("h2", "Score sheet"), sheetTable(SHEET_LINES),
          scoreSheet().length > SHEET_LINES && h("a", { href: "/#sheet" }, "The whole sheet is on the front page")),
      ),
    );
    sliding(root, () => patch(root, screen), ".pool, .gathered > :first-child");
  }

  #focus(...selectors) {
    const found = selectors.map((selector) => this.#room.root.querySelector(selector));
    found.find(Boolean)?.focus({ preventScroll: true });
  }

  #remember(view) {
    const { table, phase, board, seats: [{ score }] } = view;
    if (phase === "over") scoreGame(view);
    if (this.#room.past) return;
    const kept = mySeats()[table]?.photograph;
    if (phase === "photographed") keepSeat(table, { photograph: { columns: board.columns, score, taken: kept?.taken ?? Date.now() } });
    else if (kept) keepSeat(table, { photograph: undefined });
  }

  // ---- The cards

  #felt() {
    const room = this.#room;
    const { view } = room;
    const fact = (name, value) => h("div", h("dt", name), h("dd", value));
    const advised = room.advice?.[0].move ?? this.#guide.move;
    return h("section.felt", { "aria-label": "Cards" },
      h("h1.unseen", gameName(view)),
      h(".status",
        h("dl.facts",
          fact("Score", figure(view.seats[0].score)),
          view.game === "patience" && fact("Marks", tally(view.board.marks)),
          view.clock && fact("Time", room.clock()),
        ),
        room.aids(view.game === "patience" && this.#flipButton(advised)),
      ),
      tableau(view, { ...this.#hand.handlers(), advised }),
    );
  }

  /** Apart from the pool, so that no run of draws can end in a flip. */
  #flipButton(advised) {
    const open = this.#room.view.legal.includes("flip");
    return h("button.flip", {
      class: { primary: open, advised: advised === "flip" },
      "aria-label": "Flip the waste, for a mark",
      "aria-keyshortcuts": "f",
      "aria-disabled": !open,
      onclick: () => this.#room.inTurn(() => this.#play("flip")),
    }, "Flip", h("small", "1 mark"));
  }

  #play(move) {
    this.#room.ask("move", { move });
  }

  // ---- Beside the cards

  #panel() {
    const room = this.#room;
    const { phase, you, winnable, legal, board, log, seats: [{ score }] } = room.view;
    if (phase === "over") return this.#result();
    if (you === null) return h("section.panel", h("p.muted", "You are watching."));
    if (phase === "photographed") {
      return h("section.panel.result",
        h("h2", { tabindex: -1 }, "Put aside"),
        h("p", `The photograph waits on the front page. As it lies, it scores ${figure(score)}.`),
        h(".pair",
          h("button.primary", { onclick: () => room.ask("resume") }, "Resume"),
          h("button", { onclick: () => this.#play("time") }, "Score it"),
        ),
      );
    }
    const stop = async () => {
      const question = `Stop here, and write down a score of ${figure(score)}?`;
      if (await room.confirmed(question, "Stop")) this.#play(legal.includes("stop") ? "stop" : "time");
    };
    const advised = room.advice?.[0].move;
    const promise = log.length ? "As dealt, this game could be won with no mark." : "This deal can be won with no mark.";
    const usual = winnable && board.marks === 0 ? promise : "Click a card to move it, or drag it.";
    return h("section.panel.aside",
      h("p.tip", this.#hand.held ? "Now choose where it goes." : advised ? ["Hint: ", h("b", moveInWords(advised, cardSymbol))] : usual),
      h("button", { onclick: () => room.ask("photograph") }, "Photograph"),
      h("button", { class: { advised: advised === "stop" }, onclick: stop }, "Stop and score"),
    );
  }

  #result() {
    const room = this.#room;
    const { winner, practice, ended, seats: [{ score }] } = room.view;
    return h("section.panel.result", { class: { won: winner !== null } },
      h("h2", { tabindex: -1 }, winner === null ? sentence(endingOf(room.view)) : "You win!"),
      h("p", `The score is ${figure(score)}${practice ? ", in practice" : ""}.`),
      room.past && h("p.muted", moment(1000 * ended)),
      room.seated && [
        h("button.primary", { onclick: () => room.ask("rematch"), "aria-busy": room.awaiting === "rematch" }, "Deal again"),
        h("button", { onclick: () => this.#play("elevens") }, "Shuffle by Elevens"),
      ],
      room.links(),
    );
  }
}
