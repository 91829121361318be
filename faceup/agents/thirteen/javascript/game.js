// Playing a game from position to position. Nothing that this imports knows of the opponent.

/** @import * as Api from "./index.js" */
/** @import { Card } from "./cards.js" */
/** @import { State } from "./rules.js" */
import { RANKS, cardOf, countByRank } from "./cards.js";
import { brief } from "./errors.js";
import { MOVES, RECALL } from "./moves.js";
import { readLegalMove } from "./notation.js";
import { range } from "./numbers.js";
import { readCards, readPosition, writePosition } from "./positions.js";
import { pickAtRandom } from "./random.js";
import { NONE, afterstate, movesOf, turnCards } from "./rules.js";

/** @type {typeof Api.legalMoves} */
export const legalMoves = (position) => movesOf(readPosition(position)).map((move) => MOVES[move]);

/** @type {typeof Api.outcome} */
export function outcome(position) {
  const { over, winner } = readPosition(position);
  return { over, winner: winner === NONE ? null : winner };
}

/** @type {typeof Api.deal} */
export function deal(rules = {}, random = Math.random) {
  for (;;) { // a deal that offers no move is dealt again
    const state = readPosition({ ...rules, table: [] });
    const table = turnAtRandom(state, random);
    if (!state.over) return writePosition(state, table, []);
  }
}

/** @type {typeof Api.play} */
export function play(position, text, random = Math.random) {
  const before = readPosition(position);
  const { move, cards } = readLegalMove(before, text);
  const state = afterstate(before, move);

  // A state only counts ranks, so the cards themselves, with their suits and order, are moved to match it.
  const table = readCards(position.table);
  const discards = readCards(position.discards ?? []);
  if (state.pending === NONE) {
    for (const card of cards.filter(({ suit }) => suit)) discards.push(takeCard(table, card, "the table"));
  } else {
    const turned = cards.length ? turnAsGiven(state, cards, text) : turnAtRandom(state, random);
    for (const card of turned) table.push(move === RECALL ? takeCard(discards, card, "the discards") : card);
  }
  const onTable = countByRank(table.map((card) => card.rank));
  for (const rank of RANKS) {
    for (let count = onTable[rank]; count > state.table[rank]; count--) {
      discards.push(takeCard(table, cardOf(rank), "the table"));
    }
  }
  return writePosition(state, table, matchCounts(discards, state.discards));
}

/** @type {(state: State, random: () => number) => Card[]} */
const turnAtRandom = (state, random) => turnCards(state, pickAtRandom(random)).map((rank) => cardOf(rank));

/** Turn the cards that a move's text names. @type {(state: State, cards: Card[], text: string) => Card[]} */
function turnAsGiven(state, cards, text) {
  /** @type {(cause: string) => never} */
  const refuse = (cause) => {
    throw new RangeError(`can't play ${brief(text)}; ${cause}`);
  };
  const source = state.pending === RECALL ? "the discards" : "the deck";
  const waiting = [...cards];
  const turned = turnCards(state, (pile, lowest) => {
    const card = waiting.shift() ?? refuse("it turns more cards than that; name them all, or none");
    if (card.rank < lowest || !pile[card.rank]) refuse(`it can't bring ${card.name} from ${source}`);
    return card.rank;
  });
  if (waiting.length) refuse(`it turns only ${turned.length} of those cards`);
  return cards;
}

/**
 * Remove the last such card from a pile. Where either suit goes unsaid, the rank is enough.
 * @type {(pile: Card[], named: Card, where: string) => Card}
 */
function takeCard(pile, named, where) {
  const ofRank = pile.filter((card) => card.rank === named.rank).reverse();
  const card = ofRank.find(({ suit }) => suit === named.suit) ?? ofRank.find(({ suit }) => !suit || !named.suit);
  if (!card) throw new RangeError(`can't take ${named.name} from ${where}; expected a card that is there`);
  pile.splice(pile.lastIndexOf(card), 1);
  return card;
}

/**
 * So many cards of each rank, highest first: these as far as they go, and then cards with no suit.
 * @type {(cards: Card[], counts: number[]) => Card[]}
 */
function matchCounts(cards, counts) {
  return [...RANKS].reverse().flatMap((rank) => {
    const ofRank = cards.filter((card) => card.rank === rank);
    return range(0, counts[rank]).map((n) => ofRank[n] ?? cardOf(rank));
  });
}
