// What this browser keeps between visits: the player's name and choices, seats and scores.

import { storage } from "./storage.js";

const PREFIX = "1."; // the format
const MISSING_MS = 90 * 24 * 3600 * 1000; // for which a seat is kept though the server has no such table
const SECRET_BYTES = 24;

export function recall(key, otherwise) {
  try {
    return JSON.parse(storage.get(PREFIX + key)) ?? otherwise;
  } catch {
    return otherwise;
  }
}

export function remember(key, value) {
  storage.set(PREFIX + key, JSON.stringify(value));
}

/** By table: the token, where its holder sat, the guide's step, and for a photograph the picture. */
export const mySeats = () => recall("seats", {});

export function keepSeat(table, details) {
  const seats = mySeats();
  remember("seats", { ...seats, [table]: { ...seats[table], ...details } });
}

/** Keep the seat that a state gives this browser, which the server forgets if its player leaves. */
export function rememberSeating({ table, round, seats, you }) {
  const sat = you !== null && { round, seat: you, name: seats[you].name };
  if (sat && JSON.stringify(sat) !== JSON.stringify(mySeats()[table]?.sat)) keepSeat(table, { sat });
}

/** The seat that this browser has left in the game of this state, or null. */
export function formerSeat({ table, round, seats }) {
  const { sat } = mySeats()[table] ?? {};
  return sat?.round === round && seats[sat.seat]?.left && seats[sat.seat].name === sat.name ? sat.seat : null;
}

/** Not at once, since the server may have been started on another store, or this one be restored. */
export function forgetSeats(gone) {
  const seats = mySeats();
  const before = JSON.stringify(seats);
  for (const [table, seat] of Object.entries(seats)) {
    seat.missingSince = gone.includes(table) ? seat.missingSince ?? Date.now() : undefined;
    if (Date.now() - seat.missingSince > MISSING_MS) delete seats[table];
  }
  if (JSON.stringify(seats) !== before) remember("seats", seats);
}

/** Calls `listener` when another tab has taken a seat at the table. */
export function onJoinedElsewhere(table, listener) {
  const joined = (seats) => JSON.parse(seats)?.[table]?.joined;
  storage.watch(`${PREFIX}seats`, ({ oldValue, newValue }) => {
    if (joined(newValue) !== joined(oldValue)) listener();
  });
}

/** This browser's token for a table. It is kept before it is used, so a lost answer loses no seat. */
export function tokenFor(table) {
  const token = mySeats()[table]?.token ?? `${recall("secret")}${table}`;
  keepSeat(table, { token });
  return token;
}

/** Made as a free seat is shown, so that two tabs that join at the same moment agree on it. */
export function ensureSecret() {
  const bytes = crypto.getRandomValues(new Uint8Array(SECRET_BYTES));
  if (!recall("secret")) remember("secret", [...bytes].map((byte) => byte.toString(16).padStart(2, "0")).join(""));
}

/** Finished games of patience, newest first. */
export const scoreSheet = () => recall("sheet", []);

export const sheetLacks = (id, sheet = scoreSheet()) => !sheet.some((line) => line.id === id);

export function writeScore(line) {
  if (sheetLacks(line.id)) remember("sheet", [line, ...scoreSheet()].sort((one, other) => other.when - one.when));
}
