// The benchmarks of a run: each entry's scores across its parameters and cells, and one benchmark's forks.

const VERDICT_TONES = { slower: "timeout", faster: "passed", holds: "passed", exceeded: "failed" };
const MODES = { thrpt: "throughput", avgt: "average time", sample: "sampled time", ss: "single shot" };

/** No Java field can have this name. */
const METHOD_AXIS = "benchmark method";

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

/** A catalog's benchmarks are shown by entry. JMH's are shown by class, with the method as their first parameter. */
function withEntry(benchmark) {
  const [id, { method }] = [benchmark.testCase.test.name.split("[")[0], benchmark.forks[0]];
  if (!id.endsWith(`.${method}`)) return { ...benchmark, entry: id };
  const parameters = { [METHOD_AXIS]: method, ...benchmark.parameters };
  return { ...benchmark, entry: id.slice(0, -method.length - 1), parameters };
}

function benchmarksView() {
  const entries = Map.groupBy(run.benchmarks.map(withEntry), (it) => it.entry);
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
function plotPanels(benchmarks) {
  const axes = new Set(benchmarks.flatMap((it) => Object.keys(it.parameters)));
  const others = [...axes].filter((axis) => new Set(benchmarks.map((it) => it.parameters[axis])).size > 1);
  const along = others.pop();
  const heading = ({ parameters }) => {
    const own = others.filter((axis) => axis in parameters);
    return own.map((axis) => (axis === METHOD_AXIS ? parameters[axis] : `${axis} = ${parameters[axis]}`)).join(", ");
  };
  // One dot says no more than its row of the table.
  const panels = [...Map.groupBy(benchmarks, heading)].filter(([, members]) => members.length > 1);
  return panels.map(([title, members]) => ({ title, members, along }));
}

function entrySection(name, benchmarks) {
  const panels = [...Map.groupBy(benchmarks, (it) => `${it.mode} ${it.unit}`).values()].flatMap(plotPanels);
  const panel = ({ title, members, along }) =>
    h(
      ".card.padded",
      title !== "" && h("h3", title),
      scorePlot(members, along, (it) => it.parameters[along] ?? ""),
    );
  const trends = benchmarks.map((it) => trendOf(it.testCase)).filter(Boolean);
  const content = [
    panels.length > 0 && h(".plots", folded(panels, 6, panel, "plot")),
    scoreTable(benchmarks),
    oneForkNote(benchmarks),
    trends.length > 0 && [h("h3.subheading", "Over time"), trendCards(trends, 4)],
  ];
  return section(name, benchmarks[0].testCase.test.summary, content);
}

/** For each operation. Below a megabyte a second, what was counted is mostly the harness's own. */
function allocationOf({ secondary }) {
  const named = (name) => secondary.find((it) => it.name === name);
  return named("gc.alloc.rate")?.score >= 1 && named("gc.alloc.rate.norm");
}

function scoreTable(benchmarks) {
  const against = ({ against_first_cell: it }) => it && [showRatio(it), " ", verdictPill(it.verdict)];
  const allocated = (it) => allocationOf(it) && showScore({ ...allocationOf(it), error: null });
  const bound = (it) => h("", { title: it.baseline }, `within ${it.times}× `, verdictPill(it.verdict));
  const name = ({ testCase, parameters }) => {
    const point = Object.entries(parameters).map(([axis, value]) =>
      axis === METHOD_AXIS ? value : `${axis}=${value}`,
    );
    const parts = [h("span.own", point.join(", ")), h("span.cell", `@${testCase.cell.name}`)];
    return h("a.case", { href: caseLink(testCase) }, parts);
  };
  const columns = [
    ["Benchmark", name],
    [{ title: "Score", kind: "number" }, showScore],
    benchmarks.some(allocationOf) && [{ title: "Allocates", kind: "number" }, allocated],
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
  // Only samples are many enough to have a tail.
  const tail = benchmark.mode === "sample" && { "99th": "99.0", "99.9th": "99.9", "99.99th": "99.99" };
  const ranks = { Least: "0.0", Median: "50.0", "90th percentile": "90.0", ...tail, Greatest: "100.0" };
  const about = facts([
    ["Method", forks[0].method],
    ["Mode", MODES[benchmark.mode]],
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
  const secondary = benchmark.secondary.map((it) => [
    h("code", it.name),
    it.error === null && Number.isInteger(it.score) ? `${NUMBERS.format(it.score)} ${it.unit}` : showScore(it),
  ]);
  return [
    section("Score", showScore(benchmark), card, h("details.more", h("summary", "Raw data"), raw)),
    secondary.length > 0 &&
      section("Secondary scores", null, table(["Name", { title: "Score", kind: "number" }], secondary)),
  ];
}
