// Opening tables, and answering the page's requests, as lobby.py and api.py do.

import { deal } from "../../agents/thirteen/javascript/game.js";
import { RULE_NAMES } from "../../agents/thirteen/javascript/house_rules.js";
import { Board, allRules, statedRules } from "./board.js";
import { myGame, myTable, reviewPayload, statePayload } from "./payloads.js";
import { Refusal } from "./refusal.js";
import { peopleAt, replay } from "./store.js";

const PERSON = "person";
const USUAL_PACE = 1.2;
// Controls, and the marks that would turn the text around a name about.
const UNPRINTABLE = /[\p{Cc}\p{Cs}\u202a-\u202e\u2066-\u2069]/gu;

const random64 = () => crypto.getRandomValues(new BigUint64Array(1))[0];
const tidy = (name) => name.normalize().replace(UNPRINTABLE, " ").replace(/\s+/g, " ").trim();

/** A table's next game, or with a table's options its first, on a new deal. */
export function dealt(options) {
  const game = { ...options, deal: deal(options.rules).table, seed: String(random64() >> 2n), moves: [] };
  return { ...game, outcome: new Board(game).outcome, practice: false, ended: null, closed: false };
}

export class Lobby {
  constructor(store, thinker) {
    this.store = store;
    this.thinker = thinker;
  }

  /** What the server would answer at this path under /api/v1. */
  async answer(address, body) {
    const [path, search] = address.split("?");
    const query = Object.fromEntries(new URLSearchParams(search));
    const [, route, table, part] = path.split("/");
    if (route === "opponents") return this.thinker.listed(rulesIn(JSON.parse(query.rules)));
    if (route === "my-games") return this.#myGames(body.games);
    if (!table) return this.#open(body);
    if (!part) return myTable(this.find(table));
    const game = this.#finished(table, query.round);
    const board = replay(game);
    if (part === "review") return reviewPayload(game, (before) => this.thinker.advise(before));
    return { ...statePayload(game, board, 0), you: null };
  }

  /** The game at a table that is open. */
  find(table) {
    const game = this.store.load(table);
    if (!game || game.closed) throw new Refusal("not_found", "this browser has no such table");
    return game;
  }

  record(game) {
    return (game.practice ? "# practice\n" : "") + replay(game).record();
  }

  #finished(table, round) {
    const game = this.store.load(table, round);
    if (!game) throw new Refusal("not_found", "this browser has no such game");
    if (game.ended === null) throw new Refusal("conflict", "that has to wait until the game is over");
    return game;
  }

  /** `friends` names the people after the first, who share the screen. */
  #open({ name = "", friends = [], seats = [PERSON], pace = USUAL_PACE, open_discards = false, ...stated }) {
    const rules = rulesIn({ ...stated, players: seats.length });
    const unfit = seats.find((agent) => agent !== PERSON && !this.thinker.plays(agent, rules));
    if (unfit) throw new Refusal("invalid", `${unfit} doesn't play these rules; choose another opponent`);
    const options = { rules: statedRules(rules), seats: seated(seats, [name, ...friends]), pace, open_discards };
    const table = random64().toString(36);
    this.store.prune();
    this.store.save(dealt({ table, round: 1, first_state: 0, ...options }));
    return { table };
  }

  #myGames(most) {
    const mine = this.store.all().filter((game) => peopleAt(game).length > 0);
    const finished = mine.filter(({ ended }) => ended !== null).sort((one, other) => other.ended - one.ended);
    const tables = mine.filter(({ closed }) => !closed).map(myTable);
    return { tables, games: finished.slice(0, most).map(myGame), finished: finished.length, gone: [] };
  }
}

function rulesIn(stated) {
  try {
    return allRules(Object.fromEntries(RULE_NAMES.map((name) => [name, stated[name]])));
  } catch (error) {
    throw new Refusal("invalid", error.message.replace("position, ", ""));
  }
}

/** Each under a name that nobody else has. */
function seated(kinds, names) {
  const seats = [];
  for (const kind of kinds) {
    const agent = kind === PERSON ? null : kind;
    const given = agent ?? (tidy(names.shift() ?? "") || `Player ${seats.length + 1}`);
    let name = given;
    for (let n = 2; seats.some((seat) => seat.name === name); n++) name = `${given} (${n})`;
    seats.push({ name, agent, wins: 0 });
  }
  return seats;
}
