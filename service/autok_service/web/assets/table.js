// The card for the user's table: how it was read, and the settings for a run.

import { Problem } from "./api.js";
import { ColumnList } from "./columns.js";
import { byId, counted, showNotes } from "./dom.js";
import { offerReading, openReading, readOptions } from "./reading.js";
import { sourceOf, UNNAMED } from "./sources.js";

const card = byId("table");
const settings = byId("settings");
let columns = null;
let inherited = {}; // what the job on show set that the page has no control for, and every method takes
let readWith = ""; // the read options of the table on show, as JSON

byId("show-reading").onclick = openReading;

function followMethod() {
  columns.followMethod("weighsCategories" in settings.elements.method.selectedOptions[0].dataset);
}
settings.elements.method.onchange = followMethod;

/** Clear the settings, for a file that has nothing to do with the last. */
export function resetTable() {
  columns = null;
  offerReading(byId("uploading"));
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
    if (problem.name !== "AbortError") [byId("reading").hidden, byId("uploading").hidden] = [false, true];
    throw problem;
  }
}

/** Without a `spec`, the settings stay as the user left them. */
export function showTable(dataset, name, { open, spec = keptSpec(dataset) }) {
  const showSize = (count) => {
    const ticked = `${count.toLocaleString("en")} of ${counted(dataset.columns.length, "column")}`;
    byId("table-size").textContent = `${counted(dataset.n_rows, "row")} · ${ticked} ticked`;
  };
  columns = new ColumnList(dataset.columns, spec, showSize);
  const { scale, metric, weight, missing_codes, seed, time_limit } = spec;
  inherited = { scale, metric, weight, missing_codes, seed, time_limit };
  byId("table-name").textContent = name ?? UNNAMED;
  showNotes(byId("table-notes"), dataset.notes);
  settings.elements.method.value = spec.method ?? "auto";
  followMethod();
  settings.elements.k.value = spec.k ?? "";
  offerReading(byId("uploading"), sourceOf(dataset.id)?.readOptions, dataset.sheets);
  readWith = JSON.stringify(readOptions());
  byId("uploading").hidden = true;
  settings.hidden = card.hidden = false;
  card.open = open;
}

/** Whether the user has set read options that the table on show was not read with. */
export const needsReading = () => JSON.stringify(readOptions()) !== readWith;

export function chosenSpec() {
  if (!columns.tickedCount) throw new Problem("Tick at least one column to cluster on.");
  return specWith(columns.spec);
}

const keptSpec = (dataset) => (columns ? specWith(columns.carriedTo(dataset.columns)) : {});

function specWith(ticks) {
  const { method, k } = settings.elements;
  return { ...inherited, ...ticks, method: method.value, ...(k.value && { k: k.valueAsNumber }) };
}
