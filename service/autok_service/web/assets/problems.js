// Showing what went wrong, and leading to the control that can put it right.

import { byId, capitalised } from "./dom.js";

export function clearProblem() {
  byId("problem").hidden = true;
  for (const control of document.querySelectorAll("[aria-invalid]")) {
    control.removeAttribute("aria-invalid");
    control.removeAttribute("aria-describedby");
  }
}

export function showProblem({ message, field }) {
  Object.assign(byId("problem"), { textContent: capitalised(message), hidden: false });
  const control = [...document.querySelectorAll(".card:not([hidden]) [name]")].find(({ name }) => name === field);
  if (!control) return;
  byId("table").open = true;
  control.form.hidden = false;
  control.setAttribute("aria-invalid", "true");
  control.setAttribute("aria-describedby", "problem");
  control.focus();
}

/** Make `action` an event handler: it runs once at a time, and its failure is shown. */
export function handler(action) {
  return async (event) => {
    if (event?.type === "submit") event.preventDefault();
    const button = event?.submitter ?? event?.target.closest?.("button");
    if (button?.ariaBusy) return;
    if (button) button.ariaBusy = "true";
    clearProblem();
    try {
      await action(event);
    } catch (error) {
      if (error.name !== "AbortError") showProblem(error);
    } finally {
      if (button) button.ariaBusy = null;
    }
  };
}
