// One test in one cell: its verdict, its history, and each attempt with its steps and logs.

function caseView(options) {
  const testCase = caseNamed(options.name);
  if (!testCase) {
    const all = h("a", { href: link("tests") }, "See all its tests.");
    return [h("h1", "No such test"), h("p.notice", `This run has no test named ${options.name ?? ""}. `, all)];
  }
  const { details, problem } = detailsOf(testCase);
  const { test, status, reason } = testCase;
  const tags = test.tags.map((tag) => h("a.pill", { href: link("tests", { tag }) }, tag));
  const trend = trendOf(testCase);
  const benchmark = run.benchmarks.find((it) => it.testCase === testCase);
  return [
    h(".labels", badge(status), changePill(testCase), tags),
    h("h1.case-title", test.name, h("wbr"), h("span.cell", `@${testCase.cell.name}`)),
    test.summary && h("p.note", test.summary),
    reason && h(`pre.notice.${status.name}`, reason),
    watchNotices(testCase),
    benchmark && benchmarkSections(benchmark),
    trend && section("Score over time", null, h(".card.padded", trendFigure(trend))),
    problem && h("p.notice.flaky", { key: "problem" }, problem),
    details ? caseDetails(testCase, details, options) : !problem && h("p.empty", "Loading…"),
  ];
}

/** Those that have ended and those that have not, in order. Each has a `round`, a `retry`, a `status` and `logs`. */
function attemptsOf({ attempts, unfinished }) {
  const ended = attempts.map((it) => {
    const { round, retry, status } = it.record;
    return { ...it, round, retry, status: STATUS[status] };
  });
  const status = run.isLive ? STATUS.running : { ...STATUS.not_run, label: "unfinished" };
  const all = [...ended, ...unfinished.map((it) => ({ ...it, status }))];
  return all.sort((a, b) => a.round - b.round || a.retry - b.retry);
}

function caseDetails(testCase, details, options) {
  const attempts = attemptsOf(details);
  // The attempt that a visit opens with stays open, whatever a live run adds.
  const first =
    (testCase.status === STATUS.running ? attempts.at(-1) : null) ?? details.attempts[details.telling]?.record;
  if (attempts.length > 0) visit.attempt ??= attemptId(first ?? attempts[0]);
  const withId = (id) => attempts.find((it) => attemptId(it) === id);
  const chosen = withId(options.attempt) ?? withId(visit.attempt);
  const commands = h(
    ".card.padded.stack",
    commandLine(reproCommand(testCase)),
    details.rerun && [h("p.note", "On another machine, from a checkout:"), commandLine(details.rerun)],
  );
  return [
    details.diagnosis && diagnosisSections(details.diagnosis),
    details.outcomes && outcomesSection(details.outcomes),
    h(".pair", section("Reproduce", null, commands), run.history.length > 0 && historySection(testCase)),
    attempts.length > 1 && attemptsSection(testCase, attempts, chosen, details.failure_rate),
    chosen && attemptSections(chosen, attempts.length > 1),
    section("Definition", null, h(".card.padded", definition(testCase, details))),
    otherCells(testCase),
  ];
}

/** Of a hunt's finding. Only the first of a group is reduced and tried on the other builds. */
function diagnosisSections({ culprit, remedy, reduced_source: source, builds }) {
  const verdict = ({ cell, build, fails }) => {
    const outcome = isPresent(fails) ? (fails ? "fails" : "passes") : "cannot run it";
    return [cell, [outcome, build].filter(Boolean).join(" · ")];
  };
  const about = facts([
    ["Culprit", culprit ?? "none was found"],
    ["It goes away", remedy],
  ]);
  const properties = { tabindex: 0, role: "region", "aria-label": "Reduced source" };
  return [
    section("Finding", null, h(".card.padded", about)),
    builds.length > 0 && section("On each build", null, h(".card.padded", facts(builds.map(verdict)))),
    source && section("Reduced source", null, h("pre.card.log", properties, source)),
  ];
}

function definition({ cell }, details) {
  const axes = Object.entries(cell.axes).map(([axis, value]) => `${axis}: ${value}`);
  return facts([
    ["File", details.file],
    ["Bugs", details.bugs.join(", ")],
    ["Requires", details.requires],
    ["VM", cell.vm.kind],
    ["Build", buildOf(cell)],
    ["Cell", axes.join(", ")],
    ["Cell's flags", cell.flags.join(" ")],
  ]);
}

function historySection(testCase) {
  const past = pastOf(testCase);
  const lastBuild = (at) => past.slice(0, at).findLast(({ build }) => build)?.build;
  const column = ({ status, millis, name, started, href, build }, at) => ({
    title: `${name}: ${status.label}${millis > 0 ? ` in ${showMillis(millis)}` : ""}`,
    newBuild: build && (lastBuild(at) ?? build) !== build && build,
    href: href && href + caseLink(testCase),
    label: name === "This run" ? "this run" : DAYS.format(started),
    parts: [[status.name, Math.max(millis, 0.01)]],
  });
  const pass = testCase.status.isFailure && past.findLast(({ status }) => status === STATUS.passed);
  const where = pass?.build === buildOf(testCase.cell) ? "the same build" : `another build, ${pass?.build}`;
  const lastPass = pass?.build && h("p.note.footnote", `It last passed in ${pass.name}, on ${where}.`);
  const usual = testCase.usualMillis;
  const chart = columnChart(past.map(column), showMillis);
  return section(
    "History",
    isPresent(usual) && `usually passes in ${showMillis(usual)}`,
    h(".card.padded", chart, lastPass),
  );
}

