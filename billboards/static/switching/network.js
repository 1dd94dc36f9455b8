// Choosing a network's screens on the map. The checkboxes are the record; the map only ticks them.
import { maps } from "../waypost/maps.js";

const [{ element, map, markers }] = maps;
const boxes = [...document.querySelectorAll("input[name=faces]")];
const drawButton = document.getElementById("draw");
const outline = L.polygon([], { color: "#0f766e", weight: 2, dashArray: "5", interactive: false }).addTo(map);
let corners = null;
let chosenBefore = [];

const markerOf = (box) => markers.get(Number(box.value));

function show() {
  for (const box of boxes) markerOf(box).setStyle({ fillColor: box.checked ? "#0f766e" : "#9ca3af" });
  document.getElementById("chosen").value = `${boxes.filter((box) => box.checked).length} of ${boxes.length} screens`;
}

// A point is inside if a ray from it crosses the outline an odd number of times.
function isInside({ lat, lng }) {
  const crossed = corners.filter((from, index) => {
    const to = corners[(index + 1) % corners.length];
    return from.lat > lat !== to.lat > lat && lng < from.lng + ((lat - from.lat) / (to.lat - from.lat)) * (to.lng - from.lng);
  });
  return crossed.length % 2 === 1;
}

function setDrawing(isDrawing) {
  corners = isDrawing ? [] : null;
  chosenBefore = boxes.filter((box) => box.checked);
  outline.setLatLngs([]);
  element.classList.toggle("drawing", isDrawing);
  drawButton.textContent = isDrawing ? "Finish the area" : "Draw an area";
}

map.doubleClickZoom.disable();
map.on("click", ({ latlng }) => {
  if (!corners) return;
  corners.push(latlng);
  outline.setLatLngs(corners);
  for (const box of boxes) box.checked = chosenBefore.includes(box) || isInside(markerOf(box).getLatLng());
  show();
});
for (const box of boxes) {
  const label = Object.assign(document.createElement("span"), { textContent: box.labels[0].textContent });
  box.addEventListener("change", show);
  markerOf(box).unbindPopup().bindTooltip(label).on("click", () => corners || box.click());
}
drawButton.addEventListener("click", () => setDrawing(!corners));
document.getElementById("clear").addEventListener("click", () => {
  for (const box of boxes) box.checked = false;
  setDrawing(false);
  show();
});
show();
