// Draw the charts of the section "Which device": latency against energy, and latency against a swept device
// key.
const DASHES = ["solid", "dash", "dot", "dashdot"];
// The margins are fixed, so that a point's position in pixels is known before the chart is drawn.
const PLOT_MARGIN = { t: 10, r: 10, b: 45, l: 70, autoexpand: false };
const LINE_PX = 16;

const caveatsOf = (standing) =>
  Object.entries({
    "research design": standing.research_design,
    unvalidated: standing.unvalidated,
    "doesn't fit": standing.misfits,
    "work not counted": standing.uncounted,
    "over budget": standing.over_budget,
    "budget not shown to hold": standing.unproven_budgets,
    "host does the work": standing.host_only,
  }).filter(([, applies]) => applies).map(([caveat]) => caveat);

// Return a label for each device's point, with a leader line to the point. Labels overlap neither each other
// nor a marker, and the lines are drawn beneath the labels.
function pointNames(standings, target, xaxis, yaxis) {
  const area = { width: target.clientWidth - PLOT_MARGIN.l - PLOT_MARGIN.r, height: target.clientHeight - PLOT_MARGIN.t - PLOT_MARGIN.b };
  const share = (value, { range: [low, high] }) => (Math.log10(value) - low) / (high - low);
  const points = standings.map((each) => {
    const caveats = caveatsOf(each);
    const joined = caveats.length && widthOf(caveats.join(", ")) < area.width - 8 ? [caveats.join(", ")] : caveats;
    const lines = [clippedTo(area.width - 8, each.device), ...joined];
    return {
      lines, x: share(each.latency_ms, xaxis) * area.width, y: (1 - share(each.energy_mj, yaxis)) * area.height,
      width: Math.max(...lines.map(widthOf)) + 8, height: lines.length * LINE_PX + 4,
    };
  });
  return placeLabels(points, area).flatMap((box, at) => {
    if (!box) return [];
    const { lines: [name, ...caveats], x, y } = points[at];
    const [xshift, yshift] = [box.x - x, y - box.y];
    const { latency_ms, energy_mj } = standings[at];
    return {
      annotation: {
        text: [label(name), ...caveats.map((text) => `<span style="color:${colour("muted")}">${text}</span>`)].join("<br>"),
        x: Math.log10(latency_ms), y: Math.log10(energy_mj), xshift, yshift, xanchor: "center", yanchor: "middle",
        showarrow: false, borderpad: 0, bgcolor: colour("page"),
      },
      leader: {
        type: "line", layer: "between", xsizemode: "pixel", ysizemode: "pixel", xanchor: latency_ms, yanchor: energy_mj,
        x0: 0, y0: 0, x1: xshift, y1: yshift, line: { width: 1, color: colour("muted") },
      },
    };
  });
}

async function drawPareto() {
  const target = one("#pareto");
  const ranked = (await reportData()).rankings[one("#pareto-choice").value];
  const standings = ranked.filter((each) => each.energy_mj);
  const [front, rest] = [standings.filter((each) => each.on_pareto_front), standings.filter((each) => !each.on_pareto_front)];
  const rangeEnds = (each) => [each.low_ms ?? each.latency_ms, each.high_ms ?? each.latency_ms];
  const trace = (own, more) => ({
    x: own.map((each) => each.latency_ms), y: own.map((each) => each.energy_mj),
    text: own.map((each) => [label(clipped(each.device, 40)), ...caveatsOf(each)].join("<br>")),
    error_x: {
      array: own.map((each) => rangeEnds(each)[1] - each.latency_ms), arrayminus: own.map((each) => each.latency_ms - rangeEnds(each)[0]),
      symmetric: false, thickness: 1, width: 0,
    },
    hovertemplate: "%{text}<br>%{x:.3r} ms, %{y:.3r} mJ<extra></extra>", ...more,
  });
  const traces = [
    trace(front, { mode: "lines+markers", line: { shape: "hv" }, marker: { symbol: "diamond", size: 12 } }),
    trace(rest, { mode: "markers", marker: { size: 9 } }),
  ];
  const xaxis = logAxis("Latency (ms)", standings.flatMap(rangeEnds), { margin: 2.5, mostTicks: ticksAcross(target) });
  const yaxis = logAxis("Energy (mJ)", standings.map((each) => each.energy_mj), { margin: 2.5 });
  const names = pointNames([...front, ...rest], target, xaxis, yaxis);
  const [annotations, shapes] = [names.map((name) => name.annotation), names.map((name) => name.leader)];
  const without = ranked.filter((each) => !each.energy_mj).map((each) => each.device);
  const unnamed = standings.length - annotations.length;
  one("#pareto-note").textContent = [
    !front.length && "No device here qualifies, so none has a diamond.",
    front[0]?.research_design && "The diamonds are research designs, because no chip that can be bought has an energy figure.",
    without.length && `Left out because they have no energy figure: ${without.join(", ")}.`,
    unnamed && `There is no room to name ${counted(unnamed, "device")}; point at a marker for its name.`,
  ].filter(Boolean).join(" ");
  await draw(target, traces, { margin: PLOT_MARGIN, annotations, shapes, xaxis: { ...xaxis, automargin: false }, yaxis: { ...yaxis, automargin: false } });
}

