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
    run.history.length > 0 && changedTimes(),
  ];
}

function changedTimes() {
  const passes = run.cases.filter((it) => it.status === STATUS.passed).map((it) => [it, usualMillis(it)]);
  const compared = passes.filter(([, usual]) => isPresent(usual));
  const isNotable = ([{ millis }, usual]) =>
    Math.abs(millis - usual) >= NOTABLE.millis && Math.max(millis, usual) >= NOTABLE.factor * Math.min(millis, usual);
  const shift = ([{ millis }, usual]) => Math.abs(millis - usual);
  const changed = compared
    .filter(isNotable)
    .sort((a, b) => shift(b) - shift(a))
    .slice(0, 2 * TIMES_LISTED);
  const total = (millisOf) => showMillis(compared.reduce((sum, pair) => sum + millisOf(pair), 0));
  const note = `${count(compared.length, "passing test")} took ${total(([it]) => it.millis)}, and usually ${total(([, usual]) => usual)}`;
  const steady = h("p.card.empty", "No test's time has changed much.");
  return section("Against earlier runs", note, changed.length > 0 ? timesTable(changed.map(([it]) => it)) : steady);
}

function timesTable(cases) {
  const longest = Math.max(1, ...cases.map((it) => it.millis));
  const figures =
    run.history.length > 0
      ? [
          { title: "Usually", kind: "number.spare" },
          { title: "Ratio", kind: "number" },
        ]
      : [];
  const row = (it) => {
    const usual = usualMillis(it);
    const ratio = usual > 0 && it.millis / usual;
    const tone = ratio >= NOTABLE.factor ? "timeout" : ratio <= 1 / NOTABLE.factor ? "passed" : "skipped";
    const against = [
      isPresent(usual) && showMillis(usual),
      ratio > 0 && h(`span.pill.${tone}`, `${ratio.toFixed(2)}×`),
    ];
    const meter = h(".meter", h(`span.${it.status.name}`, { style: `width: ${(100 * it.millis) / longest}%` }));
    return [caseName(it), meter, showMillis(it.millis), ...against.slice(0, figures.length)];
  };
  return table(
    ["Test", { title: "", kind: "tight.spare" }, { title: "Time", kind: "number" }, ...figures],
    cases.map(row),
  );
}
