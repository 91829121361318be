// In place of static/js/server.js: the page's requests go to a stand-in for the server, in this tab.

import { keepSeat, recall } from "../static/js/memory.js";
import { askWorker } from "./asking.js";
import { Lobby } from "./lobby.js";
import { SETTINGS } from "./settings.js";
import { storage } from "./storage.js";
import { GAMES_KEPT, Store } from "./store.js";
import { EXPERT, Thinker } from "./thinking.js";

export const lobby = new Lobby(new Store(storage), new Thinker(SETTINGS, askWorker));

export const SLOW_MS = Infinity;
export const MOST_GAMES = GAMES_KEPT;

export const ONE_SCREEN = true;
export const OWN_RULES = SETTINGS.rules;
export const FIRST_OPPONENT = SETTINGS.opponent;
export const STRONGEST = [EXPERT];

// A file server knows no other path than the page's own, and some don't know that of its folder.
export const HOME = location.origin + location.pathname;
export const tableLink = (table, round) => `?${new URLSearchParams(round ? { table, round } : { table })}`;
export const addressed = () => Object.fromEntries(new URLSearchParams(location.search));

export function recordLink(table, round) {
  const game = lobby.store.load(table, round);
  const href = game && `data:text/plain;charset=utf-8,${encodeURIComponent(lobby.record(game))}`;
  return { href, download: `thirteen-${table}-${round}.txt` };
}

export const request = (path, body) => lobby.answer(path, body);

export const tokensInBatches = () => [{}]; // all of a site's games are this browser's
export const howLongGamesAreKept = () => `This browser keeps the latest ${GAMES_KEPT}, with their records.`;

export async function openTable(options, details) {
  const { table } = await request("/tables", { name: recall("name", ""), ...options });
  if (details) keepSeat(table, details);
  return table;
}

/** Without loading the page anew, which would lose a game that the browser has refused to store. */
export function goToTable(table) {
  history.pushState(null, "", tableLink(table));
  dispatchEvent(new CustomEvent("table-opened", { detail: table }));
}

addEventListener("popstate", () => location.reload());
