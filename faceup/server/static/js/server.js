// Requests to the server, and the addresses of its pages. A site has its own version of this module.

import { keepSeat, recall } from "./memory.js";

const API = "/api/v1";
const USUAL_MS = 8000;
export const SLOW_MS = 180000; // for what the AI has to work out
export const MOST_GAMES = 1000; // that the server lists at once

export const HAS_SERVER = true;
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
export async function request(path, body, patience = USUAL_MS) {
  const post = body && { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify(body) };
  const givingUp = new AbortController();
  const timer = setTimeout(() => givingUp.abort(), patience);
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

/** Open a table, and return its id. The browser keeps `details` with its seat. */
export async function openTable(wanted, details = {}) {
  const { table, token } = await request("/tables", { name: recall("name", ""), ...wanted }, SLOW_MS);
  if (token) keepSeat(table, { token, ...details });
  return table;
}

export const goToTable = (table) => location.assign(tableLink(table));
