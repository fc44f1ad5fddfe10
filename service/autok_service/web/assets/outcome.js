// An ended job: its report, and what can be done with it.

import { getReport, getRows } from "./api.js";
import { curlCommand } from "./curl.js";
import { announce, byId, capitalised, counted, element, saveFile } from "./dom.js";
import { handler } from "./problems.js";
import { showJobPart, showWaiting } from "./progress.js";
import { offerSearch } from "./search.js";
import { sourceOf } from "./sources.js";

const frame = byId("report");
const fitFrame = new ResizeObserver(([{ target }]) => {
  requestAnimationFrame(() => (frame.height = target.offsetHeight + 1));
});

frame.onload = () => {
  fitFrame.disconnect();
  fitFrame.observe(frame.contentDocument.body);
  offerSearch(frame.contentDocument);
};

/** `run` starts a job with another spec on the same data. */
export async function showOutcome(job, signal, run) {
  if (job.status !== "succeeded") return showEnding(job);
  showWaiting("Drawing the report", "", { cancelable: false });
  const report = await getReport(job.id, signal);
  const stem = sourceOf(job.dataset_id)?.name.replace(/\.[^.]*(\.gz)?$/i, "") || "table";
  byId("download-rows").onclick = handler(async () => {
    const format = byId("format").value;
    saveFile(await getRows(job.id, format), `${stem}-clusters.${format}`);
  });
  byId("download-report").onclick = () => saveFile(new Blob([report], { type: "text/html" }), `${stem}-report.html`);
  byId("copy-curl").onclick = () => copyCommand(curlCommand(job));
  byId("curl").hidden = true;
  showAlternatives(job.result, run);
  frame.srcdoc = report;
  showJobPart("outcome");
  return announce(`${summary(job.result)}. The report follows.`);
}

function summary({ k, structure, searched }) {
  if (k === 1) return searched === false ? "Kept the rows as one cluster" : "Found no natural groups";
  if (structure === "weak" || structure === "none") return `Divided the rows into ${counted(k, "segment")}`;
  return `Found ${counted(k, "cluster")}`;
}

function showEnding({ status, error }) {
  const canceled = status === "canceled";
  byId("ending").textContent = canceled ? "Canceled" : "The job failed";
  byId("ending-reason").textContent = canceled ? "Change the settings and run it again." : capitalised(error.detail);
  byId("table").open = true;
  showJobPart("ended");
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
  byId("alternatives").hidden = !buttons.length;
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
