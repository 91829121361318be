// A table's page, whatever its game: what is asked and answered, the order of events, and the clock.

import { byId, h, patch } from "./dom.js";
import { listenForKeys } from "./keys.js";
import { formerSeat, mySeats, rememberSeating, onJoinedElsewhere } from "./memory.js";
import { confirmed, copyLink, toast, withdrawQuestion } from "./notices.js";
import { screenFor } from "./screens.js";
import { HOME, MOST_GAMES, ONE_SCREEN, recordLink, request, tableLink } from "./server.js";
import { connect } from "./socket.js";
import { sharesScreen } from "./thirteen/people.js";
import { gameName, houseRules, inPlainWords, minutes, sentence, tableRules } from "./words.js";

const TITLE = document.title;
const TICK_MS = 250;
const HURRY_SECONDS = 10;
const CHANGES_THE_STATE = ["move", "undo"];

export class Room {
  root = byId("room");
  // The state on show, with the whole log. The page plays the seat that is `acting`, and words
  // things for the seat that is `you`. They differ where people share a screen: none is `you`.
  view = null;
  advice = null; // the hint for that state
  awaiting = null; // the type of the message that the server has yet to answer
  past = false; // whether it shows a finished game from the store, where nothing can be played

  #socket = null;
  #screen = null;
  #scene = null;
  #states = []; // received, and waiting their turn to be shown
  #log = [];
  #queued = []; // what the player did while a move was on its way
  #leaving = false; // from when it was sent until the server has answered, on any connection
  #offlineSince = null;
  #tableIsOpen = false; // while the past is on show
  #questionHolds = null; // says of a state whether the question on show is still worth answering

