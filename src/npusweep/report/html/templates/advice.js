// Show a pair's advice. Strings are only inserted as text nodes, so users' names can't act as HTML.
const styled = (className, made) => Object.assign(made, { className });

function adviceItem({ action, tags, effect, entry }) {
  const keys = element("code", entry);
  const copy = Object.assign(element("button", "Copy"), { type: "button" });
  copy.addEventListener("click", async () => {
    // Also select the text, because some browsers don't let a local file write to the clipboard.
    getSelection().selectAllChildren(keys);
    copy.textContent = await navigator.clipboard.writeText(entry).then(() => "Copied", () => "Selected");
  });
  const title = element("div", element("b", action), ...tags.flatMap((tag) => [" ", styled("tag", element("span", tag))]));
  return element("li", title, styled("effect", element("div", effect)), styled("entry", element("div", element("pre", keys), copy)));
}

function adviceSection({ title, hint, advice, attempts }) {
  const parts = [element("h3", title), styled("muted", element("p", hint)), styled("advice", element("ul", ...advice.map(adviceItem)))];
  if (attempts.length) {
    const list = element("ul", ...attempts.map((text) => element("li", ...codeSpans(text))));
    parts.push(element("details", element("summary", `Also considered (${attempts.length})`), list));
    parts.at(-1).open = !advice.length;
  }
  return parts;
}

function showAdvice({ remedy, advice: [ofModel, ofDevice] }) {
  const verdict = remedy ? [styled("doubt remedy", element("p", ...codeSpans(remedy)))] : [];
  one("#model-advice").replaceChildren(...verdict, ...adviceSection(ofModel));
  one("#device-advice").replaceChildren(...adviceSection(ofDevice));
}
