// Drawing the cards. Each is drawn once, 100 by 140, into a hidden sheet that the rest refer to.

import { h, svg } from "./dom.js";
import { JOKER, cardSymbol, isRed, rankOf, suitOf } from "./words.js";

const INK = { red: "#c21f30", black: "#191d26", gold: "#e3ab35", blue: "#27508f", skin: "#f8dfc0" };
const PAPER = "#fffdf7";
const UPSIDE_DOWN = "rotate(180 50 70)";

const SHAPES = {
  h: "M0 46C-8 32-46 8-46-19C-46-37-33-46-22-46C-11-46-3-39 0-28C3-39 11-46 22-46C33-46 46-37 46-19C46 8 8 32 0 46Z",
  d: "M0-50Q17-22 39 0Q17 22 0 50Q-17 22-39 0Q-17-22 0-50Z",
  s: "M0-50C8-34 44-12 44 12C44 26 34 33 23 33C15 33 8 29 4 22C5 34 9 43 17 50H-17C-9 43-5 34-4 22C-8 29-15 33-23 33C-34 33-44 26-44 12C-44-12-8-34 0-50Z",
  c: "M0-49A21 21 0 0 1 12-11L7-3L14-6A21 21 0 1 1 5 16L3 12C4 32 9 43 17 50H-17C-9 43-4 32-3 12L-5 16A21 21 0 1 1-14-6L-7-3L-12-11A21 21 0 0 1 0-49Z",
};

// By rank: the heights of the pips in each side column, and of those down the middle.
const PIPS = {
  2: [[], [32, 108]],
  3: [[], [32, 70, 108]],
  4: [[32, 108], []],
  5: [[32, 108], [70]],
  6: [[32, 70, 108], []],
  7: [[32, 70, 108], [51]],
  8: [[32, 70, 108], [51, 89]],
  9: [[30, 56.7, 83.3, 110], [70]],
  10: [[30, 56.7, 83.3, 110], [43.3, 96.7]],
};

// The top half of each court figure: shapes with their colours, where `robe` goes by the suit.
const BODY = [
  ["M26 70V63Q28 54 42 51H58Q72 54 74 63V70Z", "robe"],
  ["M42 51L50 63L58 51L64 53L54 70H46L36 53Z", "gold"],
  ["M45 46H55V52L50 59L45 52Z", "skin"],
];
const FACE = ["M41.5 31H58.5V40Q58 49 50 50Q42 49 41.5 40Z", "skin"];
const COURTS = {
  K: [
    ["M70.5 56V24L72.5 18L74.5 24V56Z", "paper"],
    ["M39 30Q35 44 37 49Q41 51 44 47H56Q59 51 63 49Q65 44 61 30Z", "paper"],
    ...BODY,
    FACE,
    ["M41.5 41Q45 45 50 42Q55 45 58.5 41Q59 52 50 58Q41 52 41.5 41Z", "paper"],
    ["M39.5 31L37 18L44 24L50 16L56 24L63 18L60.5 31Z", "gold"],
    ["M39 28.5H61V32H39Z", "robe"],
    ["M67 54H78V57H67Z", "gold"],
  ],
  Q: [
    ["M41 28Q33 38 35 56H65Q67 38 59 28Z", "gold"],
    ...BODY,
    FACE,
    ["M41 38Q41 29 50 29Q59 29 59 38Q53 36 50 32Q47 36 41 38Z", "gold"],
    ["M41 30L39 21L45 24L50 17L55 24L61 21L59 30Q50 27 41 30Z", "robe"],
    ["M72 60V42", "black"],
    ["M72 34a3 3 0 0 1 3 3a3 3 0 0 1 0 6a3 3 0 0 1-6 0a3 3 0 0 1 0-6a3 3 0 0 1 3-3Z", "red"],
  ],
  J: [
    ["M71.5 62V24L72.5 17L73.5 24V62ZM73.5 26Q79 24 78 36Q76 32 73.5 33Z", "gold"],
    ["M40 30Q36 42 38 47H62Q64 42 60 30Z", "black"],
    ...BODY,
    FACE,
    ["M54 24Q58 14 67 17Q64 24 57 26Z", "gold"],
    ["M40 32Q33 25 42 22Q54 19 62 25Q64 29 60 32Z", "robe"],
  ],
};
const JESTER = [
  ["M31 92L38 78H62L69 92L58 88L50 100L42 88Z", "gold"],
  ["M37 60H63V70Q62 84 50 85Q38 84 37 70Z", "skin"],
  ["M43 60Q42 42 50 30Q58 42 57 60Z", "gold"],
  ["M37 61Q35 50 23 56Q27 36 42 45Q49 51 50 61Z", "red"],
  ["M63 61Q65 50 77 56Q73 36 58 45Q51 51 50 61Z", "blue"],
  ["M43 75Q50 83 57 75Q50 78 43 75Z", "red"],
];

