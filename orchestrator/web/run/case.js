// One test in one cell: its verdict, its history, and each attempt with its steps and logs.

function caseView(options) {
  const testCase = run.cases.find((it) => it.name === options.name);
  if (!testCase) {
    const all = h("a", { href: link("tests") }, "See all its tests.");
    return [h("h1", "No such test"), h("p.notice", `This run has no test named ${options.name ?? ""}. `, all)];
  }
  const rest = h(".details", h("p.empty", "Loading…"));
  detailsOf(testCase).then((details) => {
    const missing = h(
      "p.notice.flaky",
      "The attempts and logs are in the folder details/, which is not beside this page.",
    );
    fill(rest, details ? caseDetails(testCase, details, options) : missing);
  });
  const { test, status, reason } = testCase;
  const tags = test.tags.map((tag) => h("a.pill", { href: link("tests", { tag }) }, tag));
  const benchmark = run.benchmarks.find((it) => it.testCase === testCase);
  return [
    h(".labels", badge(status), changePill(testCase), tags),
    h("h1.case-title", test.name, h("wbr"), h("span.cell", `@${testCase.cell.name}`)),
    test.summary && h("p.note", test.summary),
    reason && h(`pre.notice.${status.name}`, reason),
    benchmark && benchmarkSections(benchmark),
    rest,
  ];
}

function caseDetails(testCase, details, options) {
  const { attempts, telling } = details;
  const chosen = attempts[options.attempt - 1] ?? attempts[telling];
  const commands = h(
    ".card.padded.stack",
    commandLine(reproCommand(testCase)),
    details.rerun && [h("p.note", "On another machine, from a checkout:"), commandLine(details.rerun)],
  );
  return [
    h(".pair", section("Reproduce", null, commands), run.history.length > 0 && historySection(testCase)),
    attempts.length > 1 && attemptsSection(testCase, details, chosen),
    chosen && attemptSections(chosen, attempts.length > 1),
    section("Definition", null, h(".card.padded", definition(testCase, details))),
    otherCells(testCase),
  ];
}

function definition({ cell }, details) {
  const axes = Object.entries(cell.axes).map(([axis, value]) => `${axis}: ${value}`);
  return facts([
    ["File", details.file],
    ["Bugs", details.bugs.join(", ")],
    ["Requires", details.requires],
    ["VM", `${cell.vm.kind} ${cell.vm.version}`],
    ["Cell", axes.join(", ")],
    ["Cell's flags", cell.flags.join(" ")],
  ]);
}

function historySection(testCase) {
  const column = ({ status, millis, name, started, href }) => ({
    title: `${name}: ${status.label}${millis > 0 ? ` in ${showMillis(millis)}` : ""}`,
    href: href && href + caseLink(testCase),
    label: name === "This run" ? "this run" : DAYS.format(started),
    parts: [[status.name, Math.max(millis, 0.01)]],
  });
  const usual = usualMillis(testCase);
  const chart = columnChart(pastOf(testCase).map(column), showMillis);
  return section("History", isPresent(usual) && `usually passes in ${showMillis(usual)}`, h(".card.padded", chart));
}

function attemptTitle({ round, retry }) {
  return `Round ${round}${retry > 0 ? `, retry ${retry}` : ""}`;
}

function attemptsSection(testCase, details, chosen) {
  const tab = (attempt, at) => {
    const properties = { href: caseLink(testCase, at + 1), "aria-current": attempt === chosen && "true" };
    return h("a.attempt", properties, badge(STATUS[attempt.record.status]), attemptTitle(attempt.record));
  };
  return section(
    "Attempts",
    details.failure_rate,
    h(
      ".attempts",
      folded(details.attempts.map(tab), 24, (it) => it, "attempt"),
    ),
  );
}

function attemptSections({ record, seed, commands, logs, scratch_files: files }, isOneOfSeveral) {
  const about = facts([
    ["Seed", seed],
    ["Host", record.host],
    ["CPUs", showCpus(record.cpus)],
    ["NUMA node", record.numa_node],
    ["Launch", record.launch],
    ["Started", new Date(record.started_ms).toLocaleTimeString()],
    ["Time", showMillis(record.duration_ms)],
    ["CPU time", showMillis(record.cpu_ms)],
    ["Peak memory", showBytes(record.peak_memory_bytes)],
  ]);
  const remarks = [
    isOneOfSeveral && record.reason,
    record.signature && `Signature: ${record.signature}`,
    ...record.notes,
  ];
  const file = (path) => h("li", h("a", { href: pathLink(path) }, path.slice(record.scratch.length + 1)));
  const card = h(
    ".card.padded.stack",
    about,
    remarks.filter(Boolean).map((remark) => h("p.note", remark)),
  );
  return [
    section(isOneOfSeveral ? attemptTitle(record) : "Attempt", null, card),
    record.recording && recordingSections(record.recording),
    logs.length > 0 ? logs.map(logSection) : section("Output", "the test printed nothing"),
    record.steps.length > 0 &&
      section(
        "Steps",
        null,
        record.steps.map((step, at) => stepCard(step, commands[at])),
      ),
    files.length > 0 && section("Left in its working folder", null, h("ul.card.padded", files.map(file))),
  ];
}

function logSection({ title, path, excerpt }) {
  const whole = h("a", { href: pathLink(path) }, excerpt && !excerpt.is_cut ? "open the file" : "open the whole file");
  const text = excerpt && h("pre.card.log", { tabindex: 0, role: "region", "aria-label": title }, excerpt.text);
  return section(title, [excerpt && `${showBytes(excerpt.bytes)} · `, whole], text);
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
