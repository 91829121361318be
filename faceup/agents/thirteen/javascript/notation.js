// Reading a move as faceup's records have it: "3+10", "10h 3s", "four kings", "fill 8 8".

/** @import { Card } from "./cards.js" */
/** @import { State } from "./rules.js" */
/** @import { Token } from "./tokens.js" */
import { JACK, RANK_NAMES } from "./cards.js";
import { brief } from "./errors.js";
import { MOVES } from "./moves.js";
import { movesOf } from "./rules.js";
import { isCard, tokenize, wordsOf } from "./tokens.js";

/**
 * @typedef {object} WrittenMove
 * @property {string} name As in MOVES, if it is a move at all.
 * @property {Card[]} cards Those that it takes from the table, or for `fill` and `recall` brings, as far as it says.
 */

const SYNONYMS = new Map([
  ["end turn", "end"],
  ["end my turn", "end"],
  ["done", "end"],
  ["match jokers", "match"],
  ["match * *", "match"],
  ["match joker joker", "match"],
]);

/** The legal move that a text names. @type {(state: State, text: string) => {move: number, cards: Card[]}} */
export function readLegalMove(state, text) {
  const legal = movesOf(state);
  const written = typeof text === "string" ? readMove(text) : null;
  if (written && legal.includes(MOVES.indexOf(written.name))) {
    return { move: MOVES.indexOf(written.name), cards: written.cards };
  }
  const cure = state.over ? "the game is over" : `expected one of ${legal.map((move) => MOVES[move]).join(", ")}`;
  throw new RangeError(`can't play ${brief(text)}; ${cure}`);
}

/** @type {(text: string) => WrittenMove | null} */
function readMove(text) {
  if (MOVES.includes(text)) return { name: text, cards: [] };
  const words = wordsOf(text);
  const [verb, ...rest] = SYNONYMS.get(words.join(" "))?.split(" ") ?? words;
  const tokens = tokenize(rest);
  if (verb === "fill" || verb === "recall") return tokens.every(isCard) ? { name: verb, cards: tokens } : null;
  if (verb === "match" || verb === "end") return rest.length ? null : { name: verb, cards: [] };
  if (areOneFace(tokens)) {
    const face = RANK_NAMES[tokens[0].rank];
    if (verb === "pair" || verb === "rescue") return { name: `${verb} ${face}`, cards: [] };
    const isFour = verb === "four" || (verb === "4" && !text.includes("+"));
    if (isFour) return { name: `four ${face}`, cards: tokens.slice(0, 4) };
  }
  return readListedCards(tokenize(verb === "set" ? rest : words));
}

/** @type {(tokens: Token[]) => tokens is Card[]} */
function areOneFace(tokens) {
  const [first] = tokens;
  return isCard(first) && first.rank >= JACK && tokens.every((token) => isCard(token) && token.rank === first.rank);
}

/** Four of a face, or a set in any order, perhaps with its "= 13". @type {(tokens: Token[]) => WrittenMove | null} */
function readListedCards(tokens) {
  if (tokens.length === 4 && areOneFace(tokens)) return { name: `four ${RANK_NAMES[tokens[0].rank]}`, cards: tokens };
  let cards = tokens;
  if (tokens.slice(-2).join(" ") === "= 13") cards = tokens.slice(0, -2);
  else if (tokens.slice(0, 2).join(" ") === "13 =") cards = tokens.slice(2);
  if (!cards.every(isCard)) return null;
  const ranks = cards.map((card) => card.rank).sort((a, b) => b - a);
  return { name: ranks.map((rank) => RANK_NAMES[rank]).join("+"), cards };
}
