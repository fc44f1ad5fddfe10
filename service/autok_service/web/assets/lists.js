// The lists of saved models and past jobs.

import { getJob, listJobs, listModels } from "./api.js";
import { addressOf, byId, counted, element } from "./dom.js";
import { handler } from "./problems.js";
import { isLive, isOutage, pause } from "./progress.js";
import { nameOf, UNNAMED } from "./sources.js";
import { withoutDefaults } from "./spec.js";

const when = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });
const JOBS = { load: listJobs, entry: jobEntry, list: byId("jobs"), more: byId("older") };
const MODELS = { load: listModels, entry: modelEntry, list: byId("models"), more: byId("more-models") };

byId("show-history").onclick = () => {
  byId("history").focus({ preventScroll: true });
  byId("history").scrollIntoView();
};

export async function showLists() {
  await Promise.all([showPage(JOBS), showPage(MODELS)]);
  byId("show-history").hidden = byId("history").hidden;
}

/** Show the newest or, with a `cursor`, add older ones. */
async function showPage(listing, cursor) {
  const { load, entry, list, more } = listing;
  const { items, next_cursor: next } = await load(cursor);
  list[cursor ? "append" : "replaceChildren"](...items.map(entry));
  list.parentElement.hidden = !list.children.length;
  Object.assign(more, { hidden: !next, onclick: handler(() => showPage(listing, next)) });
}

function modelEntry({ name, version, k, created_at: createdAt }) {
  const badge = element("span", { className: "status" }, `version ${version}`);
  return row(addressOf("model", name), name, counted(k, "cluster"), badge, createdAt);
}

function jobEntry(job) {
  const { method = "auto", name: _, ...rest } = withoutDefaults(job.spec);
  const settings = Object.entries(rest).map(([field, value]) => `${field} ${inWords(value)}`);
  const work = job.scored_with ? `scoring with ${job.scored_with}` : method;
  const badge = element("span");
  followStatus(job, badge);
  return row(addressOf("job", job.id), nameOf(job) ?? UNNAMED, [work, ...settings].join(" · "), badge, job.created_at);
}

function inWords(value) {
  if (Array.isArray(value)) return value.join(", ");
  return typeof value === "object" ? inWords(Object.entries(value).map((pair) => pair.join(" as "))) : value;
}

/** Keep `badge` true until the job ends, or its row leaves the page. */
async function followStatus(job, badge) {
  for (;;) {
    Object.assign(badge, { className: `status ${job.status}`, textContent: job.status });
    if (!isLive(job)) return;
    await pause();
    if (!badge.isConnected) return;
    job = await getJob(job.id).catch((problem) => {
      if (isOutage(problem)) return job;
      return { status: problem.status === 404 ? "deleted" : "unknown" };
    });
  }
}

function row(href, name, details, badge, createdAt) {
  const link = element(
    "a",
    { href, ariaCurrent: location.hash === href ? "true" : null },
    element("b", { dir: "auto" }, name),
    element("span", { className: "quiet settings" }, details),
    badge,
    element("time", { className: "quiet", dateTime: createdAt }, when.format(new Date(createdAt))),
  );
  return element("li", {}, link);
}
