// The screen for 13: what the player has picked, and how the parts fit together.

import { h, patch } from "../dom.js";
import { pause } from "../motion.js";
import { speak, toast } from "../notices.js";
import { request } from "../server.js";
import { moveName, percent } from "../words.js";
import { dealing, grid, piles } from "./felt.js";
import { comingPenalties, hints, pickedSet, specialMoves, turnButtons } from "./moves.js";
import { log, nameOf, result, seats, spokenMove, verdict, waiting } from "./people.js";
import { Review } from "./review.js";

const FORESHADOW_MS = 650;
const FACE_DOWN = Array(16).fill(null);

export class ThirteenScreen {
  #room;
  #picked = [];
  #coming = null; // another player's move, while its cards are lit
  #review = null;
  #fetchingReview = false;

  constructor(room) {
    this.#room = room;
  }

  /** Light up the cards that somebody else takes, long enough to be seen before they go. */
  async foreshadow(moves) {
    const [move] = moves ?? [];
    const mine = move?.seat === this.#room.view?.you && !move?.stand_in;
    if (moves?.length !== 1 || mine || !move.picked.length || this.#room.behind) return;
    [this.#coming, this.#picked] = [move, []];
    this.render();
    await pause(FORESHADOW_MS);
    this.#coming = null;
  }

  /** Show a new state, which these moves led to. With none, it is a new deal. */
  show(moves, before) {
    const { view, root } = this.#room;
    if (before?.state !== view.state) [this.#picked, this.#review] = [[], null];
    const render = () => this.#room.render();
    if (!view.board || moves?.length === 0) return render();
    const source = moves?.at(-1).move === "recall" ? "discards" : "deck";
    dealing(root, moves && before.board.places, view.board.places, source, render);
    for (const move of moves ?? []) speak(spokenMove(view, move));
    if (view.phase === "over") root.querySelector(".result h2").focus({ preventScroll: true });
    else if (this.#room.myTurn && before?.to_move !== view.to_move) speak("Your turn.");
  }

  takeHint({ move, picked, value }) {
    this.#picked = move.includes("+") ? picked : [];
    speak(`Hint: ${moveName(move)}, with a ${percent(value)} chance to win.`);
  }

  putBack() {
    this.#picked = [];
    this.render();
  }

  render() {
    const room = this.#room;
    const { view } = room;
    patch(room.root, h(".thirteen", { class: { [view.phase]: true, "my-turn": room.myTurn } },
      seats(room, this.#review?.step.scores),
      h("section.felt", { "aria-label": "Cards" },
        h(".status", h("h1", this.#status()), view.phase === "playing" && room.hintButton()),
        h(".spread", view.board && !this.#review && piles(view.board), this.#grid()),
        view.phase === "waiting" && waiting(room),
      ),
      h(".controls", this.#controls()),
      log(view, this.#review?.step.number),
    ));
  }

  #grid() {
    const { board } = this.#room.view;
    if (!board) return grid(FACE_DOWN);
    if (this.#review) return grid(this.#review.step.places, this.#review.marks);
    const marks = { picked: this.#picked, taking: this.#coming?.picked ?? [] };
    return grid(board.places, marks, (place) => this.#pick(place));
  }

  #controls() {
    const room = this.#room;
    const { phase, board, you } = room.view;
    if (phase === "waiting") return null;
    if (this.#review) return this.#review.panel(() => this.#setReview(null));
    if (phase === "over") return result(room, () => this.#openReview(), this.#fetchingReview);
    return [
      h("section.panel.turn", { "aria-label": "This turn" },
        h("h2", `Turn ${board.turn}`),
        you !== null && turnButtons(room, this.#picked),
        comingPenalties(board),
        hints(room.advice),
      ),
      specialMoves(room),
    ];
  }

  #status() {
    const { view, myTurn } = this.#room;
    if (this.#review) return this.#review.status;
    if (this.#coming) return [h("bdi", nameOf(view, this.#coming.seat)), `: ${moveName(this.#coming.move)}`];
    if (view.phase === "waiting") return "The cards turn once every seat is taken";
    if (view.phase === "over") return verdict(view).headline;
    if (!myTurn) {
      const last = view.log.at(-1);
      const doing = last?.seat === view.to_move ? `: ${moveName(last.move)}` : " is playing";
      return h("span.thinking", h("bdi", nameOf(view, view.to_move)), doing);
    }
    if (view.board.set_made) return "Play on, or end your turn";
    if (this.#picked.length) {
      const { ranks, sum } = pickedSet(view.board, this.#picked);
      const flags = { exact: sum === view.board.set.sum, over: sum > view.board.set.sum };
      return h("span.sum", { class: flags }, `${ranks.join(" + ")} = `, h("b", sum));
    }
    if (view.legal.some((move) => move.includes("+"))) return "Your turn: make 13";
    return `No set yet: ${view.legal.includes("fill") ? "fill the table" : "use a four or a joker"}`;
  }

  #pick(place) {
    const { view, myTurn } = this.#room;
    const { card, counts } = view.board.places[place];
    if (!card || view.phase !== "playing") return;
    if (!myTurn) return toast(view.you === null ? "you are watching" : "it is not your turn");
    if (!counts) return toast("faces and jokers never count in a set");
    if (view.board.set_made) return toast("this turn's set is made");
    const others = this.#picked.filter((other) => other !== place);
    this.#picked = others.length < this.#picked.length ? others : [...others, place];
    speak(`Sum ${pickedSet(view.board, this.#picked).sum}.`);
    this.render();
  }

  async #openReview() {
    if (this.#fetchingReview) return;
    const { table, view } = this.#room;
    this.#fetchingReview = true;
    this.render();
    const reviewed = await request(`/tables/${table}/review`).catch((error) => toast(error.message));
    this.#fetchingReview = false;
    const stillWanted = reviewed && this.#room.view.state === view.state;
    this.#setReview(stillWanted ? new Review(this.#room, reviewed) : null);
  }

  #setReview(review) {
    this.#review = review;
    this.render();
    this.#room.root.querySelector(".controls h2").focus({ preventScroll: true });
  }
}
