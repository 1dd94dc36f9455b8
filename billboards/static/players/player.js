// The browser player: it plays from what it has stored, and keeps that up to date when it can.
import { Revoked, poll, syncMedia, uploadPlays } from "./link.js";
import { Stage } from "./stage.js";
import { openStore } from "./store.js";

const POLL_MS = 4000;
const UPLOAD_MS = 60_000;
const CLOCK_SLACK = 0.25; // seconds of error to bear, so that the network's jitter moves no spot

const root = document.getElementById("stage");
const store = await openStore(root.dataset.screen);
let offset = (await store.state.get("offset")) ?? 0;
const stage = new Stage(root, store, () => Date.now() / 1000 + offset);
stage.playlist = (await store.state.get("playlist")) ?? stage.playlist;

// Runs now, at intervals and when the network is back, but never twice at once. Gives a way to run it early.
function repeat(action, interval) {
  let isRunning = false;
  async function run() {
    if (isRunning) return;
    isRunning = true;
    await action()
      .catch((error) => (error instanceof Revoked ? unpair() : Promise.reject(error)))
      .catch(console.warn);
    isRunning = false;
  }
  setInterval(run, interval);
  addEventListener("online", run);
  run();
  return run;
}

// The screen stops at once, but keeps its address until the server has its last plays or will take none.
async function unpair() {
  stage.playlist = { days: [], filler: [] };
  await store.state.remove(["playlist"]);
  await store.media.remove(await store.media.keys());
  await uploadPlays(store).catch((error) => error instanceof Revoked || Promise.reject(error));
  localStorage.removeItem("player-address");
  location.replace("../");
}

const fetchMedia = repeat(() => syncMedia(store, stage.playlist), POLL_MS);
repeat(() => uploadPlays(store), UPLOAD_MS);
repeat(async () => {
  const answer = await poll(stage.playlist.etag ?? '""', stage.playing);
  if (Math.abs(answer.offset - offset) > answer.doubt + CLOCK_SLACK) {
    offset = answer.offset;
    await store.state.put("offset", offset);
  }
  if (answer.playlist) {
    stage.playlist = answer.playlist;
    fetchMedia();
    await store.state.put("playlist", answer.playlist);
  }
}, POLL_MS);
stage.run();

root.addEventListener("click", () => root.requestFullscreen().catch(console.warn));
// Browsers offer these only over HTTPS and on localhost.
if (isSecureContext) {
  const ownFiles = ["player.js", "link.js", "stage.js", "store.js", "player.css", "pairing.js"];
  const shell = [location.href, "../", ...ownFiles.map((name) => new URL(name, import.meta.url))];
  navigator.serviceWorker.register("../worker.js").catch(console.warn);
  caches.open("player").then((cache) => cache.addAll(shell)).catch(console.warn);
  navigator.storage.persist();
  // The browser lets go of the lock whenever the page is hidden, and may refuse one while saving power.
  let wakeLock = null;
  const stayAwake = repeat(async () => {
    if (!document.hidden && (wakeLock?.released ?? true)) wakeLock = await navigator.wakeLock?.request();
  }, UPLOAD_MS);
  document.addEventListener("visibilitychange", stayAwake);
}
