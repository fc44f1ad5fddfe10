// The card for the user's table: how it was read, and the settings for a run.

import { Problem } from "./api.js";
import { ColumnList } from "./columns.js";
import { byId, counted, element } from "./dom.js";
import { nameOf } from "./sources.js";

const card = byId("table");
const reading = byId("reading");
const settings = byId("settings");
let columns = null;
let inherited = {}; // what the job on show set that the page has no control for, and every method takes

byId("show-reading").onclick = () => {
  reading.hidden = false;
  reading.elements.sheet.focus();
};

function followMethod() {
  columns.followMethod("weighsCategories" in settings.elements.method.selectedOptions[0].dataset);
}
settings.elements.method.onchange = followMethod;

export function hideTable() {
  card.hidden = true;
}

/** Show the card while `upload` runs. If it fails, the card stays, for the options that might help. */
export async function whileReading(name, upload) {
  Object.assign(card, { hidden: false, open: true });
  byId("table-name").textContent = name;
  byId("table-size").textContent = "";
  byId("uploading").hidden = false;
  settings.hidden = true;
  try {
    return await upload;
  } catch (problem) {
    // An abandoned upload's card already belongs to the next view.
    if (problem.name !== "AbortError") [reading.hidden, byId("uploading").hidden] = [false, true];
    throw problem;
  }
}

/** `rereadable` says whether the file is still at hand. */
export function showTable(dataset, spec, { open, rereadable }) {
  const showSize = (count) => {
    const ticked = `${count.toLocaleString("en")} of ${counted(dataset.columns.length, "column")}`;
    byId("table-size").textContent = `${counted(dataset.n_rows, "row")} · ${ticked} ticked`;
  };
  columns = new ColumnList(dataset.columns, spec, showSize);
  const { scale, metric, weight, missing_codes, seed, time_limit } = spec;
  inherited = { scale, metric, weight, missing_codes, seed, time_limit };
  byId("table-name").textContent = nameOf(dataset.id);
  byId("table-notes").replaceChildren(...dataset.notes.map(({ message }) => element("li", {}, message)));
  settings.elements.method.value = spec.method ?? "auto";
  followMethod();
  settings.elements.k.value = spec.k ?? "";
  byId("show-reading").hidden = !rereadable;
  reading.hidden = byId("uploading").hidden = true;
  settings.hidden = card.hidden = false;
  card.open = open;
}

export function resetReadOptions() {
  reading.reset();
  reading.hidden = true;
}

export function readOptions() {
  const given = Object.fromEntries([...new FormData(reading)].filter(([, value]) => value));
  return given.header ? { ...given, header: given.header === "true" } : given;
}

export function chosenSpec() {
  if (!columns.tickedCount) throw new Problem("Tick at least one column to cluster on.");
  const { method, k } = settings.elements;
  return { ...inherited, ...columns.spec, method: method.value, ...(k.value && { k: k.valueAsNumber }) };
}
