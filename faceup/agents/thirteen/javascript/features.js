// Version 1 of what a value network sees, for every game: 109 small whole numbers, of the game after a move.

/** @import * as Api from "./index.js" */
/** @import { State } from "./rules.js" */
import { ACE, JOKER, KING, NUMBER_RANKS, TEN } from "./cards.js";
import { FACES_COST_FROM_TURN, MAX_SEATS, OVERDUE, rescueLimit } from "./house_rules.js";
import { PLACE_VALUES, SET_HEAPS, firstMakesLast, heapOf, mostSets, solveHeaps } from "./leftovers.js";
import { FILL, RECALL, TARGET, setsAmong } from "./moves.js";
import { modulo, oneHot, range, repeat, sum } from "./numbers.js";
import { NONE, countsInPlay, facesOnTable, inPlay, pipsInPlay, recallable } from "./rules.js";

/**
 * A version of the features.
 * @typedef {object} Features
 * @property {number[]} highest Each feature's highest level.
 * @property {Api.Rules} rules Those that it is for.
 * @property {(state: State) => number[]} describe Each feature's level, which may be over its highest.
 * @property {() => unknown} prepare Does the slow work that the first move would.
 */

/** @type {Features} */
export const GENERAL_FEATURES = {
  highest: Object.values({
    table: [2, ...repeat(6, 13)],
    deck: [2, ...repeat(4, 13)],
    inPlay: [2, ...repeat(8, 13)],
    phase: [1, 1, 1],
    sizes: [8, 3, 16, 4, 10],
    uses: [2, 2, 2],
    seats: [3, 3, 1, 1, 1],
    danger: repeat(6, 4),
    shortfall: repeat(1, 13),
    setsLeft: [17, ...repeat(1, 7)],
    sums: repeat(1, 12),
    supply: [6, 8, 8, 8],
    leftovers: [1, 1, 4, 1, 3, 10, 10],
    tableLeftovers: [1, 1, 6],
  }).flat(),
  rules: {},
  describe: describeGame,
  prepare: solveHeaps,
};

const IN_PLAY_STEPS = [1, 2, 3, 4, 5, 6, 8, 11];
const DECK_STEPS = [...range(1, 11), 12, 15, 19, 24, 30, 60];

/** Large counts share levels. @type {(count: number, steps: number[]) => number} */
export const levelOf = (count, steps) => steps.filter((step) => step <= count).length;

/** Rounded up, so that 0 means never. @type {(part: number, whole: number, levels: number) => number} */
const fractionLevel = (part, whole, levels) => (whole ? Math.ceil((part * levels) / whole) : 0);

/** @type {(state: State) => number} */
export const turnsUntilFacesCost = (state) => Math.max(0, FACES_COST_FROM_TURN - state.turn);

/** How near a seat is to going bust. @type {(state: State, seat: number) => number} */
export const dangerOf = (state, seat) => Math.max(0, Math.floor((state.rules.bust + 900 - state.scores[seat]) / 130));

/** Of recall, rescue and pair. @type {(state: State) => number[]} */
export function usesLeft(state) {
  const { rules, used } = state;
  if (!inPlay(state, JOKER)) return [0, 0, 0];
  return [rules.recall_limit - used.recall, rescueLimit(rules) - used.rescue, rules.pair_limit - used.pair];
}

/** @type {(state: State) => number[]} */
function describeGame(state) {
  const counts = countsInPlay(state);
  const pips = pipsInPlay(state);
  const sets = setsAmong(state.table);
  const uses = usesLeft(state);
  const mayRecall = uses[0] > 0;
  return state.table.concat(
    state.deck,
    counts.map((count) => levelOf(count, IN_PLAY_STEPS)),
    [+state.setMade, +(state.pending === FILL), +(state.pending === RECALL)],
    [sum(state.spaces), state.spaces[OVERDUE], levelOf(sum(state.deck), DECK_STEPS)],
    [turnsUntilFacesCost(state), facesOnTable(state)],
    uses,
    describeSeats(state),
    describeSums(state, pips, sets, mayRecall),
    describeLeftovers(state, counts, pips, sets, mayRecall),
    describeTableLeftovers(state),
  );
}

