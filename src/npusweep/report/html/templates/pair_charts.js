// Draw one pair's timeline, roofline and chart of on-chip memory.
const LANES = ["compute", "weights", "activations", "overhead", "conversion", "hand-over", "host"];
const counted = (amount, noun) => `${amount.toLocaleString("en")} ${noun}${amount === 1 ? "" : "s"}`;

const byLane = (layers, trace) =>
  LANES.map((lane, at) => [lane, at, layers.filter((layer) => layer.lane === lane)])
    .filter(([, , own]) => own.length)
    .map(([lane, at, own]) => ({ name: lane, hoverinfo: "text", hovertext: own.map((layer) => layer.text), ...trace(own, lane, at) }));
const timeAxis = (totalMs) => axis("Time (ms)", { range: [0, totalMs], exponentformat: "none" });

function drawTimeline(layers, totalMs) {
  const bars = byLane(layers, (own, lane) => {
    const [page, ink] = [colour("page"), colour(lane)];
    const share = (100 * own.reduce((sum, layer) => sum + layer.ms, 0)) / (totalMs || 1);
    return {
      type: "bar", orientation: "h", base: own.map((layer) => layer.start), x: own.map((layer) => layer.ms),
      y: own.map(() => `${lane} ${share && share < 0.5 ? label("<1") : share.toFixed(0)}% `),
      // An outline in the page's background colour separates the bars. It would hide a thin bar, so a thin
      // bar is outlined in its own colour.
      marker: { color: colour(lane), line: { color: own.map((layer) => (layer.ms > totalMs / 200 ? page : ink)), width: 0.3 } },
    };
  });
  return draw(one("#timeline"), bars, { barmode: "overlay", xaxis: timeAxis(totalMs), yaxis: axis("", { autorange: "reversed", type: "category" }) });
}

// Leave out the host's layers, to which the roof doesn't apply. Layers without off-chip traffic have no
// finite arithmetic intensity, so they are drawn in a separate strip on the right.
function drawRoofline(layers, device) {
  const target = one("#roofline");
  const withMacs = layers.filter((layer) => layer.macs && layer.ms);
  const working = withMacs.filter((layer) => layer.unit !== "host");
  const [moving, onChip] = [working.filter((layer) => layer.bytes), working.filter((layer) => !layer.bytes)];
  const intensity = (layer) => layer.macs / layer.bytes;
  const rate = (layer) => layer.macs / layer.ms / 1e6;
  const roofAt = (macsPerByte) => Math.min(device.peakGmacs, macsPerByte * device.bandwidthGbS);

  const onHost = withMacs.length - working.length;
  const above = moving.filter((layer) => rate(layer) > 1.05 * roofAt(intensity(layer))).length;
  one("#roofline-note").textContent = [
    !working.length && `The ${device.processor} does no MACs.`,
    onHost && `Left out, since the roof applies only to the ${device.processor}: ${counted(onHost, "layer")} on the host.`,
    onChip.length && `On the right: ${counted(onChip.length, "layer")} with no off-chip traffic.`,
    above && `Above the roof: ${counted(above, "layer")} whose traffic the device's timing model doesn't count in full.`,
  ].filter(Boolean).join(" ");
  target.hidden = !working.length;
  if (target.hidden) return;

  const ridge = device.peakGmacs / device.bandwidthGbS;
  const xaxis = logAxis("MACs per byte off chip", [ridge / 4, ridge * 4, ...moving.map(intensity)], { mostTicks: ticksAcross(target) });
  const edge = [10 ** xaxis.range[0], ridge, 10 ** xaxis.range[1]];
  const roof = { name: "limit", x: edge, y: edge.map(roofAt), mode: "lines", line: { color: colour("muted") }, hoverinfo: "skip" };
  const points = (chosen, x) =>
    byLane(chosen, (own, lane, at) => ({
      mode: "markers", x: own.map(x), y: own.map(rate), legendgroup: lane, marker: { color: colour(lane), symbol: SYMBOLS[at], size: 8 },
    }));
  const traces = [roof, ...points(moving, intensity)];
  const layout = { showlegend: true, xaxis, yaxis: logAxis("GMAC/s", [...roof.y, ...working.map(rate)]) };
  if (onChip.length) {
    const strip = [{ ...roof, x: [-1, 1], y: [device.peakGmacs, device.peakGmacs] }, ...points(onChip, () => 0)];
    const named = traces.map((trace) => trace.name);
    traces.push(...strip.map((trace) => ({ ...trace, xaxis: "x2", showlegend: !named.includes(trace.name) })));
    xaxis.domain = [0, 0.82];
    layout.xaxis2 = axis("", { domain: [0.88, 1], range: [-1, 1], tickvals: [0], ticktext: ["all on<br>chip"], tickangle: 0, fixedrange: true });
  }
  return draw(target, traces, layout);
}

function drawMemory(layers, totalMs, device) {
  const used = {
    name: "in use", x: [...layers.map((layer) => layer.start), totalMs], y: [...layers, ...layers.slice(-1)].map((layer) => layer.kib),
    hovertext: layers.map((layer) => `${layer.text}<br>${layer.kib} KiB`), hoverinfo: "text", mode: "lines", line: { shape: "hv" }, fill: "tozeroy",
  };
  const capacity = { name: "capacity", x: [0, totalMs], y: [device.sramKib, device.sramKib], mode: "lines", line: { dash: "dash", color: colour("muted") } };
  return draw(one("#memory"), [used, capacity], { showlegend: true, xaxis: timeAxis(totalMs), yaxis: axis("KiB", { rangemode: "tozero" }) });
}

function drawPair(pair, device) {
  let clock = 0;
  const layers = pair.layers.map(([name, op, unit, lane, ms, macs, bytes, kib]) => {
    clock += ms;
    return { unit, lane, ms, macs, bytes, kib, start: clock - ms, text: `${label(clipped(name, 40))}<br>${label(op)}, ${short(ms)} ms` };
  });
  return Promise.all([drawTimeline(layers, clock), drawRoofline(layers, device), drawMemory(layers, clock, device)]);
}

