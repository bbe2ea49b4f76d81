// The parts that both pages are made of.

function masthead(home, ...content) {
  const brand = h(home ? "a.brand" : "span.brand", { href: home }, "stressctl");
  const offline = h("span.pill.timeout.offline-sign", "server unreachable");
  patch(document.getElementById("masthead"), h(".bar", brand, content, h(".tools", offline, themeButton())));
}

function badge(status) {
  return h(`span.badge.${status.name}`, h("span", { "aria-hidden": "true" }, status.mark), status.label);
}

function section(title, note, ...content) {
  const heading = h(".heading", h("h2", title), isPresent(note) && h("span.note", note));
  return h("section", { key: title }, heading, content);
}

/**
 * A column is its title, or `{title, kind, onsort, sorted}`. Its kind is a class for all its cells. A row's identity is
 * its first link. On a narrow screen rows wrap, and each cell shows its `data-title`.
 */
function table(columns, rows) {
  const head = ({ title, kind = "text", id, onsort, sorted }) => {
    const content = onsort ? h("button.sort", { id, onclick: onsort }, title) : title;
    return h(`th.${kind}`, { scope: "col", "aria-sort": sorted }, content);
  };
  const all = columns.map((column) => (typeof column === "string" ? { title: column } : column));
  const cell = (content, at) => {
    const { title, kind = "text" } = all[at];
    return h(`td.${kind}`, { "data-title": at > 0 && typeof title === "string" && title }, content);
  };
  const row = (cells) => {
    const element = h("tr", cells.map(cell));
    element.key = element.querySelector("a")?.getAttribute("href");
    return element;
  };
  return h(".card.scrolls", h("table", h("thead", h("tr", all.map(head))), h("tbody", rows.map(row))));
}

/** A bar with a part for each status, in proportion. */
function statusBar(counts) {
  const parts = STATUSES.filter((status) => counts[status.name] > 0);
  const part = (status) => h(`span.${status.name}`, { style: `flex-grow: ${counts[status.name]}` });
  const label = parts.map((status) => `${counts[status.name]} ${status.label}`).join(", ");
  return h(".status-bar", { role: "img", "aria-label": label, title: label }, parts.map(part));
}

/**
 * Each column has a `title`, and `parts` of `[class, amount]` from the bottom up. It may have an `href`, a `label`, and
 * the `newBuild` that its run was the first to test.
 */
function columnChart(columns, showAmount) {
  const total = (column) => column.parts.reduce((sum, [, amount]) => sum + amount, 0);
  const highest = Math.max(1, ...columns.map(total));
  const draw = (column) => {
    const parts = column.parts.filter(([, amount]) => amount > 0);
    const title = column.newBuild ? `${column.title}\nNew build: ${column.newBuild}` : column.title;
    return h(
      `${column.href ? "a" : "span"}.column${column.newBuild ? ".new-build" : ""}`,
      { href: column.href, title, "aria-label": title, role: column.href ? null : "img" },
      parts.map(([kind, amount]) => h(`span.${kind}`, { style: `height: ${(100 * amount) / highest}%` })),
    );
  };
  const key = columns.some((column) => column.newBuild) && h("span.build-key", "new build");
  const ends = h(".ends", h("span", columns[0].label), key, columns.length > 1 && h("span", columns.at(-1).label));
  return h(".chart", h(".scale", h("span", showAmount(highest)), h("span", 0)), h(".columns", columns.map(draw)), ends);
}

/** The parts of a column that shows what went wrong in a run. */
function troubleParts(counts) {
  const troubles = STATUSES.filter((status) => status.isFailure || status === STATUS.flaky);
  return troubles.map((status) => [status.name, counts[status.name] ?? 0]);
}

function verdictOf(standing, isLive) {
  const { passed, flaky, known = 0 } = standing.counts;
  if (isLive) return { ...STATUS.running, label: "running" };
  if (standing.failures > 0) return STATUS.failed;
  if (standing.gap) return { ...STATUS.flaky, mark: "!", label: "incomplete" };
  return passed + flaky + known > 0 ? STATUS.passed : STATUS.skipped;
}

function copyButton(text, label = "Copy") {
  const copy = async ({ currentTarget: button }) => {
    // Served over plain HTTP from another host, a page has no clipboard.
    const isCopied = await navigator.clipboard?.writeText(text).then(
      () => true,
      () => false,
    );
    if (!isCopied) return void prompt("Copy the command:", text);
    announce("Copied");
    fill(button, "Copied");
    setTimeout(() => fill(button, label), 1500);
  };
  return h("button.copy", { key: text, onclick: copy, title: text }, label);
}

function commandLine(text) {
  return h(".command", h("code", text), copyButton(text));
}

const ROWS_IN_PAGE = 50;

/** The first few, and a fold that draws more when it is opened. */
function folded(items, shown, draw, noun) {
  const rest = items.slice(shown);
  const more = () => h("", folded(rest, ROWS_IN_PAGE, draw, noun));
  const unfold = ({ currentTarget: fold }) => fold.children.length === 1 && fold.append(more());
  const fold =
    rest.length > 0 && h("details.more", { ontoggle: unfold }, h("summary", count(rest.length, `more ${noun}`)));
  return [items.slice(0, shown).map(draw), fold];
}
