// The map of screens and vehicles, and the list beside it.
import { maps } from "../waypost/maps.js";

const [{ map, markers }] = maps;
const traffic = L.layerGroup().addTo(map);

// The golden angle keeps neighbouring numbers' hues apart.
const colourOf = (product) =>
  product === null ? "#9ca3af" : `hsl(${(170 + product * 137.5) % 360} 70% ${product % 2 ? 48 : 34}%)`;

export function showTraffic(points) {
  const style = { radius: 2, stroke: false, fillColor: "#334155", fillOpacity: 0.6, interactive: false };
  traffic.clearLayers();
  for (const point of points) L.circleMarker(point, style).addTo(traffic);
}

export function showChoice(screen, { product, ad, why, expected }) {
  const row = document.querySelector(`[data-screen="${screen}"]`);
  if (!row) return; // it joined a network after the page was opened
  row.querySelector(".swatch").style.background = colourOf(product);
  row.querySelector(".ad").textContent = ad;
  row.querySelector(".why").textContent = why;
  row.querySelector(".numeric").textContent = expected?.toFixed(1) ?? "—";
  const popup = Object.assign(document.createElement("div"), { innerText: `${row.cells[0].textContent}\n${ad}\n${why}` });
  markers.get(screen).setStyle({ fillColor: colourOf(product) }).setPopupContent(popup).bringToFront();
}
