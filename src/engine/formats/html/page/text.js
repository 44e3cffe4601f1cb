// Writes numbers as hotwick-cli does, and makes elements. Names are only ever set as text.
/* exported byId, element, swatch, darkScheme, pickColour, formatWeight, formatPercent,
   formatCost, formatTime, countOf */

const darkScheme = matchMedia("(prefers-color-scheme: dark)");
const byId = (id) => document.getElementById(id);

function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

function pickColour([light, dark]) {
  return "#" + (darkScheme.matches ? dark : light).toString(16).padStart(6, "0");
}

function swatch(colours) {
  const made = element("span", "swatch");
  made.style.background = pickColour(colours);
  return made;
}

const UNITS = {
  nanoseconds: [[1, "ns"], [1e3, "µs"], [1e6, "ms"], [1e9, "s"]],
  bytes: [[1, "B"], [2 ** 10, "KiB"], [2 ** 20, "MiB"], [2 ** 30, "GiB"], [2 ** 40, "TiB"]],
};

// As printf() does it: an exact tie goes to the even digit, where toFixed() goes up.
function toDecimals(value, decimals) {
  const halves = Math.abs(value) * 2 ** (decimals + 1);
  const isTie = halves % 2 === 1 && (halves * 5 ** decimals) % 4 === 1;
  return (isTie ? value - Math.sign(value) * 10 ** -decimals / 4 : value).toFixed(decimals);
}

// Three significant digits, in the largest unit that fits.
function formatWeight(metric, weight) {
  const decimals = Math.min(metric.decimals, 18);
  const value = weight / 10 ** decimals;
  const units = UNITS[metric.unit];
  if (!units) return toDecimals(value, decimals);

  const unit = units.find(([size]) => Math.abs(value) / size < 999.5) || units[units.length - 1];
  const scaled = value / unit[0];
  const isWhole = Math.abs(scaled) >= 99.95 || (unit === units[0] && Number.isInteger(scaled));
  return `${toDecimals(scaled, isWhole ? 0 : Math.abs(scaled) < 9.995 ? 2 : 1)} ${unit[1]}`;
}

function formatPercent(part, whole) {
  const share = whole === 0 ? 0 : part / Math.abs(whole);
  return toDecimals(Math.abs(share) < 0.0005 ? 0 : share * 100, 1) + "%";
}

function formatCost(view, weight) {
  return `${formatWeight(view.metric, weight)} (${formatPercent(weight, view.total)})`;
}

// In seconds, with the digits that a multiple of `step` needs.
function formatTime(time, step) {
  return `${(time / 1e9).toFixed(Math.max(0, 9 - Math.floor(Math.log10(step) + 1e-9)))} s`;
}

function countOf(count, noun) {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}
