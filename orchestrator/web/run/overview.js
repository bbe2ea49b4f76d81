// The first view: the verdict, then what broke, grouped by signature.

const CHANGES = {
  new: ["New failures", "did not fail this way the last time they ran"],
  known: ["Known failures", "failed the same way the last time"],
  quarantined: ["Quarantined", "fail as their catalogs expect, and do not fail the run"],
  flaky: ["Flaky", "failed, then passed on a retry"],
  fixed: ["Fixed", "failed the last time, and now pass"],
};

/** An older change in a score is no news. */
const RECENT_RUNS = 10;

function overviewView() {
  return [
    verdictCard(),
    Object.keys(CHANGES).map(changeSection),
    nowPassingSection(),
    scoreChangesSection(RECENT_RUNS),
    nearTimeoutSection(),
    flakiestSection(),
    notesSection(),
    run.isLive && runningSection(),
    aboutSection(),
  ];
}

/** Whether this is a saved page of a run that had not ended, and so may have had more results since. */
function isSnapshot() {
  return !run.serving && isPresent(run.snapshot_ms);
}

function gapNotice() {
  const advice = isSnapshot() && [
    ` This page was saved on ${INSTANTS.format(run.snapshot_ms)}, and has no later result. `,
    h("code", "stressctl serve"),
    " follows a live run, and ",
    h("code", "stressctl report"),
    " completes the page of one that was killed.",
  ];
  return h("p.notice.flaky", h("b", "Incomplete: "), `${run.standing.gap}.`, advice);
}

function headline() {
  const { failures, new_failures: fresh, tests, gap, counts } = run.standing;
  const all = count(tests, "test");
  const progress = `${NUMBERS.format(run.finished)} of ${all} done, ${NUMBERS.format(failures)} failed`;
  if (run.isLive) return progress;
  if (gap && isSnapshot()) return `As of ${CLOCK.format(run.snapshot_ms)}: ${progress}`;
  const quarantined = counts.known > 0 ? `; ${NUMBERS.format(counts.known)} quarantined` : "";
  const novelty = run.history.length > 0 ? `, ${fresh === 0 ? "none" : NUMBERS.format(fresh)} new` : "";
  if (failures > 0) return `${NUMBERS.format(failures)} of ${all} failed${novelty}${quarantined}`;
  const passes = counts.passed + counts.flaky;
  if (counts.skipped + counts.not_run === tests) return "No test ran";
  return `${gap ? "Incomplete: " : ""}${count(passes, "test")} passed${quarantined}`;
}

/** Each build once, with its VMs. The matrix has them by cell. */
function buildsNote() {
  const builds = [...Map.groupBy(run.cells, buildOf)];
  const line = ([build, cells]) =>
    h("p.note.build", `${[...new Set(cells.map(({ vm }) => vm.name))].join(", ")}: ${build}`);
  return folded(builds, 3, line, "build");
}

function verdictCard() {
  const { standing, counts } = run;
  const verdict = verdictOf(standing, run.isLive);
  const setting = [
    INSTANTS.format(standing.started_ms),
    standing.duration_ms > 0 && showMillis(standing.duration_ms),
    run.cells.length > 1 ? count(run.cells.length, "cell") : run.cells[0]?.name,
    standing.hosts.length > 1 ? count(standing.hosts.length, "host") : standing.hosts[0] && `on ${standing.hosts[0]}`,
    standing.shard && `shard ${standing.shard.index}/${standing.shard.count}`,
    `seed ${run.seed}`,
  ];
  const figure = ({ name, label }) =>
    counts[name] > 0 &&
    h(`a.${name}`, { href: link("tests", { status: name }) }, h("b", NUMBERS.format(counts[name])), label);
  const title = h("", h("h1", headline()), h("p.note", setting.filter(Boolean).join(" · ")), buildsNote());
  const summary = h(
    ".summary",
    h(".verdict", h(`span.seal.${verdict.name}`, { "aria-hidden": "true" }, verdict.mark), title),
    statusBar(counts),
    h(".figures", STATUSES.map(figure)),
  );
  return [
    h(".card.hero", summary, run.history.length > 0 && troubleTrend()),
    standing.gap && !run.isLive && gapNotice(),
    standing.build_changes.map(buildNotice),
    run.damaged_lines > 0 &&
      h("p.notice.flaky", `${count(run.damaged_lines, "line")} of the journal could not be read.`),
  ];
}

