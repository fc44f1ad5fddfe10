// Naming a job's clusters, and saving its model under a name.

import { getModel, orNull, putModel } from "./api.js";
import { addressOf, byId } from "./dom.js";
import { changedNames, showNames } from "./names.js";
import { handler } from "./problems.js";

const form = byId("saving");
const warning = byId("name-taken");

byId("show-saving").onclick = () => {
  setOpen(form.hidden);
  form.querySelector("input").focus();
};
form.elements.model.oninput = () => warnOf(null);

export function offerSaving(job) {
  form.reset();
  setOpen(false);
  warnOf(null);
  showNames(byId("new-names"), job.result.clusters);
  form.onsubmit = handler(() => save(job));
}

/** Programs score with a model's newest version, so the user must confirm adding one. */
async function save(job) {
  const name = form.elements.model.value.trim();
  const names = changedNames(byId("new-names"));
  const existing = warning.hidden && (await orNull(getModel(name)));
  if (existing) warnOf(existing);
  else location.hash = addressOf("model", (await putModel(name, job.id, names)).name);
}

function warnOf(existing) {
  warning.hidden = !existing;
  warning.textContent = existing
    ? `A model has this name already. A new version takes the place of version ${existing.version} for everyone ` +
      "who scores with it, and may number the clusters differently."
    : "";
  byId("save-model").textContent = existing ? "Save as a new version" : "Save model";
}

function setOpen(open) {
  form.hidden = !open;
  byId("show-saving").ariaExpanded = String(open);
}
