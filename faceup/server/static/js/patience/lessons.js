// The steps of the guided game of patience.

import { cardName, inWords } from "../words.js";

const RULES = {
  on: "A card goes on one that is one higher and of the same colour. Cards in such a row are a run, and move together.",
  up: "A card goes up to its suit's pile, from the ace on, and stays there.",
};

const kindOf = (move) => move.split(" ")[1];
const offered = ({ board }, kind) => board.moves.find(({ move }) => kindOf(move) === kind)?.move;
const untried = ({ log }) => Object.keys(RULES).filter((kind) => !log.some(({ move }) => kindOf(move) === kind));

/** A step that teaches the `usual` kind of move, but `up` whenever it can, since a draw may bury that card. */
function lesson(usual, endsWith) {
  const kind = (view) => (offered(view, "up") ? "up" : usual(view));
  const example = (view) => offered(view, kind(view));
  const advice = (view) => {
    if (example(view)) return `Click the marked card: ${inWords(example(view), cardName)}.`;
    return view.board.pool ? "Draw until one can." : "Flip, and draw until one can.";
  };
  return {
    text: (view) => `${RULES[kind(view)]} ${advice(view)}`,
    move: (view) => example(view) ?? (view.board.pool ? "draw" : "flip"),
    endsWith,
  };
}

export const LESSONS = [
  {
    text: () => "You win by emptying the columns. The face-down pile is the pool: click it to draw a card onto the waste, whose top card you may play.",
    move: () => "draw",
    endsWith: (move) => move === "draw",
  },
  lesson(() => "on", (move) => kindOf(move) in RULES),
  lesson((view) => untried(view).at(-1) ?? "up", (move, view) => kindOf(move) in RULES && untried(view).length === 0),
  {
    text: () => "Any card may take an empty column, and a ten opens a new one. Once the pool is empty, Flip turns the waste over and costs a mark, so look before you draw. Hint and Undo will help.",
  },
];