function buildNotice({ cells, old, new: now }) {
  const where = cells.length > 3 ? count(cells.length, "cell") : cells.join(", ");
  return h("p.notice.build-change", h("b", "New build"), ` in ${where}: `, h("b", now), `, after ${old}.`);
}

function troubleTrend() {
  const runs = runsInOrder();
  const newBuilds = (at) => {
    const last = (cell) => runs.slice(0, at).findLast((earlier) => cell in earlier.builds)?.builds[cell];
    const changed = Object.entries(runs[at].builds).filter(([cell, build]) => (last(cell) ?? build) !== build);
    return [...new Set(changed.map(([, build]) => build))].join(", ");
  };
  const column = (each, at) => {
    const troubled = [...each.statuses.replace(/[ps-]+/g, "")];
    return {
      title: `${each.name}: ${troubled.length} failed or flaky`,
      href: each.href,
      newBuild: newBuilds(at),
      label: each === run.verdicts ? "this run" : DAYS.format(each.started_ms),
      parts: troubleParts(tally(troubled.map((letter) => STATUS_BY_LETTER[letter]))),
    };
  };
  return h(".trend", h("p.note", "Failed or flaky, by run"), columnChart(runs.map(column), NUMBERS.format));
}

/** It comes after the failures, since its length keeps changing. */
function runningSection() {
  const running = run.cases.filter((it) => it.since).sort((a, b) => a.since - b.since);
  const row = (it) => [caseName(it), CLOCK.format(it.since), showMillis(runningMillis(it))];
  const columns = ["Test", { title: "Since", kind: "number" }, { title: "For", kind: "number" }];
  return running.length > 0 && section("Running now", null, table(columns, running.map(row)));
}

function changeSection(change) {
  const groups = run.groups[change];
  const total = groups.reduce((sum, [, places]) => sum + places.length, 0);
  const isUnknown = change === "new" && run.history.length === 0;
  const [title, meaning] = isUnknown ? ["Failures", "there is no earlier run to compare with"] : CHANGES[change];
  const tests = h("a", { href: link("tests", { change }) }, count(total, "test"));
  const card = ([signature, places]) =>
    groupCard(
      change,
      signature,
      places.map((place) => run.cases[place]),
    );
  return total > 0 && section(title, [tests, ` · ${meaning}`], folded(groups, 20, card, "signature"));
}

function groupCard(change, signature, cases) {
  const [first, isFixed] = [cases[0], change === "fixed"];
  const copy = (testCase) => !isFixed && cases.length > 1 && copyButton(reproCommand(testCase), "Copy repro");
  const row = (testCase) =>
    h(".row", { key: testCase.name }, caseWithQuarantine(testCase), copy(testCase), historyStrip(testCase));
  return h(
    "article.card.group",
    { key: signature },
    h("header", badge(first.status), h("h3", isFixed && h("span.note", "was "), h("code", signature))),
    first.reason && !first.reason.endsWith(signature) && h("p.reason", first.reason),
    h(".rows", folded(cases, 4, row, "test")),
    !isFixed && commandLine(reproCommand(first)),
  );
}

function aboutSection() {
  const sitting = ({ host, topology, command, started_ms: started }) => {
    const cpus = topology.nodes.flatMap((node) => node.cores.flat()).length;
    const machine = [count(cpus, "CPU"), count(topology.nodes.length, "NUMA node"), showBytes(topology.memory)];
    const about = h("p", h("b", host), h("span.note", ` · ${[...machine, INSTANTS.format(started)].join(" · ")}`));
    return h(".sitting", about, commandLine(command.map(shellWord).join(" ")));
  };
  const files = ["results.json", "junit.xml", "summary.md"].map((file) => [
    " · ",
    h("a", { href: fileLink(file) }, file),
  ]);
  const sittings = h(".card.padded", folded(run.sittings, 4, sitting, "runner"));
  return section("About this run", [`stressctl ${run.version}`, files], sittings);
}
