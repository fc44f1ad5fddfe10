// Getting a file: chosen, dropped anywhere on the page, or the sample.

import { getSample, Problem } from "./api.js";
import { byId } from "./dom.js";
import { handler } from "./problems.js";

/** Refuse a file that cannot be sent. A browser loses hold of one on a reload, or when it changes on disk. */
export async function checkSendable(file) {
  const lost = (why) => new Problem(`${why} Choose it again, and your settings will be kept.`, { field: "file" });
  if (!file) throw lost("The browser no longer has this table's file.");
  if (!(await isUnchanged(file))) throw lost("The file has changed or moved since you chose it.");
  if (!file.size) throw new Problem("The file is empty.", { field: "file" });
}

/** Chromium refuses to read a changed file. Firefox reads it, but would send only as many bytes as it first had. */
function isUnchanged(file) {
  let size = 0;
  const counter = new WritableStream({ write: (chunk) => void (size += chunk.length) });
  return file.stream().pipeTo(counter).then(() => size === file.size, () => false);
}

export function onFilePicked(use) {
  const input = byId("file");
  for (const id of ["choose", "choose-another", "score"]) byId(id).onclick = () => input.click();
  byId("sample").onclick = handler(async () => use(await getSample()));
  input.onchange = handler(() => {
    const [file] = input.files;
    input.value = ""; // so that the same file can be chosen again
    return file && use(file);
  });

  const highlight = (on) => document.body.classList.toggle("dropping", on);
  const holdsFiles = (event) => event.dataTransfer.types.includes("Files");
  document.ondragover = (event) => {
    if (!holdsFiles(event)) return;
    event.preventDefault();
    highlight(true);
  };
  document.ondragleave = (event) => event.relatedTarget || highlight(false);
  document.ondrop = (event) => {
    if (!holdsFiles(event)) return;
    event.preventDefault();
    highlight(false);
    handler(() => use(event.dataTransfer.files[0]))();
  };
}
