// Zooms and searches the exported flame graph. Names are only ever read and written as text.
(function () {
  "use strict";
  const byId = (id) => document.getElementById(id);
  const graph = byId("frames");
  const left = Number(graph.dataset.left);
  const width = Number(graph.dataset.width);
  const charWidth = Number(graph.dataset.charWidth);
  const input = byId("search");
  // In depth-first order. `start` and `size` are shares of the whole.
  const frames = Array.from(graph.children, (group) => ({
    group,
    name: group.dataset.name,
    brief: group.dataset.brief || group.dataset.name,
    start: Number(group.dataset.start),
    size: Number(group.dataset.size),
    depth: Number(group.dataset.depth),
  }));
  const frameOf = new Map(frames.map((frame) => [frame.group, frame]));

  function fit(frame, pixels) {
    const room = Math.floor(pixels / charWidth) - 1;
    const text = Array.from(frame.name.length <= room ? frame.name : frame.brief);
    if (room < 3) return "";
    return text.length <= room ? text.join("") : text.slice(0, room - 1).join("") + "\u2026";
  }

  function zoom(target) {
    for (const frame of frames) {
      const outer = frame.depth < target.depth ? frame : target;
      const inner = outer === frame ? target : frame;
      const middle = inner.start + inner.size / 2;
      const shown = middle > outer.start && middle < outer.start + outer.size;
      frame.group.classList.toggle("hidden", !shown);
      frame.group.classList.toggle("outer", outer !== target);
      if (!shown) continue;

      const x = left + (Math.max(frame.start - target.start, 0) / target.size) * width;
      const pixels = Math.min(frame.size / target.size, 1) * width;
      const [, box, label] = frame.group.children;
      box.setAttribute("x", x);
      box.setAttribute("width", pixels);
      label.setAttribute("x", x + 3);
      label.textContent = fit(frame, pixels);
    }
  }

  // Text that is no valid expression is searched for as it stands.
  function compile(text) {
    try {
      const pattern = new RegExp(text, text === text.toLowerCase() ? "i" : "");
      return (name) => name.includes(text) || pattern.test(name);
    } catch (invalid) {
      return (name) => name.includes(text);
    }
  }

  function search() {
    const matches = compile(input.value);
    let share = 0;
    let matchedDepth = Infinity;
    for (const frame of frames) {
      const found = input.value !== "" && frame.depth > 0 && matches(frame.name);
      frame.group.classList.toggle("match", found);
      if (frame.depth > matchedDepth) continue;
      matchedDepth = found ? frame.depth : Infinity;
      if (found) share += frame.size;
    }
    byId("matched").textContent = input.value ? `Matched: ${(share * 100).toFixed(1)}%` : "";
  }

  graph.addEventListener("click", (event) => zoom(frameOf.get(event.target.closest("g"))));
  graph.addEventListener("mouseover", (event) => {
    byId("details").textContent = event.target.closest("g").firstElementChild.textContent;
  });
  input.addEventListener("input", search);
  document.addEventListener("keydown", (event) => {
    if (event.key === "Escape" && frames.length > 0) zoom(frames[0]);
  });
})();
