// Cards on the move. None of it happens for a player who has asked for less motion.

const FLIGHT = { duration: 340, easing: "cubic-bezier(.25, .7, .3, 1)", fill: "backwards" };

const still = () => matchMedia("(prefers-reduced-motion: reduce)").matches || document.hidden;

export const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/** Bring an element to where it now lies from a rectangle of the screen. */
export function flyIn(element, from, delay = 0) {
  const to = element.getBoundingClientRect();
  if (still() || Math.hypot(from.x - to.x, from.y - to.y) < 3) return;
  // In flight it would catch the next click on the pile that it leaves.
  const flying = { zIndex: 20, pointerEvents: "none" };
  const frames = [{ transform: shift(to, from), ...flying }, { transform: "none", ...flying }];
  element.animate(frames, { ...FLIGHT, delay });
}

/** Send a copy of a card off to a pile, turning it face down on the way. */
export function flyOut(card, pile, delay = 0) {
  if (still()) return;
  const from = card.getBoundingClientRect();
  const ghost = card.cloneNode(true);
  ghost.classList.add("ghost");
  Object.assign(ghost.style, { left: `${from.x}px`, top: `${from.y}px`, width: `${from.width}px` });
  document.body.append(ghost);
  const transform = shift(from, pile.getBoundingClientRect());
  const frames = [{}, { opacity: 1, offset: 0.8 }, { transform, opacity: 0 }];
  ghost.animate(frames, { ...FLIGHT, duration: 460, delay }).onfinish = () => ghost.remove();
}

const shift = (from, to) =>
  `translate(${to.x - from.x}px, ${to.y - from.y}px) scale(${to.width / from.width})`;

/** Make a change, and slide each `[data-card]` from where it was, or else from `source`. */
export function sliding(root, change, source) {
  const cards = () => [...root.querySelectorAll("[data-card]")];
  const before = new Map(cards().map((card) => [card.dataset.card, card.getBoundingClientRect()]));
  for (const card of cards()) {
    card.style.removeProperty("translate");
    card.getAnimations().forEach((animation) => animation.cancel());
  }
  change();
  const origin = root.querySelector(source)?.getBoundingClientRect();
  let dealt = 0;
  for (const card of cards()) {
    if (before.has(card.dataset.card)) flyIn(card, before.get(card.dataset.card));
    else if (origin && !card.matches(".beneath")) flyIn(card, origin, 25 * dealt++);
  }
}
