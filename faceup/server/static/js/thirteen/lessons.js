// The steps of the guided game of 13.

import { moveName } from "../words.js";

const firstSet = ({ legal }) => legal.find((move) => move.includes("+"));
const ended = ({ log, you }) => log.filter(({ seat, move }) => seat === you && move === "end").length;
const spaces = ({ board }) => board.places.some(({ card }) => !card);

export const LESSONS = [
  {
    text: (view) => firstSet(view)
      ? `Pick cards that add to ${view.board.set.sum}, such as ${moveName(firstSet(view))}, and press Take. An ace is 1; faces and jokers never count.`
      : `A turn needs cards that add to ${view.board.set.sum}. None do yet, so make one of the gold moves first.`,
    move: (view) => firstSet(view) ?? view.legal[0],
    done: (view) => view.board.set_made || ended(view) > 0,
  },
  {
    text: () => "Fill deals new cards into the spaces. Try it. You never have to, and fewer cards leave your opponent fewer sets.",
    move: () => "fill",
    done: (view) => !spaces(view) || ended(view) > 0,
  },
  {
    text: () => "One set is all that a turn allows. Press End turn, and watch your opponent.",
    move: () => "end",
    done: (view) => ended(view) > 0,
  },
  {
    text: () => "Whoever can't move loses, whatever the points. So leave few sets behind, and remember which cards have gone. Play another turn.",
    done: (view) => ended(view) > 1,
  },
  {
    text: () => "Fours and jokers clear the faces, and turn gold when you can play them. Hint shows a good move, and Undo takes one back.",
  },
];
