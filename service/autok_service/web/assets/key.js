// Asking for the API key, which lasts as long as the tab.

import { byId } from "./dom.js";

const STORED_AS = "autok.key";
let asking = null;
let hasWorked = false; // if so, the page may hold what only that key should see

export const currentKey = () => sessionStorage.getItem(STORED_AS);

export function noteKeyWorks() {
  hasWorked = true;
}

/** Resolves to whether a key was given. Requests that are refused together share one question. */
export function askForKey({ refused }) {
  asking ??= new Promise((resolve) => {
    const dialog = byId("key-dialog");
    byId("key-hint").textContent = refused
      ? "That key was not accepted. Check it and try again."
      : "Ask whoever runs the service for one. It is kept until you close this tab.";
    byId("key").value = dialog.returnValue = "";
    dialog.onclose = () => {
      const given = dialog.returnValue === "use";
      const former = currentKey();
      if (given) sessionStorage.setItem(STORED_AS, byId("key").value.trim());
      if (hasWorked && currentKey() !== former) return startAfresh();
      asking = null;
      return resolve(given);
    };
    byId("change-key").hidden = false;
    dialog.showModal();
  });
  return asking;
}

/** Loading the page again leaves nothing of the former key's, on show or under way. */
function startAfresh() {
  history.replaceState(null, "", location.pathname);
  location.reload();
}
