// The public API. Addresses are relative, so the page works behind a path prefix.

import { askForKey, currentKey } from "./key.js";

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
    if (response.ok) return response;
    if (response.status === 401 && (key !== currentKey() || (await askForKey({ refused: Boolean(key) })))) continue;
    const body = await response.json().catch(() => ({}));
    const message = body.detail ?? `The service answered with status ${response.status}.`;
    throw new Problem(message, { status: response.status, field: body.field });
  }
}

const json = async (path, options) => (await request(path, options)).json();
const jobPath = (id) => `jobs/${encodeURIComponent(id)}`;

export const getSample = async () => new File([await (await request("assets/customers.csv")).blob()], "customers.csv");

export const postDataset = (file, readOptions, signal) =>
  json(`datasets?${new URLSearchParams(readOptions)}`, {
    method: "POST",
    headers: { "Content-Type": "application/octet-stream" },
    body: file,
    signal,
  });

export const getDataset = (id, signal) => json(`datasets/${encodeURIComponent(id)}`, { signal });

export const postJob = (datasetId, spec) =>
  json("jobs", {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify({ ...spec, dataset_id: datasetId }),
  });

/** With `wait`, answers as soon as the job ends or after that many seconds. */
export const getJob = (id, signal, wait = 0) =>
  json(`${jobPath(id)}?labels=false`, { headers: wait ? { Prefer: `wait=${wait}` } : {}, signal });

export const listJobs = (cursor) => json(`jobs?${new URLSearchParams({ limit: 8, ...(cursor && { cursor }) })}`);

export const cancelJob = (id) => request(`${jobPath(id)}/cancel`, { method: "POST" });

export const getReport = async (id, signal) => (await request(`${jobPath(id)}/report`, { signal })).text();

export const getRows = async (id, format) => (await request(`${jobPath(id)}/rows?format=${format}`)).blob();
