// The screen for patience and quicky: the card in hand, and how the parts fit together.

import { h, patch } from "../dom.js";
import { keepSeat, writeScore } from "../memory.js";
import { sliding } from "../motion.js";
import { confirmed, speak, toast } from "../notices.js";
import { cardName, cardSymbol, figure, gameName, sentence } from "../words.js";
import { enableDragging } from "./drag.js";
import { Elevens } from "./elevens.js";
import { sheetTable, tally } from "./sheet.js";
import { tableau } from "./tableau.js";

const ENDINGS = { cleared: "You win!", stuck: "Stuck", stopped: "Stopped", time: "Scored as it lies" };
const SHEET_LINES = 6;

const inWords = (move, name) => sentence(move.replace(/\b(10|[2-9A])[csdh]\b/g, name));

export class PatienceScreen {
  #room;
  #elevens;
  #held = null;

  constructor(room) {
    this.#room = room;
    this.#elevens = new Elevens(room);
    enableDragging(room.root, {
      onLift: (card) => this.#hold(card),
      onDrop: (card, pile) => this.#drop(card, pile),
    });
  }

  show(moves, before) {
    const { view, root } = this.#room;
    const focused = root.contains(document.activeElement) && document.activeElement;
    if (before?.state !== view.state) this.#held = null;
    if (view.you !== null) this.#remember(view);
    this.#room.render();
    for (const { move } of moves ?? []) {
      const top = view.board.waste.at(-1);
      speak(move === "draw" ? `Drew the ${cardName(top)}.` : `${inWords(move, cardName)}.`);
    }
    if (view.board.elevens?.done && view.you !== null) this.#room.ask("rematch");
    if (view.phase !== "playing" && view.phase !== before?.phase) this.#focus(".result h2");
    else if (focused && !focused.isConnected) this.#focus(`button[data-card="${focused.dataset.card}"], .elevens .place`, ".pool");
  }

  takeHint({ move }) {
    this.#held = null;
    speak(`Hint: ${inWords(move, cardName)}.`);
  }

  putBack() {
    this.#elevens.held = null;
    this.#hold(null);
  }

  render() {
    const { view, root } = this.#room;
    const shuffling = view.board.elevens;
    const screen = h(".patience", { class: { [view.phase]: true } },
      shuffling ? this.#elevens.felt() : this.#felt(),
      h(".controls",
        shuffling ? this.#elevens.panel() : this.#panel(),
        h("section.panel", h("h2", "Score sheet"), sheetTable(SHEET_LINES)),
      ),
    );
    sliding(root, () => patch(root, screen), ".pool, .gathered > :first-child");
  }

  #focus(...selectors) {
    const found = selectors.map((selector) => this.#room.root.querySelector(selector));
    found.find(Boolean)?.focus({ preventScroll: true });
  }

  #remember({ table, round, phase, board, seats: [{ score }], winner, ...view }) {
    const when = Date.now();
    if (phase === "photographed") keepSeat(table, { photograph: { columns: board.columns, score, taken: when } });
    if (phase === "over") {
      writeScore({ id: `${table}/${round}`, when, game: gameName(view), won: winner !== null, marks: board.marks, score });
    }
  }

  // ---- The cards

  #felt() {
    const room = this.#room;
    const { view } = room;
    const fact = (name, value) => h("div", h("dt", name), h("dd", value));
    return h("section.felt", { "aria-label": "Cards" },
      h("h1.unseen", gameName(view)),
      h(".status",
        h("dl.facts",
          fact("Score", figure(view.seats[0].score)),
          view.game === "patience" && fact("Marks", tally(view.board.marks)),
          view.clock && fact("Time", room.clock()),
        ),
        view.phase === "playing" && room.hintButton(),
      ),
      tableau(view, {
        held: this.#held,
        advised: room.advice?.[0].move,
        onCard: (card, pile) => this.#click(card, pile),
        onPile: (pile) => this.#held && this.#drop(this.#held, pile),
        onPool: () => this.#play(view.board.pool ? "draw" : "flip"),
      }),
    );
  }

  #play(move) {
    this.#room.ask("move", { move });
  }

  #hold(card) {
    this.#held = card;
    this.render();
  }

  #movesOf(card) {
    return this.#room.view.board.moves.filter((move) => move.card === card);
  }

  #click(card, pile) {
    const goesThere = this.#movesOf(this.#held).some(({ to }) => String(to) === pile);
    if (goesThere) return this.#drop(this.#held, pile);
    if (card === this.#held || this.#room.view.phase !== "playing") return this.#hold(null);
    const moves = this.#movesOf(card);
    if (moves.length === 1) return this.#play(moves[0].move);
    if (moves.length === 0) toast(`the ${cardName(card)} has no move`);
    else speak(`Choose where it goes: ${moves.map(({ move }) => inWords(move, cardName)).join(", or ")}.`);
    this.#hold(moves.length ? card : null);
  }

  /** Name the move and let the server judge it, so that a refusal comes with its reason. */
  #drop(card, pile) {
    if (pile === undefined || pile === "waste") return this.#hold(null);
    const onto = this.#room.view.board.columns[pile]?.at(-1);
    this.#held = null;
    this.#play(`${card} ${["up", "out"].includes(pile) ? pile : onto ? `on ${onto}` : "alone"}`);
  }

  // ---- Beside the cards

  #panel() {
    const room = this.#room;
    const { phase, you, winnable, legal, seats: [{ score }] } = room.view;
    if (phase === "over") return this.#result();
    if (you === null) return h("section.panel", h("p.muted", "You are watching."));
    if (phase === "photographed") {
      return h("section.panel.result",
        h("h2", { tabindex: -1 }, "Put aside"),
        h("p", `The photograph waits on the front page. As it lies, it scores ${figure(score)}.`),
        h("button.primary", { onclick: () => room.ask("resume") }, "Resume"),
        h("button", { onclick: () => this.#play("time") }, "Score it"),
      );
    }
    const stop = async () => {
      const question = `Stop here, and write down a score of ${figure(score)}?`;
      if (await confirmed(question, "Stop")) this.#play(legal.includes("stop") ? "stop" : "time");
    };
    const advised = room.advice?.[0].move;
    const usual = winnable ? "This deal can be won with no mark." : "Click a card to move it, or drag it.";
    return h("section.panel.aside",
      h("p.tip", this.#held ? "Now choose where it goes." : advised ? ["Hint: ", h("b", inWords(advised, cardSymbol))] : usual),
      h("button", { onclick: () => room.ask("photograph") }, "Photograph"),
      h("button", { class: { advised: advised === "stop" }, onclick: stop }, "Stop and score"),
    );
  }

  #result() {
    const room = this.#room;
    const { ending, winner, you, clock, seats: [{ score }] } = room.view;
    return h("section.panel.result", { class: { won: winner !== null } },
      h("h2", { tabindex: -1 }, ending === "time" && clock?.left === 0 ? "Time's up" : ENDINGS[ending]),
      h("p", `The score is ${figure(score)}.`),
      you !== null && [
        h("button.primary", { onclick: () => room.ask("rematch"), "aria-busy": room.awaiting === "rematch" }, "Deal again"),
        h("button", { onclick: () => this.#play("elevens") }, "Shuffle by Elevens"),
      ],
      room.recordLink(),
    );
  }
}
