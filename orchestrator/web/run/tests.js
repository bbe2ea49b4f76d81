// The table of all tests, and the list of those that did not run.

const byName = (a, b) => (a.name < b.name ? -1 : 1);

/** Each puts first what is most worth a look. */
const ORDERS = new Map([
  ["status", (a, b) => a.status.rank - b.status.rank],
  ["name", byName],
  ["time", (a, b) => b.millis - a.millis],
  ["memory", (a, b) => b.bytes - a.bytes],
]);

function casesInOrder(key) {
  if (!run.orders.has(key)) run.orders.set(key, run.cases.toSorted(ORDERS.get(key)));
  return run.orders.get(key);
}

function testsView(options) {
  const present = STATUSES.filter((status) => run.counts[status.name] > 0);
  const statuses = present.map(({ name, label }) => [name, `${label} (${NUMBERS.format(run.counts[name])})`]);
  const changes = Object.keys(CHANGES).filter((change) => run.groups[change].length > 0);
  const tags = [...new Set(run.tests.flatMap((test) => test.tags))].sort();
  const cells = run.cells.length > 1 ? run.cells.map((cell) => cell.name) : [];
  const menu = (key, title, choices) => ({ key, title, choices: [["", `Any ${key}`], ...choices] });
  const plain = (values) => values.map((value) => [value, value]);
  const menus = [
    menu("status", "Status", [["failures", "all failures"], ...statuses]),
    menu("change", "Change", plain(changes)),
    menu("cell", "Cell", plain(cells)),
    menu("tag", "Tag", plain(tags)),
  ];
  return [h("h1.unseen", "Tests"), controls(options, menus), testsTable(options)];
}

function testsTable(options) {
  const { status, change, cell, tag, reverse } = options;
  const [sort, isFound] = [ORDERS.has(options.sort) ? options.sort : "status", searchFor(options.q)];
  const cases = casesInOrder(sort).filter(
    (it) =>
      (!status || it.status.name === status || (status === "failures" && it.status.isFailure)) &&
      (!change || it.change === change) &&
      (!cell || it.cell.name === cell) &&
      (!tag || it.test.tags.includes(tag)) &&
      isFound(it),
  );
  const sortable = (key, title, kind) => {
    const onsort = () => narrow({ sort: key, reverse: key === sort && !reverse && "1" });
    const ascends = (key === "name" || key === "status") !== Boolean(reverse);
    const sorted = key === sort && (ascends ? "ascending" : "descending");
    return { title, kind, id: `sort-${key}`, onsort, sorted };
  };
  const columns = [
    sortable("status", "Status", "tight"),
    sortable("name", "Test", "subject"),
    { title: run.history.length > 0 ? "History" : "", kind: "tight.picture" },
    sortable("time", "Time", "number"),
    sortable("memory", "Memory", "number"),
  ];
  const row = (it) => [
    badge(it.status),
    [caseName(it), " ", changePill(it), it.reason && h(".note.clipped", it.reason)],
    historyStrip(it),
    it.since ? showMillis(runningMillis(it)) : it.millis > 0 && showMillis(it.millis),
    it.bytes > 0 && showBytes(it.bytes),
  ];
  return paged(reverse ? cases.reverse() : cases, options, (page) => h(".all-tests", table(columns, page.map(row))));
}

function skippedView() {
  const idle = run.cases.filter(({ status }) => status === STATUS.skipped || status === STATUS.not_run);
  const groups = [...Map.groupBy(idle, (it) => it.reason)].sort(([, a], [, b]) => b.length - a.length);
  const card = ([reason, cases]) =>
    h(
      "article.card.group",
      { key: reason },
      h(
        "header",
        badge(cases[0].status),
        h("h3", h("code", reason)),
        h("span.note.tight", count(cases.length, "test")),
      ),
      h(
        ".rows",
        folded(cases, 4, (it) => h(".row", { key: it.name }, caseName(it), historyStrip(it)), "test"),
      ),
    );
  return [
    h("h1", idle.length === 0 ? "No test was skipped" : `${count(idle.length, "test")} did not run`),
    idle.length > 0 && section("By reason", null, folded(groups, 50, card, "reason")),
  ];
}
