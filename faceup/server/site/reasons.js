// Why a move is refused, and why a game is lost, in the words of games/thirteen/notation.py.

import { ACE, JOKER, RANK_NAMES, RANK_WORDS } from "../../agents/thirteen/javascript/cards.js";
import { rescueLimit } from "../../agents/thirteen/javascript/house_rules.js";
import { whyLost } from "../../agents/thirteen/javascript/lost.js";
import { END, FILL, MATCH, PAIR, RECALL, RESCUE, faceOf } from "../../agents/thirteen/javascript/moves.js";
import { countOf, countsInPlay, inPlay, isLegal } from "../../agents/thirteen/javascript/rules.js";

const USED_UP = "this game has no uses of it left";
const NEEDS_BOTH_JOKERS = "it needs both jokers on the table";

export const usesLeft = ({ rules, used }) => ({
  pair: rules.pair_limit - used.pair,
  rescue: rescueLimit(rules) - used.rescue,
  recall: rules.recall_limit - used.recall,
});

/** For any move but a set. The rules say whether it is legal, and this only finds the words. */
export function whyNot(state, move) {
  if (state.over) return "the game is over";
  if (isLegal(state, move)) return null;
  if (move === END) return "a turn needs a set before it can end";
  if (move === FILL) return countOf(state.deck) ? "no space is empty" : "the deck is empty";
  if (move === MATCH) return NEEDS_BOTH_JOKERS;
  if (move === RECALL) return whyNoRecall(state);
  return move < PAIR ? whyNoFour(state, faceOf(move)) : whyNoPairOrRescue(state, move < RESCUE);
}

function whyNoFour({ table }, face) {
  return table[face] ? `it needs 4 × ${RANK_NAMES[face]}, and the table has ${table[face]}` : `the table has no ${RANK_WORDS[face]}`;
}

function whyNoRecall(state) {
  if (!state.table[JOKER]) return "it needs a joker on the table";
  return usesLeft(state).recall ? "the discards hold no card to bring back" : USED_UP;
}

function whyNoPairOrRescue(state, isPair) {
  const [showing, discarded] = [state.table[JOKER], state.discards[JOKER]];
  if (isPair && showing !== 2) return NEEDS_BOTH_JOKERS;
  if (!isPair && (showing !== 1 || discarded !== 1)) return "it needs one joker on the table and the other in the discards";
  if (!usesLeft(state)[isPair ? "pair" : "rescue"]) return USED_UP;
  return inPlay(state, ACE) ? "every card of that face has been discarded" : "every ace has been discarded";
}

/** Why a solo game that still goes on can't be won, if that can be proved. */
export function whyNoWin(state) {
  if (state.rules.players > 1 || state.over) return null;
  const { recall, rescue } = usesLeft(state);
  return whyLost(state.rules, countsInPlay(state), recall, rescue);
}