/** In order of play, from the mover. @type {(state: State) => number[]} */
function describeSeats(state) {
  const { players } = state.rules;
  const out = repeat(0, MAX_SEATS);
  const danger = repeat(0, MAX_SEATS);
  for (let ahead = 0; ahead < players; ahead++) {
    const seat = (state.seat + ahead) % players;
    if (state.out[seat]) out[ahead] = 1;
    else danger[ahead] = dangerOf(state, seat);
  }
  return [players - 1, sum(out), ...out.slice(1), ...danger];
}

/** @type {(state: State, pips: number, sets: number[], mayRecall: boolean) => number[]} */
function describeSums(state, pips, sets, mayRecall) {
  const shortfall = modulo(-pips, TARGET);
  const setsLeft = Math.floor(pips / TARGET);
  const turnsLeft = setsLeft + +state.setMade;
  let totals = 1; // a bit for each total that the table can make
  for (const rank of NUMBER_RANKS) {
    for (let n = 0; n < state.table[rank]; n++) totals |= totals << rank;
  }
  const completingDraws = sum(NUMBER_RANKS.map((rank) => state.deck[rank] * ((totals >> (TARGET - rank)) & 1)));
  return oneHot(shortfall, TARGET).concat(
    setsLeft,
    oneHot(turnsLeft % 3, 3),
    oneHot(turnsLeft % 4, 4),
    range(1, TARGET).map((total) => (~totals >> total) & 1),
    sets.length,
    sets.length ? 0 : fractionLevel(completingDraws, sum(state.deck), 8),
    mayRecall && shortfall ? describeShortfall(state, shortfall) : [0, 0],
  );
}

/**
 * The chances that one recall makes up the pips, and that two do.
 * @type {(state: State, shortfall: number) => number[]}
 */
function describeShortfall(state, shortfall) {
  /** @type {(rank: number) => number} */
  const discarded = (rank) => (rank >= ACE && rank <= TEN ? state.discards[rank] : 0);
  const pairs = sum(NUMBER_RANKS.map((first) => discarded(first) * discarded(modulo(shortfall - first, TARGET))));
  const cards = recallable(state);
  return [fractionLevel(3 * discarded(shortfall), cards, 8), fractionLevel(6 * pairs, cards ** 2, 8)];
}

/** @type {(state: State, heap: number) => number} */
const moverMakesLast = (state, heap) => +(firstMakesLast(heap) !== state.setMade);

/**
 * How the game would go with sets alone, among all the cards in play.
 * @type {(state: State, counts: number[], pips: number, sets: number[], mayRecall: boolean) => number[]}
 */
function describeLeftovers(state, counts, pips, sets, mayRecall) {
  const heap = heapOf(counts);
  if (heap === NONE) return repeat(0, 7);
  const most = mostSets(heap);
  const goodSets = sets.filter((set) => {
    const rest = heap - SET_HEAPS[set];
    return state.rules.players === 1 ? mostSets(rest) + 1 === most : !firstMakesLast(rest);
  });
  let winningRecalls = 0;
  let splittingRecalls = 0; // after which the cards split into sets with none over
  for (let rank = ACE; mayRecall && rank <= KING; rank++) {
    const added = rank <= TEN && counts[rank] < 4 ? rank : 0;
    const grown = heap + PLACE_VALUES[added];
    winningRecalls += state.discards[rank] * moverMakesLast(state, grown);
    const splits = (pips + added) % TARGET === 0 && pips + added === TARGET * mostSets(grown);
    if (splits) splittingRecalls += state.discards[rank];
  }
  return [
    ...oneHot(moverMakesLast(state, heap), 2),
    Math.floor(pips / TARGET) - most,
    +(pips === TARGET * most),
    goodSets.length,
    fractionLevel(winningRecalls, recallable(state), 10),
    fractionLevel(3 * splittingRecalls, recallable(state), 10),
  ];
}

/** @type {(state: State) => number[]} */
function describeTableLeftovers(state) {
  const heap = heapOf(state.table);
  return heap === NONE ? [0, 0, 0] : [...oneHot(moverMakesLast(state, heap), 2), mostSets(heap)];
}
