// Getting a file: chosen, dropped anywhere on the page, or the sample.

import { getSample } from "./api.js";
import { byId } from "./dom.js";
import { handler } from "./problems.js";

export function onFilePicked(use) {
  const input = byId("file");
  byId("choose").onclick = byId("choose-another").onclick = () => input.click();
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
