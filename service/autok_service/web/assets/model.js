// A saved model: its clusters' names, and scoring a file with it.

import { getJob, getModel, nameClusters, orNull, predict } from "./api.js";
import { addressOf, announce, byId, counted, saveFile, stemOf } from "./dom.js";
import { showPrediction } from "./drift.js";
import { changedNames, showNames } from "./names.js";
import { checkSendable } from "./picker.js";
import { handler } from "./problems.js";
import { offerReading, openReading, readOptions } from "./reading.js";

const MOST_COLUMNS_NAMED = 12;

byId("show-scored-reading").onclick = openReading;
byId("renaming").oninput = () => (byId("renamed").textContent = "");

export class ModelView {
  #model;
  #descriptions; // by cluster number; they go when the model's job expires
  #signal;
  #scoring = new AbortController();
  #file = null;
  #prediction = null;

  static async open(name, signal) {
    const model = await getModel(name, signal);
    return new ModelView(model, model.job_id && (await orNull(getJob(model.job_id, signal))), signal);
  }

  constructor(model, job, signal) {
    this.#model = model;
    this.#descriptions = new Map(job?.result.clusters.map(({ cluster, description }) => [cluster, description]));
    this.#signal = signal;
    byId("model-name").textContent = model.name;
    byId("model-facts").textContent = `Version ${model.version} · ${counted(model.k, "cluster")} · ${needs(model)}`;
    Object.assign(byId("model-job"), { hidden: !job, href: addressOf("job", model.job_id) });
    byId("renaming").onsubmit = handler(() => this.#rename());
    byId("renamed").textContent = "";
    this.#showNames();
    byId("scoring").hidden = true;
    byId("model").hidden = false;
    byId("model").focus({ preventScroll: true });
  }

  takeFile(file) {
    if (file.name !== this.#file?.name) offerReading(byId("scoring-progress"));
    this.#file = file;
    return this.readAgain();
  }

  async readAgain() {
    const [file, options] = [this.#file, readOptions()];
    this.#scoring.abort();
    this.#scoring = new AbortController();
    const signal = AbortSignal.any([this.#signal, this.#scoring.signal]);
    byId("scored-name").textContent = file.name;
    byId("scoring").hidden = byId("scoring-progress").hidden = false;
    byId("scored").hidden = true;
    try {
      await checkSendable(file);
      const { labels, notes, drift } = await (await predict(this.#model, file, options, signal)).json();
      this.#prediction = { rows: labels.length, notes, drift };
    } finally {
      if (!signal.aborted) byId("scoring-progress").hidden = true;
    }
    byId("download-scored").onclick = handler(() => this.#download(file, options));
    showPrediction(this.#prediction, this.#model.cluster_names);
    byId("scored").hidden = false;
    announce(byId("drift-verdict").textContent);
  }

  async #download(file, options) {
    const format = byId("scored-format").value;
    await checkSendable(file);
    const rows = await (await predict(this.#model, file, { ...options, format })).blob();
    saveFile(rows, `${stemOf(file.name)}-scored.${format}`);
  }

  async #rename() {
    this.#model = await nameClusters(this.#model, changedNames(byId("saved-names")));
    this.#signal.throwIfAborted();
    this.#showNames();
    if (this.#prediction) showPrediction(this.#prediction, this.#model.cluster_names);
    byId("renamed").textContent = "Saved.";
  }

  #showNames() {
    const { clusters, cluster_names: names } = this.#model;
    const described = (cluster) => ({ cluster, name: names[cluster], description: this.#descriptions.get(cluster) });
    showNames(byId("saved-names"), clusters.map(described));
  }
}

const needs = ({ columns }) =>
  `needs ${columns.length > MOST_COLUMNS_NAMED ? counted(columns.length, "column") : columns.join(", ")}`;
