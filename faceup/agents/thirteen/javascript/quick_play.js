// How the search plays a game out: quickly, by rules of thumb that hold for any counts.
// Chance is a pure function of a playout's number, so those of one number turn the same cards, whatever they try.

/** @import { State } from "./rules.js" */
import { ACE, JOKER, TEN } from "./cards.js";
import { pointUnit, pointsDecide, remainderWins } from "./house_rules.js";
import { PLACE_VALUES, firstMakesLast } from "./leftovers.js";
import { END, FILL, FOUR, MATCH, PAIR, RECALL, RESCUE, SET_NEEDS, TARGET, faceOf, hasSet, setsAmong } from "./moves.js";
import { modulo } from "./numbers.js";
import { rankAt } from "./random.js";
import { NONE, beginMove, countOf, inPlay, isLegal, pipsInPlay, recallable, turnCards } from "./rules.js";

/**
 * @typedef {object} Playout
 * @property {number} number
 * @property {number} steps The moves that it has made.
 *
 * @typedef {object} Outlook Where the playouts from one position stop, and how they are judged.
 * @property {number} lastTurn
 * @property {number} leadSpread The lead that is worth a chance of three in four.
 */

const SHORT_DECK = 24; // from here on, two players fight for the last set
const FEW_SETS = 8; // with more on the table, none of them will leave it without a set

// After so many turns a playout is judged as it stands. From a late deck on, that is the far horizon.
const NEAR_HORIZON = 6;
const FAR_HORIZON = 14;
const LATE_DECK = 40;
const LATE_DECK_FOR_POINTS = 16;
const LEAD_SPREAD = 4; // in `pointUnit`s, for each square root of the cards in the deck

// Counters within a playout.
const FOR_RECALLS = 256;
const FOR_TURNS = 512;
const PURPOSES = 1024;

/**
 * A number from 0 to `bound - 1`, by MurmurHash3's final mix.
 * @type {(playout: Playout, purpose: number, bound: number) => number}
 */
function pick(playout, purpose, bound) {
  let bits = playout.number * PURPOSES + purpose;
  bits = Math.imul(bits ^ (bits >>> 16), 0x85ebca6b);
  bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
  return Math.floor((((bits ^ (bits >>> 16)) >>> 0) * bound) / 2 ** 32);
}

/** @type {(state: State, playout: Playout, bound: number) => number} */
export const pickForTurn = (state, playout, bound) => pick(playout, FOR_TURNS + (state.turn % FOR_TURNS), bound);

/** Make a move, with the cards that this playout turns. @type {(state: State, move: number, playout: Playout) => void} */
export function playStep(state, move, playout) {
  playout.steps += 1;
  beginMove(state, move);
  if (move === FILL) {
    let cards = countOf(state.deck);
    turnCards(state, (deck) => {
      const place = pick(playout, cards, cards);
      cards -= 1;
      return rankAt(deck, JOKER, place);
    });
  } else if (move === RECALL) {
    const place = pick(playout, FOR_RECALLS + state.used.recall, recallable(state));
    turnCards(state, (discards) => rankAt(discards, ACE, place));
  }
}

/** Of the moves from `first` up to `stop`, or NONE. @type {(state: State, first: number, stop: number) => number} */
export function firstLegal(state, first, stop) {
  for (let move = first; move < stop; move++) {
    if (isLegal(state, move)) return move;
  }
  return NONE;
}

/** A `four`, or else `fill`, or NONE. @type {(state: State) => number} */
export function chore(state) {
  const four = firstLegal(state, FOUR, PAIR);
  return four !== NONE ? four : firstLegal(state, FILL, FOUR);
}

/** @type {(state: State, playout: Playout) => number} */
export function quickMove(state, playout) {
  let move = chore(state);
  if (move === NONE && state.table[JOKER]) move = jokerMove(state);
  if (move !== NONE) return move;
  if (state.setMade) return END;
  const sets = setsAmong(state.table);
  if (!sets.length) return firstLegal(state, PAIR, END);
  if (state.rules.players === 1) return sets[0]; // the highest cards are the hardest to be rid of
  return setAgainstOthers(state, sets, pickForTurn(state, playout, sets.length));
}

/**
 * One that wins the race for the last set, or leaves none on the table, or is at `start`.
 * @type {(state: State, sets: number[], start: number) => number}
 */
function setAgainstOthers(state, sets, start) {
  if (isARace(state)) {
    for (let step = 0; step < sets.length; step++) {
      const set = sets[(start + step) % sets.length];
      if (keepsTheLastSet(state, SET_NEEDS[set])) return set;
    }
  }
  if (sets.length > FEW_SETS) return sets[start];
  return sets.find((set) => !hasSet(state.table, SET_NEEDS[set])) ?? sets[start];
}

