// Telling a press that was meant from the second half of a double click, or a key held down.
// By then the button under the finger may do something else, or the same thing again.

const QUICK_MS = 400;
const NEAR_PX = 24;
const ONCE_ONLY = ".move, .result button, .rematch button, #confirm button";

const repeats = new WeakSet();

export const isRepeat = (click) => repeats.has(click);

export function guardAgainstRepeats() {
  let last = null;
  addEventListener("click", (click) => {
    if (click.detail === 0) return; // made by a key
    // Not every browser counts taps in `detail`.
    const quick = last && click.timeStamp - last.timeStamp < QUICK_MS &&
      Math.hypot(click.clientX - last.clientX, click.clientY - last.clientY) < NEAR_PX;
    last = click;
    if (!quick && click.detail === 1) return;
    repeats.add(click);
    if (click.target.closest(ONCE_ONLY)) {
      click.preventDefault();
      click.stopPropagation();
    }
  }, true);
  addEventListener("keydown", (event) => {
    if (event.repeat && event.key === "Enter") event.preventDefault();
  }, true);
}
