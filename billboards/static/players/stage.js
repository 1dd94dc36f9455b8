// Puts spots on the screen. Each is loaded during the one before, and starts by the clock, so nothing drifts.
const TOLERANCE = 0.5; // seconds that a play may lack and still count
const BLANK = { key: "blank" };
const MESSAGE_MARGIN = 0.08;
const FILLER_SECONDS = 10;
const LONGEST_WAIT = 0.25; // between looks at the clock, which may be set at any time

const turnOf = (items, start, length) => items[Math.floor(start / length) % items.length] ?? BLANK;

// Past the days that it holds, a player shows house content only.
function spotAt({ days, filler }, time) {
  const day = days.find(({ start, end }) => start <= time && time < end);
  if (!day) {
    const length = days[0]?.spot_seconds ?? FILLER_SECONDS;
    const start = time - (time % length);
    return { start, end: start + length, item: turnOf(filler, start, length) };
  }
  const last = day.order.length - 1;
  const index = Math.min(Math.floor((time - day.start) / day.spot_seconds), last);
  const start = day.start + index * day.spot_seconds;
  return { start, end: index === last ? day.end : start + day.spot_seconds, item: day.items[day.order[index]] };
}

async function load(item, store) {
  if (!item.path) {
    const panel = document.createElement("div");
    if (item.text) {
      panel.className = "message";
      panel.append(Object.assign(document.createElement("div"), { textContent: item.text }));
    }
    return panel;
  }
  const src = URL.createObjectURL(await store.media.get(item.path));
  const element = Object.assign(document.createElement(item.is_video ? "video" : "img"), { muted: true, src });
  const loaded = item.is_video
    ? new Promise((ready, fail) => Object.assign(element, { oncanplay: ready, onerror: fail, preload: "auto" }))
    : element.decode();
  await loaded.catch((error) => {
    URL.revokeObjectURL(src);
    throw error;
  });
  return element;
}

// The largest letters at which all of an urgent message is on the screen.
function fitMessage(panel) {
  const words = panel.firstElementChild;
  const [width, height] = [panel.clientWidth, panel.clientHeight].map((side) => side * (1 - 2 * MESSAGE_MARGIN));
  words.style.width = `${width}px`;
  for (let size = Math.min(panel.clientWidth, panel.clientHeight) / 4; size > 1; size *= 0.95) {
    // A word is broken only if it is too long for a line of small letters.
    Object.assign(words.style, { fontSize: `${size}px`, overflowWrap: size < width / 20 ? "anywhere" : "normal" });
    if (words.scrollWidth <= Math.ceil(width) && words.offsetHeight <= height) break;
  }
}

export class Stage {
  playlist = { days: [], filler: [] };
  #current = null;
  #next = null;
  #wasHidden = false;

  constructor(root, store, now) {
    Object.assign(this, { root, store, now });
    document.addEventListener("visibilitychange", () => (this.#wasHidden = true));
  }

  get playing() {
    return this.#current?.item.key ?? "";
  }

  async run() {
    for (;;) {
      const spot = spotAt(this.playlist, this.now());
      if (this.#isOver(spot)) {
        this.#show(await this.#prepared(spot));
        this.#next = this.#prepare(spotAt(this.playlist, spot.end));
      }
      const wait = Math.min(this.#current.end - this.now(), LONGEST_WAIT);
      await new Promise((resume) => setTimeout(resume, Math.ceil(wait * 1000)));
    }
  }

  // A new playlist cuts a spot short only for a message, or if what is showing may no longer play.
  #isOver(spot) {
    const current = this.#current;
    if (current?.start !== spot.start) return true;
    if (current.planned === spot.item.key) return false;
    const isListed = this.playlist.days.some(({ items }) => items.some(({ key }) => key === current.planned));
    return Boolean(spot.item.text) || !current.item.path || !isListed;
  }

  async #prepared(spot) {
    const next = await this.#next;
    if (next?.start === spot.start && next.item.key === spot.item.key) return next;
    URL.revokeObjectURL(next?.element.src);
    return this.#prepare(spot);
  }

  // House content stands in for a file that is missing or broken, and for a competitor of the ad before.
  async #prepare(spot) {
    const isRival = spot.item.rivals?.includes(this.#current?.item.flight);
    const standIn = turnOf(this.playlist.filler, spot.start, spot.end - spot.start);
    for (const item of isRival ? [standIn, BLANK] : [spot.item, standIn, BLANK]) {
      const element = await load(item, this.store).catch(() => null);
      if (element) return { ...spot, item, element, planned: spot.item.key };
    }
  }

  #show(spot) {
    const [previous, now] = [this.#current, this.now()];
    if (previous) this.#log(previous, now);
    spot.element.dataset.key = spot.item.key;
    this.root.replaceChildren(spot.element);
    if (spot.item.text) fitMessage(spot.element);
    if (spot.item.is_video) spot.element.play().catch(console.warn);
    URL.revokeObjectURL(previous?.element.src);
    this.#current = { ...spot, shown: now };
    this.#wasHidden = document.hidden;
  }

  #log({ item, element, start, end, shown }, now) {
    const seconds = Math.min(now, end) - Math.max(shown, start);
    const videoRan = !item.is_video || element.ended || element.currentTime >= end - start - TOLERANCE;
    if (item.creative && seconds >= end - start - TOLERANCE && videoRan && !this.#wasHidden) {
      const play = { creative: item.creative, flight: item.flight, start, seconds: Math.round(seconds * 1000) / 1000 };
      this.store.plays.put(start, play).catch(console.warn);
    }
  }
}
