// In place of static/js/screens.js, so that a site doesn't load patience's scripts.

import { ThirteenScreen } from "../static/js/thirteen/screen.js";

export const screenFor = (room) => new ThirteenScreen(room);
