// Plots of scores. They are HTML, placed in per cent, so that they fit any width without scaling their text.

/** Three significant digits, or all that stand before the point. */
const SCORES = new Intl.NumberFormat("en", {
  minimumSignificantDigits: 3,
  maximumSignificantDigits: 3,
  maximumFractionDigits: 0,
  roundingPriority: "morePrecision",
});
const ROUND_SCORES = new Intl.NumberFormat("en", { maximumSignificantDigits: 4 });
const SERIES_COLOURS = 6;

function seriesClass(number) {
  return `series-${number % SERIES_COLOURS}`;
}

/** From zero in round steps, or in powers of ten if the values are far apart. `at` gives a value's height. */
function scaleFor(values, most) {
  const [least, greatest] = [Math.min(...values), Math.max(...values)];
  let [ticks, warp] = [[], (value) => value];
  if (greatest > 30 * least) {
    const [low, high] = [Math.floor(Math.log10(least)), Math.ceil(Math.log10(greatest))];
    [ticks, warp] = [Array.from({ length: high - low + 1 }, (_, at) => 10 ** (low + at)), Math.log10];
  } else {
    const top = Math.min(most ?? greatest, 2 * greatest);
    const power = 10 ** Math.floor(Math.log10(top / 5));
    const step = [1, 2, 5, 10].map((times) => times * power).find((it) => 5 * it >= top) ?? 10 * power;
    ticks = Array.from({ length: Math.ceil(top / step) + 1 }, (_, at) => at * step);
  }
  const [bottom, top] = [ticks[0], ticks.at(-1)];
  const within = (value) => Math.min(Math.max(value, bottom), top);
  return { ticks, at: (value) => (100 * (warp(within(value)) - warp(bottom))) / (warp(top) - warp(bottom)) };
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

function plotFrame({ title, scale, marks, labels, legend }) {
  const rule = (tick) => h(".rule", { style: `bottom: ${scale.at(tick)}%` }, h("span", ROUND_SCORES.format(tick)));
  const key = ([series, name]) => h(`span.key.${seriesClass(series)}`, name);
  const isCrowded = labels.reduce((sum, label) => sum + label.length, 0) > 60;
  return h(
    "figure.plot",
    h("figcaption", h("span.note", title), legend.map(key)),
    h(
      ".scrolls",
      h(".area", { style: `min-width: ${labels.length * 24}px` }, scale.ticks.map(rule), marks),
      h(
        isCrowded ? ".axis.crowded" : ".axis",
        { style: `min-width: ${labels.length * 24}px` },
        labels.map((label) => h("span", label)),
      ),
    ),
  );
}

/** Scores with their intervals: a column for each parameter's value, and in it a mark for each cell. */
function scorePlot(benchmarks, axis, labelOf) {
  const labels = [...new Set(benchmarks.map(labelOf))];
  const cells = [...new Set(benchmarks.map((it) => it.testCase.cellAt))].sort((a, b) => a - b);
  const scale = scaleFor(
    benchmarks.map((it) => it.score),
    Math.max(...benchmarks.map((it) => it.score + (it.error ?? 0))),
  );
  const spread = Math.min(0.6 / cells.length, 0.025 * labels.length);
  const left = (it) => {
    const beside = (cells.indexOf(it.testCase.cellAt) - (cells.length - 1) / 2) * spread;
    return (100 * (labels.indexOf(labelOf(it)) + 0.5 + beside)) / labels.length;
  };
  const mark = (it) => {
    const ends = [it.score - it.error, it.score + it.error];
    const [low, high] = ends.map(scale.at);
    // An end that lies off the plot has no cap.
    const caps = [ends[1] <= scale.ticks.at(-1), ends[0] >= scale.ticks[0]].map((fits) => `${Number(fits)}px 0`);
    const reach = `left: ${left(it)}%; bottom: ${low}%; height: ${high - low}%; border-width: ${caps.join(" ")}`;
    const [kind, title] = [seriesClass(it.testCase.cellAt), `${it.testCase.name}: ${showScore(it)}`];
    const place = `left: ${left(it)}%; bottom: ${scale.at(it.score)}%`;
    return [
      isPresent(it.error) && h(`.whisker.${kind}`, { style: reach }),
      h(`a.dot.${kind}`, { href: caseLink(it.testCase), style: place, title, "aria-label": title }),
    ];
  };
  const line = (cell) => {
    const points = benchmarks.filter((it) => it.testCase.cellAt === cell).map((it) => [left(it), scale.at(it.score)]);
    points.sort((a, b) => a[0] - b[0]);
    return curve(points, cell);
  };
  const isOrdered = labels.every((label) => Number.isFinite(Number(label)));
  const { unit, mode } = benchmarks[0];
  return plotFrame({
    title: `${unit}${axis ? ` by ${axis}` : ""}; ${mode === "thrpt" ? "higher" : "lower"} is better`,
    scale,
    marks: [isOrdered && cells.map(line), benchmarks.map(mark)],
    labels,
    legend: cells.map((cell) => [cell, run.cells[cell].name]),
  });
}

/** Each fork's iterations in order, with the warm-up shaded. */
function warmupPlot({ forks, unit }) {
  const courses = forks.map((fork) => [...fork.warmup, ...fork.measurement]);
  const scale = scaleFor(courses.flatMap((course) => [Math.min(...course), Math.max(...course)]));
  const [warmups, all] = [forks[0].warmup.length, courses[0].length];
  const stride = Math.ceil(all / 20);
  const columns = Math.ceil(all / stride);
  const left = (at) => (100 * (at / stride + 0.5)) / (columns + (stride > 1 ? 1 : 0));
  const line = (course, fork) => {
    const points = course.map((score, at) => [left(at), scale.at(score)]);
    return curve(all > 1 ? points : [points[0], points[0]], fork);
  };
  const labels = Array.from({ length: columns }, (_, at) => String(at * stride + 1));
  return plotFrame({
    title: `${unit} by iteration`,
    scale,
    marks: [warmups > 0 && h(".warmup", { style: `width: ${left(warmups - 0.5)}%` }, "warm-up"), courses.map(line)],
    labels: stride > 1 ? [...labels, ""] : labels,
    legend: forks.length <= SERIES_COLOURS ? forks.map((_, fork) => [fork, `fork ${fork + 1}`]) : [],
  });
}
