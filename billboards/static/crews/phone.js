// A crew's jobs. A report is saved on the phone first, and leaves it only once the office has it.
const LONGEST_SIDE = 2000;
const RETRY_MS = 30_000;
const mostPhotos = Number(document.body.dataset.mostPhotos);
const jobsKey = `jobs ${location.pathname}`;
const element = (tag, properties) => Object.assign(document.createElement(tag), properties);

const database = new Promise((resolve, reject) => {
  const opening = indexedDB.open("crew");
  opening.onupgradeneeded = () => opening.result.createObjectStore("reports", { keyPath: "key" });
  opening.onsuccess = () => resolve(opening.result);
  opening.onerror = () => reject(opening.error);
});

async function outbox(method, argument) {
  const transaction = (await database).transaction("reports", "readwrite");
  const request = transaction.objectStore("reports")[method](argument);
  return new Promise((resolve, reject) => {
    transaction.oncomplete = () => resolve(request.result);
    transaction.onabort = () => reject(transaction.error);
  });
}

let jobs = JSON.parse(localStorage.getItem(jobsKey) ?? "[]");
let trouble = "";
const cards = new Map();

function localDay() {
  return new Date(Date.now() - new Date().getTimezoneOffset() * 60_000).toISOString().slice(0, 10);
}

// Smaller to keep and to send, and a JPEG whatever the camera made.
async function shrunk(file) {
  const picture = await createImageBitmap(file);
  const scale = Math.min(1, LONGEST_SIDE / Math.max(picture.width, picture.height));
  const canvas = element("canvas", { width: Math.ceil(picture.width * scale), height: Math.ceil(picture.height * scale) });
  canvas.getContext("2d").drawImage(picture, 0, 0, canvas.width, canvas.height);
  return new Promise((resolve) => canvas.toBlob(resolve, "image/jpeg", 0.85));
}

function newCard(job) {
  const card = document.getElementById("job").content.firstElementChild.cloneNode(true);
  const form = card.querySelector("form");
  const alert = form.querySelector("[role=alert]");
  const photos = [];
  let reading = Promise.resolve();

  async function add(file) {
    if (photos.length >= mostPhotos) return (alert.textContent = `A report takes at most ${mostPhotos} photos.`);
    try {
      photos.push(await shrunk(file));
      form.querySelector(".taken").append(element("img", { src: URL.createObjectURL(photos.at(-1)), alt: "Your photo" }));
    } catch {
      alert.textContent = `${file.name} is not a photo that this phone can read.`;
    }
  }
  form.querySelector("[type=file]").addEventListener("change", ({ target }) => {
    for (const file of target.files) reading = reading.then(() => add(file));
    target.value = "";
  });

  // Unlike crypto.randomUUID, this works without HTTPS. One key a card makes a double tap count once.
  const key = [...crypto.getRandomValues(new Uint8Array(16))].map((byte) => byte.toString(16).padStart(2, "0")).join("");
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    await reading;
    const fields = { key, ticket: job.ticket, day: localDay(), ...Object.fromEntries(new FormData(form)) };
    try {
      await outbox("put", { key, id: job.id, face: job.face, fields, photos });
    } catch {
      return (alert.textContent = "The phone could not save this. Free some space, and try again.");
    }
    await show();
    sync();
  });
  return card;
}

function fill(card, job) {
  const day = new Date(`${job.due}T12:00`).toLocaleDateString("en", { weekday: "short", day: "numeric", month: "short" });
  const due = job.due < localDay() ? `Overdue since ${day}` : job.due === localDay() ? "Today" : `Due ${day}`;
  for (const part of card.querySelectorAll("[data-is]")) part.textContent = { ...job, due }[part.dataset.is];
  const href = `https://www.google.com/maps/dir/?api=1&destination=${job.point}`;
  Object.assign(card.querySelector("a"), { href, hidden: !job.point });
  card.querySelector(".artwork").replaceChildren(...job.artwork.map((src) => element("img", { src, alt: "The poster" })));
}

