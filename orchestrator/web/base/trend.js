// A benchmark's scores across nights, from `report/scores/trends.rs`, with its lasting changes.

/** By the benchmark's name. `nightLink` leads to a benchmark in a night's report. */
function loadTrends({ nights, setups, series, fewest_nights: fewestNights }, nightLink) {
  const load = ({ name, points: stored, steps, left_out: leftOut }) => {
    const points = stored.map((point) => {
      const night = nights[point.night];
      return { ...point, ...setups[point.setup], night, href: night.beside && nightLink(night, name) };
    });
    const withPoints = (step) => ({ ...step, last: points[step.at - 1], first: points[step.at] });
    return [name, { name, points, steps: steps.map(withPoints), leftOut, fewestNights }];
  };
  return new Map(series.map(load));
}

/** Those that changed most recently come first. */
function byLatestStep(a, b) {
  const time = (trend) => trend.steps.at(-1)?.first.night.started_ms ?? 0;
  return time(b) - time(a);
}

function isSlower({ before, after, first }) {
  return after > before !== isHigherBetter(first);
}

function stepTone(step) {
  return isSlower(step) ? "timeout" : "passed";
}

/** How much, since which night, and whether the build or the host changed in that night. */
function stepNote(step) {
  const { before, after, first, last } = step;
  const factor = Math.max(before, after) / Math.min(before, after);
  const size = factor < 2 ? `${(100 * (factor - 1)).toFixed(1)}%` : `${SCORES.format(factor)}×`;
  const causes = [
    isNewBuild(last, first) && `the build changed from ${last.build} to ${first.build}`,
    last.host !== first.host && `the host changed from ${last.host} to ${first.host}`,
  ].filter(Boolean);
  const nothing = last.build && first.build ? "on the same build and host" : "on the same host";
  return h(
    "p.step",
    h(`span.pill.${stepTone(step)}`, `${size} ${isSlower(step) ? "slower" : "faster"}`),
    " since ",
    h(first.href ? "a" : "b", { href: first.href }, first.night.name),
    h("span.note", `, ${causes.length > 0 ? `when ${LISTS.format(causes)}` : nothing}`),
  );
}

function isNewBuild(last, point) {
  return Boolean(last.build && point.build) && last.build !== point.build;
}

function trendCards(trends, shown) {
  const card = (trend) => h(".card.padded", { key: trend.name }, h("h3", trend.name), trendFigure(trend));
  return h(".plots.trends", folded(trends, shown, card, "benchmark"));
}

function trendFigure(trend) {
  const { points, steps, leftOut, fewestNights } = trend;
  const remarks = [
    steps.length === 0 && points.length >= fewestNights && `No lasting change in ${count(points.length, "run")}.`,
    points.length < fewestNights && `It takes ${fewestNights} runs to tell a lasting change from noise.`,
    leftOut > 0 && `Left out: ${count(leftOut, "run")} with another mode, unit, threads, flags or recording.`,
  ].filter(Boolean);
  const footnote = remarks.length > 0 && h("p.note.footnote", remarks.join(" "));
  return [trendPlot(trend), steps.toReversed().map(stepNote), footnote];
}

function trendPlot({ points, steps }) {
  const scale = scaleAround(points.map(({ score }) => score));
  const edge = (at) => (100 * at) / points.length;
  const mark = (point, at) => {
    const title = [point.night.name, showScore(point), point.build, `on ${point.host}`].filter(Boolean).join("\n");
    return scoreMark(point, {
      scale,
      side: "bottom",
      place: `left: ${edge(at + 0.5)}%`,
      series: 0,
      href: point.href,
      title,
    });
  };
  const level = (from, to, score, tone) =>
    h(`.level.${tone}`, { style: `left: ${edge(from)}%; width: ${edge(to - from)}%; bottom: ${scale.at(score)}%` });
  const levels = steps.map((step, at) => [
    at === 0 && level(0, step.at, step.before, "skipped"),
    level(step.at, steps[at + 1]?.at ?? points.length, step.after, stepTone(step)),
  ]);
  const { rules, keys } = setupMarks(points, edge);
  const [first, latest] = [points[0], points.at(-1)];
  return h(
    ".trend-plot",
    plotFrame({
      title: `${latest.unit}; ${showDirection(latest)}`,
      keys,
      scale,
      marks: [rules, levels, points.map(mark)],
      labels: [first, latest].map(({ night }) => DAYS.format(night.started_ms)),
    }),
  );
}

/** A rule before each night whose build or host is another than the night before's, and the keys to them. */
function setupMarks(points, edge) {
  const kinds = [
    { kind: "new-build", field: "build", isNew: isNewBuild },
    { kind: "new-host", field: "host", isNew: (last, point) => last.host !== point.host },
  ];
  const [rules, keys] = [[], []];
  for (const { kind, field, isNew } of kinds) {
    const places = [...points.keys()].filter((at) => at > 0 && isNew(points[at - 1], points[at]));
    if (places.length === 0) continue;
    // Where each night has a build of its own, rules would only hatch the plot.
    if (places.length > Math.max(4, points.length / 2)) {
      keys.push(h("span.note", `a new ${field} in most runs`));
    } else {
      rules.push(places.map((at) => h(`.${kind}`, { style: `left: ${edge(at)}%`, title: points[at][field] })));
      keys.push(h(`span.note.rule-key.${kind}`, `new ${field}`));
    }
  }
  return { rules, keys };
}
