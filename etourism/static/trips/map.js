// A trip's map shows its region, not its street, and names the place.
import { maps } from "../waypost/maps.js";

for (const { element, map, markers } of maps) {
  const [{ id, title }] = JSON.parse(document.getElementById(element.dataset.map).textContent).markers;
  const label = Object.assign(document.createElement("span"), { textContent: title });
  const { zoomIn, zoomOut } = element.parentElement.dataset;
  map.zoomControl.remove();
  L.control.zoom({ zoomInTitle: zoomIn, zoomOutTitle: zoomOut }).addTo(map);
  map.setZoom(8, { animate: false });
  markers.get(id).bindTooltip(label, { permanent: true, direction: "top", offset: [0, -8] });
}
