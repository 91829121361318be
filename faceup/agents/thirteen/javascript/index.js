// faceup's opponent for the card game 13. It needs only the language. index.d.ts documents each export.
// MIT licence.
/** @import * as Api from "./index.js" */

// The public names.

export { RULES, SCORES } from "./house_rules.js";
export { MOVES } from "./moves.js";
export { deal, legalMoves, outcome, play } from "./game.js";
export { OpponentError, PositionError } from "./errors.js";
export { features } from "./feature_versions.js";
export { observation } from "./observation.js";
export { LAPSES } from "./levels.js";
export { loadOpponent } from "./opponent.js";
export { loadOnnxOpponent } from "./onnx_opponent.js";
