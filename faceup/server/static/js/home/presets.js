// A form's choice between a game's original rules and those that the game recommends.

import { byId, h, patch } from "../dom.js";
import { houseRules, sentence } from "../words.js";

const RECOMMENDED = JSON.parse(byId("recommended-rules").textContent);

const valueKey = (field) => (field.type === "checkbox" ? "checked" : "value");

/** `original` has a value for each field that a preset sets. With other values, neither is chosen. */
export function offerPresets(form, original) {
  const fields = form.elements;
  const fits = ({ game, sizes }) =>
    game === (fields.game?.value ?? "thirteen") && Object.entries(sizes).every(([name, size]) => Number(fields[name].value) === size);
  const rulesOf = (preset) => ({ ...original, ...(preset === "Recommended" && RECOMMENDED.find(fits).rules) });
  const holds = ([name, value]) => String(fields[name][valueKey(fields[name])]) === String(value);

  const radios = ["Original", "Recommended"].map((value) => h("input", { type: "radio", name: "preset", value }));
  const note = h("small.muted");
  form.querySelector(".presets").append(
    h(".choice", { role: "radiogroup", "aria-label": "Rules" }, radios.map((radio) => h("label", radio, radio.value))),
    note,
  );

  function show() {
    for (const radio of radios) radio.checked = Object.entries(rulesOf(radio.value)).every(holds);
    const { rules, sizes } = RECOMMENDED.find(fits);
    patch(note, sentence(`recommended: ${houseRules({ house_rules: rules, rules: sizes }).join(", ")}`));
  }

  form.addEventListener("input", ({ target }) => {
    // A chosen preset follows the seats and the decks, and gives way to a rule that is set by hand.
    if (fields.preset.value && !(target.name in original)) {
      for (const [name, value] of Object.entries(rulesOf(fields.preset.value))) fields[name][valueKey(fields[name])] = value;
    }
    show();
  });
  show();
}
