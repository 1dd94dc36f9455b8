// Everything that crosses the network. Any of it may fail, and is simply tried again.
const POLL_TIMEOUT_MS = 15_000;
const STALL_MS = 60_000;
const PLAYS_A_BATCH = 500;
const FORMAT = 1;

export class Revoked extends Error {}

async function request(path, options = {}) {
  const response = await fetch(path, { cache: "no-store", signal: AbortSignal.timeout(POLL_TIMEOUT_MS), ...options });
  if (response.status === 410) throw new Revoked();
  if (!response.ok && response.status !== 304) throw new Error(`${path} answered ${response.status}`);
  return response;
}

export const itemsOf = (playlist) => [...playlist.days.flatMap((day) => day.items), ...playlist.filler];

// The server's clock less ours in seconds, how sure that is, and the playlist if it has changed.
export async function poll(etag, playing) {
  const sent = Date.now();
  const response = await request("playlist.json", { headers: { "If-None-Match": etag, "Waypost-Playing": playing } });
  const received = Date.now();
  const offset = parseFloat(response.headers.get("Waypost-Time")) - (sent + received) / 2000;
  const playlist = response.status === 304 ? null : { ...(await response.json()), etag: response.headers.get("ETag") };
  if (playlist && playlist.format !== FORMAT) location.reload();
  return { offset, doubt: (received - sent) / 2000, playlist: playlist?.format === FORMAT ? playlist : null };
}

const unfinished = new Map(); // by path: the parts that came before a download broke off

// A download may take any time while bytes keep coming. One that breaks off goes on from there next time.
async function download(path) {
  const stalled = new AbortController();
  const watch = () => setTimeout(() => stalled.abort(), STALL_MS);
  let timer = watch();
  try {
    const before = unfinished.get(path);
    const had = before?.parts.reduce((bytes, part) => bytes + part.length, 0);
    const headers = had && had < before.size ? { Range: `bytes=${had}-`, "If-Range": before.etag } : {};
    const response = await request(path, { headers, signal: stalled.signal });
    const [etag, type, size] = ["ETag", "Content-Type", "Content-Length"].map((name) => response.headers.get(name));
    const file = response.status === 206 ? before : { etag, size: Number(size), parts: [] };
    unfinished.set(path, file);
    const reader = response.body.getReader();
    for (let read; !(read = await reader.read()).done; ) {
      file.parts.push(read.value);
      clearTimeout(timer);
      timer = watch();
    }
    unfinished.delete(path);
    return new Blob(file.parts, { type });
  } finally {
    clearTimeout(timer);
  }
}

// Make the stored files those of the playlist. One that fails does not hold up the others.
export async function syncMedia(store, playlist) {
  const wanted = new Set(itemsOf(playlist).flatMap((item) => item.path ?? []));
  for (const path of unfinished.keys()) if (!wanted.has(path)) unfinished.delete(path);
  const kept = await store.media.keys();
  await store.media.remove(kept.filter((path) => !wanted.has(path)));
  for (const path of [...wanted].filter((each) => !kept.includes(each))) {
    await download(path)
      .then((file) => store.media.put(path, file))
      .catch(console.warn);
  }
}

// A play is forgotten only once the server says that it has dealt with it.
export async function uploadPlays(store) {
  for (let plays; (plays = await store.plays.first(PLAYS_A_BATCH)).length; ) {
    const receipt = await (await request("plays", { method: "POST", body: JSON.stringify({ plays }) })).json();
    if (!("stored" in receipt)) throw new Error("That was not the server's receipt");
    await store.plays.remove(plays.map((play) => play.start));
  }
}
