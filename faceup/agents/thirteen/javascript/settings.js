// What `faceup export` sets.

/** @import * as Api from "./index.js" */
/** @import { Model } from "./onnx_opponent.js" */

/** How `loadOpponent` plays unless it is told. @type {Api.Level} */
export const DEFAULT_LEVEL = "expert";

/** The rules of a position that leaves them out. @type {Api.Rules} */
export const DEFAULT_RULES = { players: 2, decks: 1 };

/** The version of the features that the opponent reads. */
export const DEFAULT_FEATURES = 1;

/** The ONNX model that is the opponent, if it is one. @type {Model | null} */
export const EXPORTED_MODEL = null;