/** A use for the jokers now, or NONE to keep them. @type {(state: State) => number} */
function jokerMove(state) {
  if (pointsDecide(state.rules)) {
    const move = onTheCommonestFace(state);
    return move !== NONE ? move : firstLegal(state, RECALL, END);
  }
  if (state.rules.players === 1) {
    if (needsARecall(state)) return recallLooksGood(state) ? firstLegal(state, RECALL, MATCH) : NONE;
    const move = onTheCommonestFace(state);
    return move !== NONE ? move : firstLegal(state, MATCH, END);
  }
  if (!(state.setMade && isARace(state))) return NONE;
  if (!keepsTheLastSet(state)) return firstLegal(state, RECALL, MATCH);
  // A recall could turn the race, so the leader uses the jokers up.
  return isLegal(state, MATCH) ? MATCH : firstLegal(state, RESCUE, RECALL);
}

/** Whether a solo game can't be won by the number cards in play. @type {(state: State) => boolean} */
const needsARecall = (state) => !remainderWins(state.rules) && pipsInPlay(state) % TARGET !== 0;

/** While the missing card is a fair share of the discards, or before it is too late. @type {(state: State) => boolean} */
function recallLooksGood(state) {
  const shortfall = modulo(-pipsInPlay(state), TARGET);
  const useful = shortfall <= TEN ? state.discards[shortfall] : 0;
  return 5 * useful >= recallable(state) || !countOf(state.deck);
}

/**
 * A `pair` or `rescue`, for the highest of the faces that the table has most of, or NONE.
 * @type {(state: State) => number}
 */
function onTheCommonestFace(state) {
  let best = NONE;
  let most = 0;
  for (let move = PAIR; move < RECALL; move++) {
    const cards = state.table[faceOf(move)];
    if (cards >= most && isLegal(state, move)) {
      best = move;
      most = cards;
    }
  }
  return best;
}

/** @type {(state: State) => boolean} */
const isARace = (state) => state.rules.players === 2 && countOf(state.deck) <= SHORT_DECK;

/**
 * Whether the other player loses the race for the last set, with all cards at hand but those `taken`.
 * More than four of a rank count as four.
 * @type {(state: State, taken?: number[]) => boolean}
 */
function keepsTheLastSet(state, taken) {
  let heap = 0;
  for (let rank = ACE; rank <= TEN; rank++) {
    heap += Math.min(inPlay(state, rank) - (taken ? taken[rank] : 0), 4) * PLACE_VALUES[rank];
  }
  return !firstMakesLast(heap);
}

/** @type {(state: State) => Outlook} */
export function outlookFrom(state) {
  if (state.rules.players === 1) return { lastTurn: Infinity, leadSpread: 0 };
  const byPoints = pointsDecide(state.rules);
  const cards = countOf(state.deck);
  const isLate = cards <= (byPoints ? LATE_DECK_FOR_POINTS : LATE_DECK);
  return {
    lastTurn: state.turn + (isLate ? FAR_HORIZON : NEAR_HORIZON),
    leadSpread: byPoints ? LEAD_SPREAD * pointUnit(state.rules) * Math.sqrt(cards) : 0,
  };
}

/** @type {(state: State, outlook: Outlook) => boolean} */
export const goesOn = (state, outlook) => !state.over && state.turn < outlook.lastTurn;

/** @type {(state: State, playout: Playout, outlook: Outlook) => void} */
export function playOn(state, playout, outlook) {
  while (goesOn(state, outlook)) {
    const move = quickMove(state, playout);
    playStep(state, move, playout);
    if (move >= PAIR && move < END && state.rules.players === 1 && isShortForGood(state)) return;
  }
}

/** @type {(state: State) => boolean} */
function isShortForGood(state) {
  const canRecall = state.used.recall < state.rules.recall_limit && inPlay(state, JOKER) > 0;
  return !canRecall && needsARecall(state);
}

/**
 * A seat's chance where a playout stopped. While cards are to come, a near miss counts too.
 * @type {(state: State, seat: number, outlook: Outlook) => number}
 */
export function judge({ rules, scores, over, winner }, seat, { leadSpread }) {
  if (rules.players === 1 || (over && !leadSpread)) return +(winner === seat);
  if (scores[seat] <= rules.bust) return 0;
  let rivals = 0;
  let best = rules.bust;
  for (let other = 0; other < rules.players; other++) {
    if (other === seat || scores[other] <= rules.bust) continue;
    rivals += 1;
    best = Math.max(best, scores[other]);
  }
  if (!(rivals && pointsDecide(rules))) return 1 / (rivals + 1);
  const lead = scores[seat] - best;
  return 0.5 + (0.5 * lead) / (Math.abs(lead) + leadSpread + 1);
}
