// The rules of 13 as the server declares them, and the help that explains those in force.

import { byId, patch } from "../dom.js";
import { OWN_RULES } from "../server.js";
import { figure } from "../words.js";

export const DECLARED = JSON.parse(byId("declared-rules").textContent);

export const pointsDecide = ({ winner, players }) => winner === "points" && players > 1;
export const hasHeadStart = ({ head_start: points, players }) => points > 0 && players > 1;

/** On the front page. */
export function explainUsualRules() {
  const usual = Object.fromEntries(Object.entries(DECLARED).map(([name, rule]) => [name, rule.default]));
  const facts = { ...usual, ...OWN_RULES, has_head_start: OWN_RULES.head_start > 0, at: "home" };
  explain(facts);
  fillIn(byId("home"), facts);
}

export function explainRules(rules) {
  const rescues = rules.decks > 1 && rules.rescue_reshuffles ? 2 : 1;
  explain({ ...rules, winner: pointsDecide(rules) ? "points" : "last", rescues, has_head_start: hasHeadStart(rules), at: "table" });
}

function explain(facts) {
  const help = byId("help-thirteen");
  const text = help.querySelector("template").content.cloneNode(true);
  fillIn(text, facts);
  help.querySelector(".columns").replaceChildren(text);
}

function fillIn(text, facts) {
  for (const part of text.querySelectorAll("[data-if]")) {
    const [fact, value] = part.dataset.if.split("=");
    if (String(facts[fact]) !== value) part.remove();
  }
  for (const blank of text.querySelectorAll("[data-rule]")) patch(blank, figure(facts[blank.dataset.rule]));
}
