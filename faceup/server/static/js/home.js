// The front page: starting a game, the lobby, and the games that this browser has a seat at.

import { cardFace } from "./cards.js";
import { byId, h, patch } from "./dom.js";
import { forgetSeat, keepSeat, mySeats, recall, remember, scoreSheet } from "./memory.js";
import { toast } from "./notices.js";
import { sheetTable } from "./patience/sheet.js";
import { request } from "./server.js";
import { count, day, gameName, sentence } from "./words.js";

const REFRESH_MS = 3000;
const LEVELS = ["easy", "medium", "expert", "champion"];
const PHASES = { waiting: "waiting for players", playing: "in play", photographed: "photograph" };

let opponents = [];

export function showHome() {
  byId("home").hidden = false;
  patch(byId("fan"), ["Kc", "*", "Qd", "10s", "3h"].map(cardFace));
  wireQuickGame(byId("quick"));
  wireNewTable(byId("new-table").querySelector("form"));
  wirePatience(byId("patience"));
  byId("sheet").hidden = scoreSheet().length === 0;
  patch(byId("sheet"), h("h2", "Score sheet"), sheetTable(10));
  showMyGames();
  refresh();
  setInterval(() => document.hidden || refresh(), REFRESH_MS);
}

// ---- Starting a game

function onSubmit(form, wanted, onRefusal = toast) {
  form.onsubmit = async (event) => {
    event.preventDefault();
    if (form.ariaBusy) return;
    form.ariaBusy = "true";
    try {
      const fields = new FormData(form);
      const { table, token } = await request("/tables", { name: recall("name", ""), ...wanted(fields) });
      if (token) keepSeat(table, { token });
      location.assign(`/t/${table}`);
    } catch (error) {
      form.ariaBusy = null;
      onRefusal(error.message);
    }
  };
}

const numberIn = (fields, name) => (fields.get(name) ? Number(fields.get(name)) : null);

function wireQuickGame(form) {
  onSubmit(form, (fields) => {
    remember("opponent", fields.get("opponent"));
    return { name: recall("name", "") || "Player", seats: ["person", fields.get("opponent")] };
  });
}

function wirePatience(form) {
  const usual = recall("patience", {});
  form.elements.game.value = usual.game ?? "patience";
  for (const name of ["hard", "clock", "winnable"]) form.elements[name].checked = !!usual[name];
  onSubmit(form, (fields) => {
    const wanted = {
      game: fields.get("game"),
      hard: fields.has("hard"),
      clock: numberIn(fields, "clock"),
      winnable: fields.has("winnable"),
    };
    remember("patience", wanted);
    return wanted;
  });
}

function wireNewTable(form) {
  form.elements.name.value = recall("name", "");
  form.onchange = showChoices;
  const wanted = (fields) => {
    remember("name", fields.get("name"));
    return {
      name: fields.get("name"),
      seats: fields.getAll("seat"),
      face_points: fields.get("face_points"),
      listed: fields.has("listed"),
      ...Object.fromEntries(["decks", "pair_limit", "clock", "pace"].map((name) => [name, numberIn(fields, name)])),
    };
  };
  onSubmit(form, wanted, (problem) => patch(form.querySelector(".problem"), sentence(problem)));
}

function showChoices() {
  const { players, decks } = byId("new-table").querySelector("form").elements;
  const rules = { players: Number(players.value), decks: Number(decks.value) };
  const chosen = [...byId("seat-choices").querySelectorAll("select")].map(({ value }) => value);
  const seats = Array.from({ length: rules.players }, (_, seat) => {
    const yours = chosen.slice(0, seat).every((choice) => choice !== "person") && seat <= chosen.length;
    const person = h("option", { value: "person" }, yours ? "You" : "A friend");
    return h("label.field", `Seat ${seat + 1}`, h("select", { name: "seat" }, person, options(rules)));
  });
  patch(byId("seat-choices"), seats);
  patch(byId("quick").elements.opponent, options({ players: 2, decks: 1 }, recall("opponent", "medium")));
}

/** The opponents that can play 13 under these rules. */
function options(rules, usual) {
  const plays = (file) =>
    file.game === "thirteen" &&
    Object.entries(rules).every(([rule, value]) => file.rules[rule]?.includes(value) ?? true);
  const names = (wanted) => opponents.filter(wanted).map(({ name }) => name);
  const groups = {
    Levels: LEVELS,
    "Trained here": names(plays),
    Baselines: names(({ name, game }) => !game && !LEVELS.includes(name)),
  };
  const option = (name) => h("option", { value: name, selected: name === usual }, name);
  return Object.entries(groups).map(([label, members]) =>
    h("optgroup", { label, hidden: members.length === 0 }, members.map(option)),
  );
}

// ---- Tables

async function refresh() {
  try {
    const [tables, listed] = await Promise.all([request("/tables"), request("/opponents")]);
    opponents = listed;
    const others = tables.filter(({ table }) => !mySeats()[table]);
    const nobody = h("p.muted", "No table is open just now. Open one, and send a friend its link.");
    patch(byId("lobby"), others.length ? h("ul.tables", others.map(lobbyLine)) : nobody);
  } catch (error) {
    patch(byId("lobby"), h("p.muted", `${sentence(error.message)}.`));
  }
  showChoices();
}

function lobbyLine(table) {
  const free = table.seats.filter(({ name }) => name === null).length;
  return free ? line(table, `${count(free, "seat")} free`, "Join") : line(table, "in play", "Watch");
}

function line(table, status, action, picture) {
  const names = table.seats.filter(({ name }) => name).map(({ name }) => h("bdi", name));
  const title = table.game === "thirteen" ? names.map((name, n) => [n > 0 && ", ", name]) : gameName(table);
  const detail = table.game === "thirteen" ? `${gameName(table)} · ${status}` : status;
  return h("li",
    picture,
    h(".grow", { id: `about-${table.table}` }, h("b", title), h("small", detail)),
    h("a.button", { href: `/t/${table.table}`, "aria-describedby": `about-${table.table}` }, action),
  );
}

async function showMyGames() {
  const lines = await Promise.all(Object.entries(mySeats()).reverse().map(myLine));
  byId("mine").hidden = !lines.some(Boolean);
  patch(byId("mine"), h("h2", "Your games"), h("ul.tables", lines));
}

async function myLine([id, { photograph }]) {
  try {
    const table = await request(`/tables/${id}`);
    if (table.phase !== "photographed" || !photograph) {
      return table.phase !== "over" && line(table, PHASES[table.phase], "Resume");
    }
    const columns = photograph.columns.map((column) => h("span", column.map(cardFace)));
    const picture = h(".snapshot", { "aria-hidden": true }, columns);
    return line(table, `${day(photograph.taken)} · worth ${photograph.score}`, "Open", picture);
  } catch (error) {
    if (error.code === "not_found") forgetSeat(id);
    return null;
  }
}
