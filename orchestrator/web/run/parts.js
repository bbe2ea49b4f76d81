// Parts that several views of a run share.

const ROWS_IN_PAGE = 50;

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

function changePill({ change }) {
  return run.history.length > 0 && change && change !== "flaky" && h(`span.pill.${change}`, change);
}

/** A tick for each run, oldest first. A page has hundreds, so they are made without `h`. */
function historyStrip(testCase) {
  const past = pastOf(testCase);
  const label = `History: ${past.map(({ status }) => status.label).join(", ")}`;
  const tick = ({ status, name }) =>
    Object.assign(document.createElement("span"), { className: status.name, title: `${name}: ${status.label}` });
  return past.length > 1 && h("span.strip", { role: "img", "aria-label": label }, past.map(tick));
}

/** The first few, and a fold that draws more when it is opened. */
function folded(items, shown, draw, noun) {
  const rest = items.slice(shown);
  const unfold = ({ currentTarget: fold }) => fold.children.length === 1 && fold.append(more());
  const more = () => h("", folded(rest, ROWS_IN_PAGE, draw, noun));
  const fold =
    rest.length > 0 && h("details.more", { ontoggle: unfold }, h("summary", count(rest.length, `more ${noun}`)));
  return [items.slice(0, shown).map(draw), fold];
}

/** `entries` are pairs of a term and its value. Those without a value are left out. */
function facts(entries) {
  const known = entries.filter(([, value]) => isPresent(value) && value.length !== 0);
  return h(
    "dl.facts",
    known.map(([term, value]) => h("", h("dt", term), h("dd", value))),
  );
}

/** Controls above a list. As they change, only the list is drawn again. `drawList` takes the view's options. */
function filtered(menus, drawList) {
  const list = h(".list");
  const update = (changes) => {
    setOptions({ page: null, ...changes });
    keepingPlace(() => fill(list, drawList(route().options, update)));
    announce(list.querySelector(".pager .note, .empty").textContent);
  };
  const { options } = route();
  const search = h("input", {
    id: "search",
    type: "search",
    value: options.q,
    placeholder: "Search names, tags and reasons  ( / )",
    "aria-label": "Search",
    oninput: ({ target }) => update({ q: target.value }),
  });
  const menu = ({ key, title, choices }) => {
    const option = ([value, label]) => h("option", { selected: value === (options[key] ?? "") }, label);
    const onchange = ({ target }) => update({ [key]: choices[target.selectedIndex][0] });
    return choices.length > 1 && h("select", { id: key, "aria-label": title, onchange }, choices.map(option));
  };
  return [h(".controls", { role: "search" }, search, menus.map(menu)), fill(list, drawList(options, update))];
}

/** One page of `items`, with the means to turn it. */
function paged(items, options, update, drawPage, size = ROWS_IN_PAGE) {
  if (items.length === 0) return h("p.card.empty", "No test matches.");
  const pages = Math.ceil(items.length / size);
  const page = Math.min(Math.max(parseInt(options.page) || 1, 1), pages);
  const shown = items.slice((page - 1) * size, page * size);
  const range =
    pages > 1 ? `${NUMBERS.format((page - 1) * size + 1)}–${NUMBERS.format((page - 1) * size + shown.length)} of ` : "";
  const turn = (label, to) =>
    h("button", { disabled: to < 1 || to > pages, onclick: () => update({ page: to }) }, label);
  const buttons = pages > 1 && [turn("Previous", page - 1), turn("Next", page + 1)];
  return [h(".pager", h("span.note", range + count(items.length, "test")), buttons), drawPage(shown)];
}

/** Whether a case has every word of a search. A word that begins with `!` must be absent. */
function searchFor(query = "") {
  const words = query.toLowerCase().split(/\s+/);
  const checks = words.filter((word) => word && word !== "!").map(searchForWord);
  return (testCase) => checks.every((check) => check(testCase));
}

/** Cases share their tests, cells and reasons, so each of those is searched once. */
function searchForWord(word) {
  const isWanted = word[0] !== "!";
  const sought = isWanted ? word : word.slice(1);
  const has = (text) => Boolean(text?.toLowerCase().includes(sought));
  const inTest = run.tests.map(({ name, tags, summary }) => has(name) || has(summary) || tags.some(has));
  const inCell = run.cells.map(({ name }) => has(name));
  const inReason = run.reasons.map(has);
  const spansName = sought.includes("@");
  return ({ testAt, cellAt, reasonAt, signature, name }) =>
    (inTest[testAt] || inCell[cellAt] || inReason[reasonAt] || has(signature) || (spansName && has(name))) === isWanted;
}
