// Ties the map to the list: a click on the map searches near it, and a card lights up its marker.
import { maps } from "../waypost/maps.js";

const [{ map, markers }] = maps;
const { near, within_km: within } = document.querySelector(".filters").elements;

const centre = near.value.split(",").map(Number);
if (centre.length === 2 && centre.every(Number.isFinite)) {
  const style = { color: "#c2410c", weight: 2, fillOpacity: 0.06, interactive: false };
  const circle = L.circle(centre, { radius: (within.valueAsNumber || 0.05) * 1000, ...style }).addTo(map);
  if (within.value) map.fitBounds(circle.getBounds());
}

map.on("click", ({ latlng }) => {
  const button = Object.assign(document.createElement("button"), { className: "button small", textContent: "Search near here" });
  button.addEventListener("click", () => {
    const { lat, lng } = latlng.wrap();
    near.value = `${lat.toFixed(4)}, ${lng.toFixed(4)}`;
    within.value ||= 1;
    near.form.requestSubmit();
  });
  map.openPopup(button, latlng);
});

for (const card of document.querySelectorAll(".face-card")) {
  const marker = markers.get(Number(card.id.replace("face-", "")));
  if (!marker) continue;
  const { radius, fillColor } = marker.options;
  card.addEventListener("pointerenter", () => marker.setStyle({ radius: 11, fillColor: "#c2410c" }).bringToFront());
  card.addEventListener("pointerleave", () => marker.setStyle({ radius, fillColor }));
}
