// Steps the replay's map, list and chart through the day.
import { showChoice, showTraffic } from "./board.js";

const MILLISECONDS_A_SLICE = 350;
const { products, reasons, screens, slices } = JSON.parse(document.getElementById("replay").textContent);
const [slider, playButton] = [document.getElementById("slice"), document.getElementById("play")];
const whole = new Intl.NumberFormat(undefined, { maximumFractionDigits: 0 });
const change = new Intl.NumberFormat(undefined, { style: "percent", signDisplay: "always", maximumFractionDigits: 1 });

const running = (key) => slices.reduce((totals, slice) => [...totals, (totals.at(-1) ?? 0) + slice[key]], []);
const [switched, rotated] = [running("profit"), running("rotation")];
const write = (id, text) => (document.getElementById(id).textContent = text);

const line = (label, colour) => ({ label, data: [], borderColor: colour, backgroundColor: colour, borderWidth: 2, pointRadius: 0 });
const chart = new Chart(document.getElementById("running"), {
  type: "line",
  data: { labels: slices.map(({ time }) => time), datasets: [line("Switching", "#0f766e"), line("Rotation", "#c2410c")] },
  options: {
    animation: false,
    maintainAspectRatio: false,
    interaction: { mode: "index", intersect: false },
    plugins: { legend: { position: "bottom", labels: { boxWidth: 12 } } },
    scales: {
      x: { grid: { display: false }, ticks: { maxTicksLimit: 15, maxRotation: 0 } },
      y: { min: 0, suggestedMax: Math.max(switched.at(-1), rotated.at(-1)) },
    },
  },
});

function show() {
  const now = slider.valueAsNumber;
  const slice = slices[now];
  showTraffic(slice.vehicles);
  screens.forEach(({ id }, index) => {
    const product = slice.choices[index];
    showChoice(id, { product, ad: products[product], why: reasons[slice.reasons[index]], expected: slice.expected[index] });
  });
  slider.ariaValueText = slice.time;
  write("time", slice.time);
  write("switched", whole.format(switched[now]));
  write("rotated", whole.format(rotated[now]));
  write("lead", rotated[now] ? change.format(switched[now] / rotated[now] - 1) : "—");
  [switched, rotated].forEach((totals, index) => (chart.data.datasets[index].data = totals.slice(0, now + 1)));
  chart.update();
}

let timer = null;

function setPlaying(isPlaying) {
  clearInterval(timer);
  timer = isPlaying ? setInterval(advance, MILLISECONDS_A_SLICE) : null;
  playButton.textContent = isPlaying ? "Pause" : "Play";
}

function advance() {
  slider.value = (slider.valueAsNumber + 1) % slices.length;
  show();
  if (slider.value === slider.max) setPlaying(false);
}

playButton.addEventListener("click", () => setPlaying(!timer));
slider.addEventListener("input", show);
show();
