// The curl command that repeats a job, quoted for a POSIX shell.

import { SAMPLE_PATH } from "./api.js";
import { currentKey } from "./key.js";
import { sourceOf } from "./sources.js";
import { withoutDefaults } from "./spec.js";

const forShell = (text) => (/^[\w@%+=:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`);

// After `@`, curl reads `;` and `,` as its own syntax unless the name is in quotes, and `-` as standard input.
const forForm = (name) => (/^\w[\w.-]*$/.test(name) ? name : `"./${name.replace(/["\\]/g, "\\$&")}"`);

const urlOf = (path) => forShell(new URL(path, location).href);

export function curlCommand(job) {
  const source = sourceOf(job.dataset_id);
  const spec = withoutDefaults({ ...source?.readOptions, ...job.spec });
  // The sample is on the service, and not on the user's disk.
  const piped = source?.isSample ? `curl -s ${urlOf(SAMPLE_PATH)} | ` : "";
  const parts = [`${piped}curl ${urlOf("jobs")}`, "-H 'Prefer: wait=60'"];
  // The key stays out of the clipboard and the shell's history.
  if (currentKey()) parts.push('-H "Authorization: Bearer $AUTOK_API_KEY"');
  if (source) {
    parts.push(`-F ${forShell(`file=@${piped ? "-" : forForm(source.name)}`)}`);
    if (Object.keys(spec).length) parts.push(`--form-string ${forShell(`spec=${JSON.stringify(spec)}`)}`);
  } else {
    const body = JSON.stringify({ dataset_id: job.dataset_id, ...spec });
    parts.push("-H 'Content-Type: application/json'", `--data-raw ${forShell(body)}`);
  }
  return parts.join(" \\\n  ");
}
