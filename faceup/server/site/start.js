// Starts a site's page. It is no module, since from disk a browser would not even run one.

async function start() {
  if (location.protocol === "file:") return showNotice("from-disk");
  try {
    await import("../static/js/main.js");
  } catch (error) {
    showNotice("not-loaded");
    throw error;
  }
  await keepForOffline().catch(() => {}); // without TLS, or without storage, the site works only online
}

function showNotice(id) {
  document.getElementById(id).hidden = false;
}

/** Only now, so that the first screen waits for none of the files that it doesn't need. */
async function keepForOffline() {
  const { hasUnsaved } = await import("./storage.js");
  navigator.serviceWorker.onmessage = ({ data: folder }) => {
    // A new export has taken over, and the files of this one are gone.
    if (!document.querySelector(`script[src^="${CSS.escape(folder)}/"]`) && !hasUnsaved()) location.reload();
  };
  await navigator.serviceWorker.register("offline.js");
}

start();
