// The benchmarks of a run: each entry's scores across its parameters and cells, and one benchmark's forks.

const VERDICT_TONES = { slower: "timeout", faster: "passed", holds: "passed", exceeded: "failed" };

function showScore({ score, error, unit }) {
  return `${SCORES.format(score)}${isPresent(error) ? ` ± ${SCORES.format(error)}` : ""} ${unit}`;
}

function showRatio({ ratio, interval }) {
  const show = (it) => (it === null ? "∞" : it < 1e-4 || it > 1e6 ? it.toExponential(1) : SCORES.format(it));
  return `${show(ratio)}×${interval ? ` (${interval.map(show).join(" to ")})` : ""}`;
}

function verdictPill(verdict) {
  return h(`span.pill.${VERDICT_TONES[verdict] ?? "skipped"}`, verdict);
}

function benchmarksView() {
  const entries = Map.groupBy(run.benchmarks, (it) => it.testCase.test.name.split("[")[0]);
  const method = "Scores have JMH's 99.9% interval. Ratios are of the time for an operation, with a 99% interval. ";
  return [
    h("h1", "Benchmarks"),
    h("p.note", method, h("a", { href: "jmh.json" }, "jmh.json")),
    entries.size === 0 && h("p.empty", "No benchmark has a score."),
    folded([...entries], 20, ([name, benchmarks]) => entrySection(name, benchmarks), "benchmark"),
  ];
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
  return section(name, benchmarks[0].testCase.test.summary, h(".plots", panels.map(panel)), scoreTable(benchmarks));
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
    benchmarks.some(against) && [{ title: `Against ${run.cells[0].name}`, kind: "number.spare" }, against],
    benchmarks.some((it) => it.bounds.length > 0) && [
      { title: "Bounds", kind: "number.spare" },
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
  const card = h(".card.padded.stack", about, peer, benchmark.bounds.map(bound), warmupPlot(benchmark));
  return section("Score", showScore(benchmark), card, h("details.more", h("summary", "Raw data"), raw));
}
