// The summary: what ran, how far to trust it, and what this page lacks.
/* global byId, element, swatch, countOf, formatCost, formatPercent, formatWeight */
/* exported showSummary */

const HOTTEST_SHOWN = 5;

function listOmissions(view) {
  const { profile } = view;
  const reasons = [
    profile.minPartsPerMillion && `with under ${profile.minPartsPerMillion / 1e4}% of the total`,
    profile.cutDepth && `more than ${profile.cutDepth} frames deep`,
  ].filter(Boolean);

  return [
    reasons.length > 0 && profile.metrics[0].costs &&
      `Calls ${reasons.join(" or ")} are merged into [left out], which holds ` +
      `${formatPercent(view.leftOut, view.total)} here. The list of functions is exact for the ` +
      "whole page; within a range or a thread, ≥ marks a number that may be higher.",
    profile.unlistedFunctions && `The lightest functions are not named: ${profile.unlistedFunctions} in all.`,
    profile.unlistedMetrics && `The profile has ${countOf(profile.unlistedMetrics, "more metric")}.`,
    profile.threadsInLastLane > 1 && `The ${profile.threadsInLastLane} least busy threads share a lane.`,
    profile.isSplit && "Each thread’s stacks over time: choose either threads or a range.",
    profile.cutLength && `Names are cut after ${profile.cutLength} bytes.`,
    profile.isTimed && "Single samples: a range moves in steps of " +
      `${formatWeight({ unit: "nanoseconds", decimals: 0 }, profile.step)}.`,
    `${profile.command && !profile.hasArguments ? "The program’s arguments, source" : "Source"} ` +
      "code, events and counters.",
  ].filter(Boolean).map((text) => [text]);
}

// Each of `rows` is a text or an element, and perhaps a value for it.
function makeGroup(title, rows, className = "") {
  const items = rows.map(([label, ...value]) =>
    element("li", "", element("span", "", label), ...value.map((text) => element("span", "dim", text))));
  return rows.length > 0
    ? element("section", className, element("h2", "", title), element("ul", "", ...items)) : "";
}

function showSummary(view) {
  const { profile } = view;
  const hottest = view.listFunctions().slice(0, HOTTEST_SHOWN).filter((cost) => cost.self > 0);

  byId("summary").replaceChildren(
    makeGroup("Warnings", [...profile.warnings, ...profile.advice].map((text) => [text]), "warnings"),
    makeGroup("Recording", [...(profile.command ? [["Command", profile.command]] : []), ...profile.facts]),
    makeGroup("Hottest Functions", hottest.map(({ owner, self }) =>
      [element("span", "", swatch(owner.colours), owner.name), formatCost(view, self)])),
    makeGroup("Notes", profile.notes.map((text) => [text])),
    makeGroup("Left Out of This Page", listOmissions(view)));
}
