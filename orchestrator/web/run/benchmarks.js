// The benchmarks of a run: each entry's scores across its parameters and cells, and one benchmark's forks.

const VERDICT_TONES = { slower: "timeout", faster: "passed", holds: "passed", exceeded: "failed" };

function showRatio({ ratio, interval }) {
  const show = (it) => (it === null ? "∞" : it < 1e-4 || it > 1e6 ? it.toExponential(1) : SCORES.format(it));
  return `${show(ratio)}× (${interval ? interval.map(show).join(" to ") : "one fork"})`;
}

function verdictPill(verdict) {
  return h(`span.pill.${VERDICT_TONES[verdict] ?? "skipped"}`, verdict);
}

/** Why a comparison is inconclusive, where the cause is one that the reader can remove. */
function oneForkNote(benchmarks) {
  const ratios = benchmarks.flatMap((it) => [it.against_first_cell, ...it.bounds.map((bound) => bound.measured)]);
  const advice = [
    "A ratio from one fork has no interval, so it is inconclusive. Run with ",
    h("code", "--forks 2"),
    " or more.",
  ];
  return ratios.some((ratio) => ratio && !ratio.interval) && h("p.note.footnote", advice);
}

function benchmarksView() {
  const entries = Map.groupBy(run.benchmarks, (it) => it.testCase.test.name.split("[")[0]);
  const method = "Scores have JMH's 99.9% interval. Ratios are of the time for an operation, with a 99% interval. ";
  return [
    h("h1", "Benchmarks"),
    h("p.note", method, h("a", { href: fileLink("jmh.json") }, "jmh.json")),
    entries.size === 0 && h("p.empty", "No benchmark has a score."),
    scoreChangesSection(),
    folded([...entries], 20, ([name, benchmarks]) => entrySection(name, benchmarks), "benchmark"),
  ];
}

function trendOf({ name }) {
  return run.trends.get(name);
}

/** The benchmarks whose scores have changed in their last so many runs, if any have. */
function scoreChangesSection(runs = Infinity) {
  const hasChanged = ({ steps, points }) => steps.length > 0 && points.length - steps.at(-1).at <= runs;
  const changed = [...run.trends.values()].filter(hasChanged).sort(byLatestStep);
  const row = ({ name, steps }) => h(".score-change", { key: name }, caseName(caseNamed(name)), stepNote(steps.at(-1)));
  const note =
    runs === Infinity ? "each benchmark's latest lasting change" : `lasting changes of the last ${runs} runs`;
  return changed.length > 0 && section("Changed scores", note, h(".card.group", folded(changed, 5, row, "benchmark")));
}

/** The last parameter that varies runs along a plot, and each combination of the others gets a plot of its own. */
function entrySection(name, benchmarks) {
  const varies = (axis) => benchmarks.some((it) => it.parameters[axis] !== benchmarks[0].parameters[axis]);
  const others = Object.keys(benchmarks[0].parameters).filter(varies);
  const along = others.pop();
  const heading = (it) => others.map((axis) => `${axis} = ${it.parameters[axis]}`).join(", ");
  const panel = (members) =>
    h(
      ".card.padded",
      others.length > 0 && h("h3", heading(members[0])),
      scorePlot(members, along, (it) => it.parameters[along] ?? ""),
    );
  const panels = [...Map.groupBy(benchmarks, (it) => `${heading(it)} ${it.unit}`).values()];
  const trends = benchmarks.map((it) => trendOf(it.testCase)).filter(Boolean);
  const content = [
    h(".plots", panels.map(panel)),
    scoreTable(benchmarks),
    oneForkNote(benchmarks),
    trends.length > 0 && [h("h3.subheading", "Over time"), trendCards(trends, 4)],
  ];
  return section(name, benchmarks[0].testCase.test.summary, content);
}

function scoreTable(benchmarks) {
  const against = ({ against_first_cell: it }) => it && [showRatio(it), " ", verdictPill(it.verdict)];
  const bound = (it) => h("", { title: it.baseline }, `within ${it.times}× `, verdictPill(it.verdict));
  const name = ({ testCase, parameters }) => {
    const point = Object.entries(parameters).map(([axis, value]) => `${axis}=${value}`);
    const parts = [h("span.own", point.join(", ")), h("span.cell", `@${testCase.cell.name}`)];
    return h("a.case", { href: caseLink(testCase) }, parts);
  };
  const columns = [
    ["Benchmark", name],
    [{ title: "Score", kind: "number" }, showScore],
    benchmarks.some(against) && [{ title: `Against ${run.cells[0].name}`, kind: "number" }, against],
    benchmarks.some((it) => it.bounds.length > 0) && [
      { title: "Bounds", kind: "number" },
      (it) => it.bounds.map(bound),
    ],
  ].filter(Boolean);
  return table(
    columns.map(([column]) => column),
    benchmarks.map((it) => columns.map(([, cell]) => cell(it))),
  );
}

function benchmarkSections(benchmark) {
  const { percentiles, forks, against_first_cell: against } = benchmark;
  const ranks = { Least: "0.0", Median: "50.0", "90th percentile": "90.0", Greatest: "100.0" };
  const about = facts([
    ["Method", forks[0].method],
    ["Threads", benchmark.threads],
    ["Forks", forks.length],
    ...Object.entries(ranks).map(([title, rank]) => [title, SCORES.format(percentiles[rank])]),
  ]);
  const bound = ({ verdict, times, baseline, measured, spans_hosts: spansHosts }) => {
    const ground = measured ? `it takes ${showRatio(measured)}` : "the run has no score for that";
    const hosts = spansHosts ? ", across hosts" : "";
    return h("p.note", verdictPill(verdict), ` Within ${times}× ${baseline}: ${ground}${hosts}`);
  };
  const peer =
    against && h("p.note", verdictPill(against.verdict), ` Against ${run.cells[0].name}: ${showRatio(against)}`);
  const row = (fork, at) => [at + 1, ...[fork.warmup, fork.measurement].map((it) => it.map(SCORES.format).join("; "))];
  const raw = table([{ title: "Fork", kind: "tight" }, "Warm-up", "Measurement"], forks.map(row));
  const comparisons = [peer, benchmark.bounds.map(bound), oneForkNote([benchmark])];
  const card = h(".card.padded.stack", about, comparisons, warmupPlot(benchmark));
  return section("Score", showScore(benchmark), card, h("details.more", h("summary", "Raw data"), raw));
}
