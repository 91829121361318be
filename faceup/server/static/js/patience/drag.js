// Dragging a card, with those that cover it, by mouse, pen or finger.

const THRESHOLD_PX = 6; // anything shorter is a click

/**
 * `onLift` gets the card, and says whether it may be dragged. `onDrop` gets the card and the
 * `[data-to]` of the pile that it mostly covers, if any.
 */
export function enableDragging(root, { onLift, onDrop }) {
  root.addEventListener("pointerdown", (down) => {
    const card = down.target.closest("button.lying");
    if (!card || down.button !== 0 || !down.isPrimary) return;
    const name = card.dataset.card;
    const run = [card];
    while (run.at(-1).nextElementSibling?.dataset.card) run.push(run.at(-1).nextElementSibling);
    const listening = new AbortController();
    const listen = (type, listener) => addEventListener(type, listener, { signal: listening.signal });
    let lifted = false;

    listen("pointermove", ({ clientX, clientY }) => {
      const [dx, dy] = [clientX - down.clientX, clientY - down.clientY];
      if (!lifted && Math.hypot(dx, dy) < THRESHOLD_PX) return;
      if (!lifted && !onLift(name)) return listening.abort();
      lifted = true;
      for (const moved of run) Object.assign(moved.style, { translate: `${dx}px ${dy}px`, zIndex: 30 });
    });

    const release = ({ type }) => {
      listening.abort();
      if (!lifted) return;
      for (const moved of run) moved.style.removeProperty("z-index");
      swallowClick();
      onDrop(name, type === "pointerup" ? pileUnder(root, card) : undefined);
    };
    listen("pointerup", release);
    listen("pointercancel", release);
  });
}

function pileUnder(root, card) {
  const held = card.getBoundingClientRect();
  const overlap = (pile) => {
    const { left, right, top, bottom } = pile.getBoundingClientRect();
    const width = Math.min(right, held.right) - Math.max(left, held.left);
    const height = Math.min(bottom, held.bottom) - Math.max(top, held.top);
    return Math.max(0, width) * Math.max(0, height);
  };
  const covered = [...root.querySelectorAll("[data-to]")].filter(overlap);
  const [pile] = covered.sort((one, other) => overlap(other) - overlap(one));
  return pile?.contains(card) ? undefined : pile?.dataset.to;
}

/** Letting go of a drag also clicks. */
function swallowClick() {
  const swallow = (click) => click.stopPropagation();
  addEventListener("click", swallow, true);
  setTimeout(() => removeEventListener("click", swallow, true));
}
