// The report's data and Plotly are embedded in the page gzipped, and are unpacked when they are first needed.
const one = (selector) => document.querySelector(selector);
const all = (selector, root = document) => [...root.querySelectorAll(selector)];

function unpack(id) {
  const text = atob(document.getElementById(id).textContent);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).text();
}

function once(make) {
  let made;
  return () => (made ??= make());
}

function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

// Split a message into DOM nodes, with the parts between backticks as <code>. This matches the Jinja filter
// `code_spans`.
const codeSpans = (text) => text.split(/(?<!\w)`([^`\n]+)`(?!\w)/).map((part, at) => (at % 2 ? element("code", part) : part));

// Shorten a text by cutting out its middle, because names often differ only at the start or the end.
function clipped(text, length) {
  const letters = [...text];
  if (letters.length <= length) return text;
  return [...letters.slice(0, Math.ceil((length - 1) / 2)), "…", ...letters.slice(-Math.floor((length - 1) / 2))].join("");
}

const reportData = once(async () => JSON.parse(await unpack("data")));
const plotly = once(async () => {
  document.head.append(element("script", await unpack("plotly")));
  return window.Plotly;
});

