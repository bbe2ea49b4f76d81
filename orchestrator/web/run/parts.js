// Parts that several views of a run share.

function caseName(testCase) {
  const cut = testCase.test.name.split("[")[0].lastIndexOf("/") + 1;
  const [folder, own] = [testCase.test.name.slice(0, cut), testCase.test.name.slice(cut)];
  const parts = [
    h("span.folder", folder),
    h("wbr"),
    h("span.own", own),
    h("wbr"),
    h("span.cell", `@${testCase.cell.name}`),
  ];
  return h("a.case", { href: caseLink(testCase) }, parts);
}

/** The server's clock may be ahead of the browser's. */
function runningMillis({ since }) {
  return Math.max(0, Date.now() - since);
}

/** A run from before builds were recorded has only the version. */
function buildOf(cell) {
  return run.verdicts.builds[cell.name] ?? cell.vm.version;
}

function changePill({ change }) {
  const needsHistory = change !== "quarantined";
  return change && change !== "flaky" && (run.history.length > 0 || !needsHistory) && h(`span.pill.${change}`, change);
}

/** A tick for each run, oldest first. A page has hundreds, so they are made without `h`. */
function historyStrip(testCase) {
  const past = pastOf(testCase);
  const label = `History: ${past.map(({ status }) => status.label).join(", ")}`;
  const tick = ({ status, name }) =>
    Object.assign(document.createElement("span"), { className: status.name, title: `${name}: ${status.label}` });
  return past.length > 1 && h("span.strip", { role: "img", "aria-label": label }, past.map(tick));
}

/** `entries` are pairs of a term and its value. Those without a value are left out. */
function facts(entries) {
  const known = entries.filter(([, value]) => isPresent(value) && value.length !== 0);
  return h(
    "dl.facts",
    known.map(([term, value]) => h("", h("dt", term), h("dd", value))),
  );
}

/** Changes what a list shows, from its first page unless told otherwise. */
function narrow(changes) {
  setOptions({ page: null, ...changes });
  announce(document.querySelector(".pager .range, .empty").textContent);
}

/** The search box and the menus above a list. A menu's first choice is the default. */
function controls(options, menus = []) {
  const search = h("input", {
    id: "search",
    type: "search",
    value: options.q,
    placeholder: "Search names, tags, statuses and reasons  ( / )",
    "aria-label": "Search",
    oninput: ({ target }) => narrow({ q: target.value }),
  });
  const menu = ({ key, title, choices: usual }) => {
    const chosen = options[key] ?? "";
    // A link may ask for what this run does not have. The reader must see that filter, to be able to drop it.
    const choices = usual.some(([value]) => value === chosen) ? usual : [...usual, [chosen, chosen]];
    const option = ([value, label]) => h("option", { key: value, selected: value === chosen }, label);
    const onchange = ({ target }) => narrow({ [key]: choices[target.selectedIndex][0] });
    const properties = { id: key, "aria-label": title, onchange };
    return choices.length > 1 && h(chosen ? "select.chosen" : "select", properties, choices.map(option));
  };
  return h(".controls", { role: "search" }, search, menus.map(menu));
}

/** One page of `items`, with the means to turn it. */
function paged(items, options, drawPage, size = ROWS_IN_PAGE) {
  if (items.length === 0) return h("p.card.empty", "No test matches.");
  const pages = Math.ceil(items.length / size);
  const page = Math.min(Math.max(parseInt(options.page) || 1, 1), pages);
  const shown = items.slice((page - 1) * size, page * size);
  const range =
    pages > 1 ? `${NUMBERS.format((page - 1) * size + 1)}–${NUMBERS.format((page - 1) * size + shown.length)} of ` : "";
  const turn = (label, to) =>
    h("button", { disabled: to < 1 || to > pages, onclick: () => narrow({ page: to }) }, label);
  const buttons = pages > 1 && [turn("Previous", page - 1), turn("Next", page + 1)];
  return [h(".pager", h("span.note.range", range + count(items.length, "test")), buttons), drawPage(shown)];
}

/** Whether a case has every word of a search. A word that begins with `!` must be absent. */
function searchFor(query = "") {
  const words = query.toLowerCase().split(/\s+/);
  const checks = words.filter((word) => word && word !== "!").map(searchForWord);
  return (testCase) => checks.every((check) => check(testCase));
}

/** Cases share their tests, cells and reasons, so each of those is searched once. A status needs its whole word. */
function searchForWord(word) {
  const isWanted = word[0] !== "!";
  const sought = isWanted ? word : word.slice(1);
  const has = (text) => Boolean(text?.toLowerCase().includes(sought));
  const inTest = run.tests.map(({ name, tags, summary }) => has(name) || has(summary) || tags.some(has));
  const inCell = run.cells.map(({ name }) => has(name));
  const inReason = run.reasons.map(has);
  const spansName = sought.includes("@");
  const statuses = STATUSES.filter(({ name, label }) => name === sought || label.split(" ").includes(sought));
  const isState = ({ status, change }) => statuses.includes(status) || change === sought;
  const isInText = ({ testAt, cellAt, reasonAt, signature, name }) =>
    inTest[testAt] || inCell[cellAt] || inReason[reasonAt] || has(signature) || (spansName && has(name));
  return (testCase) => (isInText(testCase) || isState(testCase)) === isWanted;
}