  /** With a `round`, the page shows that finished game. */
  constructor(table, round) {
    this.table = table;
    this.root.hidden = false;
    history.scrollRestoration = "manual";
    if (round) this.#lookBack(round);
    else this.#connect();
    listenForKeys(() => this.#screen?.putBack());
    setInterval(() => this.#tick(), TICK_MS);
  }

  get myTurn() {
    return this.seated && this.view.acting === this.view.to_move && !this.view.stand_in;
  }

  /** Whether this page can act for a seat. One who has left still reads the game as theirs. */
  get seated() {
    const { seats, acting } = this.view;
    return acting !== null && !seats[acting].left && !this.past;
  }

  get behind() {
    return this.#states.length > 1;
  }

  /** Send a message that answers the state on show, unless the last of its kind is unanswered. */
  ask(type, details = {}) {
    if (this.awaiting === type || (this.#leaving && type !== "leave")) return;
    if (this.#socket?.send({ type, state: this.view.state, ...details })) this.awaiting = type;
    else toast("there is no connection just now");
    if (this.awaiting !== "move") this.render();
  }

  /** Ask the player. The question goes, unanswered, with the first state of which it no longer `holds`. */
  confirmed(question, action, holds = ({ state }, whenAsked) => state === whenAsked.state) {
    const whenAsked = this.view;
    this.#questionHolds = (view) => holds(view, whenAsked);
    return confirmed(question, action);
  }

  /** Take up the seat that this browser has just been given. */
  sitDown() {
    this.#socket.sitDown();
  }

  /** Act now, or once the moves that are on their way have been shown. A refusal cancels it. */
  inTurn(action) {
    if (CHANGES_THE_STATE.includes(this.awaiting)) this.#queued.push(action);
    else action();
  }

  render() {
    patch(byId("caption"),
      this.view.practice && h("span.tag", "practice"),
      gameName(this.view),
      houseRules(this.view).map((rule) => h("span.house-rule", rule)),
    );
    patch(byId("tools"), this.#tools());
    for (const list of document.querySelectorAll(".this-table")) {
      patch(list, h("b", "At this table: "), tableRules(this.view).join(" · "));
    }
    this.#screen.render();
    this.#tick();
    const scene = [this.view.round, this.view.phase, this.#screen.scene].join();
    if (scene !== this.#scene) scrollTo(0, 0);
    this.#scene = scene;
  }

  clock = () => h("span.clock", { role: "timer" }, minutes(this.#secondsLeft()));

  /** Those that go with a result. */
  links = () => [
    h("a.button", recordLink(this.table, this.view.round), "Download the record"),
    this.#tableIsOpen && h("a.button", { href: tableLink(this.table) }, "Go to the table"),
  ];

  /** Hint and Undo, where the table has them, after any button of the game's `own`. */
  aids(own) {
    const { hints, undo, phase } = this.view;
    if (!this.seated || phase !== "playing") return null;
    const aid = (type, key, refusal, act) =>
      h(`button.${type}`, {
        onclick: () => (refusal ? toast(refusal) : act()),
        "aria-keyshortcuts": key,
        "aria-busy": type === "hint" && this.awaiting === type,
        "aria-disabled": !!refusal,
      }, sentence(type));
    // The AI's replies go too, even those that are yet to be shown.
    const takeBack = () => this.ask("undo", { state: (this.#states.at(-1) ?? this.view).state });
    return h(".aids",
      own,
      hints && aid("hint", "h", !this.myTurn && "hints come on your turn", () => this.inTurn(() => this.ask("hint"))),
      undo !== null && aid("undo", "u", !undo && "you have no move to take back", () => this.inTurn(takeBack)),
    );
  }

  #connect() {
    this.#socket = connect(this.table, {
      onMessage: (message) => this.#receive(message),
      onOffline: () => {
        byId("offline").hidden = false;
        this.#offlineSince ??= performance.now();
        [this.awaiting, this.#queued] = [null, []];
        if (this.view) this.render();
      },
    });
    onJoinedElsewhere(this.table, () => this.sitDown());
  }

  /** Show a finished game, by default the last, from the seat that this browser had in it. */
  async #lookBack(round, whyClosed) {
    const { table } = this;
    const tokens = { [table]: mySeats()[table]?.token ?? "" };
    try {
      const [view, { games }, open] = await Promise.all([
        request(`/tables/${table}/result${round ? `?round=${round}` : ""}`),
        request("/my-games", { tokens, games: MOST_GAMES }),
        request(`/tables/${table}`).catch(() => null),
      ]);
      [this.past, this.#tableIsOpen] = [true, !!open];
      this.#receive({ ...view, you: games.find((game) => game.round === view.round)?.you ?? null });
    } catch (error) {
      this.#closed(whyClosed ?? error.message);
    }
  }

  #receive(message) {
    if (message.type === "state") {
      if (this.#leaving && message.you === null) return location.assign(HOME);
      // The connection dropped, and may have taken the message with it.
      if (this.#leaving && this.#offlineSince) this.ask("leave");
      byId("offline").hidden = true;
      this.#offlineSince = null;
      if (!ONE_SCREEN && !this.past) rememberSeating(message);
      this.#log = [...this.#log.slice(0, message.log_from), ...message.log];
      const acting = message.you ?? formerSeat(message);
      const you = sharesScreen(message) ? null : acting;
      this.#states.push({ ...message, acting, you, log: this.#log, received: performance.now() });
      if (this.#states.length === 1) this.#showStates();
    } else if (message.type === "closed") {
      if (this.#leaving) location.assign(HOME);
      else this.#lookBack(this.view?.round, message.error);
    } else if (message.type === "hint") {
      this.#takeHint(message);
    } else if (message.type === "error") {
      this.#refused(message);
    }
  }

  #takeHint({ state, advice }) {
    if (this.awaiting === "hint") this.awaiting = null;
    if (state === this.view.state) {
      this.advice = advice;
      this.#screen.takeHint(advice[0]);
    }
    this.render();
  }

  #refused({ code, error, about }) {
    if (about === "hint" && code === "stale") return; // the player has moved on, and wants it no more
    [this.awaiting, this.#queued] = [null, []];
    if (code === "busy") this.#leaving = false; // nothing else keeps a player from leaving
    toast(code === "stale" ? "the table had moved on, so nothing was done. Try again" : inPlainWords(error));
    if (this.view) this.render();
  }

  async #showStates() {
    while (this.#states.length) {
      const [before, view] = [this.view, this.#states[0]];
      const moves = movesBetween(before, view);
      this.#screen ??= screenFor(this, view.game);
      await this.#screen.foreshadow?.(moves);
      if (!this.#screen) return; // the table closed meanwhile
      const changed = before?.state !== view.state;
      if (changed) this.advice = null;
      if (this.#questionHolds?.(view) === false) withdrawQuestion();
      if (changed || ![...CHANGES_THE_STATE, "hint"].includes(this.awaiting)) this.awaiting = null;
      if (view.practice && before && !before.practice) toast("taken back. This game now counts as practice");
      this.view = view;
      this.#screen.show(moves, before);
      document.title = this.#titlePrefix() + TITLE;
      this.root.dataset.state = view.state;
      this.#states.shift();
      while (this.#queued.length && !CHANGES_THE_STATE.includes(this.awaiting)) this.#queued.shift()();
    }
  }

  /** What the tab's title says to a player who is looking elsewhere. */
  #titlePrefix() {
    const { seats, acting } = this.view;
    if (this.myTurn && seats.length > 1) return "Your turn · ";
    return this.seated && !seats[acting].rematch && seats.some(({ rematch }) => rematch) ? "Rematch? · " : "";
  }

  #closed(why) {
    byId("offline").hidden = true;
    withdrawQuestion();
    [this.view, this.#screen] = [null, null];
    patch(byId("tools"));
    patch(this.root, h(".panel.notice", h("h1", "No game here"), h("p", `${sentence(why)}.`),
      h("p.muted", "Your finished games are on the front page."),
      h("a.button.primary", { href: HOME }, "To the front page")));
  }

  #tools() {
    const thirteen = this.view.game === "thirteen";
    return [
      thirteen && !ONE_SCREEN && h("button.quiet", { onclick: () => this.#share() }, "Share"),
      h("button.quiet", { "data-opens": thirteen ? "help-thirteen" : "help-patience" }, "Rules"),
      this.seated && h("button.quiet", { onclick: () => this.#leave(), "aria-busy": this.#leaving }, this.#leaving ? "Leaving…" : "Leave"),
    ];
  }

  /** The table's own link moves on with each rematch, so a result has its game's. */
  #share() {
    const { phase, round } = this.view;
    if (phase === "over") copyLink(new URL(tableLink(this.table, round), location), "see this game");
    else copyLink();
  }

  async #leave() {
    const alone = this.view.undo !== null || sharesScreen(this.view);
    const question = alone ? "Leave, and throw this game away?" : "Leave the table? The AI will play on for you.";
    const inPlay = (view) => !["waiting", "over"].includes(view.phase);
    if (inPlay(this.view) && !(await this.confirmed(question, "Leave", inPlay))) return;
    this.ask("leave");
    this.#leaving = this.awaiting === "leave"; // one who was told that it couldn't be sent stays
    this.render();
  }

  /** The clock stands still while the server is silent, since a server that is down counts no time. */
  #secondsLeft() {
    const { clock, received } = this.view;
    const now = this.#offlineSince ?? performance.now();
    return Math.max(0, clock.left - (clock.running ? (now - received) / 1000 : 0));
  }

  #tick() {
    for (const clock of this.root.querySelectorAll(".clock")) {
      patch(clock, minutes(this.#secondsLeft()));
      clock.classList.toggle("hurry", this.#secondsLeft() <= HURRY_SECONDS);
    }
  }
}

/** The log's entries that led from one state to the next, or null after a deal or an undo. */
function movesBetween(before, view) {
  if (before?.round !== view.round || before.phase === "waiting") return null;
  const undone = view.practice && view.state - before.state !== view.log.length - before.log.length;
  return undone && view.phase !== "over" ? null : view.log.slice(before.log.length);
}
