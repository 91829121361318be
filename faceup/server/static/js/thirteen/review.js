// Stepping through a finished game, beside a graph of one player's chance of winning.

import { h, svg } from "../dom.js";
import { moveName, percent, sentence } from "../words.js";
import { nameOf } from "./people.js";
import { rematch } from "./result.js";

const [WIDTH, HEIGHT, LEFT, MARGIN] = [320, 150, 34, 10];
const MISTAKE = 0.04; // the least loss of winning chance that is marked
const MISTAKES_MARKED = 5;

export class Review {
  constructor(room, { steps, places, scores }) {
    this.room = room;
    this.steps = steps;
    this.end = { places, scores_after: scores, picked: [], best_picked: [] };
    this.seat = room.view.you ?? Math.max(0, room.view.seats.findIndex(({ agent, left }) => !agent || left));
    this.at = 0;
  }

  /** The chosen player's worst. */
  get mistakes() {
    return this.steps
      .filter(({ seat, loss }) => seat === this.seat && loss >= MISTAKE)
      .sort((one, other) => other.loss - one.loss)
      .slice(0, MISTAKES_MARKED);
  }

  /** The position on show: the table before a move, or as it was left. */
  get step() {
    return this.steps[this.at] ?? this.end;
  }

  get marks() {
    const { picked, best_picked: best, loss } = this.step;
    return { taking: picked, advised: loss >= MISTAKE ? best : [] };
  }

  get status() {
    const { seat, move } = this.step;
    return move ? [h("bdi", nameOf(this.room.view, seat)), `: ${moveName(move)}`] : "The end";
  }

  panel(onClose) {
    const [last, { mistakes }] = [this.steps.length, this];
    const stepper = (text, label, key, to) =>
      h("button", { "aria-label": label, "aria-keyshortcuts": key, onclick: () => this.#go(to) }, text);
    return h("section.panel.review",
      rematch(this.room, { ifAsked: true }),
      h(".stepper", { "data-counts-presses": "" },
        stepper("‹", "Previous move", "ArrowLeft", this.at - 1),
        h("input", {
          type: "range", min: 0, max: last, value: this.at, "aria-label": "Move",
          oninput: ({ target }) => this.#go(Number(target.value)),
        }),
        stepper("›", "Next move", "ArrowRight", this.at + 1),
      ),
      h("p.judgement", { role: "status" }, this.#judgement()),
      h("h2", { tabindex: -1 }, "Chance to win", this.#whose()),
      this.#graph(),
      h("h2", "The moves that lost most"),
      mistakes.length
        ? h("ol", { "data-counts-presses": "" }, mistakes.map((step) => this.#mistake(step)))
        : h("p.muted", h("bdi", nameOf(this.room.view, this.seat)), " gave little away."),
      h("button.quiet", { onclick: onClose }, "Back to the result"),
    );
  }

  #go(to) {
    this.at = Math.max(0, Math.min(this.steps.length, to));
    this.room.render();
    this.room.root.querySelector(".stepper input").value = this.at;
  }

  #whose() {
    const { view } = this.room;
    const oninput = ({ target }) => {
      this.seat = Number(target.value);
      this.room.render();
    };
    const options = view.seats.map((_, seat) =>
      h("option", { value: seat, selected: seat === this.seat }, nameOf(view, seat)));
    return options.length > 1 && h("select", { "aria-label": "Whose chance", oninput }, options);
  }

  #judgement() {
    const { view } = this.room;
    const { number, seat, move, value, best, best_value: bestValue, loss, exact } = this.step;
    if (!move) return "The game is over.";
    // With more than two seats only the mover's chance is known.
    const whose = this.#chance(this.step) === null ? seat : this.seat;
    const owner = () => (whose === view.you ? "your" : [h("bdi", view.seats[whose].name), "'s"]);
    const mover = seat === view.you ? "you" : h("bdi", view.seats[seat].name);
    const chance = (value) => [": ", owner(), ` chance ${exact ? "exactly " : ""}${percent(whose === seat ? value : 1 - value)}`];
    return [
      h("span.played", `Move ${number}, ${moveName(move)}`, chance(value)),
      loss < MISTAKE
        ? h("span.muted", "Nothing was clearly better")
        : h("span.better", "Better for ", mover, ` was ${moveName(best)}`, chance(bestValue)),
    ];
  }

  #mistake(step) {
    const onclick = () => {
      this.#go(step.number - 1);
      scrollTo(0, 0); // to the table
    };
    return h("li", h("button.quiet", { onclick, "aria-current": step === this.step },
      h("span", `${step.number}. `, h("bdi", nameOf(this.room.view, step.seat)), ` · ${sentence(moveName(step.move))}`),
      h("b.loss", `−${percent(step.loss)}`),
    ));
  }

  /** The chosen seat's chance after a move. With more than two seats, only its own moves tell. */
  #chance({ seat, value }) {
    if (seat === this.seat) return value;
    return this.room.view.seats.length === 2 ? 1 - value : null;
  }

  #graph() {
    const last = this.steps.length;
    const x = (at) => LEFT + ((WIDTH - LEFT - MARGIN) * at) / Math.max(1, last);
    const y = (chance) => MARGIN + (HEIGHT - 2 * MARGIN) * (1 - chance);
    const known = this.steps.filter((step) => this.#chance(step) !== null);
    const point = (step) => `${x(step.number - 1)},${y(this.#chance(step))}`;
    const ending = `${x(last)},${y(this.room.view.winner === this.seat ? 1 : 0)}`;
    const points = [...known.map(point), ending];
    const onclick = ({ currentTarget, clientX }) => {
      const box = currentTarget.getBoundingClientRect();
      this.#go(Math.round((last * (((clientX - box.x) / box.width) * WIDTH - LEFT)) / (x(last) - LEFT)));
    };
    const label = "Graph of the chance to win, move by move";
    return svg("svg.graph", { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": label, "data-counts-presses": "", onclick },
      [0, 0.5, 1].map((level) => [
        svg("line.rule", { x1: LEFT, x2: x(last), y1: y(level), y2: y(level) }),
        svg("text", { x: LEFT - 5, y: y(level) + 3 }, percent(level)),
      ]),
      svg("polygon", { points: [`${parseFloat(points[0])},${y(0)}`, ...points, `${x(last)},${y(0)}`].join(" ") }),
      svg("polyline", { points: points.join(" ") }),
      svg("line.cursor", { x1: x(this.at), x2: x(this.at), y1: 0, y2: HEIGHT }),
      this.mistakes.map((step) => svg("path.mistake", { d: "M-6-5H6L0 6Z", transform: `translate(${point(step)})` })),
    );
  }
}
