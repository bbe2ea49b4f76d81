// The grid of tests against cells.

/** A page of the grid has about this many squares, however many cells there are. */
const SQUARES_IN_PAGE = 1200;

function matrixView(options) {
  const choices = [
    ["", "All tests"],
    ["trouble", "Failed or flaky somewhere"],
    ["uneven", "Differs between cells"],
  ];
  const row = (cell, at) => [
    h("a", { href: link("tests", { cell: cell.name }) }, cell.name),
    [`${cell.vm.kind} ${buildOf(cell)} `, h("code", cell.flags.map(shellWord).join(" "))],
    statusBar(tally(run.tests.filter((test) => test.cases[at]).map((test) => test.cases[at].status))),
  ];
  return [
    h("h1.unseen", "Matrix"),
    controls(options, [{ key: "only", title: "Rows", choices }]),
    grid(options),
    section(
      "Cells",
      null,
      table(["Cell", "VM, build and flags", { title: "Results", kind: "picture" }], run.cells.map(row)),
    ),
  ];
}

function grid(options) {
  const isFound = searchFor(options.q);
  const worst = (test) => test.cases.reduce((rank, it) => Math.min(rank, it.status.rank), STATUS.passed.rank);
  const isVerdict = (status) => status !== STATUS.running && status.rank <= STATUS.passed.rank;
  const verdicts = (test) => new Set(test.cases.map((it) => it.status).filter(isVerdict));
  const isChosen = (test) =>
    (options.only !== "trouble" || worst(test) <= STATUS.flaky.rank) &&
    (options.only !== "uneven" || verdicts(test).size > 1);
  if (!run.orders.has("grid"))
    run.orders.set(
      "grid",
      run.tests.toSorted((a, b) => worst(a) - worst(b)),
    );
  const tests = run.orders.get("grid").filter((test) => isChosen(test) && test.cases.some(isFound));

  const square = (it) => {
    const label = `${it.name}: ${it.status.label}`;
    const title = it.reason ? `${label}\n${it.reason}` : label;
    return h(`a.case.square.${it.status.name}`, { href: caseLink(it), title, "aria-label": label }, it.status.mark);
  };
  const columns = ["Test", ...run.cells.map((cell) => ({ title: h("span", cell.name), kind: "upright" }))];
  const row = (test) => [test.name, ...run.cells.map((_, at) => test.cases[at] && square(test.cases[at]))];
  const legend = h(".legend", STATUSES.filter((status) => run.counts[status.name] > 0).map(badge));
  const size = Math.max(10, Math.min(ROWS_IN_PAGE, Math.floor(SQUARES_IN_PAGE / run.cells.length)));
  return paged(tests, options, (page) => [h(".grid", table(columns, page.map(row))), legend], size);
}
