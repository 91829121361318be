// The keyboard: arrows among the cards, and a letter for each button that names one.

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const SIDEWAYS_COST = 3;

/**
 * A key presses the button that has it in `aria-keyshortcuts`. A `data-menu` key moves the focus
 * into a group, where `data-choice` keys press.
 */
export function listenForKeys(onEscape) {
  document.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (document.querySelector("dialog[open]") || event.target.matches("input, select")) return;
    if (event.key === "Escape") return onEscape();
    const find = (attribute, within = document) => within?.querySelector(`[${attribute}="${CSS.escape(event.key)}" i]`);
    const button = find("data-choice", event.target.closest("[data-menu]")) ?? find("aria-keyshortcuts");
    const menu = find("data-menu");
    if (button) {
      button.click();
    } else if (menu) {
      (menu.querySelector("[aria-disabled=false]") ?? menu.querySelector("button")).focus();
    } else if (!ARROWS[event.key] || !moveFocus(event.target, ARROWS[event.key])) {
      return;
    }
    event.preventDefault();
  });
}

function moveFocus(from, [dx, dy]) {
  const cards = [...document.querySelectorAll("[data-arrows] button")];
  if (!cards.includes(from)) {
    cards[0]?.focus();
    return cards.length > 0;
  }
  const here = from.getBoundingClientRect();
  const distance = (card) => {
    const { x, y } = card.getBoundingClientRect();
    const ahead = (x - here.x) * dx + (y - here.y) * dy;
    const aside = Math.abs((x - here.x) * dy + (y - here.y) * dx);
    return ahead > 10 ? ahead + SIDEWAYS_COST * aside : Infinity;
  };
  const [nearest] = cards.sort((one, other) => distance(one) - distance(other));
  if (distance(nearest) === Infinity) return true;
  if (from.hasAttribute("tabindex")) [from.tabIndex, nearest.tabIndex] = [-1, 0];
  nearest.focus();
  return true;
}
