// The run as objects, from the columns of `report/html/page.rs`.

/** The page's data, with a `cases` of objects. It is replaced as a live run goes on. */
let run;

const receivedDetails = new Map();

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
      signature: data.verdicts.signatures[place],
      millis: data.verdicts.durations_ms[place],
      bytes: kibibytes * 1024,
      change: null,
    });
  });
  for (const [change, groups] of Object.entries(data.groups)) {
    groups.forEach(([, places]) => places.forEach((place) => (cases[place].change = change)));
  }
  for (const benchmark of data.benchmarks) benchmark.testCase = cases[benchmark.place];
  const isLive = Boolean(data.serving?.live);
  for (const [place] of isLive ? data.running : []) {
    if (cases[place].status === STATUS.not_run) Object.assign(cases[place], { status: STATUS.running, reason: null });
  }
  run = { ...data, tests, cases, isLive, counts: tally(cases.map((it) => it.status)), orders: new Map() };
  receivedDetails.clear();
}

function tally(statuses) {
  const counts = {};
  for (const { name } of statuses) counts[name] = (counts[name] ?? 0) + 1;
  return counts;
}

/** The earlier runs and then this one, each with its link if it has one. */
function runsInOrder() {
  const link = (earlier) => (earlier.beside ? `.${pathLink(`${earlier.name}/index.html`)}` : null);
  return [...run.history.map((earlier) => ({ ...earlier, href: link(earlier) })).reverse(), run.verdicts];
}

/** A case's result in each of those runs. */
function pastOf(testCase) {
  return (run.inOrder ??= runsInOrder()).map((each) => ({
    status: each === run.verdicts ? testCase.status : STATUS_BY_LETTER[each.statuses[testCase.place]],
    millis: each.durations_ms[testCase.place],
    name: each === run.verdicts ? "This run" : each.name,
    started: each.started_ms,
    href: each.href && each.statuses[testCase.place] !== "-" ? each.href : null,
  }));
}

/** The median time of a case's earlier passes, or undefined. */
function usualMillis({ place }) {
  const passes = run.history.filter((earlier) => earlier.statuses[place] === STATUS.passed.letter);
  const times = passes.map((earlier) => earlier.durations_ms[place]).sort((a, b) => a - b);
  return times[times.length >> 1];
}

/** The folder may have moved since the page was written. Opened as a file, the page knows where it is. */
function reproCommand(testCase) {
  const here = location.protocol === "file:" && decodeURIComponent(location.pathname).replace(/\/[^/]*$/, "");
  const folder = here && !`${here}/`.endsWith(`/${run.folder}/`) ? here : run.folder;
  // Tomorrow `latest` is another run.
  const lasting = folder.replace(/(^|\/)latest\/?$/, (_, slash) => slash + run.verdicts.name);
  return `stressctl repro ${shellWord(lasting)} ${shellWord(testCase.name)}`;
}

/** Each script in `details/` calls this. */
function receiveDetails(byName) {
  Object.entries(byName).forEach(([name, details]) => receivedDetails.set(name, details));
}

/** A case's attempts and logs, or undefined if they cannot be had. */
async function detailsOf({ name, place }) {
  if (!receivedDetails.has(name)) {
    const src = `details/${Math.floor(place / run.cases_in_script)}.js?${run.standing.id}-${run.standing.duration_ms}`;
    const script = h("script", { src });
    await new Promise((resolve) => {
      script.onload = script.onerror = resolve;
      document.head.append(script);
    });
    script.remove();
  }
  return receivedDetails.get(name);
}
