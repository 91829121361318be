// A game as the people at a table see and play it, as boards/thirteen.py has it.

import { JACK, JOKER, NUMBER_RANKS, RANK_NAMES, RANK_WORDS, countByRank } from "../../agents/thirteen/javascript/cards.js";
import { play } from "../../agents/thirteen/javascript/game.js";
import { PAIR_LIMITS, RULE_NAMES, USUAL_RULES } from "../../agents/thirteen/javascript/house_rules.js";
import { END, FILL, MOVES, RECALL, TARGET } from "../../agents/thirteen/javascript/moves.js";
import { range, sum } from "../../agents/thirteen/javascript/numbers.js";
import { readPosition } from "../../agents/thirteen/javascript/positions.js";
import { derive } from "../../agents/thirteen/javascript/random.js";
import { NONE, afterstate, countOf, isCleared, movePoints, movesOf, penalties } from "../../agents/thirteen/javascript/rules.js";
import { Layout } from "./layout.js";
import { usesLeft, whyNoWin, whyNot } from "./reasons.js";
import { Refusal } from "./refusal.js";

const RECORD_FORMAT = 1;
const RECALLS = -100; // the counter of the stream at which recalls start; draws count up from 0
const SIZES = ["players", "decks"];
const MAJOR_RULES = ["winner"];
const PENALTIES = {
  "overdue spaces": ["space_penalty"],
  faces: ["face_penalty"],
  jokers: ["joker_penalty", "jokers_penalty"],
};

/** Every rule, from those that are stated. One out of its range is thrown. */
export const allRules = (stated) => readPosition({ ...stated, table: [] }).rules;

/** The sizes, and the other rules that are not the usual. */
export function statedRules(rules) {
  const usual = { ...USUAL_RULES, pair_limit: PAIR_LIMITS[rules.decks] };
  const names = RULE_NAMES.filter((name) => SIZES.includes(name) || rules[name] !== usual[name]);
  return Object.fromEntries(names.map((name) => [name, rules[name]]));
}

/** Those that change the most come first. */
export function houseRulesAmong(rules) {
  const house = Object.entries(statedRules(rules)).filter(([name]) => !SIZES.includes(name));
  return Object.fromEntries(house.sort(([one], [other]) => MAJOR_RULES.includes(other) - MAJOR_RULES.includes(one)));
}

export class Board {
  /** All that a player can know. It has neither the seed nor an order for the deck. */
  position;
  state;
  log = [];

  #deal;
  #lines = [];
  #layout;
  #stream;
  #drawn = 0;

  /** The board of a stored game, some of whose moves have been made. Its seed drives chance. */
  constructor({ rules, deal, seed }, moves = []) {
    this.#deal = deal;
    this.#stream = derive(BigInt(seed), 0);
    this.#setPosition({ ...rules, table: deal });
    const ranks = deal.map((name) => RANK_NAMES.indexOf(name));
    this.#layout = new Layout(ranks, this.state.rules.decks, derive(BigInt(seed), 1));
    for (const move of moves) this.apply(move);
  }

  get legal() {
    return movesOf(this.state).map((move) => MOVES[move]);
  }

  get outcome() {
    const { over, rules, scores, seat, winner } = this.state;
    const busts = scores.filter((score) => score <= rules.bust).length;
    let ending = "stuck";
    if (busts >= Math.max(1, rules.players - 1)) ending = "bust";
    else if (!countOf(this.state.deck) && isCleared(this.state)) ending = "cleared";
    return { scores, to_move: over ? null : seat, winner: winner === NONE ? null : winner, ending: over ? ending : null };
  }

