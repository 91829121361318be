// The front page's ways to start a game.

import { byId, h, patch } from "../dom.js";
import { recall, remember } from "../memory.js";
import { toast } from "../notices.js";
import { FIRST_OPPONENT, ONE_SCREEN, OWN_RULES, STRONGEST, goToTable, openTable, request } from "../server.js";
import { sentence } from "../words.js";
import { USUAL_HOUSE_RULES, houseRuleFields, houseRulesIn, rangeOf } from "./house-rules.js";
import { offerPresets, setFields } from "./presets.js";

const GENTLE = "level:1";
const FRIEND = ONE_SCREEN ? "A friend here" : "A friend";
export const GUIDED = { guide: 0 };

const { players: OWN_PLAYERS, decks: OWN_DECKS, ...OWN_HOUSE_RULES } = OWN_RULES;
const QUICK_RULES = { ...OWN_RULES, players: Math.max(2, OWN_PLAYERS) };

const offered = { quick: [], table: [] }; // the server's list, for the rules of each form

const tableForm = () => byId("new-table").querySelector("form");

export function wireForms() {
  const against = (agents) => ({ name: recall("name", "") || "Player", seats: ["person", ...agents], decks: OWN_DECKS, ...OWN_HOUSE_RULES });
  onSubmit(byId("quick"), (fields) => {
    remember("opponent", fields.get("opponent"));
    return against(Array(QUICK_RULES.players - 1).fill(fields.get("opponent")));
  });
  onSubmit(byId("solo"), () => against([]));
  onSubmit(byId("learn-thirteen"), () => against([GENTLE]), { details: GUIDED });
  wireNewTable(tableForm());
}

export async function offerOpponents() {
  [offered.quick] = await Promise.all([opponentsFor(JSON.stringify(QUICK_RULES)), offerForTheTable()]);
  showChoices();
}

const opponentsFor = (rules) => request(`/opponents?${new URLSearchParams({ rules })}`);

async function offerForTheTable() {
  const form = tableForm();
  const { players, decks } = form.elements;
  const rules = () => JSON.stringify({ players: Number(players.value), decks: Number(decks.value), ...houseRulesIn(form) });
  if (form.matches(":invalid")) return;
  const askedRules = rules();
  const listed = await opponentsFor(askedRules);
  if (askedRules === rules()) offered.table = listed;
}

/** `optionsIn` makes a new table's options of the form's fields. */
export function onSubmit(form, optionsIn, { details, onRefusal = toast } = {}) {
  form.onsubmit = async (event) => {
    event.preventDefault();
    const button = event.submitter ?? form;
    button.ariaBusy = "true";
    try {
      goToTable(await openTable(optionsIn(new FormData(form)), details));
    } catch (error) {
      button.ariaBusy = null;
      onRefusal(error.message);
    }
  };
}

export const numberIn = (fields, name) => (fields.get(name) ? Number(fields.get(name)) : null);

function wireNewTable(form) {
  const complain = (problem) => patch(form.querySelector(".problem"), sentence(problem));
  form.elements.name.value = recall("name", "");
  patch(byId("house-rules"), houseRuleFields());
  setFields(form, OWN_RULES);
  restoreChoices(form);
  offerPresets(form, USUAL_HOUSE_RULES, OWN_HOUSE_RULES);
  form.onchange = () => {
    showChoices();
    keepChoices(form);
    offerForTheTable().then(() => showChoices(), () => {}); // the next refresh tries again, and says so if it fails
  };
  form.oninput = () => complain("");
  // The browser can't point at a field that is folded away, and would say nothing at all.
  form.addEventListener("invalid", () => {
    const { labels: [label], min, max } = form.querySelector("input:invalid");
    label.closest("details")?.setAttribute("open", "");
    complain(`${label.firstChild.data}: expected a whole number from ${rangeOf({ low: min, high: max })}`);
  }, true);
  const optionsIn = (fields) => {
    remember("name", fields.get("name"));
    if (fields.has("friend")) remember("friends", fields.getAll("friend"));
    return {
      name: fields.get("name"),
      ...(fields.has("friend") && { friends: fields.getAll("friend") }),
      seats: fields.getAll("seat"),
      ...houseRulesIn(form),
      listed: fields.has("listed"),
      open_discards: fields.has("open_discards"),
      ...Object.fromEntries(["decks", "clock", "pace"].map((name) => [name, numberIn(fields, name)])),
    };
  };
  onSubmit(form, optionsIn, { onRefusal: complain });
}

/** For the Back button. The browser would restore only the fields that no script has made. */
function keepChoices(form) {
  const fields = new FormData(form);
  history.replaceState({ fields: Object.fromEntries(fields), seats: fields.getAll("seat") }, "");
}

function restoreChoices(form) {
  const { fields, seats } = history.state ?? {};
  for (const field of fields ? form.querySelectorAll("[name]") : []) {
    if (field.type === "checkbox") field.checked = field.name in fields;
    else field.value = fields[field.name] ?? field.value;
  }
  showChoices(seats);
}

/** Whatever comes or goes in the lists, each keeps what was chosen in it. */
function showChoices(seats = new FormData(tableForm()).getAll("seat")) {
  const players = Number(tableForm().elements.players.value);
  const chosen = Array.from({ length: players }, (_, seat) => seats[seat] ?? "person");
  patch(byId("seat-choices"), chosen.map((choice, seat) => {
    const peopleBefore = chosen.slice(0, seat).filter((other) => other === "person").length;
    const person = h("option", { value: "person" }, peopleBefore ? FRIEND : "You");
    return h(".seat-choice",
      h("label.field", `Seat ${seat + 1}`, h("select", { name: "seat" }, person, options(offered.table, choice))),
      ONE_SCREEN && choice === "person" && peopleBefore > 0 && friendsName(seat, peopleBefore - 1),
    );
  }));
  byId("seat-choices").querySelectorAll("select").forEach((select, seat) => choose(select, chosen[seat]));

  const { opponent } = byId("quick").elements;
  const choice = opponent.value || recall("opponent", FIRST_OPPONENT);
  patch(opponent, options(offered.quick, choice));
  choose(opponent, choice);
}

/** One who shares this screen has no browser of their own to give their name. */
function friendsName(seat, friend) {
  const value = recall("friends", [])[friend];
  return h("input", { name: "friend", maxlength: 24, value, placeholder: "Their name", "aria-label": `Name in seat ${seat + 1}` });
}

/** Setting the value that it has would disturb a list that is open. */
function choose(select, value) {
  if (select.value !== value) select.value = value;
}

/** The opponents that can play, and the chosen one even if it can't. */
function options(opponents, chosen) {
  const numbered = ({ name }) => name.startsWith("level:");
  const names = (test) => opponents.filter(test).map(({ name }) => name);
  const groups = {
    "Levels, weakest first": names(numbered),
    Strongest: STRONGEST,
    "Trained here": names(({ plays }) => plays),
    Others: names((entry) => !entry.game && !numbered(entry) && !STRONGEST.includes(entry.name)),
  };
  const missing = chosen !== "person" && !Object.values(groups).flat().includes(chosen);
  const note = opponents.length === 0 ? "" : names(({ name }) => name === chosen).length ? " (not for these rules)" : " (gone)";
  return [
    Object.entries(groups).map(([label, members]) =>
      h("optgroup", { label, hidden: members.length === 0 }, members.map((name) => h("option", { value: name }, name))),
    ),
    missing && h("option", { value: chosen }, chosen + note),
  ];
}
