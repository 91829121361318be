// The cards of a patience: pool, waste, foundations and columns.

import { cardBack, cardChip, cardFace, suitMark } from "../cards.js";
import { h } from "../dom.js";
import { SUITS, cardName, count, suitOf } from "../words.js";

const COLUMNS = 7;

/** Where a legal move may put its card. */
export const pilesOf = ({ to, columns }) => [to, ...columns].map(String);

/**
 * `hand` has the `held` card, the `advised` move, and what a click does:
 * `onCard(card, pile)`, `onPile(pile)` and `onPool()`.
 * A pile is a column's number, `up`, `out` or `waste`.
 */
export function tableau({ board }, hand) {
  const targets = board.moves.filter(({ card }) => card === hand.held).flatMap(pilesOf);
  const advised = board.moves.find(({ move }) => move === hand.advised);

  const card = (name, pile, where, beneath = false) => {
    const movable = board.moves.some((move) => move.card === name);
    const flags = { movable, beneath, held: name === hand.held, advised: name === advised?.card };
    if (beneath) return h("span.lying", { class: flags, "data-card": name }, cardFace(name));
    return h("button.lying", {
      class: flags,
      "data-card": name,
      "aria-label": `${cardName(name)}, ${where}${movable ? ", can move" : ""}`,
      "aria-pressed": flags.held,
      onclick: pile === "waste" ? null : () => hand.onCard(name, pile),
    }, cardFace(name));
  };
  const slot = (pile, label, ...content) =>
    h("button.space", { "aria-label": label, onclick: () => hand.onPile(pile) }, content);
  const stack = (pile, label, cards, empty, suit) => {
    const fits = (name) => !suit || suitOf(name) === suit;
    const flags = {
      target: targets.includes(pile) && fits(hand.held),
      advised: advised?.to === pile && fits(advised.card),
    };
    // The card beneath is there to be seen while the top one is on its way.
    const shown = cards.slice(-2).map((name) => card(name, pile, label, name !== cards.at(-1)));
    // The waste takes its top card's clicks, even while that is in flight.
    const onclick = pile === "waste" && cards.length ? () => hand.onCard(cards.at(-1), pile) : null;
    return h(".stack", { class: flags, "data-to": pile, onclick }, shown.length ? shown : slot(pile, `${label}, empty`, empty));
  };

  const foundations = Object.entries(board.foundations).map(([suit, height]) => {
    const cards = Array.from({ length: height }, (_, rank) => `${rank ? rank + 1 : "A"}${suit}`);
    return stack("up", `${SUITS[suit]} foundation`, cards, suitMark(suit), suit);
  });
  const columns = Array.from({ length: COLUMNS }, (_, number) => {
    const [pile, cards] = [String(number), board.columns[number]];
    const flags = { target: targets.includes(pile), advised: advised?.to === number, shut: !cards };
    const name = `column ${number + 1}`;
    const empty = cards ? slot(pile, `${name}, empty`) : slot(pile, `${name}, for a ten to open`, "a ten opens");
    return h(".column", { class: flags, "data-to": pile }, cards?.length ? cards.map((lying) => card(lying, pile, name)) : empty);
  });

  return h(".tableau", { "data-arrows": "" },
    pool(board, hand),
    stack("waste", "waste", board.waste),
    stack("out", "tens out", board.tens_out, "tens out"),
    foundations,
    h("p.under", board.waste.length > 1 && ["Under the waste: ", board.waste.slice(0, -1).reverse().map(cardChip)]),
    columns,
  );
}

function pool(board, hand) {
  const label = board.pool ? `draw from the pool of ${count(board.pool, "card")}` : "pool, empty";
  const attributes = {
    class: { advised: hand.advised === "draw" },
    "aria-label": label,
    "aria-keyshortcuts": "d",
    "data-counts-presses": "",
    onclick: hand.onPool,
  };
  const content = board.pool ? [cardBack(), h("b.count", board.pool)] : h("span.space", "empty");
  return h("button.pool", attributes, content);
}
