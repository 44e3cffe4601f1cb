// The data that hw-html-data.c writes, and the sums over a part of it.
//
// functions      Each is [kind, light colour, dark colour, module, name, shorter names...]. They
//                are numbered from 2, after the root and the stand-in for what was left out.
// inlined        The functions that were inlined wherever they were seen.
// parents        For each node, how far before it its parent is. Node 0 is the root.
// nodeFunctions  For each node, its function.
// cells          Each is (node * (lanes + 1) + lane) * steps + step, less that of the cell before.
//                hw-html-extract.h says what they hold if `isSplit`.
// metrics        Each has `weights` for the cells, and a `chart` of each lane unless there are no
//                times. If calls were left out, `costs` has each function's true self and total.
/* exported ROOT, LEFT_OUT, Profile, View */

const ROOT = 0;
const LEFT_OUT = 1;

class Profile {
  static async unpack(text) {
    const bytes = atob(text);
    const packed = new Uint8Array(bytes.length);
    for (let index = 0; index < bytes.length; index++) packed[index] = bytes.charCodeAt(index);
    const stream = new Blob([packed]).stream().pipeThrough(new DecompressionStream("deflate"));
    return new Profile(await new Response(stream).json());
  }

  constructor(data) {
    Object.assign(this, data);
    const marker = [data.markerKind, ...data.kinds[data.markerKind].slice(1), ""];
    this.functions = [[...marker, "All"], [...marker, "[left out]"], ...data.functions].map(
      ([kind, light, dark, module, ...names], id) =>
        ({ id, kind, colours: [light, dark], module, names, name: names[0], isListed: id > LEFT_OUT }));
    for (const id of data.inlined) this.functions[id].isInlined = true;
    this.parents = data.parents.map((distance, node) => node - distance);
    this.isTimed = "chart" in data.metrics[0];

    let place = 0;
    this.cells = data.cells.map((distance) => (place += distance));
    this.firstChild = new Int32Array(this.parents.length);
    this.nextSibling = new Int32Array(this.parents.length);
    for (let node = this.parents.length - 1; node > ROOT; node--) {
      const parent = this.parents[node];
      this.nextSibling[node] = this.firstChild[parent];
      this.firstChild[parent] = node;
      if (this.grouped && parent === ROOT) this.functionOf(node).isListed = false;
    }
    this.findOutermost();
  }

  functionOf(node) {
    return this.functions[this.nodeFunctions[node]];
  }

  // Marks the nodes whose function is not among their callers. Only those count towards a total.
  findOutermost() {
    const open = new Int32Array(this.functions.length);
    this.isOutermost = new Uint8Array(this.parents.length);
    for (const pending = [ROOT]; pending.length > 0;) {
      const node = pending.pop();
      if (node < 0) {
        open[this.nodeFunctions[~node]]--;
        continue;
      }
      this.isOutermost[node] = open[this.nodeFunctions[node]]++ === 0;
      pending.push(~node);
      for (let child = this.firstChild[node]; child; child = this.nextSibling[child])
        pending.push(child);
    }
  }

  // Where a step begins, within the recording.
  timeOf(step) {
    return Math.min(Math.max(this.origin + step * this.step, this.start), this.end);
  }
}

// One metric's weights in the steps from `range[0]` up to `range[1]`, and in the set `lanes`.
// Either selects everything if it is null or empty, as one of them must be if the profile is split.
class View {
  constructor(profile, metric, range, lanes) {
    const { cells, steps, parents } = profile;
    const [from, to] = range || [0, steps];
    const perNode = (profile.lanes.length + 1) * steps;
    const isByTime = profile.isSplit && range;
    const isChosen = profile.lanes.map((name, lane) => !isByTime && (lanes.size === 0 || lanes.has(lane)));

    isChosen.push(isByTime);
    Object.assign(this, { profile, metric, range, lanes });
    this.laneTotals = new Float64Array(profile.lanes.length);
    this.selfs = new Float64Array(parents.length);
    for (let cell = 0; cell < cells.length; cell++) {
      const node = Math.floor(cells[cell] / perNode);
      const slot = cells[cell] - node * perNode;
      const lane = Math.floor(slot / steps);
      if (slot % steps < from || slot % steps >= to) continue;
      if (!profile.isSplit || node === ROOT) this.laneTotals[lane] += metric.weights[cell];
      if (node !== ROOT && isChosen[lane]) this.selfs[node] += metric.weights[cell];
    }

    // Only self weights above zero take room, so that children always fit their parent.
    this.totals = this.selfs.slice();
    this.sizes = this.selfs.map((weight) => Math.max(weight, 0));
    for (let node = parents.length - 1; node > ROOT; node--) {
      this.totals[parents[node]] += this.totals[node];
      this.sizes[parents[node]] += this.sizes[node];
    }
    this.total = this.totals[ROOT];
    this.sumFunctions();
  }

  sumFunctions() {
    const { profile, metric } = this;
    this.costs = profile.functions.map((owner) => ({ owner, self: 0, total: 0 }));
    for (let node = 0; node < this.selfs.length; node++) {
      const cost = this.costs[profile.nodeFunctions[node]];
      cost.self += this.selfs[node];
      if (profile.isOutermost[node]) cost.total += this.totals[node];
    }
    this.leftOut = this.costs[LEFT_OUT].total;

    const isWhole = !this.range && this.lanes.size === 0;
    this.areCostsExact = this.leftOut === 0 || isWhole;
    if (!isWhole || !metric.costs) return;
    this.costs.forEach((cost, id) => {
      cost.self = metric.costs[2 * id];
      cost.total = metric.costs[2 * id + 1];
    });
  }

  // The functions that have weight, in the order of `hotwick-cli report`.
  listFunctions() {
    return this.costs
      .filter((cost) => cost.owner.isListed && (cost.self !== 0 || cost.total !== 0))
      .sort((a, b) => b.self - a.self || b.total - a.total || (a.owner.name < b.owner.name ? -1 : 1));
  }

  // The weight of the samples with one of the set `matches` on their stack, each counted once.
  weighMatches(matches) {
    const { profile } = this;
    const isUnder = new Uint8Array(this.totals.length);
    let weight = 0;
    for (let node = ROOT + 1; node < isUnder.length; node++) {
      const isMatch = matches.has(profile.functionOf(node));
      if (isMatch && !isUnder[profile.parents[node]]) weight += this.totals[node];
      isUnder[node] = isMatch || isUnder[profile.parents[node]];
    }
    return weight;
  }
}
