// Asking for the API key, which lasts as long as the tab.

import { byId } from "./dom.js";

const STORED_AS = "autok.key";
let asking = null;

export const currentKey = () => sessionStorage.getItem(STORED_AS);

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
      if (given) sessionStorage.setItem(STORED_AS, byId("key").value.trim());
      asking = null;
      resolve(given);
    };
    byId("change-key").hidden = false;
    dialog.showModal();
  });
  return asking;
}
