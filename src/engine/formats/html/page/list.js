// The list of functions.
/* global View, byId, element, swatch, formatWeight, formatPercent */
/* exported FunctionList */

const ROWS_AT_ONCE = 200;

function makeCostColumn(view, title, key) {
  const atLeast = view.areCostsExact ? "" : "≥ ";
  const fill = (cell, cost) => {
    cell.style.setProperty("--share", formatPercent(Math.max(cost[key], 0), view.total));
    cell.append(atLeast + formatWeight(view.metric, cost[key]),
      element("span", "dim", formatPercent(cost[key], view.total)), element("span", "bar"));
  };
  return { title, className: "cost", value: (cost) => cost[key], fill };
}

// How often each function was called or allocated, and what that cost on average.
function makeCountColumns(view) {
  const { profile, metric } = view;
  if (!("count" in metric)) return [];

  const counts = new View(profile, profile.metrics[metric.count], view.range, view.lanes);
  const count = (cost) => counts.costs[cost.owner.id][metric.countsCalls ? "self" : "total"];
  const mean = (cost) => (count(cost) > 0 ? Math.round((cost.total * 100) / count(cost)) : 0);
  const finer = { unit: metric.unit, decimals: metric.decimals + 2 };
  const [atLeast, about] = view.areCostsExact && counts.areCostsExact ? ["", ""] : ["≥ ", "≈ "];
  return [
    { title: counts.metric.title, className: "number", value: count,
      fill: (cell, cost) => cell.append(atLeast + formatWeight(counts.metric, count(cost))) },
    { title: metric.meanTitle, className: "number", value: mean,
      fill: (cell, cost) => cell.append(count(cost) > 0 ? about + formatWeight(finer, mean(cost)) : "–") },
  ];
}

function makeTextColumn(title, key) {
  const fill = (cell, { owner }) => {
    cell.append(key === "name" ? swatch(owner.colours) : "", owner[key]);
    if (key === "name" && owner.isInlined) cell.append(element("span", "dim", " (inlined)"));
    cell.title = owner[key];
  };
  return { title, className: key, isText: true, value: (cost) => cost.owner[key], fill };
}

class FunctionList {
  // `choose` is called with the function whose row is activated.
  constructor(choose) {
    Object.assign(this, { choose, sortedBy: "Self", sign: -1 });
    byId("more").addEventListener("click", () => this.addRows(5 * ROWS_AT_ONCE));
  }

  // Returns the number of functions.
  show(view, matches) {
    this.columns = [makeCostColumn(view, "Self", "self"), makeCostColumn(view, "Total", "total"),
      ...makeCountColumns(view), makeTextColumn("Function", "name"), makeTextColumn("Module", "module")];
    this.unsorted = view.listFunctions().filter((cost) => !matches || matches.has(cost.owner));
    byId("columns").replaceChildren(...this.columns.map((column) => this.makeHeading(column)));
    this.sort();
    return this.unsorted.length;
  }

  makeHeading(column) {
    const button = element("button", "", column.title);
    button.addEventListener("click", () => {
      this.sign = this.sortedBy === column.title ? -this.sign : column.isText ? 1 : -1;
      this.sortedBy = column.title;
      this.sort();
    });
    return (column.heading = element("th", column.className, button));
  }

  sort() {
    const { value, heading } = this.columns.find(({ title }) => title === this.sortedBy) || this.columns[0];
    for (const column of this.columns) column.heading.removeAttribute("aria-sort");
    heading.setAttribute("aria-sort", this.sign > 0 ? "ascending" : "descending");
    this.costs = [...this.unsorted]
      .sort((a, b) => this.sign * ((value(a) > value(b)) - (value(a) < value(b))));
    byId("rows").replaceChildren();
    this.addRows(ROWS_AT_ONCE);
  }

  addRows(count) {
    const rows = byId("rows");
    for (const cost of this.costs.slice(rows.children.length, rows.children.length + count)) {
      const row = rows.appendChild(element("tr", ""));
      for (const column of this.columns) column.fill(row.appendChild(element("td", column.className)), cost);
      row.tabIndex = 0;
      row.addEventListener("click", () => this.choose(cost.owner));
      row.addEventListener("keydown", (event) => event.key === "Enter" && this.choose(cost.owner));
    }
    byId("more").hidden = rows.children.length === this.costs.length;
    byId("more").textContent = `Show More (${this.costs.length - rows.children.length} left)`;
  }
}