const sheet = svg("defs");
document.body.append(svg("svg.unseen", { "aria-hidden": true }, sheet));

/** A card's face. Where it is drawn small, the stylesheet shows a bolder version. */
export function cardFace(card) {
  if (!document.getElementById(`full-${card}`)) {
    const fill = isRed(card) ? INK.red : INK.black;
    sheet.append(svg("g", { id: `full-${card}`, fill }, fullFace(card)));
    sheet.append(svg("g", { id: `bold-${card}`, fill }, boldFace(card)));
  }
  const versions = ["full", "bold"].map((name) => svg(`use.${name}`, { href: `#${name}-${card}` }));
  return h("span.card", svg("svg", { viewBox: "0 0 100 140", "aria-hidden": true }, versions));
}

export const cardBack = () => h("span.card.back");

/** A card named in running text. */
export const cardChip = (card) => h("span.chip", { class: { red: isRed(card) } }, cardSymbol(card));

export const suitMark = (suit) =>
  svg("svg.suit", { viewBox: "-50 -50 100 100", "aria-hidden": true }, pip(suit, 0, 0, 100));

function fullFace(card) {
  if (card === JOKER) return joker();
  const [rank, suit] = [rankOf(card), suitOf(card)];
  const corner = () => [index(rank, 13, 22, 22), pip(suit, 13, 32, 12)];
  return [middle(card), ...bothWaysUp(corner)];
}

function boldFace(card) {
  if (card === JOKER) return joker();
  const [rank, suit] = [rankOf(card), suitOf(card)];
  const figure = svg("g", { transform: "translate(-35 21) scale(1.7)" }, COURTS[rank] && court(card));
  const below = COURTS[rank] ? figure : pip(suit, 50, 92, 62);
  return [below, index(rank, 27, 39, 44), pip(suit, 77, 24, 30)];
}

function middle(card) {
  const [rank, suit] = [rankOf(card), suitOf(card)];
  if (rank === "A") return pip(suit, 50, 70, 46);
  if (COURTS[rank]) {
    const frame = { x: 22, y: 13, width: 56, height: 114, rx: 2, fill: "#fbf3dc", stroke: INK.blue };
    const half = () => [court(card), pip(suit, 29.5, 22, 10)];
    return [svg("rect", { ...frame, "stroke-width": 0.7 }), ...bothWaysUp(half)];
  }
  const [sides, centre] = PIPS[rank];
  const spots = [...sides.flatMap((y) => [[33, y], [67, y]]), ...centre.map((y) => [50, y])];
  return spots.map(([x, y]) => pip(suit, x, y, 19, y > 70));
}

function court(card) {
  const [robe, trim] = isRed(card) ? [INK.red, INK.blue] : [INK.blue, INK.red];
  return [
    outlined(COURTS[rankOf(card)], { robe }),
    svg("path", { d: "M31 60V70M35 58V70M65 58V70M69 60V70", stroke: INK.gold, "stroke-width": 1 }),
    svg("path", { d: "M50 64L53 70H47Z", fill: trim }),
    svg("path", { d: "M47.5 45.3Q50 47.5 52.5 45.3Z", fill: INK.red }),
    [46.3, 53.7].map((cx) => svg("circle", { cx, cy: 37.8, r: 0.95, fill: INK.black })),
  ];
}

function joker() {
  const dot = ([cx, cy], r, fill) => svg("circle", { cx, cy, r, fill });
  const word = () =>
    [..."JOKER"].map((letter, row) => index(letter, 11, 17 + 11 * row, 12));
  return [
    svg("g", { transform: "translate(50 72) scale(1.12) translate(-50 -66)" }, [
      outlined(JESTER),
      [[23, 58], [50, 29], [77, 58]].map((bell) => dot(bell, 3.2, INK.gold)),
      [[45, 68], [55, 68]].map((eye) => dot(eye, 1.4, INK.black)),
    ]),
    bothWaysUp(word),
  ];
}

function outlined(shapes, colours = {}) {
  const fills = { ...INK, paper: PAPER, ...colours };
  const pen = { stroke: INK.black, "stroke-width": 0.6, "stroke-linejoin": "round" };
  return svg("g", pen, shapes.map(([d, colour]) => svg("path", { d, fill: fills[colour] })));
}

const bothWaysUp = (draw) => [svg("g", draw()), svg("g", { transform: UPSIDE_DOWN }, draw())];

function index(rank, x, y, size) {
  const squeeze = rank === "10" && { textLength: 0.92 * size, lengthAdjust: "spacingAndGlyphs" };
  return svg("text.index", { x, y, "font-size": size, ...squeeze }, rank);
}

function pip(suit, x, y, size, inverted = false) {
  const transform = `translate(${x} ${y}) scale(${size / 100}) rotate(${inverted ? 180 : 0})`;
  return svg("path", { d: SHAPES[suit], transform });
}
