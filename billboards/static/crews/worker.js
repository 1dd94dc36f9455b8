// Lets a crew's page open without a signal. The page fills the cache; a weak signal gets a few seconds.
const PATIENCE_MS = 4000;

addEventListener("install", () => skipWaiting());
addEventListener("activate", (event) => event.waitUntil(clients.claim()));

async function answer(request) {
  const kept = await caches.match(request, { cacheName: "crew", ignoreVary: true });
  if (!kept) return fetch(request);
  if (request.destination === "image") return kept;
  const late = new Promise((resolve) => setTimeout(resolve, PATIENCE_MS, kept));
  const fresh = fetch(request).then((response) => (response.status < 500 ? response : kept), () => kept);
  return Promise.race([fresh, late]);
}

addEventListener("fetch", (event) => {
  // What the page fetches for itself has no destination, and must fail when it fails.
  if (event.request.method === "GET" && event.request.destination) event.respondWith(answer(event.request));
});
