// Plotly reads a few HTML tags in its labels, so users' names are escaped for it.
const label = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
const colour = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
const short = (value) => Number(value.toPrecision(3)).toLocaleString("en", { maximumSignificantDigits: 3 });
const axis = (text, more = {}) => ({
  title: { text: label(text), standoff: 6 }, automargin: true, zeroline: false, gridcolor: colour("rule"), ...more,
});
const logAxis = (text, values) => {
  const wide = Math.max(...values) / Math.min(...values) > 300;
  return axis(text, { type: "log", dtick: wide ? 1 : "D2", minorloglabels: "complete", exponentformat: "none" });
};
const LANES = ["compute", "weights", "activations", "overhead", "conversion", "host"];
const SYMBOLS = ["circle", "square", "diamond", "triangle-up", "cross", "x"];
const DASHES = ["solid", "dash", "dot", "dashdot"];

async function draw(target, traces, layout) {
  const look = {
    paper_bgcolor: "rgba(0,0,0,0)", plot_bgcolor: "rgba(0,0,0,0)", showlegend: false, hovermode: "closest",
    font: { color: colour("text"), family: "system-ui, sans-serif" }, margin: { t: 10, r: 10, b: 40, l: 10 },
    legend: { orientation: "h", y: 1, yanchor: "bottom" }, colorway: LANES.map(colour),
  };
  await (await plotly()).react(target, traces, { ...look, ...layout }, { displayModeBar: false, responsive: true });
}

function drawPair(pair, device) {
  let clock = 0;
  const layers = pair.layers.map(([name, op, lane, ms, macs, bytes, kib]) => {
    clock += ms;
    return { lane, ms, macs, bytes, kib, start: clock - ms, text: `${label(name)}<br>${label(op)}, ${short(ms)} ms` };
  });
  const byLane = (chosen, trace) =>
    LANES.map((lane, at) => [lane, at, chosen.filter((layer) => layer.lane === lane)])
      .filter(([, , own]) => own.length)
      .map(([lane, at, own]) => ({ name: lane, hoverinfo: "text", hovertext: own.map((layer) => layer.text), ...trace(own, lane, at) }));
  const time = () => axis("Time (ms)", { range: [0, clock], exponentformat: "none" });

  const bars = byLane(layers, (own, lane) => {
    const share = (100 * own.reduce((sum, layer) => sum + layer.ms, 0)) / (clock || 1);
    return {
      type: "bar", orientation: "h", base: own.map((layer) => layer.start), x: own.map((layer) => layer.ms),
      y: own.map(() => `${lane} ${share.toFixed(0)}% `), marker: { color: colour(lane), line: { color: colour("page"), width: 0.3 } },
    };
  });

  const working = layers.filter((layer) => layer.macs && layer.ms);
  const intensity = (layer) => layer.macs / Math.max(layer.bytes, 1);
  const rate = (layer) => layer.macs / layer.ms / 1e6;
  const ridge = device.peakGmacs / device.bandwidthGbS;
  const reach = [ridge / 4, ridge * 4, ...working.map(intensity)];
  const edge = [Math.min(...reach) / 1.5, ridge, Math.max(...reach) * 1.5];
  const roof = {
    name: "limit", x: edge, y: edge.map((x) => Math.min(device.peakGmacs, x * device.bandwidthGbS)),
    mode: "lines", line: { color: colour("muted") }, hoverinfo: "skip",
  };
  const points = byLane(working, (own, lane, at) => ({
    mode: "markers", x: own.map(intensity), y: own.map(rate), marker: { color: colour(lane), symbol: SYMBOLS[at], size: 8 },
  }));

  const used = {
    name: "in use", x: [...layers.map((layer) => layer.start), clock], y: [...layers, ...layers.slice(-1)].map((layer) => layer.kib),
    hovertext: layers.map((layer) => `${layer.text}<br>${layer.kib} KiB`), hoverinfo: "text", mode: "lines", line: { shape: "hv" }, fill: "tozeroy",
  };
  const capacity = { name: "capacity", x: [0, clock], y: [device.sramKib, device.sramKib], mode: "lines", line: { dash: "dash", color: colour("muted") } };

  return Promise.all([
    draw(one("#timeline"), bars, { barmode: "overlay", xaxis: time(), yaxis: axis("", { autorange: "reversed", type: "category" }) }),
    draw(one("#roofline"), [roof, ...points], {
      showlegend: true, xaxis: logAxis("MACs per byte off chip", edge), yaxis: logAxis("GMAC/s", [...roof.y, ...working.map(rate)]),
    }),
    draw(one("#memory"), [used, capacity], { showlegend: true, xaxis: time(), yaxis: axis("KiB", { rangemode: "tozero" }) }),
  ]);
}