function attemptTitle({ round, retry }) {
  return `Round ${round}${retry > 0 ? `, retry ${retry}` : ""}`;
}

function attemptsSection(testCase, attempts, chosen, failureRate) {
  const tab = (attempt) => {
    const properties = { href: caseLink(testCase, attempt), "aria-current": attempt === chosen && "true" };
    return h("a.attempt", properties, badge(attempt.status), attemptTitle(attempt));
  };
  return section("Attempts", failureRate, h(".attempts", folded(attempts, 24, tab, "attempt")));
}

/** A log keeps its element when its attempt ends, and with that its scroll and the reader's selection. */
function attemptSections(attempt, isOneOfSeveral) {
  const { record, commands, logs, scratch_files: files = [], status } = attempt;
  const file = (path) => h("li", h("a", { href: fileLink(path) }, path.slice(record.scratch.length + 1)));
  const about = record ? attemptFacts(attempt, isOneOfSeveral) : unfinishedFacts(attempt);
  const silence = record ? "the test printed nothing" : "none has arrived";
  const steps = record?.steps.map((step, at) => stepCard(step, commands[at])) ?? [];
  return [
    section(isOneOfSeveral ? attemptTitle(attempt) : "Attempt", null, h(".card.padded.stack", about)),
    record?.methods && methodsSection(record.methods),
    record?.recording && recordingSections(record.recording),
    logs.length > 0 ? logs.map((log) => logSection(log, status === STATUS.running)) : section("Output", silence),
    steps.length > 0 && section("Steps", null, steps),
    files.length > 0 && section("Left in its working folder", null, h("ul.card.padded", files.map(file))),
  ];
}

function unfinishedFacts({ started_ms: since }) {
  return facts([
    ["Started", CLOCK.format(since)],
    ["Running for", run.isLive && showMillis(runningMillis({ since }))],
  ]);
}

function attemptFacts({ record, seed }, isOneOfSeveral) {
  const about = facts([
    ["Seed", seed],
    ["Host", record.host],
    ["CPUs", showCpus(record.cpus)],
    ["NUMA node", record.numa_node],
    ["Launch", record.launch],
    ["Started", CLOCK.format(record.started_ms)],
    ["Time", showMillis(record.duration_ms)],
    ["CPU time", showMillis(record.cpu_ms)],
    ["Peak memory", showBytes(record.peak_memory_bytes)],
  ]);
  const notes = record.notes.map((note) => h("p.notice.flaky", note));
  const remarks = [isOneOfSeveral && record.reason, record.signature && `Signature: ${record.signature}`];
  return [about, remarks.filter(Boolean).map((remark) => h("p.note", remark)), notes];
}

function logSection({ title, path, excerpt }, isGrowing) {
  const whole = h("a", { href: fileLink(path) }, excerpt && !excerpt.is_cut ? "open the file" : "open the whole file");
  const properties = { key: path, tabindex: 0, role: "region", "aria-label": title };
  const text = excerpt && h(`pre.card.log${isGrowing ? ".growing" : ""}`, properties, excerpt.text);
  return section(title, [excerpt && `${showBytes(excerpt.bytes)} · `, whole], text);
}

/** A growing log opens at its end, and stays there until the reader scrolls away. */
function keepingLogsAtEnd(change) {
  const growing = () => [...document.querySelectorAll(".log.growing")];
  const before = growing();
  const scrolledAway = before.filter((log) => log.scrollHeight - log.scrollTop - log.clientHeight > 2);
  change();
  for (const log of [...before, ...growing()]) {
    if (!scrolledAway.includes(log)) log.scrollTop = log.scrollHeight;
  }
}

function stepCard(step, command) {
  const end = isPresent(step.signal)
    ? `signal ${step.signal}`
    : isPresent(step.exit_code) && `exit status ${step.exit_code}`;
  const cost = [
    end,
    showMillis(step.duration_ms),
    `${showMillis(step.cpu_ms)} of CPU`,
    showBytes(step.peak_memory_bytes),
  ];
  const title = h("h3", step.title, h("span.note", ` · ${cost.filter(Boolean).join(" · ")}`));
  return h("article.card.group", h("header", badge(STATUS[step.status]), title), commandLine(command));
}

function otherCells(testCase) {
  const others = testCase.test.cases.filter((other) => other !== testCase);
  const other = (it) => h("a.attempt", { href: caseLink(it) }, badge(it.status), it.cell.name);
  return others.length > 0 && section("In other cells", null, h(".attempts", others.map(other)));
}
