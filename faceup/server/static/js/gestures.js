// One action a gesture, for every control. By the second half of a double click, or the repeat of
// a held key, the control under the finger may do something else, or the same thing again.
//
// Only a control with `data-counts-presses` acts on each press of a gesture, and only if the
// gesture began on one. Such a control must do the same thing each time, or nothing.

const QUICK_MS = 400; // between the presses of one gesture
const LONGEST_MS = 700; // after which one who keeps on clicking means it
const NEAR_PX = 24;

export function allowOneActionAGesture() {
  let last = null; // the latest press
  let gesture = null; // once it has had its action: when it `began`, and whether it `counts` presses
  let repeat = false; // whether the coming click continues it

  function continues(press) {
    const quick = press.detail > 1 || press.timeStamp - last?.timeStamp < QUICK_MS; // not all taps have `detail`
    if (press.key) {
      const again = press.key === last?.key && (press.repeat || (quick && gesture?.counts));
      return again && !press.key.startsWith("Arrow"); // which only look around
    }
    const near = Math.hypot(press.clientX - last?.clientX, press.clientY - last?.clientY) < NEAR_PX;
    return press.detail === 2 || (near && quick && (gesture?.counts || press.timeStamp - gesture?.began < LONGEST_MS));
  }

  function trackPress(press) {
    repeat = continues(press);
    if (!repeat) gesture = null;
    else if (!press.key) gesture ??= {}; // it began on the page before this one
    last = press;
  }

  function judgeClick(click) {
    const counts = !!click.target.closest("[data-counts-presses]");
    const surplus = repeat && gesture && !(gesture.counts && counts);
    gesture ??= { began: click.timeStamp, counts };
    repeat = false; // a label passes its click on, and a screen reader clicks with no press
    if (surplus || click.target.closest("[aria-busy=true]")) {
      click.preventDefault();
      click.stopPropagation();
    }
  }

  addEventListener("mousedown", trackPress, true);
  addEventListener("keydown", trackPress, true);
  addEventListener("click", judgeClick, true);
}
