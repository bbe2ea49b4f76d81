// The list of a folder's runs, with trends across them.

const RUNS_CHARTED = 60;

function start(data) {
  document.title = "Runs · stressctl";
  masthead(null, h("span.note", "Runs"));
  const draw = (listing) => patch(document.getElementById("view"), runsView(listing));
  draw(data);
  if (!data.served) return;
  let shown;
  poll(async () => {
    const { status, text } = await ask("runs.json");
    if (status === 200 && text !== shown) draw(JSON.parse((shown = text)));
    return true;
  });
}

function runsView({ runs, skipped, scores }) {
  const skippedRows = skipped.map(({ name, reason }) => [name, h("span.note", reason)]);
  return [
    h("h1", count(runs.length, "run")),
    runs.length === 0 && h("p.empty", "There is no run here yet. Start one with ", h("code", "stressctl run"), "."),
    runs.length > 1 && charts(runs.slice(0, RUNS_CHARTED).reverse()),
    scoresSection(scores),
    runs.length > 0 && section("Latest first", null, runsTable(runs)),
    skipped.length > 0 && section("Skipped folders", null, table(["Folder", "Why"], skippedRows)),
  ];
}

/** `listed` tells a page that was saved before this list that there is one to go back to. */
function runLink(run) {
  return `./${encodePath(run.name)}/index.html?listed`;
}

function scoresSection(scores) {
  const nightLink = (night, name) => `${runLink(night)}#test?${new URLSearchParams({ name })}`;
  const trends = [...loadTrends(scores, nightLink).values()].sort(byLatestStep);
  const changed = trends.filter((trend) => trend.steps.length > 0).length;
  const note = `${count(trends.length, "benchmark")}, ${changed || "none"} with a lasting change`;
  return trends.length > 0 && section("Scores over time", note, trendCards(trends, 2));
}

function charts(runs) {
  const chart = (describe, parts, showAmount) => {
    const column = (run) => ({
      title: `${run.name}: ${describe(run)}`,
      href: runLink(run),
      newBuild: run.build_changes.map((change) => change.new).join(", "),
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
  const figures = ["Tests", "Flaky", "Fixed", "Time"].map((title) => ({ title, kind: "number" }));
  const columns = [
    { title: "Verdict", kind: "tight" },
    { title: "Run", kind: "subject" },
    { title: "Results", kind: "picture" },
  ];
  const row = (run) => {
    const cells = run.cells.length > 2 ? count(run.cells.length, "cell") : run.cells.join(", ");
    const builds = run.builds.length > 2 ? count(run.builds.length, "build") : run.builds.join(", ");
    const newBuild = run.build_changes.length > 0 && [" ", h("span.pill", "new build")];
    const shard = run.shard && `shard ${run.shard.index}/${run.shard.count}`;
    const quarantined = run.counts.known > 0 && `${NUMBERS.format(run.counts.known)} quarantined`;
    const facts = [INSTANTS.format(run.started_ms), cells, builds, shard, quarantined, !run.live && run.gap].filter(
      Boolean,
    );
    const hasNew = run.earlier_runs > 0 && run.new_failures > 0;
    return [
      badge(verdictOf(run, run.live)),
      [h("a", { href: runLink(run) }, run.name), newBuild, h(".note", facts.join(" · "))],
      statusBar(run.live ? { ...run.counts, not_run: 0, waiting: run.counts.not_run } : run.counts),
      [hasNew && h("span.pill.new", `${run.new_failures} new`), " ", NUMBERS.format(run.failures)],
      ...[run.tests, run.counts.flaky, run.fixed].map(NUMBERS.format),
      run.live ? "" : showMillis(run.duration_ms),
    ];
  };
  return table([...columns, { title: "Failures", kind: "number" }, ...figures], runs.map(row));
}
