// Requests to the server, and the addresses of its pages. A site has its own version of this module.

import { keepSeat, mySeats, recall } from "./memory.js";
import { count } from "./words.js";

const API = "/api/v1";
const USUAL_MS = 8000;
const TABLES_A_REQUEST = 500;
export const SLOW_MS = 180000; // for what the AI has to work out
export const MOST_GAMES = 1000; // that the server lists at once

export const ONE_SCREEN = false; // whether all of a table's people play at this screen
export const OWN_RULES = { players: 2, decks: 1 }; // until a player chooses others
export const FIRST_OPPONENT = "level:3";
export const STRONGEST = ["expert", "champion"];

export const HOME = "/";
export const tableLink = (table, round) => (round ? `/t/${table}/${round}` : `/t/${table}`);
export const tableUrl = (table, part) => `${API}/tables/${table}/${part}`;

/** The attributes of a link that saves a finished game's record. */
export const recordLink = (table, round) => ({ href: tableUrl(table, `record?round=${round}`), download: "" });

/** The `table` and the `round` that the page's address names, if it does. */
export const addressed = () => location.pathname.match(/^\/t\/(?<table>[^/]+)(?:\/(?<round>\d+))?/)?.groups ?? {};

/** A GET, or with a body a POST. A refusal is thrown with its `code`, and silence with none. */
export async function request(path, body, timeoutMs = USUAL_MS) {
  const post = body && { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify(body) };
  const givingUp = new AbortController();
  const timer = setTimeout(() => givingUp.abort(), timeoutMs);
  let response, answer;
  try {
    response = await fetch(API + path, { ...post, signal: givingUp.signal });
    answer = await response.json();
  } catch {
    throw new Error("the server can't be reached");
  } finally {
    clearTimeout(timer);
  }
  if (!response.ok) throw Object.assign(new Error(answer.error), { code: answer.code });
  return answer;
}

/** This browser's tokens by table, as many at a time as `/my-games` takes. */
export function* tokensInBatches() {
  const tokens = Object.entries(mySeats()).reverse().map(([table, { token }]) => [table, token ?? ""]);
  for (let from = 0; from < tokens.length; from += TABLES_A_REQUEST) {
    yield Object.fromEntries(tokens.slice(from, from + TABLES_A_REQUEST));
  }
}

export const howLongGamesAreKept = (days) => `Each is kept for ${count(days, "day")}, with its record.`;

/** Open a table, and return its id. The browser keeps `details` with its seat. */
export async function openTable(options, details = {}) {
  const { table, token } = await request("/tables", { name: recall("name", ""), ...options }, SLOW_MS);
  if (token) keepSeat(table, { token, ...details });
  return table;
}

export const goToTable = (table) => location.assign(tableLink(table));