// Return the axis of a swept key, with a tick at each value that has room for one. The axis is logarithmic if
// the values span a factor of 8 or more, so that values which double are evenly spaced.
function sweptAxis({ key, values }, width) {
  const isLog = values[0] > 0 && values.at(-1) / values[0] >= 8;
  const scaled = values.map((value) => (isLog ? Math.log10(value) : value));
  const span = scaled.at(-1) - scaled[0];
  const texts = values.map((value) => short(value, 12));
  const leastApart = ((Math.max(...texts.map(widthOf)) + 8) / width) * 1.2 * span;
  const shown = [0];
  scaled.forEach((place, at) => place - scaled[shown.at(-1)] >= leastApart && shown.push(at));
  return axis(key, {
    type: isLog ? "log" : "linear", range: [scaled[0] - span / 10, scaled.at(-1) + span / 10], tickangle: 0,
    tickvals: shown.map((at) => values[at]), ticktext: shown.map((at) => texts[at]),
  });
}

async function drawCurve(target, index) {
  const curve = (await reportData()).curves[index];
  const hovertemplate = "%{fullData.name}<br>%{x}: %{y:.3r} ms<extra></extra>";
  const names = curve.series.map((series) => clippedTo(Math.min(target.clientWidth - 140, 300), series.name));
  const traces = curve.series.map((series, at) => ({
    name: label(names[at]), x: curve.values, y: series.latencies_ms, mode: "lines+markers", hovertemplate,
    marker: { symbol: SYMBOLS[at % SYMBOLS.length] }, line: { dash: DASHES[at % DASHES.length] },
  }));
  const misfits = curve.series.flatMap((series) => curve.values.map((x, at) => ({ x, y: series.latencies_ms[at] })).filter((_, at) => series.misfits[at]));
  if (misfits.length) {
    traces.push({
      name: "doesn't fit", x: misfits.map(({ x }) => x), y: misfits.map(({ y }) => y), mode: "markers", hoverinfo: "skip",
      marker: { symbol: "x-thin", size: 11, line: { color: colour("bad"), width: 2.5 } },
    });
  }
  // Make the chart taller by the legend's height, so that a legend of many models doesn't squeeze the plot.
  const perRow = Math.max(1, Math.floor((target.clientWidth - 80) / (Math.max(...names.map(widthOf)) + 50)));
  target.style.height = `${300 + 20 * Math.ceil(traces.length / perRow)}px`;
  const latencies = curve.series.flatMap((series) => series.latencies_ms).filter(Boolean);
  await draw(target, traces, { showlegend: true, xaxis: sweptAxis(curve, target.clientWidth - 80), yaxis: logAxis("Latency (ms)", latencies) });
}

async function drawChoice() {
  if (one("#pareto")) await drawPareto();
  await Promise.all(all(".curve").map(drawCurve));
}

one("#pareto-choice")?.addEventListener("change", drawPareto);
// Starting Plotly blocks the page, so it is not started until a chart is about to scroll into view.
const nearby = new IntersectionObserver((entries) => {
  if (!entries.some((entry) => entry.isIntersecting)) return;
  nearby.disconnect();
  drawChoice();
  redrawWhenNeeded(drawChoice);
}, { rootMargin: "300px" });
all("#choice .chart").forEach((chart) => nearby.observe(chart));

