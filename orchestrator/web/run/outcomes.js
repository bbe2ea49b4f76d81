// What jcstress tests saw: all of them side by side, and one test's outcomes by placement and by level.

/** The gravest first. */
const EXPECTATION_TONES = { forbidden: "failed", unknown: "failed", interesting: "flaky", acceptable: "passed" };
const PLACEMENTS = { smt: "SMT siblings", cores: "Cores of a node", nodes: "Across nodes" };

function outcomesView(options) {
  const isFound = searchFor(options.q);
  const found = run.outcomes.filter(({ place }) => isFound(run.cases[place]));
  found.sort((a, b) => b.violations - a.violations || b.interesting - a.interesting);
  const pill = (tone, number) => number > 0 && h(`span.pill.${tone}`, NUMBERS.format(number));
  const row = ({ place, samples, interesting, violations }) => [
    badge(run.cases[place].status),
    caseName(run.cases[place]),
    pill("failed", violations),
    pill("flaky", interesting),
    NUMBERS.format(samples),
  ];
  const figures = ["Forbidden or unknown", "Interesting", "Samples"].map((title) => ({ title, kind: "number" }));
  const columns = [{ title: "Status", kind: "tight" }, { title: "Test", kind: "subject" }, ...figures];
  const list = paged(found, options, (shown) => table(columns, shown.map(row)));
  return [h("h1", "Outcomes of concurrency tests"), controls(options), list];
}

function outcomesSection({ samples, placements, seen }) {
  const gravity = ({ expect, count }) => (count > 0 ? Object.keys(EXPECTATION_TONES).indexOf(expect) : Infinity);
  const outcomes = seen.toSorted((a, b) => gravity(a) - gravity(b) || b.count - a.count);
  const row = ({ id, expect, description, count, by_placement: byPlacement }) => [
    h(`span.pill.${count > 0 ? EXPECTATION_TONES[expect] : "skipped"}`, expect),
    [h("code", id), description && h(".note", description)],
    ...placements.map(({ name }) => NUMBERS.format(byPlacement[name] ?? 0)),
    showShare(count, samples),
  ];
  const figures = [...placements.map(({ name }) => PLACEMENTS[name] ?? name), "Share"];
  const columns = [
    { title: "Expected", kind: "tight" },
    { title: "Outcome", kind: "subject" },
    ...figures.map((title) => ({ title, kind: "number" })),
  ];
  const where = placements.map(({ name, cpus }) => `${PLACEMENTS[name] ?? name}: CPUs ${cpus.join(", ")}.`);
  return section(
    "Outcomes",
    `${count(samples, "sample")}, over all attempts`,
    table(columns, outcomes.map(row)),
    h("p.note.footnote", where.join(" ")),
    levelsFold(outcomes.filter((it) => it.count > 0)),
  );
}

/** An outcome that needs one compiler points at that compiler. */
function levelsFold(outcomes) {
  const byLevels = ({ by_levels: counts }) => {
    const entries = Object.entries(counts).sort(([, a], [, b]) => b - a);
    return facts(entries.map(([levels, number]) => [levels, NUMBERS.format(number)]));
  };
  const rows = outcomes.map((it) => [h("code", it.id), byLevels(it)]);
  const levels = table([{ title: "Outcome", kind: "tight" }, "Samples by levels"], rows);
  return h("details.more", h("summary", "By each actor's compilation level"), levels);
}

function showShare(part, whole) {
  const percent = (100 * part) / whole;
  return part === 0 ? "never" : percent < 0.01 ? "< 0.01%" : `${percent.toFixed(2)}%`;
}
