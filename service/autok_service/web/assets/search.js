// Searching the report's list of clusters. The report runs no script, so the page does it from outside.

import { byId, counted } from "./dom.js";

const folded = (text) => text.normalize("NFKD").replace(/[\u0300-\u036f]/g, "").toLowerCase();

/** Offer the search if `report`, a document, has a long list. A cluster matches if it has every word. */
export function offerSearch(report) {
  const box = byId("search");
  const items = [...report.querySelectorAll(".searchable > li")];
  let texts = null; // read at the first search, when the report has been laid out
  box.value = "";
  byId("matches").textContent = "";
  byId("searching").hidden = !items.length;
  box.oninput = () => {
    texts ??= items.map((item) => folded(item.innerText));
    const words = folded(box.value).split(/[\s,]+/).filter(Boolean);
    items.forEach((item, at) => (item.hidden = !words.every((word) => texts[at].includes(word))));
    report.body.classList.toggle("searching", words.length > 0);
    const found = items.filter((item) => !item.hidden).length;
    byId("matches").textContent = words.length ? `${found} of ${counted(items.length, "cluster")}` : "";
  };
}
