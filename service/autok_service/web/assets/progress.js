// Following a job until it ends.

import { cancelJob, getJob } from "./api.js";
import { byId, capitalised, counted } from "./dom.js";
import { handler } from "./problems.js";

const RETRY_MILLISECONDS = 2000;
const CONFLICT = 409;

export const isLive = (job) => job.status === "queued" || job.status === "running";

export const pause = () => new Promise((resolve) => setTimeout(resolve, RETRY_MILLISECONDS));

export const isOutage = ({ status }) => status === 0 || status >= 500;

/** Resolves to the ended job. A service that goes away for a while is waited for: the job is safe. */
export async function followJob(job, signal) {
  byId("cancel").onclick = handler(() =>
    cancelJob(job.id).catch((problem) => {
      if (problem.status !== CONFLICT) throw problem; // a job that has just ended needs no cancelling
    }),
  );
  while (isLive(job)) {
    showProgress(job);
    try {
      job = await getJob(job.id, signal, 1);
    } catch (problem) {
      if (!isOutage(problem)) throw problem;
      showWaiting("Reconnecting", "The service is not answering. Your job is kept.");
      await pause();
    }
    signal.throwIfAborted();
  }
  return job;
}

function showProgress({ status, progress }) {
  if (status === "queued" || !progress) return showWaiting(status === "queued" ? "Waiting for a worker" : "Starting");
  const scored = progress.fe_count ? `${counted(progress.fe_count, "candidate")} scored` : "";
  const best = progress.k ? `best so far: ${counted(progress.k, "cluster")}` : "";
  const detail = capitalised([scored, best].filter(Boolean).join(" · "));
  return showWaiting(capitalised(progress.stage), detail, { fraction: progress.fraction });
}

export function showWaiting(stage, detail = "", { fraction = 0, cancelable = true } = {}) {
  byId("stage").textContent = stage;
  byId("so-far").textContent = detail;
  byId("cancel").hidden = !cancelable;
  if (fraction) byId("progress").value = fraction;
  else byId("progress").removeAttribute("value");
  byId("job").hidden = byId("waiting").hidden = false;
  byId("outcome").hidden = true;
}
