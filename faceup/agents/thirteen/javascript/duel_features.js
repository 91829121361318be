// Version 2 of the features, for two players and one deck: 51 numbers.

/** @import { Features } from "./features.js" */
/** @import { State } from "./rules.js" */
import { ACE, JACK, JOKER, NUMBER_RANKS, RANKS } from "./cards.js";
import { dangerOf, levelOf, usesLeft } from "./features.js";
import { lastSetOdds } from "./last_set_odds.js";
import { HEAPS, PLACE_VALUES, SET_HEAPS, heapOf } from "./leftovers.js";
import { FILL, RECALL, SET_NEEDS, TARGET, setsAmong } from "./moves.js";
import { arrangements, range, repeat, sum } from "./numbers.js";
import { countsInPlay, facesOnTable, pipsInPlay, recallable } from "./rules.js";

/** @type {Features} */
export const DUEL_FEATURES = {
  highest: Object.values({
    table: [2, ...repeat(4, 13)],
    inPlay: [2, ...repeat(4, 13)],
    phase: [1, 2],
    sizes: [10, 22, 10],
    pips: [16, 12, 1],
    atHand: [6, 1],
    uses: [2, 1, 2],
    danger: [6, 6],
    lastSet: [31, 1],
    nextSet: [16, 16, 8, 3],
    recall: [32, 32],
  }).flat(),
  rules: { players: 2, decks: 1 },
  describe: describeDuel,
  prepare: () => lastSetOdds(HEAPS - 1),
};

const DUEL_DECK_STEPS = [...range(1, 17), 18, 20, 23, 26, 30, 34];
// With more number cards than these in the deck, the features of the next set and of a recall are 0.
const NEXT_SET_DECK = 16;
const RECALL_DECK = 10;

/** @type {(state: State, heap: number) => number} */
const moversOdds = (state, heap) => (state.setMade ? lastSetOdds(heap) : 255 - lastSetOdds(heap));

/** @type {(state: State) => number[]} */
function describeDuel(state) {
  const counts = countsInPlay(state);
  const heap = heapOf(counts);
  const odds = moversOdds(state, heap);
  const pips = pipsInPlay(state);
  const setsLeft = Math.floor(pips / TARGET);
  const uses = usesLeft(state);
  const mayRecall = uses[0] > 0;
  const numbersInDeck = sum(state.deck.slice(ACE, JACK));
  return state.table.concat(
    counts,
    [+state.setMade, +(state.pending === FILL) + 2 * +(state.pending === RECALL)],
    [sum(state.spaces), levelOf(sum(state.deck), DUEL_DECK_STEPS), facesOnTable(state)],
    [setsLeft, pips % TARGET, (setsLeft + +state.setMade) % 2],
    [setsAmong(state.table).length, moversOdds(state, heapOf(state.table)) & 1],
    uses,
    [dangerOf(state, state.seat), dangerOf(state, 1 - state.seat)],
    [odds >> 3, odds & 1],
    numbersInDeck <= NEXT_SET_DECK ? describeNextSet(state, counts, heap) : [0, 0, 0, 0],
    numbersInDeck <= RECALL_DECK && mayRecall ? describeRecall(state, heap) : [0, 0],
  );
}

/**
 * What whoever makes the next set can hope for, of the sets that lack at most one card.
 * @type {(state: State, counts: number[], heap: number) => number[]}
 */
function describeNextSet(state, counts, heap) {
  const { table, deck } = state;
  const bestOdds = repeat(0, JACK); // by the rank that is missing, or at 0 if none is
  let sureSets = 0;
  for (const set of setsAmong(counts)) {
    const missing = NUMBER_RANKS.filter((rank) => SET_NEEDS[set][rank] > table[rank]);
    const rank = missing[0] ?? 0;
    if (missing.length > 1 || SET_NEEDS[set][rank] > table[rank] + 1) continue;
    const odds = lastSetOdds(heap - SET_HEAPS[set]);
    bestOdds[rank] = Math.max(bestOdds[rank], odds, 1);
    if (!rank) sureSets += odds & 1;
  }

  // After a fill, in 256ths.
  const deckSize = sum(deck);
  const undealt = Math.max(deckSize - sum(state.spaces), 0);
  let expectedOdds = bestOdds[0];
  let chanceOfNoSet = bestOdds[0] ? 0 : 256;
  for (const rank of NUMBER_RANKS) {
    if (!bestOdds[rank]) continue;
    const chanceUndealt = Math.floor((256 * arrangements(undealt, deck[rank])) / arrangements(deckSize, deck[rank]));
    const chanceDealt = 256 - chanceUndealt;
    expectedOdds += (chanceDealt * Math.max(0, bestOdds[rank] - expectedOdds)) >> 8;
    chanceOfNoSet -= (chanceDealt * chanceOfNoSet) >> 8;
  }
  return [(bestOdds[0] + 15) >> 4, (expectedOdds + 15) >> 4, (chanceOfNoSet + 31) >> 5, sureSets];
}

/** The mover's mean odds after a recall, and how many are sure. @type {(state: State, heap: number) => number[]} */
function describeRecall(state, heap) {
  let totalOdds = 0;
  let sureCards = 0;
  for (const rank of RANKS) {
    if (rank === JOKER || !state.discards[rank]) continue;
    const odds = moversOdds(state, heap + PLACE_VALUES[rank]);
    totalOdds += state.discards[rank] * odds;
    sureCards += state.discards[rank] * (odds & 1);
  }
  const cards = Math.max(1, recallable(state));
  return [1 + (Math.floor(totalOdds / cards) >> 3), 1 + Math.floor((31 * sureCards) / cards)];
}
