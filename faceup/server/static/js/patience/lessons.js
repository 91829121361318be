// The steps of the guided game of patience.

import { cardName, inWords } from "../words.js";

const offered = ({ board }, kind) => board.moves.find(({ move }) => move.split(" ")[1] === kind)?.move;

/** A step that ends with a move of this kind, and points at one as soon as there is any. */
const lesson = (kind, rule) => ({
  text: (view) => `${rule} ${offered(view, kind) ? `Click the marked card: ${inWords(offered(view, kind), cardName)}.` : "Draw until one can."}`,
  move: (view) => offered(view, kind) ?? "draw",
  endsWith: (move) => move.split(" ")[1] === kind,
});

export const LESSONS = [
  {
    text: () => "You win by emptying the columns. The face-down pile is the pool: click it to draw a card onto the waste, whose top card you may play.",
    move: () => "draw",
    endsWith: (move) => move === "draw",
  },
  lesson("on", "A card goes on one that is one higher and of the same colour. Cards in such a row are a run, and move together."),
  lesson("up", "A card goes up to its suit's pile, from the ace on, and stays there."),
  {
    text: () => "Any card may take an empty column, and a ten opens a new one. Turning the waste over costs a mark, so look before you draw. Hint and Undo will help.",
  },
];
