// The pair that the address names. Text is only ever appended as text.
function listingTable({ title, columns, numeric, rows }) {
  const row = (tag, texts) =>
    element("tr", ...texts.map((text, at) => Object.assign(element(tag, text), { className: numeric.includes(columns[at]) ? "n" : "" })));
  const body = element("tbody", ...rows.map((texts) => row("td", texts)));
  const table = element("table", element("caption", title), element("thead", row("th", columns)), body);
  return Object.assign(element("div", table), { className: "scroll", tabIndex: 0 });
}

async function showPair({ moveTo }) {
  if (!one("#pair") || !location.hash.startsWith("#pair/")) return;
  const { pairs, devices } = await reportData();
  const pair = pairs[location.hash.slice(1)];
  const heading = one("#pair h2");
  heading.replaceChildren(element("bdi", pair?.title ?? "This run has no result for that pair"));
  one("#pair-detail").hidden = !pair;
  one("#pair-hint").hidden = Boolean(pair);
  if (pair) {
    one("#pair dl").replaceChildren(...pair.facts.map(([name, value]) => element("div", element("dt", name), element("dd", value))));
    one("#pair-outside").hidden = !pair.outside.length;
    one("#pair-outside ul").replaceChildren(...pair.outside.map((way) => element("li", way)));
    showAdvice(pair);
    one("#listings").replaceChildren(...pair.listings.map(listingTable));
    one("#pair-notes").replaceChildren(...pair.notes.map((note) => element("li", note)));
  }
  if (moveTo) {
    heading.focus({ preventScroll: true });
    heading.scrollIntoView();
  }
  if (pair) await drawPair(pair, devices[pair.device]);
}

addEventListener("hashchange", () => showPair({ moveTo: true }));
// A link to the pair that is open already changes no hash.
addEventListener("click", (event) => {
  if (event.target.closest("a")?.hash === location.hash) showPair({ moveTo: true });
});
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => {
  drawChoice();
  showPair({ moveTo: false });
});
showPair({ moveTo: true });
