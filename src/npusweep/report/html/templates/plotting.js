// Code that all charts share: their style, their axes, and the escaping and shortening of names.

// Plotly interprets a few HTML tags in its labels, so users' names must be escaped.
const label = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
const colour = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
const short = (value, digits = 3) => value.toLocaleString("en", { maximumSignificantDigits: digits });
const axis = (text, more = {}) => ({
  title: { text: label(text), standoff: 6 }, automargin: true, zeroline: false, gridcolor: colour("rule"), ...more,
});
const FONT = { family: "system-ui, sans-serif", size: 12 };
const SYMBOLS = ["circle", "square", "diamond", "triangle-up", "triangle-down"];

const ruler = element("canvas").getContext("2d");
ruler.font = `${FONT.size}px ${FONT.family}`;
const widthOf = (text) => ruler.measureText(text).width;

function clippedTo(width, text) {
  let length = Math.min(text.length, 80);
  while (length > 5 && widthOf(clipped(text, length)) > width) length--;
  return clipped(text, length);
}

// Return round tick values between `low` and `high`: at least two and at most `most`, however narrow or wide
// the range is.
function logTicks(low, high, most) {
  const first = Math.floor(Math.log10(low));
  const decades = Array.from({ length: Math.ceil(Math.log10(high)) - first + 1 }, (_, at) => first + at);
  const multiples = (factors) => decades.flatMap((power) => factors.map((factor) => factor * 10 ** power)).filter((tick) => tick >= low && tick <= high);
  const ticks = [[1], [1, 3], [1, 2, 5], [1, 2, 3, 5, 7], [1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 7, 8, 9]].map(multiples).find((found) => found.length >= 3);
  const every = Math.ceil(ticks.length / Math.max(most, 2));
  return ticks.filter((_, at) => at % every === 0);
}

// Return a logarithmic axis with explicit ticks, because Plotly's own ticks may leave a narrow range without
// any number. The axis extends beyond the values by the factor `margin`, which must be 1.4 or more.
function logAxis(text, values, { margin = 1.4, mostTicks = 7 } = {}) {
  const [low, high] = [Math.min(...values) / margin, Math.max(...values) * margin];
  const tickvals = logTicks(low, high, mostTicks);
  return axis(text, { type: "log", range: [low, high].map(Math.log10), tickvals, ticktext: tickvals.map((tick) => short(tick)), tickangle: 0 });
}
const ticksAcross = (target) => Math.floor(target.clientWidth / 80);

async function draw(target, traces, layout) {
  const look = {
    paper_bgcolor: "rgba(0,0,0,0)", plot_bgcolor: "rgba(0,0,0,0)", showlegend: false, hovermode: "closest",
    font: { ...FONT, color: colour("text") }, margin: { t: 10, r: 10, b: 40, l: 10 },
    legend: { orientation: "h", y: 1, yanchor: "bottom" },
    colorway: ["compute", "weights", "activations", "overhead", "conversion", "hand-over"].map(colour),
    width: target.clientWidth, height: target.clientHeight,
  };
  await (await plotly()).react(target, traces, { ...look, ...layout }, { displayModeBar: false });
}

// Plotly treats a touch as the start of a zoom. Keep touches from reaching it, so that a swipe scrolls the
// page and a tap shows a value.
for (const chart of all(".chart")) {
  chart.addEventListener("touchstart", (event) => event.stopPropagation(), { capture: true, passive: true });
}

// Call `redraw` when the colour scheme or the page's width changes, since colours, ticks and the positions of
// labels depend on them.
function redrawWhenNeeded(redraw) {
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", redraw);
  let width = document.body.clientWidth;
  new ResizeObserver(() => {
    if (width === document.body.clientWidth) return;
    width = document.body.clientWidth;
    redraw();
  }).observe(document.body);
}

