// The report: in a sandboxed frame on the screen, and as part of the page on paper.

import { byId } from "./dom.js";
import { offerSearch } from "./search.js";

const frame = byId("report");
const printed = byId("printed").attachShadow({ mode: "closed" });
const fitFrame = new ResizeObserver(([{ target }]) => {
  requestAnimationFrame(() => (frame.height = target.offsetHeight + 1));
});

/** Resolves once `html` has taken the place of the former report. */
export async function loadReport(html) {
  await new Promise((resolve) => Object.assign(frame, { onload: resolve, srcdoc: html }));
  const report = frame.contentDocument;
  fitFrame.disconnect();
  fitFrame.observe(report.body);
  offerSearch(report);
  copyForPrinting(report);
}

/** A frame keeps its height on paper, where the report is narrower and longer, so its end would be cut off. */
function copyForPrinting(report) {
  const style = new CSSStyleSheet();
  style.replaceSync(report.querySelector("style").textContent.replaceAll(":root", ":host"));
  printed.adoptedStyleSheets = [style];
  printed.replaceChildren(document.importNode(report.body, true));
}
