// An ended job: its report, and what can be done with it.

import { getReport, getRows } from "./api.js";
import { curlCommand } from "./curl.js";
import { announce, byId, capitalised, counted, element, saveFile, showNotes, stemOf } from "./dom.js";
import { verdictOn } from "./drift.js";
import { handler } from "./problems.js";
import { showWaiting } from "./progress.js";
import { loadReport } from "./report.js";
import { offerSaving } from "./saving.js";
import { nameOf, sourceOf } from "./sources.js";

/** `run` starts a job with another spec on the same data. It is null if the service has no such table. */
export async function showOutcome(job, signal, run) {
  if (job.status !== "succeeded") return showFailure(job, Boolean(run));
  if (job.scored_with) return showEnding(verdictOn(job.result.n_rows, job.result.drift), whereRowsAre(job), job.result.notes);
  showWaiting("Drawing the report", "", { cancelable: false });
  const report = await getReport(job.id, signal);
  await loadReport(report);
  signal.throwIfAborted();
  const stem = stemOf(nameOf(job));
  byId("download-rows").onclick = handler(async () => {
    const format = byId("format").value;
    saveFile(await getRows(job.id, format), `${stem}-clusters.${format}`);
  });
  byId("download-report").onclick = () => saveFile(new Blob([report], { type: "text/html" }), `${stem}-report.html`);
  byId("copy-curl").onclick = () => copyCommand(curlCommand(job));
  byId("copy-curl").hidden = !run && !sourceOf(job.dataset_id);
  byId("table-gone").hidden = Boolean(run) || !job.dataset_id;
  byId("downloads").hidden = byId("download-note").hidden = !job.dataset_id;
  Object.assign(byId("rows-elsewhere"), { hidden: Boolean(job.dataset_id), textContent: whereRowsAre(job) });
  byId("curl").hidden = byId("waiting").hidden = true;
  offerSaving(job);
  showAlternatives(job.result, run);
  byId("outcome").hidden = false;
  return announce(`${summary(job.result)}. The report follows.`);
}

function summary({ k, structure, searched }) {
  if (k === 1) return searched === false ? "Kept the rows as one cluster" : "Found no natural groups";
  if (structure === "weak" || structure === "none") return `Divided the rows into ${counted(k, "segment")}`;
  return `Found ${counted(k, "cluster")}`;
}

function whereRowsAre({ spec: { source, destination } }) {
  if (destination) return `The labelled rows are in ${destination}`;
  return source ? `The rows stay in ${source}. A job with a destination writes them out with their clusters.` : "";
}

function showFailure({ status, error, dataset_id: datasetId }, canRunAgain) {
  if (status === "failed") return showEnding("The job failed", capitalised(error.detail));
  if (canRunAgain) return showEnding("Canceled", "Change the settings and run it again.");
  return showEnding("Canceled", datasetId ? "Its table has been deleted." : "Its source is as it was.");
}

/** This goes above the settings, which may be many screens long. */
function showEnding(title, reason, notes = []) {
  byId("ending").textContent = title;
  byId("ending-reason").textContent = reason;
  showNotes(byId("ending-notes"), notes);
  byId("job").hidden = byId("table").open = true;
  byId("ended").hidden = false;
  byId("ended").focus();
  scrollTo(0, 0);
  announce(byId("ending").textContent);
}

function showAlternatives({ alternatives, structure }, run) {
  const noun = (k) => (structure === "none" && k > 1 ? "segment" : "cluster");
  const buttons = alternatives.toSorted((one, other) => one.k - other.k).map(({ k, description, spec }) =>
    element(
      "button",
      { type: "button", className: "chip", title: description, onclick: handler(() => run(spec)) },
      counted(k, noun(k)),
    ),
  );
  byId("alternatives").replaceChildren(element("span", { className: "quiet" }, "Or try"), ...buttons);
  byId("alternatives").hidden = !buttons.length || !run;
}

async function copyCommand(command) {
  byId("command").textContent = command;
  byId("curl").hidden = false;
  try {
    await navigator.clipboard.writeText(command);
    byId("curl-state").textContent = "Copied.";
  } catch {
    // Browsers keep the clipboard from pages served over plain HTTP.
    getSelection().selectAllChildren(byId("command"));
    byId("curl-state").textContent = "Selected: copy it with your keyboard.";
  }
}
