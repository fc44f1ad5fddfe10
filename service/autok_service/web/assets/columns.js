// The list of columns: how each was read, and which are ticked.

import { byId, capitalised, counted, element } from "./dom.js";

const SHOWN_AT_ONCE = 200;

export class ColumnList {
  #columns;
  #usual;
  #ticked;
  #onChange;

  /** Ticks follow `spec` where it names columns, and otherwise are the service's own choice. */
  constructor(columns, spec, onChange) {
    const withRole = (role) => columns.filter((column) => column.role === role).map(({ name }) => name);
    const named = (list) => list?.map((entry) => (typeof entry === "number" ? columns[entry].name : entry));
    const excluded = new Set(named([...(spec.exclude ?? []), ...(spec.weight == null ? [] : [spec.weight])]));
    this.#columns = columns;
    this.#usual = new Set(withRole("number").length ? withRole("number") : withRole("category"));
    this.#ticked = new Set((named(spec.columns) ?? [...this.#usual]).filter((name) => !excluded.has(name)));
    this.#onChange = onChange;
    byId("columns").replaceChildren();
    byId("more-columns").onclick = () => this.#showMore();
    this.#showMore();
  }

  get tickedCount() {
    return this.#ticked.size;
  }

  /** The shortest spec for these ticks: none at all if they are the service's own. */
  get spec() {
    const ticked = this.#columns.map(({ name }) => name).filter((name) => this.#ticked.has(name));
    if (ticked.some((name) => !this.#usual.has(name))) return { columns: ticked };
    const exclude = [...this.#usual].filter((name) => !this.#ticked.has(name));
    return exclude.length ? { exclude } : {};
  }

  #showMore() {
    const body = byId("columns");
    const shown = body.rows.length;
    body.append(...this.#columns.slice(shown, shown + SHOWN_AT_ONCE).map((column) => this.#row(column)));
    const left = this.#columns.length - body.rows.length;
    Object.assign(byId("more-columns"), { hidden: !left, textContent: `Show more (${counted(left, "column")} left)` });
  }

  #row({ name, role, reason, examples, missing }) {
    const box = element("input", { type: "checkbox", checked: this.#ticked.has(name) });
    box.onchange = () => {
      this.#ticked[box.checked ? "add" : "delete"](name);
      this.#onChange();
    };
    const why = role === "number" ? "" : capitalised(reason);
    return element(
      "tr",
      {},
      element("th", { scope: "row" }, element("label", {}, box, element("span", {}, name))),
      element("td", { className: "reading" }, element("span", { className: `role ${role}` }, role), element("small", {}, why)),
      element("td", { className: "examples" }, ...examples.map((value) => element("span", {}, value))),
      element("td", { className: "missing" }, missing ? missing.toLocaleString("en") : ""),
    );
  }
}
