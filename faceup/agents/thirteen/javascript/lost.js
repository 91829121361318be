// Proofs that a solo game is lost. Each is certain, though together they miss some.

/** @import { State } from "./rules.js" */
import { JACK, JOKER, NUMBER_RANKS, RANKS, RANK_WORDS, TEN } from "./cards.js";
import { remainderWins, rescueLimit } from "./house_rules.js";
import { RECALL, SETS, SET_CARDS, SET_NEEDS, TARGET, holdsSet } from "./moves.js";
import { modulo, range, sum } from "./numbers.js";
import { afterstate, countsInPlay, movesOf } from "./rules.js";

const MOST_HEAPS_TRIED = 300; // for one proof, after which it gives up

/** The moves that a value network chooses among. @type {(state: State) => number[]} */
export function hopefulMoves(state) {
  const moves = movesOf(state);
  const hopeful = moves.filter((move) => !isProvedLost(state, move));
  return hopeful.length ? hopeful : moves;
}

/** Whether this move loses a solo game, whatever a recall brings. @type {(state: State, move: number) => boolean} */
export function isProvedLost(state, move) {
  if (state.rules.players > 1) return false;
  const next = afterstate(state, move);
  if (next.over) return false;
  const counts = countsInPlay(next);
  const recalls = state.rules.recall_limit - next.used.recall;
  const rescues = rescueLimit(state.rules) - next.used.rescue;
  if (move !== RECALL) return whyLost(state.rules, counts, recalls, rescues) !== null;
  return RANKS.filter((rank) => rank !== JOKER && state.discards[rank]).every((recalled) => {
    const afterRecall = [...counts];
    afterRecall[recalled] += 1;
    afterRecall[JOKER] -= 1;
    return whyLost(state.rules, afterRecall, recalls - 1, rescues) !== null;
  });
}

/**
 * Why a solo game can't be won, if the cards in play and the uses left prove that.
 * @type {(rules: State["rules"], counts: number[], recallsLeft: number, rescues: number) => string | null}
 */
export function whyLost(rules, counts, recallsLeft, rescues) {
  const jokers = counts[JOKER];
  const recalls = Math.min(recallsLeft, jokers && rescues > 1 ? 2 : jokers); // a first rescue brings a joker back
  if (jokers === 1 && !recalls && !rescues) return "the last joker has no move left";
  const oddFace = jokers ? undefined : RANKS.find((rank) => rank >= JACK && counts[rank] % 4);
  if (oddFace) return `no joker is left to remove the odd ${RANK_WORDS[oddFace]}`;
  if (remainderWins(rules)) return null;

  // `first` and `second` are the ranks that recalls add, or 0 for none.
  const pips = sum(NUMBER_RANKS.map((rank) => rank * counts[rank]));
  const tried = new Set();
  for (const first of range(0, recalls > 1 ? TEN + 1 : 1)) {
    const second = modulo(-pips - first, TARGET);
    if (second < first || second > (recalls ? TEN : 0)) continue;
    const numbers = RANKS.map((rank) => {
      return NUMBER_RANKS.includes(rank) ? counts[rank] + +(rank === first) + +(rank === second) : 0;
    });
    if (maySplit(numbers, tried)) return null;
  }
  return `the number cards can't all go in sets of ${TARGET}`;
}

/**
 * False only if these number cards certainly can't be split into sets.
 * @type {(counts: number[], tried: Set<string>) => boolean}
 */
function maySplit(counts, tried) {
  const top = Math.max(0, ...NUMBER_RANKS.filter((rank) => counts[rank]));
  if (!top || tried.size > MOST_HEAPS_TRIED) return true;
  const key = counts.join();
  if (tried.has(key)) return false;
  tried.add(key);
  return SETS.some((set) => {
    if (SET_CARDS[set][0] !== top || !holdsSet(counts, set)) return false;
    return maySplit(counts.map((count, rank) => count - SET_NEEDS[set][rank]), tried);
  });
}
