// The form that says how a file is read. There is one, and it moves to the file on show.

import { byId, element } from "./dom.js";

const form = byId("reading");

/** Put the form after `place`, set to `options`. It starts open only where there are `sheets` to choose from. */
export function offerReading(place, options = {}, sheets = []) {
  place.after(form);
  form.elements.sheet.replaceWith(sheetControl(sheets, options.sheet));
  form.reset();
  for (const [field, value] of Object.entries(options)) form.elements[field].value = value;
  form.hidden = sheets.length < 2;
}

function sheetControl(sheets, chosen) {
  if (!sheets.length) return element("input", { name: "sheet", placeholder: "detect", size: 12 });
  const names = [...new Set([...sheets, ...(chosen ? [chosen] : [])])];
  return element("select", { name: "sheet" }, new Option("detect", ""), ...names.map((name) => new Option(name, name)));
}

export function openReading() {
  form.hidden = false;
  form.elements.sheet.focus();
}

/** Those that are set, with the types that a spec gives them. */
export function readOptions() {
  const given = Object.fromEntries([...new FormData(form)].filter(([, value]) => value));
  if (given.header) given.header = given.header === "true";
  if (given.header_row) given.header_row = Number(given.header_row);
  return given;
}
