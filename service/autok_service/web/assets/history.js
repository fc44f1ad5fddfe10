// The list of past jobs.

import { listJobs } from "./api.js";
import { byId, element } from "./dom.js";
import { handler } from "./problems.js";
import { nameOf } from "./sources.js";
import { withoutDefaults } from "./spec.js";

const when = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

export const jobAddress = (id) => `#${new URLSearchParams({ job: id })}`;

byId("show-history").onclick = () => {
  byId("history").focus({ preventScroll: true });
  byId("history").scrollIntoView();
};

/** Show the newest jobs or, with a `cursor`, add older ones. */
export async function showHistory(cursor) {
  const { items, next_cursor: next } = await listJobs(cursor);
  byId("jobs")[cursor ? "append" : "replaceChildren"](...items.map(entry));
  byId("history").hidden = byId("show-history").hidden = !byId("jobs").children.length;
  Object.assign(byId("older"), { hidden: !next, onclick: handler(() => showHistory(next)) });
}

function entry({ id, dataset_id: datasetId, spec, status, created_at: createdAt }) {
  const { method = "auto", ...rest } = withoutDefaults(spec);
  const settings = Object.entries(rest).map(([field, value]) => `${field} ${[value].flat().join(", ")}`);
  const href = jobAddress(id);
  const link = element(
    "a",
    { href, ariaCurrent: location.hash === href ? "true" : null },
    element("b", {}, nameOf(datasetId)),
    element("span", { className: "quiet settings" }, [method, ...settings].join(" · ")),
    element("span", { className: `status ${status}` }, status),
    element("time", { className: "quiet", dateTime: createdAt }, when.format(new Date(createdAt))),
  );
  return element("li", {}, link);
}
