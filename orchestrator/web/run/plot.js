// Plots of one run's scores.

/** So many characters fit along a plot on a phone. */
const AXIS_CHARACTERS = 40;

/** Scores with their intervals, for each of a parameter's values and each cell. */
function scorePlot(benchmarks, axis, labelOf) {
  const labels = [...new Set(benchmarks.map(labelOf))];
  const cells = [...new Set(benchmarks.map((it) => it.testCase.cellAt))].sort((a, b) => a - b);
  const scale = scaleFor(
    benchmarks.map((it) => it.score),
    Math.max(...benchmarks.map((it) => it.score + (it.error ?? 0))),
  );
  const title = `${MODES[benchmarks[0].mode]} in ${benchmarks[0].unit}${axis ? ` by ${axis}` : ""}; ${showDirection(benchmarks[0])}`;
  const keys = cells.map((cell) => seriesKey(cell, run.cells[cell].name));
  const fits = labels.every((label) => (label.length + 1) * labels.length <= AXIS_CHARACTERS);
  return (fits ? scoresInColumns : scoresInRows)(benchmarks, labelOf, { title, scale, labels, keys }, cells);
}

function benchmarkMark(benchmark, scale, side, place) {
  const { testCase } = benchmark;
  const title = `${testCase.name}: ${showScore(benchmark)}`;
  return scoreMark(benchmark, { scale, side, place, series: testCase.cellAt, href: caseLink(testCase), title });
}

function scoresInColumns(benchmarks, labelOf, frame, cells) {
  const { labels, scale } = frame;
  const spread = Math.min(0.6 / cells.length, 0.025 * labels.length);
  const left = (it) => {
    const beside = (cells.indexOf(it.testCase.cellAt) - (cells.length - 1) / 2) * spread;
    return (100 * (labels.indexOf(labelOf(it)) + 0.5 + beside)) / labels.length;
  };
  const line = (cell) => {
    const points = benchmarks.filter((it) => it.testCase.cellAt === cell).map((it) => [left(it), scale.at(it.score)]);
    points.sort((a, b) => a[0] - b[0]);
    return curve(points, cell);
  };
  const isOrdered = labels.every((label) => Number.isFinite(Number(label)));
  const marks = benchmarks.map((it) => benchmarkMark(it, scale, "bottom", `left: ${left(it)}%`));
  return plotFrame({ ...frame, marks: [isOrdered && cells.map(line), marks] });
}

/** Labels that are long or many get a row each, so that they stay level. */
function scoresInRows(benchmarks, labelOf, { title, scale, keys }, cells) {
  const top = (it) => (100 * (cells.indexOf(it.testCase.cellAt) + 0.5)) / cells.length;
  const row = ([label, members]) => {
    const rules = scale.ticks.map((tick) => h(".upright-rule", { style: `left: ${scale.at(tick)}%` }));
    const marks = members.map((it) => benchmarkMark(it, scale, "left", `top: ${top(it)}%`));
    return [h(".label", label), h(".track", { style: `--cells: ${cells.length}` }, rules, marks)];
  };
  const tick = (it) => tickLabel(scale.at(it), SHORT_SCORES.format(it));
  const rows = [...Map.groupBy(benchmarks, labelOf)].map(row);
  return h("figure.plot", plotCaption(title, keys), h(".plot-rows", rows, h(".ticks", scale.ticks.map(tick))));
}

/** Each fork's iterations in order, with the warm-up shaded. */
function warmupPlot({ forks, unit }) {
  const courses = forks.map((fork) => [...fork.warmup, ...fork.measurement]);
  const scale = scaleFor(courses.flatMap((course) => [Math.min(...course), Math.max(...course)]));
  const [warmups, all] = [forks[0].warmup.length, courses[0].length];
  if (all === 1) return null;
  const stride = Math.ceil(all / 10);
  const columns = Math.ceil(all / stride);
  const left = (at) => (100 * (at / stride + 0.5)) / (columns + (stride > 1 ? 1 : 0));
  const line = (course, fork) => {
    const points = course.map((score, at) => [left(at), scale.at(score)]);
    return curve(points, fork);
  };
  const labels = Array.from({ length: columns }, (_, at) => String(at * stride + 1));
  return plotFrame({
    title: `${unit} by iteration`,
    scale,
    marks: [warmups > 0 && h(".warmup", { style: `width: ${left(warmups - 0.5)}%` }, "warm-up"), courses.map(line)],
    labels: stride > 1 ? [...labels, ""] : labels,
    keys: forks.length <= SERIES_COLOURS ? forks.map((_, fork) => seriesKey(fork, `fork ${fork + 1}`)) : [],
  });
}
