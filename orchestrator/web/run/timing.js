// Where the time went: the timeline, the slowest tests, and those whose time has changed.

/** A smaller change is the noise of a shared machine. */
const NOTABLE = { factor: 1.5, millis: 250 };
const TIMES_LISTED = 10;

function timingView(options) {
  const slowest = casesInOrder("time")
    .slice(0, TIMES_LISTED)
    .filter((it) => it.millis > 0);
  const all = h("a", { href: link("tests", { sort: "time" }) }, "all by time");
  return [
    h("h1", "Timing"),
    run.timeline.attempts.length > 0 ? timelineSection(options) : h("p.empty", "No test has run."),
    slowest.length > 0 && section("Slowest", all, timesTable(slowest)),
    run.history.length > 0 && changedTimes(options),
  ];
}

function timeShift({ millis, usualMillis }) {
  return Math.abs(millis - usualMillis);
}

function hasChangedNotably(testCase) {
  const times = [testCase.millis, testCase.usualMillis];
  return timeShift(testCase) >= NOTABLE.millis && Math.max(...times) >= NOTABLE.factor * Math.min(...times);
}

function changedTimes(options) {
  const compared = run.cases.filter((it) => it.status === STATUS.passed && isPresent(it.usualMillis));
  const changed = compared.filter(hasChangedNotably).sort((a, b) => timeShift(b) - timeShift(a));
  const total = (field) => showMillis(compared.reduce((sum, it) => sum + it[field], 0));
  const note = `${count(compared.length, "passing test")} took ${total("millis")}, and usually ${total("usualMillis")}`;
  const nothing =
    compared.length > 0 ? "No test's time has changed much." : "No test has an earlier pass like this one.";
  return section(
    "Against earlier runs",
    compared.length > 0 && note,
    changed.length > 0 ? paged(changed, options, timesTable, 2 * TIMES_LISTED) : h("p.card.empty", nothing),
    leftOutNotice(),
  );
}

function leftOutNotice() {
  const cause = ({ differences }) =>
    differences.length > 0 ? `it differs in ${LISTS.format(differences)}` : "how it was run is not known";
  const item = (it) => h("li", h("b", it.run), `, for ${count(it.tests, "test")}: ${cause(it)}`);
  const { left_out: leftOut } = run.timing;
  const rule = "Only times from runs that are alike are compared. Left out:";
  return leftOut.length > 0 && h(".notice.left-out", rule, h("ul", leftOut.map(item)));
}

function timesTable(cases) {
  const longest = Math.max(1, ...cases.map((it) => it.millis));
  const figures = cases.some((it) => isPresent(it.usualMillis))
    ? [
        { title: "Usually", kind: "number" },
        { title: "Ratio", kind: "number" },
      ]
    : [];
  const row = (it) => {
    const usual = it.usualMillis;
    const ratio = usual > 0 && it.millis / usual;
    const tone = !hasChangedNotably(it) ? "skipped" : ratio > 1 ? "timeout" : "passed";
    const against = [
      isPresent(usual) && showMillis(usual),
      ratio > 0 && h(`span.pill.${tone}`, `${ratio.toFixed(2)}×`),
    ];
    const meter = h(".meter", h(`span.${it.status.name}`, { style: `width: ${(100 * it.millis) / longest}%` }));
    return [caseName(it), meter, showMillis(it.millis), ...against.slice(0, figures.length)];
  };
  return table(
    ["Test", { title: "", kind: "tight.picture" }, { title: "Time", kind: "number" }, ...figures],
    cases.map(row),
  );
}
