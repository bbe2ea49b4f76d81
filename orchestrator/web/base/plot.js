// What plots are made of. They are HTML, placed in per cent, so that they fit any width and
// their text is not scaled.

/** Three significant digits, or all that stand before the point. */
const SCORES = new Intl.NumberFormat("en", {
  minimumSignificantDigits: 3,
  maximumSignificantDigits: 3,
  maximumFractionDigits: 0,
  roundingPriority: "morePrecision",
});
const ROUND_SCORES = new Intl.NumberFormat("en", { maximumSignificantDigits: 4 });
const SHORT_SCORES = new Intl.NumberFormat("en", { maximumSignificantDigits: 3, notation: "compact" });
const SERIES_COLOURS = 6;

function showScore({ score, error, unit }) {
  return `${SCORES.format(score)}${isPresent(error) ? ` ± ${SCORES.format(error)}` : ""} ${unit}`;
}

function isHigherBetter({ mode }) {
  return mode === "thrpt";
}

function showDirection(measure) {
  return `${isHigherBetter(measure) ? "higher" : "lower"} is better`;
}

function seriesClass(number) {
  return `series-${number % SERIES_COLOURS}`;
}

/** From zero in round steps, or in powers of ten if the values are far apart. `at` gives a value's height. */
function scaleFor(values, most) {
  const [least, greatest] = [Math.min(...values), Math.max(...values)];
  let [ticks, warp] = [[], (value) => value];
  if (least > 0 && greatest > 30 * least) {
    const [low, high] = [Math.floor(Math.log10(least)), Math.ceil(Math.log10(greatest))];
    [ticks, warp] = [Array.from({ length: high - low + 1 }, (_, at) => 10 ** (low + at)), Math.log10];
  } else {
    const top = Math.min(most ?? greatest, 2 * greatest);
    const step = roundStep(top / 5);
    ticks = Array.from({ length: Math.ceil(top / step) + 1 }, (_, at) => at * step);
  }
  const [bottom, top] = [ticks[0], ticks.at(-1)];
  const within = (value) => Math.min(Math.max(value, bottom), top);
  return { ticks, at: (value) => (100 * (warp(within(value)) - warp(bottom))) / (warp(top) - warp(bottom)) };
}

/** Close around the values, in round steps, so that a change of a few per cent shows. */
function scaleAround(values) {
  const [least, greatest] = [Math.min(...values), Math.max(...values)];
  if (greatest > 30 * least) return scaleFor(values);
  const margin = Math.max(0.1 * (greatest - least), 0.02 * greatest);
  const step = roundStep((greatest - least + 2 * margin) / 4);
  const [first, last] = [Math.max(0, Math.floor((least - margin) / step)), Math.ceil((greatest + margin) / step)];
  const ticks = Array.from({ length: last - first + 1 }, (_, at) => (first + at) * step);
  return { ticks, at: (value) => Math.min(Math.max((100 * (value / step - first)) / (last - first), 0), 100) };
}

/** The least of 1, 2 or 5 times a power of ten that is as large. */
function roundStep(least) {
  const power = 10 ** Math.floor(Math.log10(least));
  return [1, 2, 5].map((times) => times * power).find((step) => step >= least) ?? 10 * power;
}

/** A score's dot and interval. `side` is where the scale begins, and `place` the style that puts them across it. */
function scoreMark({ score, error }, { scale, side, place, series, href, title }) {
  const [low, high] = [score - error, score + error];
  // An end that lies off the plot has no cap.
  const caps = `--low-cap: ${Number(low >= scale.ticks[0])}px; --high-cap: ${Number(high <= scale.ticks.at(-1))}px`;
  const reach = `${place}; ${side}: ${scale.at(low)}%; --reach: ${scale.at(high) - scale.at(low)}%; ${caps}`;
  const dot = {
    href,
    title,
    "aria-label": title,
    role: !href && "img",
    style: `${place}; ${side}: ${scale.at(score)}%`,
  };
  return [
    isPresent(error) && h(`.whisker.${seriesClass(series)}`, { style: reach }),
    h(`${href ? "a" : "span"}.dot.${seriesClass(series)}`, dot),
  ];
}

/** A line through points of `[left, height]`, in per cent. */
function curve(points, series) {
  const svg = (tag, attributes) => {
    const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
    Object.entries(attributes).forEach(([name, value]) => element.setAttribute(name, value));
    return element;
  };
  const line = svg("polyline", { points: points.map(([left, height]) => `${left},${100 - height}`).join(" ") });
  return fill(svg("svg", { class: seriesClass(series), viewBox: "0 0 100 100", preserveAspectRatio: "none" }), line);
}

/** A label under an axis, so many per cent along it. At the ends it is kept inside. */
function tickLabel(along, text) {
  const shift = along < 6 ? 0 : along > 94 ? 100 : 50;
  return h("span", { style: `left: ${along}%; translate: -${shift}%` }, text);
}

function seriesKey(series, name) {
  return h(`span.key.${seriesClass(series)}`, name);
}

function plotCaption(title, keys) {
  return h("figcaption", h("span.note", title), keys);
}

/** Values rise from the bottom, and `labels` share the width. */
function plotFrame({ title, scale, marks, labels, keys }) {
  const rule = (tick) => h(".rule", { style: `bottom: ${scale.at(tick)}%` }, h("span", ROUND_SCORES.format(tick)));
  const axis = labels.map((label) => h("span", label));
  const frame = h(".frame", h(".area", scale.ticks.map(rule), marks), h(".axis", axis));
  return h("figure.plot", plotCaption(title, keys), frame);
}
