// Lets the player's page load with no network. The page keeps its own playlist, media and log.
const PATIENCE_MS = 4000;

self.addEventListener("install", () => self.skipWaiting());

async function freshOrKept(request) {
  const cache = await caches.open("player");
  const fresh = await fetch(request.url, { signal: AbortSignal.timeout(PATIENCE_MS) }).catch(() => null);
  if (fresh?.ok) {
    await cache.put(request.url, fresh.clone());
    return fresh;
  }
  return (await cache.match(request.url, { ignoreVary: true })) ?? fresh ?? Response.error();
}

self.addEventListener("fetch", (event) => {
  const { pathname } = new URL(event.request.url);
  const isPage = event.request.mode === "navigate" && pathname.endsWith("/");
  if (isPage || pathname.startsWith("/static/")) event.respondWith(freshOrKept(event.request));
});
