// The table of models and devices: its metric, heat, order and filter.
const matrix = one(".matrix");
const headings = all("thead th", matrix);
const groups = all("tbody", matrix);
const HEAT_LIMITS = [1.25, 2, 4, 10, Infinity];
let sorting = null;

const metric = () => one("#metric :checked");
const valueOf = (cell) => parseFloat(cell.dataset.values?.split("|")[metric().value]);
// A latency without a range has only its figure.
const rangeOf = (cell) => {
  const { low = valueOf(cell), high = valueOf(cell) } = cell.querySelector(".range")?.dataset ?? {};
  return { low: Number(low), high: Number(high) };
};

function showMetric() {
  const isLatency = metric().value === "0";
  all("#overview .range").forEach((range) => (range.hidden = !isLatency));
  const higherIsBetter = "higherIsBetter" in metric().dataset;
  matrix.caption.textContent = metric().dataset.caption;
  for (const row of all("tbody tr", matrix)) {
    const cells = all("td[data-values]", row);
    const rivals = cells.filter((cell) => !cell.hidden && !("misfit" in cell.dataset)).map(valueOf).filter(isFinite);
    const best = higherIsBetter ? Math.max(...rivals) : Math.min(...rivals);
    const leader = cells.find((cell) => !cell.hidden && !("misfit" in cell.dataset) && valueOf(cell) === best);
    for (const cell of cells) {
      const value = valueOf(cell);
      const factor = value === best ? 1 : higherIsBetter ? best / value : value / best;
      cell.querySelector("a").textContent = cell.dataset.figures.split("|")[metric().value];
      cell.className = "n";
      if (rivals.length < 2 || isNaN(value)) continue;
      cell.classList.add(`heat-${HEAT_LIMITS.findIndex((limit) => factor <= limit)}`);
      if ("misfit" in cell.dataset) continue;
      cell.classList.toggle("best", value === best);
      cell.classList.toggle("close", isLatency && value > best && rangeOf(cell).low <= rangeOf(leader).high);
    }
  }
  if (sorting) sortRows();
}

function sortRows() {
  const { column, sign } = sorting;
  const cellOf = (group) => ([...group.rows].find((row) => !row.hidden) ?? group.rows[0]).cells[column];
  const compare = (first, second) => {
    if (column === 0) return sign * first.textContent.localeCompare(second.textContent, undefined, { numeric: true });
    const [left, right] = [valueOf(first), valueOf(second)];
    // Cells without a figure go last, either way.
    return isNaN(left) - isNaN(right) || sign * (left - right) || 0;
  };
  matrix.append(...[...groups].sort((first, second) => compare(cellOf(first), cellOf(second))));
  headings.forEach((heading) => heading.removeAttribute("aria-sort"));
  headings[column].setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
}

// Each word keeps the models, or else the devices, that have it in their name.
function filterMatrix() {
  const words = one("#filter").value.toLowerCase().split(/\s+/).filter(Boolean);
  const has = (cell, word) => cell.querySelector("bdi").textContent.toLowerCase().includes(word);
  const [devices, rows] = [headings.slice(1), all("tbody tr", matrix)];
  const deviceWords = words.filter(
    (word) => devices.some((device) => has(device, word)) && !rows.some((row) => has(row, word)),
  );
  const modelWords = words.filter((word) => !deviceWords.includes(word));
  const hides = (cell, wanted) => wanted.length > 0 && !wanted.some((word) => has(cell, word));
  devices.forEach((device) => (device.hidden = hides(device, deviceWords)));
  for (const row of rows) {
    row.hidden = hides(row, modelWords);
    devices.forEach((device, at) => (row.cells[at + 1].hidden = device.hidden));
  }
  one("#no-match").hidden = rows.some((row) => !row.hidden);
  showMetric();
}

if (metric()) {
  one(".controls").hidden = false;
  one("#metric").addEventListener("change", showMetric);
  one("#filter").addEventListener("input", filterMatrix);
  headings.forEach((heading, column) =>
    heading.querySelector("button").addEventListener("click", () => {
      sorting = { column, sign: sorting?.column === column ? -sorting.sign : 1 };
      sortRows();
    }),
  );
  showMetric();
}

