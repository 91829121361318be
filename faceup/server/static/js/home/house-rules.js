// The form's controls for 13's house rules, one for each that the server declares.

import { h } from "../dom.js";
import { DECLARED } from "../thirteen/rules.js";
import { figure, sentence } from "../words.js";

const HOUSE_RULES = Object.entries(DECLARED).filter(([, { size, variant }]) => variant && !size);

export const USUAL_HOUSE_RULES = Object.fromEntries(HOUSE_RULES.map(([name, rule]) => [name, rule.default ?? ""]));

export const rangeOf = ({ low, high }) => `${figure(low)} to ${figure(high)}`;

export function houseRuleFields() {
  const groups = new Set(HOUSE_RULES.map(([, { group }]) => group));
  return [...groups].map((group) =>
    h("fieldset", { class: { pair: group } },
      group && h("legend", group),
      HOUSE_RULES.filter(([, rule]) => rule.group === group).map(([name, rule]) => field(name, rule)),
    ));
}

function field(name, rule) {
  const label = sentence(rule.help.replaceAll("`", ""));
  if (typeof rule.default === "boolean") return h("label.check", h("input", { type: "checkbox", name, checked: rule.default }), label);
  if (rule.choices.length) {
    const options = rule.choices.map((choice) => h("option", { value: choice, selected: choice === rule.default }, sentence(choice)));
    return h("label.field", label, h("select", { name }, options));
  }
  const usual = { value: rule.default, placeholder: rule.default ?? "As usual" };
  return h("label.field", label, h("input", { type: "number", name, min: rule.low, max: rule.high, ...usual }), h("small", rangeOf(rule)));
}

/** A number that is left empty is left out, so that it is the usual. */
export function houseRulesIn(form) {
  const valueOf = ({ type, checked, value }) => (type === "checkbox" ? checked : type === "number" && value ? Number(value) : value);
  const values = HOUSE_RULES.map(([name]) => [name, valueOf(form.elements[name])]);
  return Object.fromEntries(values.filter(([, value]) => value !== ""));
}
