// The list of a folder's runs, with trends across them.

const RUNS_CHARTED = 60;

function start(data) {
  document.title = "Runs · stressctl";
  masthead(null, h("span.note", "Runs"));
  const draw = (listing) => fill(document.getElementById("view"), runsView(listing));
  draw(data);
  let shown = JSON.stringify({ runs: data.runs, skipped: data.skipped });
  if (!data.served) return;
  poll(async () => {
    const response = await fetch("runs.json");
    const text = response.ok ? await response.text() : shown;
    if (text !== shown) keepingPlace(() => draw(JSON.parse(text)));
    shown = text;
    return true;
  });
}

function runsView({ runs, skipped }) {
  const skippedRows = skipped.map(({ name, reason }) => [name, h("span.note", reason)]);
  return [
    h("h1", count(runs.length, "run")),
    runs.length === 0 && h("p.empty", "There is no run here yet. Start one with ", h("code", "stressctl run"), "."),
    runs.length > 1 && trends(runs.slice(0, RUNS_CHARTED).reverse()),
    runs.length > 0 && section("Latest first", null, runsTable(runs)),
    skipped.length > 0 && section("Skipped folders", null, table(["Folder", "Why"], skippedRows)),
  ];
}

function runLink(run) {
  return pathLink(`${run.name}/index.html`);
}

function trends(runs) {
  const chart = (describe, parts, showAmount) => {
    const column = (run) => ({
      title: `${run.name}: ${describe(run)}`,
      href: runLink(run),
      label: DAYS.format(run.started_ms),
      parts: parts(run),
    });
    return h(".card.padded", columnChart(runs.map(column), showAmount));
  };
  const troubles = (run) => `${count(run.failures, "failure")}, ${run.counts.flaky} flaky`;
  const time = (run) => showMillis(run.duration_ms);
  return h(
    ".pair",
    section(
      "Failures and flaky tests",
      null,
      chart(troubles, (run) => troubleParts(run.counts), NUMBERS.format),
    ),
    section(
      "Running time",
      null,
      chart(time, (run) => [["time", run.duration_ms]], showMillis),
    ),
  );
}

function runsTable(runs) {
  const figures = ["Tests", "Flaky", "Fixed", "Time"].map((title) => ({ title, kind: "number.spare" }));
  const columns = [{ title: "Verdict", kind: "tight" }, "Run", { title: "Results", kind: "spare" }];
  const row = (run) => {
    const cells = run.cells.length > 2 ? count(run.cells.length, "cell") : run.cells.join(", ");
    const shard = run.shard && `shard ${run.shard.index}/${run.shard.count}`;
    const facts = [INSTANTS.format(run.started_ms), cells, shard, !run.live && run.gap].filter(Boolean);
    const hasNew = run.earlier_runs > 0 && run.new_failures > 0;
    return [
      badge(verdictOf(run, run.live)),
      [h("a", { href: runLink(run) }, run.name), h(".note", facts.join(" · "))],
      statusBar(run.counts),
      [hasNew && h("span.pill.new", `${run.new_failures} new`), " ", NUMBERS.format(run.failures)],
      ...[run.tests, run.counts.flaky, run.fixed].map(NUMBERS.format),
      run.live ? "" : showMillis(run.duration_ms),
    ];
  };
  return table([...columns, { title: "Failures", kind: "number" }, ...figures], runs.map(row));
}
