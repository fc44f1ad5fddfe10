// The public API. Addresses are relative, so the page works behind a path prefix.

import { askForKey, currentKey, noteKeyWorks } from "./key.js";

/** A refusal, with the `field` at fault if there is one. Status 0 means that nothing answered. */
export class Problem extends Error {
  constructor(message, { status = 0, field = null } = {}) {
    super(message);
    Object.assign(this, { status, field });
  }
}

async function request(path, { headers = {}, ...options } = {}) {
  for (;;) {
    const key = currentKey();
    const authorization = key ? { Authorization: `Bearer ${key}` } : {};
    const response = await fetch(path, { ...options, headers: { ...headers, ...authorization } }).catch((error) => {
      throw error.name === "AbortError" ? error : new Problem("The service did not answer. Is it running?");
    });
    if (response.ok) {
      if (key) noteKeyWorks();
      return response;
    }
    if (response.status === 401 && (key !== currentKey() || (await askForKey({ refused: Boolean(key) })))) continue;
    const body = await response.json().catch(() => ({}));
    throw new Problem(inPageWords(response.status, body), { status: response.status, field: body.field });
  }
}

/** The API speaks to programs. The page points at a control instead of naming its field. */
function inPageWords(status, { detail, field, request_id: requestId }) {
  if (status === 401) return "This service needs a key. Give one under “API key”, at the top of the page.";
  if (status === 500 && requestId) return `The service met a fault. Whoever runs it can find ${requestId} in its log.`;
  if (typeof detail !== "string") return `The service answered with status ${status}.`;
  return detail.startsWith(`${field}: `) ? detail.slice(field.length + 2) : detail;
}

/** Resolves to null where `answer` is that there is no such thing. */
export const orNull = (answer) =>
  answer.catch((problem) => {
    if (problem.status === 404) return null;
    throw problem;
  });

const json = async (path, options) => (await request(path, options)).json();
const jobPath = (id) => `jobs/${encodeURIComponent(id)}`;
const modelPath = (name) => `models/${encodeURIComponent(name)}`;
const pageQuery = (cursor) => new URLSearchParams({ limit: 8, ...(cursor && { cursor }) });
const asJson = (method, body) => ({ method, headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) });
const asUpload = (body, signal) => ({ method: "POST", headers: { "Content-Type": "application/octet-stream" }, body, signal });

export const SAMPLE_PATH = "assets/customers.csv";

export async function getSample() {
  return Object.assign(new File([await (await request(SAMPLE_PATH)).blob()], "customers.csv"), { isSample: true });
}

export const postDataset = (file, readOptions, signal) =>
  json(`datasets?${new URLSearchParams(readOptions)}`, asUpload(file, signal));

export const getDataset = (id, signal) => json(`datasets/${encodeURIComponent(id)}`, { signal });

export const postJob = (datasetId, spec) => json("jobs", asJson("POST", { ...spec, dataset_id: datasetId }));

/** With `wait`, answers as soon as the job ends or after that many seconds. */
export const getJob = (id, signal, wait = 0) =>
  json(`${jobPath(id)}?labels=false`, { headers: wait ? { Prefer: `wait=${wait}` } : {}, signal });

export const listJobs = (cursor) => json(`jobs?${pageQuery(cursor)}`);

export const cancelJob = (id) => request(`${jobPath(id)}/cancel`, { method: "POST" });

export const getReport = async (id, signal) => (await request(`${jobPath(id)}/report`, { signal })).text();

export const getRows = async (id, format) => (await request(`${jobPath(id)}/rows?format=${format}`)).blob();

export const listModels = (cursor) => json(`models?${pageQuery(cursor)}`);

export const getModel = (name, signal) => json(modelPath(name), { signal });

export const putModel = (name, jobId, names) =>
  json(modelPath(name), asJson("PUT", { job_id: jobId, cluster_names: names }));

// These name the version on show, since a newer one may have been published meanwhile.

export const nameClusters = ({ name, version }, names) =>
  json(`${modelPath(name)}?version=${version}`, asJson("PATCH", { cluster_names: names }));

export const predict = ({ name, version }, file, query, signal) =>
  request(`${modelPath(name)}/predict?${new URLSearchParams({ ...query, version })}`, asUpload(file, signal));
