// The flame graph. A frame's children are worked out only when it is wide enough to draw, since a
// whole inverted tree can be vast.
/* global ROOT, byId, element, swatch, pickColour, formatCost */
/* exported FlameGraph */

const ROW_HEIGHT = 21;
const MIN_FRAME_WIDTH = 0.5;

function listCallees(view, frame) {
  const { profile } = view;
  const children = [];
  for (let node = profile.firstChild[frame.node]; node; node = profile.nextSibling[node]) {
    const [self, total, size] = [view.selfs[node], view.totals[node], view.sizes[node]];
    children.push({ owner: profile.functionOf(node), node, self, total, size });
  }
  return children;
}

// A frame's `leaves` are the nodes whose self weights it holds, and `nodes` says how far up from
// each it has come.
function listCallers(view, frame) {
  const { profile } = view;
  const children = new Map();
  frame.leaves.forEach((leaf, index) => {
    const node = frame.parent ? profile.parents[frame.nodes[index]] : leaf;
    if (node === ROOT) return;
    const owner = profile.functionOf(node);
    if (!children.has(owner)) children.set(owner, { owner, leaves: [], nodes: [], total: 0, size: 0 });
    const child = children.get(owner);
    child.leaves.push(leaf);
    child.nodes.push(node);
    child.total += view.selfs[leaf];
    child.size += Math.max(view.selfs[leaf], 0);
    child.self = frame.parent ? 0 : child.total;
  });
  return [...children.values()];
}

class FlameGraph {
  constructor() {
    this.scroller = byId("scroller");
    this.path = []; // the functions down to the frame that fills the width
    this.offset = 0; // how far it is scrolled from the root's edge
    this.rows = [];

    this.scroller.addEventListener("scroll", () => this.onScroll());
    this.scroller.addEventListener("pointermove", (event) =>
      this.point(this.frameAt(event), event.clientX, event.clientY));
    this.scroller.addEventListener("pointerleave", () => this.point(null));
    this.scroller.addEventListener("blur", () => this.point(null));
    this.scroller.addEventListener("click", (event) => this.zoom(this.frameAt(event)));
    this.scroller.addEventListener("keydown", (event) => this.onKey(event));
    byId("zoom-out").addEventListener("click", () => this.zoom(this.root));
    new ResizeObserver(() => this.root && this.layOut()).observe(this.scroller);
  }

  show(view, inverted, matches) {
    if (inverted !== this.inverted) Object.assign(this, { path: [], offset: 0 });
    if (inverted !== this.inverted || view !== this.view) {
      const owner = view.profile.functions[ROOT];
      const leaves = inverted ? [...view.selfs.keys()].filter((node) => view.selfs[node] !== 0) : [];
      const [total, size] = [view.total, view.sizes[ROOT]];
      this.root = { owner, node: ROOT, leaves, self: 0, total, size, depth: 0 };
    }
    Object.assign(this, { view, inverted, matches });
    byId("invert").setAttribute("aria-pressed", inverted);

    const used = new Set(view.costs.filter((cost) => cost.total).map((cost) => cost.owner.kind));
    byId("legend").replaceChildren(...view.profile.kinds
      .filter((kind, index) => used.has(index) && index !== view.profile.markerKind)
      .map(([title, ...colours]) => element("span", "", swatch(colours), title)));
    this.layOut();
  }

  // By name, so that frames keep their order as the range moves; the heaviest first if inverted.
  childrenOf(frame) {
    if (!frame.children) {
      frame.children = (this.inverted ? listCallers : listCallees)(this.view, frame)
        .filter((child) => child.size > 0)
        .sort((a, b) => (this.inverted && b.size - a.size) || (a.owner.name < b.owner.name ? -1 : 1));
      for (const child of frame.children) Object.assign(child, { parent: frame, depth: frame.depth + 1 });
    }
    return frame.children;
  }

  layOut() {
    const chain = [this.root];
    for (const owner of this.path) {
      const next = this.childrenOf(chain[chain.length - 1]).find((child) => child.owner === owner);
      if (!next) break;
      chain.push(next);
    }
    this.zoomed = chain[chain.length - 1];
    this.width = this.scroller.clientWidth;
    this.rows = this.root.size > 0
      ? chain.map((frame) => [Object.assign(frame, { x: 0, width: this.width })]) : [];

    for (let row = this.rows[this.rows.length - 1] || []; row.length > 0;) {
      row = row.flatMap((frame) => this.placeChildren(frame));
      if (row.length > 0) this.rows.push(row);
    }
    byId("spacer").style.height = `${this.rows.length * ROW_HEIGHT}px`;
    byId("zoom-out").hidden = chain.length === 1;
    this.scrollTo(this.offset);
    this.point(null);
    this.draw();
  }

  placeChildren(frame) {
    let { x } = frame;
    return this.childrenOf(frame).filter((child) => {
      Object.assign(child, { x, width: (child.size / this.zoomed.size) * this.width });
      x += child.width;
      return child.width >= MIN_FRAME_WIDTH;
    });
  }

  get slack() {
    return this.scroller.scrollHeight - this.scroller.clientHeight;
  }

  scrollTo(offset) {
    this.offset = Math.max(Math.min(offset, this.slack), 0);
    this.scroller.scrollTop = this.inverted ? this.offset : this.slack - this.offset;
  }

