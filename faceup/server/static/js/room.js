// A table's page, whatever its game: the connection, the order of events, and the clock.

import { byId, h, patch } from "./dom.js";
import { listenForKeys } from "./keys.js";
import { forgetSeat, mySeats } from "./memory.js";
import { confirmed, copyLink, toast } from "./notices.js";
import { PatienceScreen } from "./patience/screen.js";
import { connect, tableUrl } from "./server.js";
import { ThirteenScreen } from "./thirteen/screen.js";
import { gameName, minutes, sentence } from "./words.js";

const TICK_MS = 250;
const HURRY_SECONDS = 10;

export class Room {
  root = byId("room");
  view = null; // the state on show, with the whole log
  advice = null; // the hint for that state
  awaiting = null; // the type of the message that the server has yet to answer

  #send;
  #screen = null;
  #states = []; // received, and waiting their turn to be shown
  #log = [];

  constructor(table) {
    this.table = table;
    this.root.hidden = false;
    this.#send = connect(table, mySeats()[table]?.token, {
      onMessage: (message) => this.#receive(message),
      onOffline: () => {
        byId("offline").hidden = false;
        this.awaiting = null;
      },
    });
    listenForKeys(() => this.#screen?.putBack());
    setInterval(() => this.#tick(), TICK_MS);
  }

  get myTurn() {
    return this.view.you !== null && this.view.you === this.view.to_move;
  }

  get behind() {
    return this.#states.length > 1;
  }

  /** Send a message that answers the state on show. A move waits for the last one's answer. */
  ask(type, details = {}) {
    if (this.awaiting === type) return;
    if (this.#send({ type, state: this.view.state, ...details })) this.awaiting = type;
    else toast("there is no connection just now");
    if (this.awaiting !== "move") this.render();
  }

  render() {
    patch(byId("caption"), gameName(this.view));
    patch(byId("tools"), this.#tools());
    this.#screen.render();
    this.#tick();
  }

  clock = () => h("span.clock", { role: "timer" }, minutes(this.#secondsLeft()));

  recordLink = () => h("a.button", { href: tableUrl(this.table, "record"), download: "" }, "Download the record");

  hintButton() {
    if (!this.view.hints || this.view.you === null) return null;
    const onclick = () => (this.myTurn ? this.ask("hint") : toast("hints come on your turn"));
    const state = { "aria-busy": this.awaiting === "hint", "aria-disabled": !this.myTurn };
    return h("button.hint", { onclick, "aria-keyshortcuts": "h", ...state }, "Hint");
  }

  #receive(message) {
    if (message.type === "state") {
      byId("offline").hidden = true;
      this.#log = [...this.#log.slice(0, message.log_from), ...message.log];
      this.#states.push({ ...message, log: this.#log, received: performance.now() });
      if (this.#states.length === 1) this.#showStates();
    } else if (message.type === "closed") {
      this.#closed(message);
    } else if (message.type !== "ack") {
      this.awaiting = null;
      if (message.type === "hint" && message.state === this.view.state) {
        this.advice = message.advice;
        this.#screen.takeHint(message.advice[0]);
      } else if (message.type === "error" && message.code !== "stale") {
        toast(message.error.replace(/; expected one of .*/, ""));
      }
      if (this.view) this.render();
    }
  }

  async #showStates() {
    while (this.#states.length) {
      const [before, view] = [this.view, this.#states[0]];
      const sameGame = before?.round === view.round && before.phase !== "waiting";
      const moves = sameGame ? view.log.slice(before.log.length) : null;
      this.#screen ??= new (view.game === "thirteen" ? ThirteenScreen : PatienceScreen)(this);
      await this.#screen.foreshadow?.(moves);
      if (before?.state !== view.state) this.advice = null;
      if (this.awaiting === "leave" && view.you === null) this.#goHome();
      if (this.awaiting !== "hint") this.awaiting = null;
      this.view = view;
      this.#screen.show(moves, before);
      document.title = `${this.myTurn && view.seats.length > 1 ? "Your turn · " : ""}faceup`;
      this.root.dataset.state = view.state;
      this.#states.shift();
    }
  }

  #goHome() {
    forgetSeat(this.table);
    location.assign("/");
  }

  #closed({ code, error }) {
    if (this.awaiting === "leave") return this.#goHome();
    const hadSeat = this.table in mySeats();
    forgetSeat(this.table);
    if (code === "forbidden" && hadSeat) return location.reload(); // to watch
    patch(byId("tools"));
    patch(this.root, h(".panel.notice", h("h1", "No game here"), h("p", `${sentence(error)}.`),
      h("a.button.primary", { href: "/" }, "To the front page")));
  }

  #tools() {
    const { game, you, phase } = this.view;
    const help = game === "thirteen" ? "help-thirteen" : "help-patience";
    return [
      game === "thirteen" && h("button.quiet", { onclick: copyLink }, "Share"),
      h("button.quiet", { "data-opens": help }, "Rules"),
      you !== null && h("button.quiet", { onclick: () => this.#leave(phase) }, "Leave"),
    ];
  }

  async #leave(phase) {
    const question = this.view.hints
      ? "Leave, and throw this game away?"
      : "Leave the table? The AI will take your seat for good.";
    if (["waiting", "over"].includes(phase) || (await confirmed(question, "Leave"))) this.ask("leave");
  }

  #secondsLeft() {
    const { clock, received } = this.view;
    return Math.max(0, clock.left - (clock.running ? (performance.now() - received) / 1000 : 0));
  }

  #tick() {
    for (const clock of this.root.querySelectorAll(".clock")) {
      patch(clock, minutes(this.#secondsLeft()));
      clock.classList.toggle("hurry", this.#secondsLeft() <= HURRY_SECONDS);
    }
  }
}
