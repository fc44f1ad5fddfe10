// Finding and making elements. Text only ever enters the page as text nodes.

export const byId = (id) => document.getElementById(id);

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

export const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/** The page's own address for `kind`: a table, a job or a model. */
export const addressOf = (kind, id) => `#${new URLSearchParams({ [kind]: id })}`;

export function showNotes(list, notes) {
  list.replaceChildren(...notes.map(({ message }) => element("li", {}, message)));
}

/** Say `text` to a screen reader. */
export function announce(text) {
  byId("announcer").textContent = text;
}

/** A file's name without its extension, for naming what is made from it. */
export const stemOf = (name) => name?.replace(/\.\w+(\.gz)?$/i, "") || "table";

export function saveFile(blob, name) {
  const href = URL.createObjectURL(blob);
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
