// Each game's screen. A site has its own version of this module.

import { PatienceScreen } from "./patience/screen.js";
import { ThirteenScreen } from "./thirteen/screen.js";

export const screenFor = (room, game) => (game === "thirteen" ? new ThirteenScreen(room) : new PatienceScreen(room));
