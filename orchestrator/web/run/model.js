// The run as objects, from the columns of `report/html/page.rs`.

/** The page's data, with a `cases` of objects. It is replaced as a live run goes on. */
let run;

function loadRun(data) {
  const tests = data.tests.map(([name, tags, summary]) => ({ name, tags, summary, cases: [] }));
  const cases = data.cases.map(([testAt, cellAt, reasonAt, kibibytes], place) => {
    const [test, cell] = [tests[testAt], data.cells[cellAt]];
    return (test.cases[cellAt] = {
      place,
      testAt,
      cellAt,
      reasonAt,
      test,
      cell,
      name: `${test.name}@${cell.name}`,
      status: STATUS_BY_LETTER[data.verdicts.statuses[place]],
      reason: data.reasons[reasonAt],
      signature: data.signatures[place],
      millis: data.verdicts.durations_ms[place],
      usualMillis: data.timing.usual_ms[place],
      bytes: kibibytes * 1024,
      change: null,
      since: null,
      quarantine: null,
    });
  });
  for (const [place, state, text] of data.quarantines) cases[place].quarantine = { state, text };
  const fresh = withQuarantinedApart(data.groups, cases);
  for (const [change, groups] of Object.entries(fresh)) {
    groups.forEach(([, places]) => places.forEach((place) => (cases[place].change = change)));
  }
  for (const benchmark of data.benchmarks) benchmark.testCase = cases[benchmark.place];
  const isLive = Boolean(data.serving?.live);
  if (isLive) {
    for (const [place, since] of data.running) cases[place].since = Math.min(since, cases[place].since ?? since);
    for (const testCase of cases.filter(({ status }) => status === STATUS.not_run)) {
      Object.assign(testCase, { status: testCase.since ? STATUS.running : STATUS.waiting, reason: null, reasonAt: -1 });
    }
  }
  const trends = loadTrends(data.scores, (night, name) => siblingLink(night.name) + link("test", { name }));
  const groups = run ? inOrderShown(fresh, run.groups) : fresh;
  run = {
    ...data,
    tests,
    cases,
    groups,
    trends,
    isLive,
    counts: tally(cases.map((it) => it.status)),
    orders: new Map(),
  };
}

/** Both kinds of known failure are no news, but only the quarantined leave the run green. */
function withQuarantinedApart(groups, cases) {
  const where = (isWanted) => {
    const fits = (place) => (cases[place].quarantine?.state === "failing") === isWanted;
    const narrowed = groups.known.map(([signature, places]) => [signature, places.filter(fits)]);
    return narrowed.filter(([, places]) => places.length > 0);
  };
  return { ...groups, known: where(false), quarantined: where(true) };
}

/** A live run's new signatures and tests go after those that are shown, so that nothing moves under the reader. */
function inOrderShown(groups, shown) {
  const after = (old, all) => [...old.filter((it) => all.has(it)), ...all.keys()];
  const arrange = ([change, fresh]) => {
    const [before, now] = [new Map(shown[change]), new Map(fresh)];
    const places = (signature) => [...new Set(after(before.get(signature) ?? [], new Set(now.get(signature))))];
    return [change, [...new Set(after([...before.keys()], now))].map((signature) => [signature, places(signature)])];
  };
  return Object.fromEntries(Object.entries(groups).map(arrange));
}

function caseNamed(name) {
  return run.cases.find((it) => it.name === name);
}

function tally(statuses) {
  const counts = {};
  for (const { name } of statuses) counts[name] = (counts[name] ?? 0) + 1;
  return counts;
}

/** The earlier runs and then this one, each with its link if it has one. */
function runsInOrder() {
  const link = (earlier) => (earlier.beside ? siblingLink(earlier.name) : null);
  return [...run.history.map((earlier) => ({ ...earlier, href: link(earlier) })).reverse(), run.verdicts];
}

/** A case's result in each of those runs. */
function pastOf(testCase) {
  return (run.inOrder ??= runsInOrder()).map((each) => ({
    status: each === run.verdicts ? testCase.status : STATUS_BY_LETTER[each.statuses[testCase.place]],
    millis: each.durations_ms[testCase.place],
    name: each === run.verdicts ? "This run" : each.name,
    started: each.started_ms,
    build: each.builds[testCase.cell.name],
    href: each.href && each.statuses[testCase.place] !== "-" ? each.href : null,
  }));
}

/** The folder may have moved since the page was written. Opened as a file, the page knows where it is. */
function reproCommand(testCase) {
  const here = location.protocol === "file:" && decodeURIComponent(location.pathname).replace(/\/[^/]*$/, "");
  const folder = here && !`${here}/`.endsWith(`/${run.folder}/`) ? here : run.folder;
  // Tomorrow `latest` is another run.
  const lasting = folder.replace(/(^|\/)latest\/?$/, (_, slash) => slash + run.verdicts.name);
  return `stressctl repro ${shellWord(lasting)} ${shellWord(testCase.name)}`;
}
