// A form's choice between a game's original rules, those that the game recommends, and a site's own.

import { byId, h, patch } from "../dom.js";
import { houseRules, sentence } from "../words.js";

const RECOMMENDED = JSON.parse(byId("recommended-rules").textContent);

const valueKey = (field) => (field.type === "checkbox" ? "checked" : "value");

export function setFields({ elements: fields }, values) {
  for (const [name, value] of Object.entries(values)) fields[name][valueKey(fields[name])] = value;
}

/** `original` has a value for each field that a preset sets. With other values, none is chosen. */
export function offerPresets(form, original, house = {}) {
  const fields = form.elements;
  const fits = ({ game, sizes }) =>
    game === (fields.game?.value ?? "thirteen") && Object.entries(sizes).every(([name, size]) => Number(fields[name].value) === size);
  const rulesOf = (preset) => ({ ...original, ...{ House: house, Recommended: RECOMMENDED.find(fits).rules }[preset] });
  const holds = ([name, value]) => String(fields[name][valueKey(fields[name])]) === String(value);

  const presets = [...(Object.keys(house).length ? ["House"] : []), "Original", "Recommended"];
  const radios = presets.map((value) => h("input", { type: "radio", name: "preset", value }));
  const note = h("small.muted");
  form.querySelector(".presets").append(
    h(".choice", { role: "radiogroup", "aria-label": "Rules" }, radios.map((radio) => h("label", radio, radio.value))),
    note,
  );

  function show() {
    const fitting = presets.filter((preset) => Object.entries(rulesOf(preset)).every(holds));
    const chosen = fitting.includes(fields.preset.value) ? fields.preset.value : fitting[0]; // two may be alike
    for (const radio of radios) radio.checked = radio.value === chosen;
    const { rules, sizes } = RECOMMENDED.find(fits);
    patch(note, sentence(`recommended: ${houseRules({ house_rules: rules, rules: sizes }).join(", ")}`));
  }

  form.addEventListener("input", ({ target }) => {
    // A chosen preset follows the seats and the decks, and gives way to a rule that is set by hand.
    if (fields.preset.value && !(target.name in original)) setFields(form, rulesOf(fields.preset.value));
    show();
  });
  show();
}
