// Keep the reader's choices and position in the browser's history entry, so that reloading and the Back
// button restore them.
const remembered = (key) => history.state?.[key];
const remember = (values) => history.replaceState({ ...history.state, ...values }, "");

// Parse the filter into alternatives, each a list of words that a name must all contain. Commas separate the
// alternatives, except inside brackets, as in `chip[a=1,b=2]`.
const filterChoices = () => one("#filter").value.toLowerCase().split(/,(?![^[]*\])/).map((choice) => choice.split(/\s+/).filter(Boolean));

// Decode the percent escapes in an anchor without ever throwing. A link that was typed, or passed through a
// chat, may be only partly encoded.
const decoded = (text) =>
  text.replace(/(%[0-9a-f]{2})+/gi, (escapes) => new TextDecoder().decode(Uint8Array.from(escapes.slice(1).split("%"), (hex) => parseInt(hex, 16))));

// Identify a link by its section and target rather than its position, since sorting a table moves links.
const placeOf = (link) => ({ section: link.closest("section")?.id, href: link.getAttribute("href") });
const linkAt = ({ section, href }) => all("a").find((link) => link.getAttribute("href") === href && placeOf(link).section === section);

addEventListener("click", (event) => {
  const link = event.target.closest("a");
  if (link?.getAttribute("href").startsWith("#") && link.hash !== location.hash) remember({ leftBy: placeOf(link) });
});

// After the Back button, focus the link that the reader had followed. Return whether there was such a link.
function restoreFocus() {
  const link = remembered("leftBy") && linkAt(remembered("leftBy"));
  link?.focus({ preventScroll: true });
  return Boolean(link);
}

