// The steps from a file to a result. The address names what is on show, so reloading and going back work.

import { getDataset, getJob, orNull, postDataset, postJob } from "./api.js";
import { addressOf, announce, byId, counted } from "./dom.js";
import { askForKey, currentKey } from "./key.js";
import { showLists } from "./lists.js";
import { ModelView } from "./model.js";
import { showOutcome } from "./outcome.js";
import { checkSendable, onFilePicked } from "./picker.js";
import { handler } from "./problems.js";
import { followJob, isLive, showWaiting } from "./progress.js";
import { readOptions } from "./reading.js";
import { nameOf, rememberSource, sourceOf } from "./sources.js";
import { chosenSpec, needsReading, resetTable, showTable, whileReading } from "./table.js";

const LONGEST_NAME = 200; // that a spec takes

let view = new AbortController();
let model = null; // while one is on show, files are scored with it
let table = {}; // its `name`, its `dataset` once it is read, and its `file` while the browser has it

/** Put away all that the last view showed, and abandon whatever it was waiting for. */
function newView({ start = false } = {}) {
  view.abort();
  view = new AbortController();
  model = null;
  for (const id of ["ended", "table", "job", "outcome", "model"]) byId(id).hidden = true;
  byId("start").hidden = !start;
  byId("start-again").hidden = start;
  scrollTo(0, 0);
  return view.signal;
}

/** The file on show, chosen again, keeps its settings. */
function takeFile(file) {
  const name = sourceOf(table.dataset?.id)?.name ?? table.name;
  if (byId("table").hidden || file.name !== name) resetTable();
  table = { name: file.name, file };
  return readFile();
}

async function readFile() {
  const { name, file, dataset: former } = table;
  const options = readOptions();
  const checked = checkSendable(file);
  if (former) await checked; // so that the table stays on show if its file is lost
  if (!location.hash.startsWith("#table")) history.pushState(null, "", "#table");
  const signal = newView();
  const dataset = await whileReading(name, checked.then(() => postDataset(file, options, signal)));
  table = { name, file, dataset };
  rememberSource(dataset.id, file, options);
  history.replaceState(null, "", addressOf("table", dataset.id));
  showTable(dataset, name, { open: true });
  announce(`Read ${counted(dataset.n_rows, "row")} and ${counted(dataset.columns.length, "column")}.`);
  byId("table").querySelector("summary").focus({ focusVisible: false });
}

async function run(spec) {
  const name = table.name && [...table.name].slice(0, LONGEST_NAME).join("");
  location.hash = addressOf("job", (await postJob(table.dataset.id, { ...spec, name })).id);
}

async function runSettings() {
  if (needsReading()) await readFile();
  await run(chosenSpec());
}

function holdTable(dataset, name) {
  const isSame = dataset?.id === table.dataset?.id;
  if (!isSame) resetTable();
  table = { name, dataset, file: isSame ? table.file : null };
}

async function openTable(id, signal) {
  holdTable(await getDataset(id, signal), sourceOf(id)?.name);
  showTable(table.dataset, table.name, { open: true });
}

async function openJob(id, signal) {
  showWaiting("Opening the job", "", { cancelable: false });
  byId("job").focus({ preventScroll: true });
  const job = await getJob(id, signal);
  const dataset = job.dataset_id && (await orNull(getDataset(job.dataset_id, signal)));
  holdTable(dataset, nameOf(job));
  if (dataset) showTable(dataset, table.name, { open: false, spec: job.spec });
  await showOutcome(isLive(job) ? await followJob(job, signal) : job, signal, dataset && run);
}

async function openModel(name, signal) {
  model = await ModelView.open(name, signal);
}

async function openAddress() {
  const address = new URLSearchParams(location.hash.slice(1));
  const views = Object.entries({ job: openJob, table: openTable, model: openModel });
  const [kind, open] = views.find(([each]) => address.get(each)) ?? [];
  const signal = newView({ start: !open });
  try {
    await open?.(address.get(kind), signal);
  } catch (problem) {
    // What cannot be shown, such as a job that has expired, must not be a dead end.
    if (!signal.aborted) newView({ start: true });
    throw problem;
  }
}

const followAddress = () => Promise.all([openAddress(), showLists()]);

onFilePicked((file) => (model ? model.takeFile(file) : takeFile(file)));
byId("reading").onsubmit = handler(() => (model ? model.readAgain() : readFile()));
byId("settings").onsubmit = handler(runSettings);
byId("change-key").hidden = !currentKey();
byId("change-key").onclick = handler(async () => (await askForKey({ refused: false })) && followAddress());
window.onhashchange = handler(followAddress);
handler(followAddress)();
