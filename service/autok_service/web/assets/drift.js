// How a scored file compares with the rows that its model was fitted on.

import { byId, counted, element, showNotes } from "./dom.js";

const percent = new Intl.NumberFormat("en", { style: "percent", minimumFractionDigits: 1 });
const ADVICE = "If a column has changed its units, correct the file. If the rows have really changed, fit the model again.";

export function verdictOn(rows, { drifted }) {
  const verdict = drifted ? "They have drifted from the rows that the model was fitted on." : "No drift was found.";
  return `Scored ${counted(rows, "row")}. ${verdict}`;
}

/** `names` are the clusters', by number. */
export function showPrediction({ rows, notes, drift }, names) {
  byId("drift").className = drift.drifted ? "caution" : "steady";
  byId("drift-verdict").textContent = verdictOn(rows, drift);
  byId("drift-advice").textContent = drift.drifted ? ADVICE : "";
  showNotes(byId("scored-notes"), notes);
  byId("shares").replaceChildren(...drift.shares.map((shares) => shareRow(shares, names)));
}

function shareRow({ cluster, share, training_share: usual }, names) {
  const title = cluster < 0 ? ["In no cluster"] : [`${cluster} `, element("bdi", {}, names[cluster] ?? "")];
  return element("tr", {}, element("th", { scope: "row" }, ...title), shareCell(share), shareCell(usual));
}

function shareCell(share) {
  if (share === null) return element("td", { className: "quiet" }, "not known");
  return element("td", {}, percent.format(share), element("progress", { value: share, ariaHidden: "true" }));
}
