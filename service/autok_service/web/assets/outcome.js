// An ended job: its report, and what can be done with it.

import { getReport, getRows } from "./api.js";
import { curlCommand } from "./curl.js";
import { announce, byId, capitalised, counted, element, saveFile, stemOf } from "./dom.js";
import { handler } from "./problems.js";
import { showWaiting } from "./progress.js";
import { loadReport } from "./report.js";
import { offerSaving } from "./saving.js";
import { nameOf, sourceOf } from "./sources.js";

/** `run` starts a job with another spec on the same data. It is null if the data is gone. */
export async function showOutcome(job, signal, run) {
  if (job.status !== "succeeded") return showEnding(job, Boolean(run));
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
  byId("table-gone").hidden = Boolean(run);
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

/** This goes above the settings, which may be many screens long. */
function showEnding({ status, error }, canRunAgain) {
  const canceled = status === "canceled";
  const advice = canRunAgain ? "Change the settings and run it again." : "Its table has been deleted.";
  byId("ending").textContent = canceled ? "Canceled" : "The job failed";
  byId("ending-reason").textContent = canceled ? advice : capitalised(error.detail);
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
