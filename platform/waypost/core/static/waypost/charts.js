// Draws each {% chart %} on the page.
const PALETTE = ["#0f766e", "#c2410c", "#4f46e5", "#a16207", "#be185d", "#0369a1", "#64748b", "#4d7c0f"];

for (const canvas of document.querySelectorAll("canvas[data-chart]")) {
  const { type = "line", labels, datasets, links, options = {} } = JSON.parse(
    document.getElementById(canvas.dataset.chart).textContent,
  );
  const coloured = datasets.map((dataset, index) => {
    const colour = dataset.colour ?? PALETTE[index % PALETTE.length];
    const borderWidth = (dataset.type ?? type) === "line" ? 2 : 0;
    return { borderColor: colour, backgroundColor: colour, borderWidth, pointRadius: 0, ...dataset };
  });
  Chart.defaults.font.family = "Inter, sans-serif";
  new Chart(canvas, {
    type,
    data: { labels, datasets: coloured },
    options: {
      animation: false,
      maintainAspectRatio: false,
      interaction: { mode: "index", intersect: false },
      plugins: { legend: { display: datasets.length > 1, position: "bottom", labels: { boxWidth: 12 } } },
      // `links` has an address for each label.
      onClick: (_, [bar]) => bar && links?.[bar.index] && location.assign(links[bar.index]),
      ...options,
      scales: {
        ...options.scales,
        x: { grid: { display: false }, ticks: { maxTicksLimit: 12, maxRotation: 0 }, ...options.scales?.x },
      },
    },
  });
}
