// The browser's storage. A site has its own version of this module.

const PREFIX = "faceup.";

export const storage = {
  get: (key) => localStorage.getItem(PREFIX + key),
  set: (key, text) => localStorage.setItem(PREFIX + key, text),

  /** Calls `listener` with the event when another tab changes a key that begins so. */
  watch(start, listener) {
    addEventListener("storage", (change) => change.key?.startsWith(PREFIX + start) && listener(change));
  },
};
