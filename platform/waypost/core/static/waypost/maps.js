// Draws each {% street_map %} on the page. A page's own module can import `maps` to build on them.

function popup({ title, text, url }) {
  const heading = Object.assign(document.createElement(url ? "a" : "strong"), { textContent: title });
  if (url) heading.href = url;
  const content = document.createElement("div");
  content.append(heading, Object.assign(document.createElement("div"), { textContent: text ?? "" }));
  return content;
}

async function addStreets(map, address) {
  const streets = await (await fetch(address)).json();
  // Under the tiles, so that it shows only where they do not load.
  map.createPane("streets").style.zIndex = 150;
  const style = ({ geometry }) =>
    geometry.type.endsWith("Polygon")
      ? { stroke: false, fillColor: "#f7f5f0", fillOpacity: 1 }
      : { color: "#d3cfc4", weight: 2 };
  L.geoJSON(streets, { pane: "streets", interactive: false, style }).addTo(map);
}

function draw(element) {
  const spec = JSON.parse(document.getElementById(element.dataset.map).textContent);
  const map = L.map(element, { preferCanvas: true, scrollWheelZoom: false, zoomSnap: 0.25, maxZoom: 19 });
  if (spec.tiles) {
    // OpenStreetMap refuses requests without a referrer, which is what Django's default policy sends.
    L.tileLayer(spec.tiles, { attribution: spec.attribution, referrerPolicy: "origin", maxZoom: 19 }).addTo(map);
  }
  if (spec.streets) addStreets(map, spec.streets);
  L.control.scale().addTo(map);

  const markers = new Map();
  for (const marker of spec.markers) {
    const style = { radius: 7, weight: 2, color: "#fff", fillColor: marker.colour ?? "#0f766e", fillOpacity: 1 };
    const circle = L.circleMarker([marker.latitude, marker.longitude], style).bindPopup(() => popup(marker));
    markers.set(marker.id, circle.addTo(map));
  }
  const points = spec.markers.map(({ latitude, longitude }) => [latitude, longitude]);
  if (points.length) map.fitBounds(points, { padding: [30, 30], maxZoom: 15 });
  else map.fitWorld();
  return { element, map, markers };
}

export const maps = [...document.querySelectorAll("[data-map]")].map(draw);
