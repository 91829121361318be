// The steps of the guided game of 13. Each may be read at any point of a turn.

import { figure, moveName } from "../words.js";
import { hasHeadStart, pointsDecide } from "./rules.js";

const isSet = (move) => move.includes("+");
const firstSet = ({ legal }) => legal.find(isSet);
const myTurn = ({ to_move: mover, you }) => mover === you;
const can = (view, move) => myTurn(view) && view.legal.includes(move);

/** This move, or while it is not legal one that leads towards it. */
const towards = (move) => (view) => [move, firstSet(view), "end", view.legal[0]].find((one) => view.legal.includes(one));

function howToMakeASet(view) {
  if (!myTurn(view) || view.board.set_made) return "On your next turn, pick some and press Take.";
  if (firstSet(view)) return `Pick some, such as ${moveName(firstSet(view))}, and press Take.`;
  return "None do yet, so make the marked move first.";
}

function whatEndingCosts({ rules }) {
  const causes = [
    rules.space_penalty && "for overdue spaces",
    (rules.joker_penalty || rules.jokers_penalty) && "for jokers",
    rules.face_penalty && "later for faces",
  ].filter(Boolean);
  if (!causes.length) return "At this table, ending a turn costs nothing.";
  return `Ending a turn costs penalties: ${new Intl.ListFormat("en").format(causes)}. End turn shows what is due. At ${figure(rules.bust)} you go bust, and lose.`;
}

export const LESSONS = [
  {
    text: (view) => `A turn needs a set: cards that add to ${view.board.set.sum}. ${howToMakeASet(view)} An ace is 1; faces and jokers never count.`,
    move: towards(),
    endsWith: isSet,
  },
  {
    text: (view) => `Fill deals ${view.rules.fill_spaces === "one" ? "one new card into the oldest space" : "new cards into the spaces"}. ${can(view, "fill") ? "Try it" : "Try it once you have taken a set"}. You never have to, and fewer cards leave your opponent fewer sets.`,
    move: towards("fill"),
    endsWith: (move) => move === "fill",
  },
  {
    text: (view) => `One set is all that a turn allows. ${can(view, "end") ? "Press" : "Once you have taken yours, press"} End turn, and watch your opponent.`,
    move: towards("end"),
    endsWith: (move) => move === "end",
  },
  {
    text: ({ rules }) => (pointsDecide(rules)
      ? `When nobody can move, the most points win${hasHeadStart(rules) ? `, and each seat starts ${rules.head_start} ahead of the one before` : ""}. So take the moves that pay, and keep your penalties low. Play another turn.`
      : "Whoever can't move loses, whatever the points. So leave few sets behind, and remember which cards have gone. Play another turn."),
    endsWith: (move) => move === "end",
  },
  {
    text: whatEndingCosts,
    endsWith: (move) => move === "end",
  },
  {
    text: () => "Fours and jokers clear the faces, and turn gold when you can play them. Hint shows a good move, and Undo takes one back.",
  },
];