async function drawPareto() {
  const standings = (await reportData()).rankings[one("#pareto-choice").value].filter((each) => each.energy_mj);
  const trace = (own, more) => ({
    x: own.map((each) => each.latency_ms), y: own.map((each) => each.energy_mj), textposition: "top center", cliponaxis: false,
    text: own.map((each) => label(each.device) + (each.unvalidated ? " (unvalidated)" : "")
      + (each.misfits ? " (doesn't fit)" : each.over_budget ? " (over budget)" : "")),
    error_x: {
      array: own.map((each) => (each.high_ms ?? each.latency_ms) - each.latency_ms),
      arrayminus: own.map((each) => each.latency_ms - (each.low_ms ?? each.latency_ms)),
      symmetric: false, thickness: 1, width: 0,
    },
    hovertemplate: "%{text}<br>%{x:.3r} ms, %{y:.3r} mJ<extra></extra>", ...more,
  });
  const front = trace(standings.filter((each) => each.on_pareto_front), { mode: "lines+markers+text", line: { shape: "hv" }, marker: { symbol: "diamond", size: 12 } });
  // Among many, names would cover each other, so those off the front show on hover.
  const mode = standings.length > 8 ? "markers" : "markers+text";
  const rest = trace(standings.filter((each) => !each.on_pareto_front), { mode, marker: { size: 9 } });
  const padded = (text, values) => ({
    ...logAxis(text, values), range: [Math.log10(Math.min(...values) / 2.5), Math.log10(Math.max(...values) * 2.5)],
  });
  await draw(one("#pareto"), [front, rest], { xaxis: padded("Latency (ms)", standings.flatMap((each) => [each.low_ms ?? each.latency_ms, each.high_ms ?? each.latency_ms])), yaxis: padded("Energy (mJ)", [...front.y, ...rest.y]) });
}

async function drawCurve(target, index) {
  const curve = (await reportData()).curves[index];
  const lines = curve.lines.map((line, at) => ({
    name: label(line.name), x: curve.values, y: line.latencies, mode: "lines+markers",
    marker: { symbol: SYMBOLS[at % SYMBOLS.length] }, line: { dash: DASHES[at % DASHES.length] },
  }));
  const latencies = curve.lines.flatMap((line) => line.latencies).filter(Boolean);
  await draw(target, lines, { showlegend: true, xaxis: axis(curve.key, { tickvals: curve.values }), yaxis: logAxis("Latency (ms)", latencies) });
}

async function drawChoice() {
  if (one("#pareto")) await drawPareto();
  await Promise.all(all(".curve").map(drawCurve));
}

one("#pareto-choice")?.addEventListener("change", drawPareto);
// The chart library holds the page up while it starts, so it waits until a chart comes near.
const nearby = new IntersectionObserver((entries) => {
  if (!entries.some((entry) => entry.isIntersecting)) return;
  nearby.disconnect();
  drawChoice();
}, { rootMargin: "300px" });
all("#choice .chart").forEach((chart) => nearby.observe(chart));

