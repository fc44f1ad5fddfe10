// Which file each dataset came from. The service keeps no file names, so this browser does.

const STORED_AS = "autok.sources";
const MOST = 200;

const stored = () => JSON.parse(localStorage.getItem(STORED_AS)) ?? [];

export function rememberSource(datasetId, name, readOptions) {
  localStorage.setItem(STORED_AS, JSON.stringify([{ datasetId, name, readOptions }, ...stored()].slice(0, MOST)));
}

export const nameOf = (datasetId) => sourceOf(datasetId)?.name ?? "Unnamed table";

/** `{name, readOptions}`, or undefined for data that was sent some other way. */
export const sourceOf = (datasetId) => stored().find((source) => source.datasetId === datasetId);
