// The browser's storage, in place of static/js/storage.js. What it won't take stays in memory.

// Other sites may share this one's origin. A path has no space in it, so no prefix begins another.
const PREFIX = `faceup ${new URL(".", location).pathname} `;

const unsaved = new Map();

export const hasUnsaved = () => unsaved.size > 0;

/** A browser may refuse even to name its storage. */
function attempt(action, otherwise) {
  try {
    return action(localStorage);
  } catch {
    return otherwise;
  }
}

function showWhetherSaved() {
  document.getElementById("unsaved").hidden = !hasUnsaved();
}

export const storage = {
  get: (key) => unsaved.get(key) ?? attempt((kept) => kept.getItem(PREFIX + key), null),

  set(key, text) {
    unsaved.set(key, text);
    for (const [waiting, itsText] of unsaved) { // there may be room by now for earlier ones too
      attempt((kept) => {
        kept.setItem(PREFIX + waiting, itsText);
        unsaved.delete(waiting);
      });
    }
    showWhetherSaved();
  },

  remove(key) {
    unsaved.delete(key);
    attempt((kept) => kept.removeItem(PREFIX + key));
    showWhetherSaved();
  },

  /** Those that begin so. */
  keys(start) {
    const stored = attempt(Object.keys, []).filter((key) => key.startsWith(PREFIX)).map((key) => key.slice(PREFIX.length));
    return [...new Set([...stored, ...unsaved.keys()])].filter((key) => key.startsWith(start));
  },

  /** Calls `listener` with the event when another tab changes a key that begins so. */
  watch(start, listener) {
    addEventListener("storage", (change) => change.key?.startsWith(PREFIX + start) && listener(change));
  },
};