  /** A legal move as it will be stored, with what chance brings. Changes nothing. */
  check(name, picked = []) {
    if (!this.legal.includes(name)) throw new Refusal("invalid", `can't play ${name} now`);
    const places = this.placesFor(name, picked);
    if (name !== "fill" && name !== "recall") return { line: name, picked: places };
    // The numbers that Python takes from the stream, so that a seed brings the same cards in both.
    let counter = name === "fill" ? this.#drawn : RECALLS + this.state.used.recall;
    const random = () => Number(derive(this.#stream, counter++) >> 22n) / 2 ** 40;
    const brought = play(this.position, name, random).table.slice(this.position.table.length - places.length);
    return { line: [name, ...brought].join(" "), picked: places };
  }

  /** Make a checked move, and log it. */
  apply({ line, picked }) {
    const [verb, ...words] = line.split(" ");
    const name = MOVES.includes(line) ? line : verb;
    const brought = name === line ? [] : words.map((word) => RANK_NAMES.indexOf(word));
    const [before, cardsBefore, places] = [this.state, this.#cards(), this.placesFor(name, picked)];
    this.#setPosition(play(this.position, line, refuseChance));
    this.#lines.push(line);

    const points = itemise(before, MOVES.indexOf(name));
    this.#layout.take(places, before.turn);
    if (name === "fill") {
      this.#layout.fill(brought);
      this.#drawn += brought.length;
    } else if (name === "recall") {
      this.#layout.recall(places[0], brought[0]);
      const paid = this.state.scores[before.seat] - before.scores[before.seat];
      points.push({ for: `the ${RANK_WORDS[brought[0]]}`, points: paid - total(points) });
    }
    this.log.push({
      seat: before.seat,
      turn: before.turn,
      move: name,
      picked: places,
      taken: places.map((place) => cardsBefore[place]),
      laid: this.#cards().filter((card, place) => card && card !== cardsBefore[place]),
      from_deck: brought.length ? 0 : facesInTheDeck(before) - facesInTheDeck(this.state),
      points,
      stand_in: false,
    });
  }

  /** The places whose cards a legal move takes: those `picked`, or else the first that do. */
  placesFor(name, picked) {
    const move = MOVES.indexOf(name);
    const left = afterstate(this.state, move).table;
    const taken = move === RECALL ? countByRank([JOKER]) : this.state.table.map((cards, rank) => cards - left[rank]);
    const places = this.#layout.placesFor(taken, picked);
    if (!places) throw new Refusal("invalid", `the cards picked are not those of ${name}`);
    return places;
  }

  get places() {
    const { deck, rules, turn } = this.state;
    const spacesCost = countOf(deck) > 0 && rules.space_penalty > 0;
    return this.#layout.places.map((lying) => (lying.name
      ? { card: lying.name, counts: NUMBER_RANKS.includes(lying.rank) ? lying.rank : null }
      : { card: null, due_in: spacesCost ? Layout.turnsLeft(lying, turn) : null }));
  }

  /** What anyone may see. */
  payload() {
    const { state } = this;
    const describe = (move) => [MOVES[move], { points: total(itemise(state, move)), why_not: whyNot(state, move) }];
    return {
      places: this.places,
      deck: countOf(state.deck),
      discards: countOf(state.discards),
      turn: state.turn,
      set_made: state.setMade,
      out: state.out.map((out, seat) => out && seat !== state.winner), // one that was stuck may still win on points
      uses_left: usesLeft(state),
      set: { sum: TARGET, points: state.rules.set_points },
      moves: Object.fromEntries(range(FILL, MOVES.length).map(describe)),
      penalties: itemise(state, END),
      bust: state.rules.bust,
      why_lost: whyNoWin(state),
    };
  }

  record() {
    const written = (value) => ({ true: "yes", false: "no" })[value] ?? value;
    const rules = Object.entries(statedRules(this.state.rules)).map(([name, value]) => `${name} ${written(value)}`);
    return [`format ${RECORD_FORMAT}`, "game thirteen", ...rules, `board ${this.#deal.join(" ")}`, ...this.#lines, ""].join("\n");
  }

  #setPosition(position) {
    [this.position, this.state] = [position, readPosition(position)];
  }

  #cards() {
    return this.#layout.places.map(({ name }) => name ?? null);
  }
}

const total = (items) => sum(items.map(({ points }) => points));
const facesInTheDeck = ({ deck }) => sum(deck.slice(JACK));

function refuseChance() {
  throw new RangeError("a stored move names the cards that it brought");
}

/** What a move would pay or cost now. A recalled card's value comes on top. */
function itemise(state, move) {
  if (move !== END) {
    const points = movePoints(state, move);
    return points ? [{ for: move < FILL ? "set" : MOVES[move], points }] : [];
  }
  // Each penalty is what its rules add to the cost of ending.
  const without = (names) => ({ ...state, rules: { ...state.rules, ...Object.fromEntries(names.map((name) => [name, 0])) } });
  const items = Object.entries(PENALTIES).map(([label, names]) => ({ for: label, points: penalties(without(names)) - penalties(state) }));
  return items.filter(({ points }) => points);
}
