// The service worker, which lies beside index.html and keeps the site for when there is no connection.

/** The text of the `page`, and the `files` in its `folder`, whose name changes whenever they do. */
const SITE = null;

const TIMEOUT_MS = 4000; // with a connection that gives no answer

// Other sites may share this one's origin. An address has no space in it, so no prefix begins another.
const { scope } = self.registration;
const PREFIX = `faceup ${scope} `;
const CACHE = PREFIX + SITE.folder;

addEventListener("install", (event) => event.waitUntil(keepFiles().then(() => self.skipWaiting())));
addEventListener("activate", (event) => event.waitUntil(takeOver()));

addEventListener("fetch", (event) => {
  const { request } = event;
  const [address] = request.url.split(/[?#]/);
  if (address.startsWith(`${scope}${SITE.folder}/`)) {
    event.respondWith(keptFile(request));
  } else if (request.mode === "navigate" && [scope, `${scope}index.html`].includes(address)) {
    event.respondWith(newestPage(request));
    event.waitUntil(keepFiles().catch(() => {})); // some sites delete all of their origin's caches
  }
});

/** All of them or none. */
async function keepFiles() {
  const cache = await caches.open(CACHE);
  if ((await cache.keys()).length === 0) await cache.addAll(SITE.files);
}

async function takeOver() {
  const earlier = (await caches.keys()).filter((name) => name.startsWith(PREFIX) && name !== CACHE);
  await Promise.all(earlier.map((name) => caches.delete(name)));
  await self.clients.claim();
  for (const page of await self.clients.matchAll()) page.postMessage(SITE.folder);
}

async function keptFile(request) {
  return (await caches.match(request, { cacheName: CACHE, ignoreVary: true })) ?? fetch(request);
}

/** The host's, so that a new export shows at once, or else the one that goes with the kept files. */
function newestPage(request) {
  const kept = new Response(SITE.page, { headers: { "content-type": "text/html; charset=utf-8" } });
  const fresh = fetch(request, { cache: "no-cache" }).then((response) => (response.status < 500 ? response : kept), () => kept);
  return Promise.race([fresh, new Promise((resolve) => setTimeout(resolve, TIMEOUT_MS, kept))]);
}
