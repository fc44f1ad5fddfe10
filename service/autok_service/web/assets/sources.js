// Which file each dataset came from. Only this browser knows, since the file is on its disk.

const STORED_AS = "autok.sources";
const MOST = 200;

const stored = () => JSON.parse(localStorage.getItem(STORED_AS)) ?? [];

export function rememberSource(datasetId, { name, isSample }, readOptions) {
  const source = { datasetId, name, isSample, readOptions };
  localStorage.setItem(STORED_AS, JSON.stringify([source, ...stored()].slice(0, MOST)));
}

/** `{name, isSample, readOptions}`, or undefined for data that was sent some other way. */
export const sourceOf = (datasetId) => stored().find((source) => source.datasetId === datasetId);

export const UNNAMED = "Unnamed table";

/** The name of a job, or else of its file or folder, if either is known. */
export const nameOf = (job) => job.name ?? job.spec.source?.match(/([^/]+)\/?$/)?.[1] ?? sourceOf(job.dataset_id)?.name;
