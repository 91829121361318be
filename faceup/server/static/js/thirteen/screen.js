// The screen for 13: what the player has picked, and how the parts fit together.

import { h, patch } from "../dom.js";
import { Guide } from "../guide.js";
import { pause } from "../motion.js";
import { speak, toast } from "../notices.js";
import { SLOW_MS, request } from "../server.js";
import { moveName, percent, rankOf } from "../words.js";
import { dealing, grid, piles, setShape } from "./felt.js";
import { LESSONS } from "./lessons.js";
import { log, spokenMove } from "./log.js";
import { comingPenalties, hints, pickedSet, specialMoves, turnButtons } from "./moves.js";
import { handOver, nameOf, news, seats, sharesScreen } from "./people.js";
import { headline, result } from "./result.js";
import { Review } from "./review.js";
import { explainRules } from "./rules.js";
import { waiting } from "./waiting.js";

const FORESHADOW_MS = 650;
const LONG_SUM = 5; // more cards than this are added up in smaller type

export class ThirteenScreen {
  #room;
  #guide;
  #picked = [];
  #coming = null; // another player's move, while its cards are lit
  #review = null;
  #fetchingReview = false;

  constructor(room) {
    this.#room = room;
    this.#guide = new Guide(room, LESSONS);
  }

  get scene() {
    return this.#review ? "review" : "table";
  }

