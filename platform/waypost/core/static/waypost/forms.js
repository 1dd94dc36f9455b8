// What every form of the three sites does in the browser. Each still works without it.

// The admin's theme marks a field's errors by their colour alone.
const FIELD_ERROR = "[aria-invalid=true], .errorlist li, form .text-red-600 > ul > li";
const ERROR = `${FIELD_ERROR}, .notice.error[role=alert], .messages .error`;
const SENT = "waypost-sent-files";

function showFirstError() {
  const error = document.querySelector(ERROR);
  if (!error) return;
  for (let part = error; (part = part.parentElement.closest("details")); ) part.open = true;
  const shown = error.checkVisibility?.() === false ? error.parentElement : error;
  if (!shown.matches("input, select, textarea")) shown.tabIndex = -1;
  shown.focus({ preventScroll: true });
  shown.scrollIntoView({ block: "center", behavior: "instant" });
}

// A server cannot fill in a file input. So the browser keeps the files that it sends until the answer has
// come, and puts them back if that is an error. Nothing that was refused is ever stored on the server.

function openShelf() {
  const opening = indexedDB.open(SENT);
  opening.onupgradeneeded = () => opening.result.createObjectStore(SENT);
  return new Promise((resolve) => (opening.onsuccess = () => resolve(opening.result)));
}

const fileInputs = (within) => [...within.querySelectorAll("input[type=file]")];
const placeOf = (input) => `${new URL(input.form.getAttribute("action") ?? "", location).pathname} ${input.name}`;
const shelf = fileInputs(document).length || sessionStorage[SENT] ? openShelf() : null;

async function keepFiles(form) {
  const chosen = fileInputs(form).filter((input) => input.files.length);
  if (!chosen.length || !shelf) return;
  const key = (sessionStorage[SENT] = String(Math.random())); // each tab has its own
  const files = new Map(chosen.map((input) => [placeOf(input), [...input.files]]));
  const writing = (await shelf).transaction(SENT, "readwrite");
  writing.objectStore(SENT).put(files, key);
  writing.commit();
}

async function restoreFiles() {
  const key = sessionStorage[SENT];
  if (!key) return;
  delete sessionStorage[SENT];
  const store = (await shelf).transaction(SENT, "readwrite").objectStore(SENT);
  const reading = store.get(key);
  store.delete(key);
  if (!document.querySelector(`${ERROR}, .errornote`)) return;
  reading.onsuccess = () => {
    for (const input of fileInputs(document)) {
      const files = reading.result?.get(placeOf(input));
      if (!files || input.ariaInvalid === "true") continue; // a file that was itself refused must be replaced
      const transfer = new DataTransfer();
      for (const file of files) transfer.items.add(file);
      input.files = transfer.files;
      input.dispatchEvent(new Event("change", { bubbles: true }));
    }
  };
}

addEventListener("submit", (event) => {
  // Enter in a field presses the form's first button, even one that waits behind a question.
  const question = event.submitter?.closest(".question");
  if (question?.showPopover && !question.matches(":popover-open")) {
    event.preventDefault();
    question.showPopover();
  }
  if (!event.defaultPrevented) keepFiles(event.target);
});

// The server would answer the second click of a double click, but only after a second upload.
addEventListener("click", (event) => {
  const button = event.target.closest("button, input");
  if (event.detail > 1 && button?.type === "submit" && button.form?.getAttribute("method") === "post") event.preventDefault();
});

// A question would cover the field that the browser complains of.
addEventListener("invalid", () => document.querySelector(".question:popover-open")?.hidePopover(), true);

addEventListener("load", () => {
  restoreFiles();
  requestAnimationFrame(showFirstError); // after the browser has gone to the address's #fragment
});