function refusal(report) {
  const text = `${report.face}: the office could not take this report. ${report.refusal} `;
  const again = element("button", { className: "button quiet", textContent: "Discard it and report again" });
  again.onclick = () => outbox("delete", report.key).then(show);
  const notice = element("p", { className: "notice error", textContent: text });
  notice.append(again);
  return notice;
}

async function show() {
  const unsent = await outbox("getAll");
  const reported = new Set(unsent.map((report) => report.id));
  const left = jobs.filter((job) => !reported.has(job.id));
  // A card that someone is filling in stays where it is, with its photos.
  for (const [id, card] of cards) {
    const isGone = !left.some((job) => job.id === id) && !card.querySelector("details").open;
    if (reported.has(id) || isGone) cards.delete(id), card.remove();
  }
  const list = document.getElementById("jobs");
  const isTyping = list.querySelector("details[open]");
  for (const job of left) {
    if (!cards.has(job.id)) cards.set(job.id, newCard(job));
    const card = cards.get(job.id);
    fill(card, job);
    if (!card.isConnected || !isTyping) list.append(card);
  }
  document.getElementById("unsent").replaceChildren(...unsent.filter((report) => report.refusal).map(refusal));
  const count = (number, noun) => `${number || "No"} ${noun}${number === 1 ? "" : "s"}`;
  const waiting = unsent.length ? `${count(unsent.length, "report")} saved on this phone, to be sent.` : "";
  const textContent = [`${count(left.length, "job")} to do.`, trouble, waiting].join(" ").trim();
  Object.assign(document.getElementById("standing"), { textContent, className: trouble ? "notice warning" : "notice" });
}

function keep(fresh) {
  jobs = fresh;
  localStorage.setItem(jobsKey, JSON.stringify(jobs));
}

async function send(report) {
  const body = new FormData();
  for (const [name, value] of Object.entries(report.fields)) body.append(name, value);
  for (const photo of report.photos) body.append("photos", photo, "photo.jpg");
  const response = await fetch("reports", { method: "POST", body, signal: AbortSignal.timeout(300_000) });
  if (response.status === 400) return outbox("put", { ...report, refusal: (await response.json()).message });
  if (!response.ok) throw response;
  await response.json(); // a hotspot's sign-in page also answers 200
  keep(jobs.filter((job) => job.id !== report.id));
  await outbox("delete", report.key);
}

async function keepForLater() {
  const own = [...document.querySelectorAll("link[href], script[src]")].map((each) => each.href ?? each.src);
  const wanted = [location.href, ...own, ...jobs.flatMap((job) => job.artwork)].map((each) => new URL(each, location).href);
  const cache = await caches.open("crew");
  const kept = (await cache.keys()).map((request) => request.url);
  // The page and its code are replaced together, so that they always match.
  await cache.addAll([location.href, ...own]);
  await Promise.allSettled(wanted.slice(own.length + 1).filter((url) => !kept.includes(url)).map((url) => cache.add(url)));
  await Promise.all(kept.filter((url) => !wanted.includes(url)).map((url) => cache.delete(url)));
}

let syncing = Promise.resolve();
function sync() {
  syncing = syncing.then(async () => {
    try {
      for (const report of await outbox("getAll")) await send(report);
      const response = await fetch("jobs.json", { signal: AbortSignal.timeout(20_000) });
      if (!response.ok) throw response;
      keep((await response.json()).jobs);
      trouble = "";
      if (isSecureContext) await keepForLater();
    } catch (failure) {
      trouble = failure.status === 404 ? "This link has been replaced. Ask the office for the new one." : "No connection.";
      if (failure.status === 404) keep([]);
    }
    await show();
  });
}

navigator.serviceWorker?.register(document.body.dataset.worker);
navigator.storage?.persist();
addEventListener("online", sync);
document.addEventListener("visibilitychange", () => document.hidden || sync());
setInterval(async () => (trouble || (await outbox("getAll")).some((report) => !report.refusal)) && sync(), RETRY_MS);
if (jobs.length) await show();
sync();
