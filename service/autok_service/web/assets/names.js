// A list of clusters with a box for each one's name.

import { element } from "./dom.js";

/** Each of `clusters` has its `cluster` number, and may have a `name` and a `description`. */
export function showNames(list, clusters) {
  const row = ({ cluster, name, description }) => {
    const box = element("input", { defaultValue: name ?? "", maxLength: 200, dir: "auto", placeholder: "No name" });
    box.dataset.cluster = cluster;
    const label = element("label", {}, element("span", {}, `Cluster ${cluster}`), box);
    return element("li", {}, label, element("span", { className: "quiet" }, description ?? ""));
  };
  list.replaceChildren(...clusters.map(row));
}

/** The names that the user changed, by cluster number. Null removes one. */
export function changedNames(list) {
  const changed = [...list.querySelectorAll("input")].filter((box) => box.value !== box.defaultValue);
  return Object.fromEntries(changed.map((box) => [box.dataset.cluster, box.value.trim() || null]));
}
