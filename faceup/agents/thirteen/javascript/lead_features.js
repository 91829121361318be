// What versions 3 and 4 of the features add to 1 and 2, for when points decide: the leads, and what they will lose.

/** @import { Features } from "./features.js" */
/** @import { State } from "./rules.js" */
import { levelOf, turnsUntilFacesCost } from "./features.js";
import { FACES_COST_FROM_TURN, OVERDUE, pointUnit, pointsDecide } from "./house_rules.js";
import { range, repeat } from "./numbers.js";
import { penalties } from "./rules.js";

const LEAD_STEPS = [...range(1, 13), 14, 16, 18, 20, 23, 26, 30, 35, 40, 46, 53, 60, 70, 80, 100, 125];
const SIGNED_LEAD_STEPS = [...LEAD_STEPS.map((step) => -step), 0, ...LEAD_STEPS];

/** @type {(state: State, seats: number) => number[]} */
function describeLeads(state, seats) {
  const { rules, scores, seat } = state;
  const unit = pointUnit(rules);
  const owed = penalties(state);
  // This turn's set counts as half made.
  const ownScore = scores[seat] + Math.floor(rules.set_points / 2) - (state.setMade ? rules.set_points : 0);
  const leads = range(1, rules.players).map((ahead) => ownScore - scores[(seat + ahead) % rules.players]);
  return [Math.floor(owed / unit), turnsUntilFacesCost(state)].concat(
    state.spaces,
    [Math.min(...leads) - owed, ...leads].map((lead) => levelOf(Math.floor(lead / unit), SIGNED_LEAD_STEPS)),
    repeat(0, seats - rules.players),
  );
}

/** @type {(base: Features, seats: number) => Features} */
export const withLeads = (base, seats) => ({
  highest: base.highest.concat(
    [24, FACES_COST_FROM_TURN - 1],
    repeat(5, OVERDUE + 1),
    repeat(SIGNED_LEAD_STEPS.length, seats),
  ),
  rules: { ...base.rules, winner: "points" },
  describe: (state) => base.describe(state).concat(describeLeads(state, seats)),
  prepare: base.prepare,
});

/** Version 5 also says whether points decide, so it is for any rules. @type {(leads: Features) => Features} */
export const forEitherWinner = (leads) => ({
  ...leads,
  highest: [...leads.highest, 1],
  rules: {},
  describe: (state) => [...leads.describe(state), Number(pointsDecide(state.rules))],
});