  onScroll() {
    this.offset = this.inverted ? this.scroller.scrollTop : this.slack - this.scroller.scrollTop;
    this.draw();
  }

  // The root is at the bottom, or at the top if inverted.
  topOf(depth) {
    const distance = depth * ROW_HEIGHT - this.offset;
    return this.inverted ? distance : this.scroller.clientHeight - ROW_HEIGHT - distance;
  }

  frameAt(event) {
    const bounds = this.scroller.getBoundingClientRect();
    const x = event.clientX - bounds.left;
    const distance = this.inverted ? event.clientY - bounds.top : bounds.bottom - event.clientY;
    const row = this.rows[Math.floor((distance + this.offset) / ROW_HEIGHT)] || [];
    return row.find((frame) => x >= frame.x && x < frame.x + frame.width);
  }

  zoom(frame) {
    if (!frame) return;
    this.path = [];
    for (let at = frame; at.parent; at = at.parent) this.path.unshift(at.owner);
    if (frame === this.root) this.offset = 0;
    this.layOut();
  }

  // Outlines `frame`, which may be null, and describes it near a place in the window.
  point(frame, x, y) {
    const tooltip = byId("tooltip");
    tooltip.hidden = !frame;
    this.scroller.style.cursor = frame ? "pointer" : "";
    if (frame !== this.pointed) {
      this.pointed = frame;
      this.draw();
    }
    if (!frame) return;

    const costs = `Total ${formatCost(this.view, frame.total)} · Self ${formatCost(this.view, frame.self)}`;
    tooltip.replaceChildren(element("b", "", frame.owner.name),
      element("p", "dim", frame.owner.module), element("p", "", costs));
    if (frame.owner.isInlined) tooltip.append(element("p", "", "Inlined into its caller"));
    tooltip.style.left = "0";
    tooltip.style.left = `${Math.max(Math.min(x + 12, innerWidth - tooltip.offsetWidth - 8), 0)}px`;
    const fitsBelow = y + 18 + tooltip.offsetHeight < innerHeight;
    tooltip.style.top = `${fitsBelow ? y + 18 : y - 12 - tooltip.offsetHeight}px`;
  }

  neighbourOf(frame, key) {
    const row = this.rows[frame.depth];
    if (key === "ArrowLeft") return row[row.indexOf(frame) - 1];
    if (key === "ArrowRight") return row[row.indexOf(frame) + 1];
    if ((key === "ArrowUp") === this.inverted) return frame.parent;
    return (this.rows[frame.depth + 1] || []).filter((child) => child.parent === frame)
      .sort((a, b) => b.size - a.size)[0];
  }

  onKey(event) {
    if (this.rows.length === 0 || (event.key !== "Enter" && !event.key.startsWith("Arrow"))) return;
    let frame = this.pointed || this.zoomed;
    if (event.key === "Enter") this.zoom(frame);
    else frame = this.neighbourOf(frame, event.key) || frame;

    const bounds = this.scroller.getBoundingClientRect();
    const near = frame.depth * ROW_HEIGHT;
    this.scrollTo(Math.min(Math.max(this.offset, near + ROW_HEIGHT - bounds.height), near));
    this.point(frame, bounds.left + frame.x, bounds.top + this.topOf(frame.depth) + ROW_HEIGHT / 2);
    event.preventDefault();
  }

  draw() {
    const canvas = byId("flame");
    const height = this.scroller.clientHeight;
    const style = getComputedStyle(canvas);
    const context = canvas.getContext("2d");

    canvas.width = this.width * devicePixelRatio;
    canvas.height = height * devicePixelRatio;
    Object.assign(canvas.style, { width: `${this.width}px`, height: `${height}px` });
    context.scale(devicePixelRatio, devicePixelRatio);
    Object.assign(context, { font: `12px ${style.fontFamily}`, strokeStyle: style.color, lineWidth: 1.5 });
    this.rows.forEach((row, depth) => {
      const top = this.topOf(depth);
      if (top > -ROW_HEIGHT && top < height) row.forEach((frame) => this.drawFrame(context, frame, top));
    });
  }

  drawFrame(context, frame, top) {
    const isMatch = this.matches && this.matches.has(frame.owner);
    const isFaint = !isMatch && (this.matches || frame.depth < this.zoomed.depth);

    context.globalAlpha = isFaint ? 0.33 : 1;
    context.fillStyle = pickColour(isMatch ? this.view.profile.matchColours : frame.owner.colours);
    context.beginPath();
    context.roundRect(frame.x, top, frame.width - (frame.width > 2 ? 1 : 0), ROW_HEIGHT - 1,
      frame.width > 8 ? 3 : 0);
    context.fill();
    context.globalAlpha = 1;
    if (frame === this.pointed) context.stroke();
    if (frame.width < 28) return;
    context.fillStyle = isFaint ? context.strokeStyle : "#101014";
    context.fillText(FlameGraph.fit(context, frame.owner.names, frame.width - 10), frame.x + 5, top + 14);
  }

  // The longest of `names` that fits, or else the start of the last.
  static fit(context, names, room) {
    const fits = (text) => text.length < room && context.measureText(text).width <= room;
    const whole = names.find(fits);
    if (whole !== undefined) return whole;
    const letters = Array.from(names[names.length - 1]).slice(0, room / 4);
    while (letters.length > 0 && !fits(letters.join("") + "…")) letters.pop();
    return letters.length > 0 ? letters.join("") + "…" : "";
  }
}
