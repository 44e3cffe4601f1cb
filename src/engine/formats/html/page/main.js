// Holds what the reader has chosen, and keeps the parts of the page in step with it.
/* global Profile, View, FlameGraph, FunctionList, Timeline, showSummary, byId, element, darkScheme,
   countOf, formatCost, formatPercent, formatTime, formatWeight */

const HINTS = {
  flame: "Click a frame to zoom in",
  list: "Click a function to find it in the flame graph",
  summary: "Exported by Hotwick",
};

class Page {
  constructor(profile) {
    this.profile = profile;
    this.state = { tab: "flame", metric: 0, range: null, lanes: new Set(), matches: null,
      inverted: Boolean(profile.inverted) };
    this.flame = new FlameGraph();
    this.timeline = new Timeline(profile, (changes) => this.change(changes));
    this.list = new FunctionList((owner) => {
      byId("search").value = owner.name;
      this.change({ tab: "flame", matches: new Set([owner]) });
    });
    this.describe();
    this.listen();
    document.body.classList.add("ready");
    this.change(this.state);
  }

  describe() {
    const { title: name, facts, metrics } = this.profile;
    const shown = facts.filter(([title]) => ["Started", "Duration", "Counted"].includes(title));

    byId("title").textContent = name;
    document.title = `${name} – Hotwick`;
    byId("subtitle").textContent = shown.map(([, value]) => value).join(" · ");
    byId("metric").append(...metrics.map(({ title }) => new Option(title)));
    byId("metric").parentElement.hidden = metrics.length < 2;
  }

  listen() {
    const on = (id, type, makeChanges) => byId(id).addEventListener(type, () => this.change(makeChanges()));

    for (const tab of Object.keys(HINTS)) on(`${tab}-tab`, "click", () => ({ tab }));
    on("details", "click", () => ({ tab: "summary" }));
    on("invert", "click", () => ({ inverted: !this.state.inverted }));
    on("metric", "change", () => ({ metric: byId("metric").selectedIndex }));
    on("search", "input", () => ({ matches: this.search(byId("search").value) }));
    darkScheme.addEventListener("change", () => this.change({}));
    document.addEventListener("keydown", (event) => this.onKey(event));
  }

  onKey(event) {
    if (event.target === byId("search")) return;
    if (event.key === "/" || (event.key === "f" && (event.ctrlKey || event.metaKey))) {
      byId("search").select();
      event.preventDefault();
    } else if (event.key === "Escape" && this.state.tab === "flame" && this.flame.path.length > 0) {
      this.flame.zoom(this.flame.root);
    } else if (event.key === "Escape") {
      this.change({ range: null });
    }
  }

  // Case matters only if `text` has a capital letter.
  search(text) {
    const fold = text === text.toLowerCase() ? (name) => name.toLowerCase() : (name) => name;
    const isMatch = (owner) => owner.isListed && fold(owner.name).includes(text);
    return text === "" ? null : new Set(this.profile.functions.filter(isMatch));
  }

  change(changes) {
    const { tab, metric, range, lanes, inverted, matches } = Object.assign(this.state, changes);
    if (["metric", "range", "lanes"].some((key) => key in changes))
      this.view = new View(this.profile, this.profile.metrics[metric], range, lanes);

    for (const name of Object.keys(HINTS)) {
      byId(`${name}-tab`).setAttribute("aria-selected", name === tab);
      byId(`${name}-page`).hidden = name !== tab;
    }
    this.timeline.show(this.view);
    this.showFilters();
    this.showStatus();

    let empty = tab === "flame" && this.view.sizes[0] === 0 ? "No samples to draw" : "";
    if (tab === "flame") this.flame.show(this.view, inverted, matches);
    else if (tab === "summary") showSummary(this.view);
    else if (this.list.show(this.view, matches) === 0) empty = "No functions match";
    Object.assign(byId("empty"), { textContent: empty, hidden: !empty });
  }

  // What the export was made with is fixed, and what the reader chose can be removed.
  showFilters() {
    const { profile } = this;
    const { range, lanes } = this.state;
    const nameRange = (steps) =>
      steps.map((step) => formatTime(profile.timeOf(step), profile.step)).join(" – ");
    const fixed = [...(profile.hasRange ? [nameRange([0, profile.steps])] : []), ...profile.filters];
    const pills = fixed.map((label) => Object.assign(element("span", "pill dim", label), { title: label }));
    const addButton = (label, title, changes) => pills.push(
      Object.assign(element("button", "pill filter", label), { title, onclick: () => this.change(changes) }));

    if (lanes.size > 0)
      addButton(lanes.size > 1 ? countOf(lanes.size, "lane") : profile.lanes[[...lanes][0]],
        "Show all threads", { lanes: new Set() });
    if (range) addButton(nameRange(range), "Show all of the time", { range: null });
    byId("filters").replaceChildren(...pills);
  }

  showStatus() {
    const { profile, view } = this;
    const { tab, matches, range } = this.state;
    const nWarnings = profile.warnings.length + profile.advice.length;
    const banner = [
      view.leftOut !== 0 && "To keep this page small, some calls are merged into [left out]: " +
        `${formatPercent(view.leftOut, view.total)} of the total.`,
      nWarnings > 0 && `This profile has ${countOf(nWarnings, "warning")}.`,
    ].filter(Boolean).join(" ");
    const canDrag = profile.isTimed && !range && tab === "flame";

    byId("banner").hidden = !banner;
    byId("banner-text").textContent = banner;
    byId("total").textContent = `${view.metric.title}: ${formatWeight(view.metric, view.total)}`;
    byId("hint").textContent = HINTS[tab] + (canDrag ? " · Drag across the timeline to select a range" : "");
    byId("matched").textContent = "";
    if (!matches) return;

    const count = [...matches].filter(({ id }) => view.costs[id].total !== 0).length;
    byId("matched").textContent = `${countOf(count, "function")} ${count === 1 ? "matches" : "match"}: ` +
      `${view.leftOut !== 0 ? "≥ " : ""}${formatCost(view, view.weighMatches(matches))}`;
  }
}

Profile.unpack(byId("data").textContent).then((profile) => new Page(profile)).catch((error) => {
  document.body.classList.remove("ready");
  byId("waiting").textContent = `Cannot show this profile (${error.message}). The file may be ` +
    "damaged, or the browser from before 2023.";
});