  /** Light up the cards that somebody else takes, long enough to be seen before they go. */
  async foreshadow(moves) {
    const [move] = moves ?? [];
    const mine = move?.seat === this.#room.view?.acting && !move?.stand_in;
    if (moves?.length !== 1 || mine || !move.picked.length || this.#room.behind) return;
    [this.#coming, this.#picked] = [move, []];
    this.render();
    await pause(FORESHADOW_MS);
    this.#coming = null;
  }

  /** Show a new state, which these moves led to. With none, it is a new deal or an undo. */
  show(moves, before) {
    const { view, root } = this.#room;
    if (!before) { // a table's rules never change
      setShape(root, view.rules.table_size);
      explainRules(view.rules);
    }
    if (before?.state !== view.state) [this.#picked, this.#review] = [[], null];
    const render = () => this.#room.render();
    this.#guide.advance(moves);
    const notices = this.#room.past ? [] : news(before, view);
    if (notices.length) toast(notices.join(". "));
    if (!view.board || moves?.length === 0) return render();
    if (!moves && (view.log.length > 0 || view.practice)) { // a reload or an undo deals nothing
      render();
      return this.#announce(before);
    }
    const source = moves?.at(-1).move === "recall" ? "discards" : "deck";
    dealing(root, moves && before.board.places, view.board.places, source, render);
    for (const move of moves ?? []) speak(spokenMove(view, move));
    this.#announce(before);
  }

  #announce(before) {
    const { view, root, myTurn } = this.#room;
    if (view.phase === "over") root.querySelector(".result h2").focus({ preventScroll: true });
    else if (myTurn && before?.to_move !== view.to_move) speak([whoseTurn(view), "."]);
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
      seats(room, this.#review?.step.scores_after),
      h("section.felt", { "aria-label": "Cards" },
        h(".status", h("h1", this.#status())),
        h(".spread", view.board && !this.#review && piles(view.board, room.aids()), this.#grid()),
        view.phase === "waiting" && waiting(room),
      ),
      h(".controls", this.#controls()),
      log(view, this.#review?.step.number),
    ));
  }

  #grid() {
    const { board, rules } = this.#room.view;
    if (!board) return grid(Array(rules.table_size).fill(null));
    if (this.#review) return grid(this.#review.step.places, this.#review.marks);
    const marks = { picked: this.#picked, taking: this.#coming?.picked ?? [], advised: placesOf(board, this.#guide.move) };
    return grid(board.places, marks, (place) => this.#pick(place));
  }

  #controls() {
    const room = this.#room;
    const { phase, board } = room.view;
    if (phase === "waiting") return null;
    if (this.#review) return this.#review.panel(() => this.#setReview(null));
    if (phase === "over") return result(room, () => this.#openReview(), this.#fetchingReview);
    const advised = room.advice?.[0].move ?? this.#guide.move;
    return [
      h("section.panel.turn", { "aria-label": "This turn" },
        h("h2", `Turn ${board.turn}`),
        room.seated && turnButtons(room, this.#picked, advised),
        comingPenalties(board),
        hints(room.advice),
      ),
      handOver(room),
      this.#guide.panel(),
      specialMoves(room, advised),
    ];
  }

  #status() {
    const { view, myTurn } = this.#room;
    if (this.#review) return this.#review.status;
    if (view.phase === "waiting") return "The cards turn once every seat is taken";
    if (view.phase === "over") return headline(view);
    if (this.#coming) return [this.#mover(this.#coming.seat, this.#coming.stand_in), `: ${moveName(this.#coming.move)}`];
    if (!myTurn) {
      const [last, seat] = [view.log.at(-1), view.seats[view.to_move]];
      if (!view.stand_in && !seat.agent && !seat.connected) return ["Waiting for ", h("bdi", seat.name), ", who is away"];
      const doing = last?.seat === view.to_move ? `: ${moveName(last.move)}` : " is playing";
      return h("span.thinking", this.#mover(view.to_move, view.stand_in), doing);
    }
    if (view.board.set_made) return "Play on, or end your turn";
    if (this.#picked.length) {
      const { ranks, sum } = pickedSet(view.board, this.#picked);
      const flags = { exact: sum === view.board.set.sum, over: sum > view.board.set.sum };
      return h("span.sum", { class: { ...flags, long: ranks.length > LONG_SUM } }, `${ranks.join(" + ")} = `, h("b", sum));
    }
    if (view.legal.some((move) => move.includes("+"))) return [whoseTurn(view), ": make 13"];
    const cure = view.legal.includes("fill") ? "fill the table" : "use a four or a joker";
    return [sharesScreen(view) ? whoseTurn(view) : "No set yet", `: ${cure}`];
  }

  #mover(seat, standIn) {
    const { view } = this.#room;
    if (!standIn) return h("bdi", nameOf(view, seat));
    if (seat !== view.you) return [h("bdi", view.seats[seat].name), "'s stand-in"];
    return this.#room.seated ? "Time's up. Your stand-in" : "Your stand-in";
  }

  #pick(place) {
    const { view, myTurn, seated } = this.#room;
    const { card, counts } = view.board.places[place];
    if (!card || view.phase !== "playing") return;
    if (!myTurn) return toast(seated ? "it is not your turn" : "you are watching");
    if (!counts) return toast("faces and jokers never count in a set");
    if (view.board.set_made) return toast("this turn's set is made");
    const others = this.#picked.filter((other) => other !== place);
    this.#picked = others.length < this.#picked.length ? others : [...others, place];
    speak(`Sum ${pickedSet(view.board, this.#picked).sum}.`);
    this.render();
  }

  async #openReview() {
    const { table, view } = this.#room;
    this.#fetchingReview = true;
    this.render();
    const reviewed = await request(`/tables/${table}/review?round=${view.round}`, null, SLOW_MS)
      .catch((error) => toast(error.message));
    this.#fetchingReview = false;
    const stillWanted = reviewed && this.#room.view?.state === view.state;
    if (stillWanted) this.#setReview(new Review(this.#room, reviewed));
    else if (this.#room.view) this.render();
  }

  #setReview(review) {
    this.#review = review;
    this.#room.render();
    this.#room.root.querySelector(".controls h2").focus({ preventScroll: true });
  }
}

const whoseTurn = (view) => (sharesScreen(view) ? [h("bdi", view.seats[view.to_move].name), "'s turn"] : "Your turn");

/** Places whose cards make a set. Any other move has none. */
function placesOf(board, move) {
  const lying = board.places.map(({ card, counts }) => counts && rankOf(card));
  return (move?.includes("+") ? move.split("+") : []).map((rank) => {
    const place = lying.indexOf(rank);
    lying[place] = null;
    return place;
  });
}
