// The list of columns: how each is read, and which are ticked.

import { byId, capitalised, counted, element } from "./dom.js";

const SHOWN_AT_ONCE = 200;
const CATEGORICAL = ["category", "ordered"];
const MEASURED = ["number", ...CATEGORICAL];
const CLUSTERED = [...MEASURED, "text"];
const STATED_ROLES = [...CLUSTERED, "id", "date"];
const REFUSED = ["date", "empty"]; // the service clusters these only if they are given another role

export class ColumnList {
  #columns;
  #roles; // by name, where the user has overruled the service
  #excluded;
  #weight;
  #byHand; // the ticks once the user has changed one; until then they follow the method and the roles
  #weighsCategories = false;
  #boxes = new Map();
  #onChange;

  /** Ticks and roles start from `spec`. */
  constructor(columns, spec, onChange) {
    const names = new Set(columns.map(({ name }) => name));
    const nameOf = (entry) => (names.has(entry) ? entry : (columns[entry]?.name ?? entry));
    const parts = (entry) => (typeof entry === "number" || names.has(entry) ? entry : entry.split(","));
    const named = (list) => list.flatMap(parts).map(nameOf);
    this.#columns = columns;
    this.#roles = new Map(Object.entries(spec.roles ?? {}).map(([entry, role]) => [nameOf(entry), role]));
    this.#excluded = new Set(named(spec.exclude ?? []));
    [this.#weight] = named(spec.weight == null ? [] : [spec.weight]);
    this.#byHand = spec.columns && new Set(named(spec.columns).filter((name) => !this.#excluded.has(name)));
    this.#onChange = onChange;
    byId("columns").replaceChildren();
    byId("more-columns").onclick = () => this.#showMore();
    this.#showMore();
  }

  get tickedCount() {
    return this.#ticked.size;
  }

  /** Ticks that the user has not touched name no columns, which leaves the method free to weigh them. */
  get spec() {
    const roles = this.#roles.size ? { roles: Object.fromEntries(this.#roles) } : {};
    const names = this.#columns.map(({ name }) => name);
    if (this.#byHand) return { ...roles, columns: names.filter((name) => this.#byHand.has(name)) };
    return this.#excluded.size ? { ...roles, exclude: [...this.#excluded] } : roles;
  }

  /** The spec that keeps these ticks and roles for `columns`, which are the same file read in another way. */
  carriedTo(columns) {
    const former = new Map(this.#columns.map(({ name, role }) => [name, role]));
    const kept = columns.filter(({ name }) => former.has(name)).map(({ name }) => name);
    const isTicked = ({ name, role }) =>
      former.get(name) === role || (former.has(name) && this.#roles.has(name))
        ? this.#byHand.has(name)
        : role === "number";
    const ticked = this.#byHand && kept.length ? columns.filter(isTicked).map(({ name }) => name) : [];
    return {
      roles: Object.fromEntries(kept.filter((name) => this.#roles.has(name)).map((name) => [name, this.#roles.get(name)])),
      exclude: kept.filter((name) => this.#excluded.has(name)),
      columns: ticked.length ? ticked : null,
    };
  }

  /** Say whether the chosen method clusters categories beside numbers. */
  followMethod(weighsCategories) {
    this.#weighsCategories = weighsCategories;
    this.#refresh();
  }

  /** Unless they were set by hand, these are the service's choice: the first kind that the table has. */
  get #ticked() {
    if (this.#byHand) return this.#byHand;
    const allowed = this.#columns.filter(({ name }) => !this.#excluded.has(name) && name !== this.#weight);
    const having = (roles) => allowed.filter(({ name, role }) => roles.includes(this.#roles.get(name) ?? role));
    const textLeads = !having(["number"]).length && having(CATEGORICAL).length < 2;
    const choices = [
      allowed.filter(({ name }) => this.#roles.get(name) === "text"),
      textLeads ? having(["text"]).filter(({ prose }) => prose) : [],
      ...[this.#weighsCategories ? MEASURED : ["number"], ["sparse"], CATEGORICAL, ["text"]].map(having),
    ];
    return new Set(choices.find((choice) => choice.length)?.map(({ name }) => name));
  }

  #refresh() {
    const ticked = this.#ticked;
    for (const [column, box] of this.#boxes) {
      box.checked = ticked.has(column.name);
      box.disabled = !box.checked && !this.#canCluster(column);
    }
    this.#onChange(ticked.size);
  }

  #canCluster({ name, role }) {
    return this.#roles.has(name) ? CLUSTERED.includes(this.#roles.get(name)) : !REFUSED.includes(role);
  }

  #showMore() {
    const body = byId("columns");
    const shown = body.rows.length;
    body.append(...this.#columns.slice(shown, shown + SHOWN_AT_ONCE).map((column) => this.#row(column)));
    const left = this.#columns.length - body.rows.length;
    Object.assign(byId("more-columns"), { hidden: !left, textContent: `Show more (${counted(left, "column")} left)` });
    this.#refresh();
  }

  #row(column) {
    const { name, examples, missing } = column;
    const box = element("input", { type: "checkbox" });
    box.onchange = () => {
      this.#byHand = this.#ticked;
      this.#byHand[box.checked ? "add" : "delete"](name);
      this.#refresh();
    };
    this.#boxes.set(column, box);
    return element(
      "tr",
      {},
      element("th", { scope: "row" }, element("label", {}, box, element("bdi", {}, name))),
      this.#roleCell(column),
      element("td", { className: "examples" }, ...examples.map((value) => element("span", {}, element("bdi", {}, value)))),
      element("td", { className: "missing" }, missing ? missing.toLocaleString("en") : ""),
    );
  }

  #roleCell(column) {
    const { name, role: inferred, reason } = column;
    const options = [...new Set([...STATED_ROLES, inferred])].map((role) => element("option", {}, role));
    const menu = element("select", { ariaLabel: "Read as", ariaDescription: name }, ...options);
    const why = element("small");
    const show = () => {
      menu.className = `role ${menu.value}`;
      why.textContent = menu.value === inferred && reason !== "it holds numbers" ? capitalised(reason) : "";
    };
    menu.value = this.#roles.get(name) ?? inferred;
    menu.onchange = () => {
      if (menu.value === inferred) this.#roles.delete(name);
      else this.#roles.set(name, menu.value);
      if (!this.#canCluster(column)) this.#byHand?.delete(name);
      show();
      this.#refresh();
    };
    show();
    return element("td", { className: "reading" }, menu, why);
  }
}
