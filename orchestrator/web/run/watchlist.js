// What fails no run but wants attention, on the overview.

/** A case's name, and under it what its `known:` comes to. */
function caseWithQuarantine(testCase) {
  return h("", caseName(testCase), testCase.quarantine && h(".note.clipped", testCase.quarantine.text));
}

function nowPassingSection() {
  const cases = run.cases.filter(({ quarantine }) => quarantine?.state === "passing");
  const row = (it) => h(".row", { key: it.name }, caseWithQuarantine(it), historyStrip(it));
  return cases.length > 0 && section("Known failures that now pass", null, watchCard(cases, row));
}

function nearTimeoutSection() {
  const nearest = run.near_timeout.toSorted(([, a], [, b]) => shareOfLimit(b) - shareOfLimit(a));
  const row = ([place, time]) =>
    h(".row", { key: place }, caseName(run.cases[place]), h("span.note", showNearTimeout(time)));
  return (
    nearest.length > 0 && section("Close to their timeout", "a slower host would fail them", watchCard(nearest, row))
  );
}

/** A first run's flaky tests are listed anyway. */
function flakiestSection() {
  const row = (ranked) => {
    const testCase = caseNamed(ranked.name);
    return h(
      ".row",
      { key: ranked.name },
      caseName(testCase),
      h("span.note", showFlakiness(ranked)),
      historyStrip(testCase),
    );
  };
  const isShown = run.history.length > 0 && run.flaky_ranking.length > 0;
  return isShown && section("Flakiest over all runs", "the least reliable first", watchCard(run.flaky_ranking, row));
}

function watchCard(items, drawRow) {
  return h(".card.group", h(".rows", folded(items, 5, drawRow, "test")));
}

/** The same, on a test's own page. */
function watchNotices({ name, place, quarantine }) {
  const time = run.near_timeout.find(([other]) => other === place)?.[1];
  const ranked = run.history.length > 0 && run.flaky_ranking.find((it) => it.name === name);
  const notices = [
    quarantine && ["Quarantine", quarantine.text],
    time && ["Close to its timeout", showNearTimeout(time)],
    ranked && ["Over all runs", showFlakiness(ranked)],
  ];
  return notices.filter(Boolean).map(([title, text]) => h("p.notice", { key: title }, h("b", `${title}: `), text));
}

function shareOfLimit(time) {
  return time.used_ms / time.limit_ms;
}

function showNearTimeout(time) {
  return `${showMillis(time.used_ms)} of ${showMillis(time.limit_ms)} (${Math.round(100 * shareOfLimit(time))}%)`;
}

function showFlakiness({ runs, flaky, flips }) {
  const changes = flips > 0 && `${count(flips, "flip")} between passing and failing`;
  return flaky > 0
    ? [`flaky in ${flaky} of ${count(runs, "run")}`, changes].filter(Boolean).join(", ")
    : `${changes} in ${count(runs, "run")}`;
}

/** What verdicts do not say, such as a flag that had no effect or a process that leaked. */
function notesSection() {
  const card = ([note, places]) => {
    const row = (place) => h(".row", { key: place }, caseName(run.cases[place]));
    const title = h("header", h("h3", h("code", note)), h("span.note.tight", count(places.length, "test")));
    return h("article.card.group", { key: note }, title, h(".rows", folded(places, 3, row, "test")));
  };
  return run.notes.length > 0 && section("Notes", "what the verdicts do not say", folded(run.notes, 5, card, "note"));
}
