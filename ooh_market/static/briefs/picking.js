// Picking faces on the map or in the list. The picks last through filtering and paging.
import { maps } from "../waypost/maps.js";

const PICKED = "#1d4ed8";
const [{ markers }] = maps;
const form = document.getElementById("picked");
const boxes = document.querySelectorAll(".picking [type=checkbox]");
const key = `brief-${form.dataset.brief}`;
const faces = [...markers].filter(([id]) => typeof id === "number");
const usual = new Map(faces.map(([id, marker]) => [id, marker.options.fillColor]));
const idsIn = (text) => new Set(text.split(",").filter(Boolean).map(Number));
let picked = idsIn(sessionStorage.getItem(key) ?? "");

function show() {
  form.elements.faces.value = [...picked].join(",");
  sessionStorage.setItem(key, form.elements.faces.value);
  form.querySelector("output").value = picked.size;
  for (const button of form.querySelectorAll("[data-needs-picks]")) button.disabled = !picked.size;
  for (const box of boxes) box.checked = picked.has(Number(box.value));
  for (const [id, marker] of faces) {
    const fillColor = picked.has(id) ? PICKED : usual.get(id);
    if (marker.options.fillColor !== fillColor) marker.setStyle({ fillColor, radius: picked.has(id) ? 10 : 7 });
  }
}

function toggle(id) {
  if (!picked.delete(id)) picked.add(id);
  show();
}

for (const [id, marker] of faces) marker.on("click", () => toggle(id));
for (const box of boxes) box.addEventListener("change", () => toggle(Number(box.value)));
for (const button of document.querySelectorAll("[data-pick]")) {
  button.addEventListener("click", () => {
    picked = idsIn(button.dataset.pick);
    show();
    form.scrollIntoView({ block: "center", behavior: "smooth" });
  });
}
show();
