// A lane for each thread. Dragging across the lanes selects a range, and a label chooses a thread.
/* global byId, element, countOf, formatTime, formatWeight */
/* exported Timeline */

const SVG = "http://www.w3.org/2000/svg";
const CHART_HEIGHT = 99;
const MIN_TICK_WIDTH = 90;
const MIN_DRAG = 3;

class Timeline {
  // `change` is called with a new `range` or new `lanes`, as a View takes them.
  constructor(profile, change) {
    Object.assign(this, { profile, change, box: byId("timeline") });
    this.lanes = profile.lanes.map((name, lane) => this.addLane(name, lane));
    this.box.hidden = this.lanes.length < (profile.isTimed ? 1 : 2);
    this.box.classList.toggle("untimed", !profile.isTimed);
    byId("lane-count").textContent = countOf(this.lanes.length + profile.threadsInLastLane - 1, "thread");
    byId("ruler").hidden = !profile.isTimed;
    if (this.box.hidden || !profile.isTimed) return;

    this.box.addEventListener("pointerdown", (event) => this.onPress(event));
    this.box.addEventListener("pointermove", (event) => this.onMove(event));
    this.box.addEventListener("lostpointercapture", () => (this.anchor = undefined));
    byId("ruler").addEventListener("keydown", (event) => this.onKey(event));
    new ResizeObserver(() => this.drawRuler()).observe(byId("lanes"));
  }

  addLane(name, lane) {
    const total = element("span", "dim");
    const button = element("button", "", element("span", "", name), total);
    const chart = document.createElementNS(SVG, "svg");
    const shape = chart.appendChild(document.createElementNS(SVG, "path"));
    const row = byId("lanes").appendChild(element("div", "lane", button, chart));

    chart.setAttribute("preserveAspectRatio", "none");
    button.title = name;
    button.addEventListener("click", () => {
      const lanes = new Set(this.view.lanes);
      if (!lanes.delete(lane)) lanes.add(lane);
      this.change({ lanes, range: this.profile.isSplit ? null : this.view.range });
    });
    return { row, button, total, chart, shape };
  }

  show(view) {
    const isNewMetric = !this.view || this.view.metric !== view.metric;
    this.view = view;
    this.lanes.forEach(({ row, button, total }, lane) => {
      total.textContent = formatWeight(view.metric, view.laneTotals[lane]);
      button.setAttribute("aria-pressed", view.lanes.has(lane));
      row.classList.toggle("unchosen", view.lanes.size > 0 && !view.lanes.has(lane));
      if (isNewMetric) this.drawChart(lane);
    });

    byId("range").hidden = !view.range;
    if (!view.range) return;
    const [left, right] = view.range.map((step) => this.placeOf(this.profile.timeOf(step)));
    Object.assign(byId("range").style, { left: `${left}%`, width: `${right - left}%` });
  }

  // Without times, a lane has a bar of its total.
  drawChart(lane) {
    const { metric, laneTotals } = this.view;
    const { chart, shape } = this.lanes[lane];
    const width = metric.chart ? metric.chart.length / this.lanes.length : Math.max(...laneTotals, 1);
    const outline = metric.chart
      ? metric.chart.slice(lane * width, (lane + 1) * width).map((height) => `V${-height}h1`).join("")
      : `V${-CHART_HEIGHT}h${laneTotals[lane] / width}`;

    chart.setAttribute("viewBox", `0 ${-CHART_HEIGHT} ${metric.chart ? width : 1} ${CHART_HEIGHT}`);
    shape.setAttribute("d", `M0 0${outline}V0z`);
  }

  // In percent of the charts' width.
  placeOf(time) {
    return ((time - this.profile.start) / (this.profile.end - this.profile.start)) * 100;
  }

  // The charts are narrower than the ruler's row when the lanes have a scroll bar.
  get bounds() {
    return this.lanes[0].chart.getBoundingClientRect();
  }

  drawRuler() {
    const { start, end } = this.profile;
    const { width } = this.bounds;
    const least = Math.max(((end - start) * MIN_TICK_WIDTH) / Math.max(width, 1), 1);
    const power = 10 ** Math.floor(Math.log10(least));
    const step = power * [1, 2, 5, 10].find((factor) => power * factor >= least);
    const first = Math.ceil(start / step);
    const ticks = Array.from({ length: Math.ceil(end / step) - first }, (unused, index) => {
      const tick = element("span", "", formatTime((first + index) * step, step));
      tick.style.left = `${this.placeOf((first + index) * step)}%`;
      return tick;
    });

    byId("ruler").replaceChildren(...ticks);
    byId("ruler").style.width = byId("range-layer").style.width = `${width}px`;
  }

  // The edge between steps that is nearest to `x`.
  stepAt(x) {
    const { start, end, origin, step, steps } = this.profile;
    const share = (x - this.bounds.left) / this.bounds.width;
    if (share >= 1) return steps;
    return share <= 0 ? 0 : Math.round((start + share * (end - start) - origin) / step);
  }

  select(from, to) {
    const { steps } = this.profile;
    const first = Math.max(Math.min(from, steps - 1), 0);
    const range = [first, Math.min(Math.max(to, first + 1), steps)];
    const lanes = this.profile.isSplit ? new Set() : this.view.lanes;
    if (String(range) !== String(this.view.range))
      this.change({ range: range[1] - range[0] < steps ? range : null, lanes });
  }

  onPress(event) {
    if (event.button !== 0 || !event.target.closest("svg, #ruler")) return;
    this.anchor = event.clientX;
    this.box.setPointerCapture(event.pointerId);
    if (this.view.range) this.change({ range: null });
  }

  onMove(event) {
    if (this.anchor === undefined || Math.abs(event.clientX - this.anchor) < MIN_DRAG) return;
    this.select(this.stepAt(Math.min(this.anchor, event.clientX)),
      this.stepAt(Math.max(this.anchor, event.clientX)));
  }

  onKey(event) {
    const { steps } = this.profile;
    const sign = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (!sign) return;
    const stride = sign * Math.ceil(steps / 50);
    const [from, to] = this.view.range || [0, 0];
    const shift = Math.min(Math.max(stride, -from), steps - to);

    if (!this.view.range) this.select(0, Math.ceil(steps / 10));
    else if (event.shiftKey) this.select(from, to + stride);
    else this.select(from + shift, to + shift);
    event.preventDefault();
  }
}
