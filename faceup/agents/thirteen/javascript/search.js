// The search that plays under any rules. Sequential halving compares the moves at hand: each round gives them all the
// same playouts, and drops the worse half. Below them the playouts share a tree. It has no seed.

/** @import { Outlook, Playout } from "./quick_play.js" */
/** @import { State } from "./rules.js" */
import { RANKS } from "./cards.js";
import { MAX_SEATS } from "./house_rules.js";
import { range, repeat } from "./numbers.js";
import { goesOn, judge, outlookFrom, playOn, playStep, quickMove } from "./quick_play.js";
import { copyState, movesOf } from "./rules.js";

/**
 * @typedef {object} Tree
 * @property {Map<number, {firstEdge: number, quickEdge: number}>} nodes A node's edges are its legal moves, in order.
 * @property {Int32Array} visits By edge.
 * @property {Float64Array} results Summed, for the edge's mover.
 * @property {number} edgesUsed
 */

const PLAYOUTS_A_MOVE = 400;
const MOST_PLAYOUTS = 3000;
const MOST_STEPS = 50_000; // the moves of all of one choice's playouts, which bounds the time in a long game

const EXPLORATION = 0.5;
const QUICK_VISITS = 2; // those in which a position makes only its `quickMove`
const MAX_DEPTH = 512;
const EDGES_A_NODE = 12; // on average; a tree that fills its edges stops growing
const TIE = 1e-6;

/** Numbers that look random, for each rank on the table and then in the deck. */
const RANK_KEYS = Int32Array.from(range(0, 2 * RANKS.length), (n) => Number(48271n ** BigInt(n + 2) % 2147483647n));

/**
 * The mover's chance of winning after each move. None that was dropped gets as much as the one that is left.
 * `opinions` are a network's, and count for `weight` beside 1 for the playouts'.
 * @type {(root: State, moves: number[], opinions: number[], weight: number) => number[]}
 */
export function searchMoves(root, moves, opinions, weight) {
  const playouts = Math.min(PLAYOUTS_A_MOVE * moves.length, MOST_PLAYOUTS) * Math.min(root.rules.decks, 2);
  const room = EDGES_A_NODE * playouts;
  const tree = { nodes: new Map(), visits: new Int32Array(room), results: new Float64Array(room), edgesUsed: 0 };
  const outlook = outlookFrom(root);
  const quick = quickMove(root, { number: 0, steps: 0 });
  const totals = repeat(0, moves.length);
  const values = repeat(0, moves.length);
  let rounds = 1;
  while (2 ** rounds < moves.length) rounds += 1;

  let ranking = range(0, moves.length);
  const playout = { number: 0, steps: 0 };
  for (let round = 0; round < rounds; round++) {
    const goal = playout.number + Math.max(Math.floor(playouts / (rounds * ranking.length)), 1);
    for (playout.steps = 0; playout.number < goal && playout.steps < Math.floor(MOST_STEPS / rounds); playout.number++) {
      for (const place of ranking) totals[place] += tryMove(root, moves[place], playout, outlook, tree);
    }
    for (const place of ranking) {
      values[place] = (totals[place] / playout.number + weight * opinions[place]) / (1 + weight);
      if (moves[place] !== quick) values[place] -= TIE;
    }
    ranking = ranking.sort((a, b) => values[b] - values[a]).slice(0, Math.ceil(ranking.length / 2));
  }
  const best = Math.max(values[ranking[0]], TIE);
  return values.map((value, place) => (place === ranking[0] ? best : Math.max(Math.min(value, best - TIE), 0)));
}

/**
 * Descend, add one node, play on and credit the movers. Returns the result for the root's.
 * @type {(root: State, move: number, playout: Playout, outlook: Outlook, tree: Tree) => number}
 */
function tryMove(root, move, playout, outlook, tree) {
  const state = copyState(root);
  playStep(state, move, playout);
  const path = [];
  let grown = false;
  while (goesOn(state, outlook) && !grown && path.length < MAX_DEPTH) {
    const moves = movesOf(state);
    let choice = 0;
    if (moves.length > 1) {
      const key = nodeKey(state, moves.length);
      let node = tree.nodes.get(key);
      if (!node) {
        if (tree.edgesUsed + moves.length > tree.visits.length) break;
        node = { firstEdge: tree.edgesUsed, quickEdge: moves.indexOf(quickMove(state, playout)) };
        tree.nodes.set(key, node);
        tree.edgesUsed += moves.length;
        grown = true;
      }
      choice = mostPromising(tree, node.firstEdge, node.quickEdge, moves.length);
      path.push({ edge: node.firstEdge + choice, mover: state.seat });
    }
    playStep(state, moves[choice], playout);
  }
  playOn(state, playout, outlook);
  for (const { edge, mover } of path) {
    tree.visits[edge] += 1;
    tree.results[edge] += judge(state, mover, outlook);
  }
  return judge(state, root.seat, outlook);
}

/**
 * A hash of the cards, uses and scores. Two positions that share one have as many moves.
 * @type {(state: State, moves: number) => number}
 */
function nodeKey({ rules, table, deck, used, scores, out, setMade, seat }, moves) {
  let key = (((used.pair * 3 + used.rescue) * 3 + used.recall) * 2 + +setMade) * MAX_SEATS + seat;
  for (let each = 0; each < rules.players; each++) key = (Math.imul(key, 1_000_003) + 2 * scores[each] + +out[each]) | 0;
  for (let rank = 0; rank < RANKS.length; rank++) {
    key = (key + Math.imul(table[rank], RANK_KEYS[rank]) + Math.imul(deck[rank], RANK_KEYS[RANKS.length + rank])) | 0;
  }
  return moves * 2 ** 32 + (key >>> 0);
}

/**
 * An upper confidence bound, in which a move starts with one visit at the position's mean.
 * @type {(tree: Tree, first: number, quick: number, count: number) => number}
 */
function mostPromising(tree, first, quick, count) {
  let visits = 0;
  let total = 0;
  for (let edge = first; edge < first + count; edge++) {
    visits += tree.visits[edge];
    total += tree.results[edge];
  }
  if (visits < QUICK_VISITS) return quick;
  const mean = total / visits;
  const reach = EXPLORATION * Math.sqrt(Math.sqrt(visits));
  let best = 0;
  let bestBound = -1;
  for (let place = 0; place < count; place++) {
    const tries = tree.visits[first + place] + 1;
    const bound = (tree.results[first + place] + mean) / tries + (place === quick ? reach : reach / 2) / Math.sqrt(tries);
    if (bound > bestBound) {
      best = place;
      bestBound = bound;
    }
  }
  return best;
}
