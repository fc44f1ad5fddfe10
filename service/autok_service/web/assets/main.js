// The steps from a file to a result. The address names the job on show, so reloading and going back work.

import { getDataset, getJob, postDataset, postJob } from "./api.js";
import { announce, byId, counted } from "./dom.js";
import { jobAddress, showHistory } from "./history.js";
import { askForKey, currentKey } from "./key.js";
import { showOutcome } from "./outcome.js";
import { onFilePicked } from "./picker.js";
import { handler } from "./problems.js";
import { followJob, isLive } from "./progress.js";
import { rememberSource } from "./sources.js";
import { chosenSpec, hideTable, readOptions, resetReadOptions, showTable, whileReading } from "./table.js";

let view = new AbortController();
let file = null; // kept so that it can be read again with other options
let dataset = null;

/** Abandon whatever the last view was waiting for. */
function newView({ start }) {
  view.abort();
  view = new AbortController();
  byId("start").hidden = !start;
  byId("start-again").hidden = start;
  byId("job").hidden = true;
  return view.signal;
}

async function readFile() {
  if (location.hash !== "#table") history.pushState(null, "", "#table");
  const options = readOptions();
  dataset = null;
  dataset = await whileReading(file.name, postDataset(file, options, newView({ start: false })));
  rememberSource(dataset.id, file.name, options);
  showTable(dataset, {}, { open: true, rereadable: true });
  announce(`Read ${counted(dataset.n_rows, "row")} and ${counted(dataset.columns.length, "column")}.`);
  byId("table").querySelector("summary").focus({ focusVisible: false });
}

async function run(spec) {
  location.hash = jobAddress((await postJob(dataset.id, spec)).id);
}

async function openJob(id) {
  const signal = newView({ start: false });
  let job = await getJob(id, signal);
  if (dataset?.id !== job.dataset_id) [dataset, file] = [await getDataset(job.dataset_id, signal), null];
  showTable(dataset, job.spec, { open: false, rereadable: Boolean(file) });
  byId("job").hidden = false;
  byId("job").focus({ preventScroll: true });
  scrollTo(0, 0);
  await showHistory();
  if (isLive(job)) {
    job = await followJob(job, signal);
    await showHistory();
  }
  signal.throwIfAborted();
  await showOutcome(job, signal, run);
}

/** A job that cannot be shown, such as one that has expired, must not be a dead end. */
function leaveJob(problem) {
  if (problem.name !== "AbortError") {
    newView({ start: true });
    hideTable();
  }
  throw problem;
}

async function followAddress() {
  const id = new URLSearchParams(location.hash.slice(1)).get("job");
  if (id) return openJob(id).catch(leaveJob);
  const editing = location.hash === "#table" && dataset !== null;
  newView({ start: !editing });
  if (editing) Object.assign(byId("table"), { hidden: false, open: true });
  else hideTable();
  return showHistory();
}

onFilePicked((picked) => {
  file = picked;
  resetReadOptions();
  return readFile();
});
byId("reading").onsubmit = handler(readFile);
byId("settings").onsubmit = handler(() => run(chosenSpec()));
byId("change-key").hidden = !currentKey();
byId("change-key").onclick = handler(async () => (await askForKey({ refused: false })) && followAddress());
window.onhashchange = handler(followAddress);
handler(followAddress)();
