// What the reader chose and where they left off, kept with the browser's history so that reload and Back restore it.
const remembered = (key) => history.state?.[key];
const remember = (values) => history.replaceState({ ...history.state, ...values }, "");

// The words of each choice in the filter. A name must have every word, and a comma outside brackets starts another choice.
const filterChoices = () => one("#filter").value.toLowerCase().split(/,(?![^[]*\])/).map((choice) => choice.split(/\s+/).filter(Boolean));

// A link that was typed, or passed through a chat, may be encoded in part or not at all.
const decoded = (text) =>
  text.replace(/(%[0-9a-f]{2})+/gi, (escapes) => new TextDecoder().decode(Uint8Array.from(escapes.slice(1).split("%"), (hex) => parseInt(hex, 16))));

// Links are told apart by section and target, since sorting moves them.
const placeOf = (link) => ({ section: link.closest("section")?.id, href: link.getAttribute("href") });
const linkAt = ({ section, href }) => all("a").find((link) => link.getAttribute("href") === href && placeOf(link).section === section);

addEventListener("click", (event) => {
  const link = event.target.closest("a");
  if (link?.getAttribute("href").startsWith("#") && link.hash !== location.hash) remember({ leftBy: placeOf(link) });
});

// After Back, gives the focus to the link that the reader left by. Returns whether there was one.
function restoreFocus() {
  const link = remembered("leftBy") && linkAt(remembered("leftBy"));
  link?.focus({ preventScroll: true });
  return Boolean(link);
}

