// The front page's ways to start a game.

import { byId, h, patch } from "../dom.js";
import { recall, remember } from "../memory.js";
import { toast } from "../notices.js";
import { openTable } from "../server.js";
import { sentence } from "../words.js";

const BEYOND_THE_LADDER = ["expert", "champion"];
const NEWCOMERS_LEVEL = "level:3";
const GENTLE = "level:1";
const GUIDED = { guide: 0 };

let opponents = [];

export function wireForms() {
  const name = () => recall("name", "") || "Player";
  onSubmit(byId("quick"), (fields) => {
    remember("opponent", fields.get("opponent"));
    return { name: name(), seats: ["person", fields.get("opponent")] };
  });
  onSubmit(byId("solo"), () => ({ name: name() }));
  onSubmit(byId("learn-thirteen"), () => ({ name: name(), seats: ["person", GENTLE] }), { details: GUIDED });
  onSubmit(byId("learn-patience"), () => ({ game: "patience", winnable: true }), { details: GUIDED });
  wirePatience(byId("patience"));
  wireNewTable(byId("new-table").querySelector("form"));
  showChoices();
}

export function offerOpponents(listed) {
  opponents = listed;
  showChoices();
}

function onSubmit(form, wanted, { details, onRefusal = toast } = {}) {
  form.onsubmit = async (event) => {
    event.preventDefault();
    const button = event.submitter ?? form;
    button.ariaBusy = "true";
    try {
      await openTable(wanted(new FormData(form)), details);
    } catch (error) {
      button.ariaBusy = null;
      onRefusal(error.message);
    }
  };
}

const numberIn = (fields, name) => (fields.get(name) ? Number(fields.get(name)) : null);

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
  const complain = (problem) => patch(form.querySelector(".problem"), sentence(problem));
  form.elements.name.value = recall("name", "");
  form.onchange = showChoices;
  form.oninput = () => complain("");
  // The browser can't point at a field that is folded away, and would say nothing at all.
  form.addEventListener("invalid", ({ target }) => {
    target.closest("details")?.setAttribute("open", "");
    complain(`${target.labels[0].firstChild.data}: ${target.validationMessage}`);
  }, true);
  const wanted = (fields) => {
    remember("name", fields.get("name"));
    return {
      name: fields.get("name"),
      seats: fields.getAll("seat"),
      face_points: fields.get("face_points"),
      listed: fields.has("listed"),
      open_discards: fields.has("open_discards"),
      ...Object.fromEntries(["decks", "pair_limit", "clock", "pace"].map((name) => [name, numberIn(fields, name)])),
    };
  };
  onSubmit(form, wanted, { onRefusal: complain });
}

/** Whatever comes or goes in the lists, each keeps what was chosen in it. */
function showChoices() {
  const { players, decks } = byId("new-table").querySelector("form").elements;
  const rules = { players: Number(players.value), decks: Number(decks.value) };
  const selects = () => [...byId("seat-choices").querySelectorAll("select")];
  const chosen = Array.from({ length: rules.players }, (_, seat) => selects()[seat]?.value ?? "person");
  patch(byId("seat-choices"), chosen.map((choice, seat) => {
    const person = h("option", { value: "person" }, chosen.slice(0, seat).includes("person") ? "A friend" : "You");
    return h("label.field", `Seat ${seat + 1}`, h("select", { name: "seat" }, person, options(rules, choice)));
  }));
  selects().forEach((select, seat) => choose(select, chosen[seat]));

  const { opponent } = byId("quick").elements;
  const choice = opponent.value || recall("opponent", NEWCOMERS_LEVEL);
  patch(opponent, options({ players: 2, decks: 1 }, choice));
  choose(opponent, choice);
}

/** Setting the value that it has would disturb a list that is open. */
function choose(select, value) {
  if (select.value !== value) select.value = value;
}

/** The opponents that can play 13 under these rules, and the chosen one even if it can't. */
function options(rules, chosen) {
  const plays = (file) =>
    file.game === "thirteen" &&
    Object.entries(rules).every(([rule, value]) => file.rules[rule]?.includes(value) ?? true);
  const numbered = ({ name }) => name.startsWith("level:");
  const names = (wanted) => opponents.filter(wanted).map(({ name }) => name);
  const groups = {
    "Levels, weakest first": names(numbered),
    Strongest: BEYOND_THE_LADDER,
    "Trained here": names(plays),
    Others: names((entry) => !entry.game && !numbered(entry) && !BEYOND_THE_LADDER.includes(entry.name)),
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
