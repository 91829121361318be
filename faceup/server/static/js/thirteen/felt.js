// The table and its two piles.

import { cardBack, cardFace } from "../cards.js";
import { h } from "../dom.js";
import { flyIn, flyOut } from "../motion.js";
import { cardName, count } from "../words.js";

const STAGGER_MS = 45;

const columnsFor = (places) => Math.ceil(Math.sqrt(places));

/** Tell the style sheets the table's shape, from which they size its cards. */
export function setShape(root, places) {
  root.style.setProperty("--columns", columnsFor(places));
  root.style.setProperty("--rows", Math.ceil(places / columnsFor(places)));
}

/** `marks` lists, by a class name, the places that bear it. Without `onPick` it is a picture. */
export function grid(places, marks = {}, onPick = null) {
  // The table is one stop for Tab, and the arrows move within it.
  const stop = Math.max(0, [...document.querySelectorAll(".place")].indexOf(document.activeElement));
  const columns = columnsFor(places.length);
  const cells = places.map((place, number) => {
    const flags = Object.fromEntries(
      Object.entries(marks).map(([mark, marked]) => [mark, marked.includes(number)]),
    );
    const where = `row ${Math.floor(number / columns) + 1}, column ${(number % columns) + 1}`;
    const label = `${place?.card ? cardName(place.card) : spaceName(place)}, ${where}`;
    const content = !place ? cardBack() : place.card ? cardFace(place.card) : space(place);
    if (!onPick) return h(".place", { class: flags, role: "img", "aria-label": label }, content);
    const state = { "aria-pressed": !!flags.picked, "aria-disabled": !place.counts, tabindex: number === stop ? 0 : -1 };
    const onclick = () => onPick(number);
    return h("button.place", { class: flags, "aria-label": label, onclick, ...state }, content);
  });
  return h(".grid", { role: "group", "aria-label": "The table", "data-arrows": "" }, cells);
}

function spaceName(place) {
  if (!place) return "face-down card";
  if (place.due_in === null) return "empty space";
  return place.due_in ? `empty space, overdue in ${count(place.due_in, "turn")}` : "overdue space";
}

function space({ due_in: turns }) {
  const text = turns === 0 ? "overdue" : turns && ["overdue in", h("b", turns), turns === 1 ? "turn" : "turns"];
  return h("span.space", { class: { overdue: turns === 0, soon: turns === 1 } }, text);
}

export function piles({ deck, discards }, beneath) {
  const pile = (name, cards) =>
    h(`.pile.${name}`, { role: "img", "aria-label": `${name}: ${count(cards, "card")}, face down` },
      cards ? cardBack() : h("span.space"),
      h("b", cards),
      h("small", name),
    );
  return h(".piles", pile("deck", deck), pile("discards", discards), beneath);
}

/** Make a change, with the cards that leave flying to the discards and new ones from the deck. */
export function dealing(root, before, after, source, change) {
  const changed = after.flatMap(({ card }, place) => (card === before?.[place].card ? [] : [place]));
  const cardsAt = () =>
    changed.map((place) => root.querySelectorAll(".place")[place].querySelector(".card")).filter(Boolean);
  const pile = (name) => root.querySelector(`.${name} > :first-child`);
  if (before) cardsAt().forEach((card, n) => flyOut(card, pile("discards"), n * STAGGER_MS));
  change();
  cardsAt().forEach((card, n) => flyIn(card, pile(source).getBoundingClientRect(), n * STAGGER_MS));
}
