// The parts that both pages are made of.

function masthead(home, ...content) {
  const brand = h(home ? "a.brand" : "span.brand", { href: home, title: home && "All runs" }, "stressctl");
  const offline = h("span.pill.offline-sign", "server unreachable");
  fill(document.getElementById("masthead"), h(".bar", brand, content, offline, themeButton()));
}

/** The system's scheme holds until the reader chooses the other. */
function themeButton() {
  const style = document.documentElement.style;
  const toggle = () => {
    const isDark = style.colorScheme
      ? style.colorScheme === "dark"
      : matchMedia("(prefers-color-scheme: dark)").matches;
    style.colorScheme = isDark ? "light" : "dark";
    dispatchEvent(new Event("resize"));
  };
  return h("button.theme", { onclick: toggle, "aria-label": "Switch between light and dark" }, "◐");
}

function badge(status) {
  return h(`span.badge.${status.name}`, h("span", { "aria-hidden": "true" }, status.mark), status.label);
}

function section(title, note, ...content) {
  return h("section", h(".heading", h("h2", title), isPresent(note) && h("span.note", note)), content);
}

/** A column is its title, or `{title, kind, sorted}`. Its kind is a class for all its cells. */
function table(columns, rows) {
  const cell = (tag, column, properties, content) => h(`${tag}.${column.kind ?? "text"}`, properties, content);
  const heads = columns.map((it) => cell("th", it, { scope: "col", "aria-sort": it.sorted }, it.title ?? it));
  const body = rows.map((row) =>
    h(
      "tr",
      row.map((content, at) => cell("td", columns[at], {}, content)),
    ),
  );
  return h(".card.scrolls", h("table", h("thead", h("tr", heads)), h("tbody", body)));
}

/** A bar with a part for each status, in proportion. */
function statusBar(counts) {
  const parts = STATUSES.filter((status) => counts[status.name] > 0);
  const part = (status) => h(`span.${status.name}`, { style: `flex-grow: ${counts[status.name]}` });
  const label = parts.map((status) => `${counts[status.name]} ${status.label}`).join(", ");
  return h(".status-bar", { role: "img", "aria-label": label, title: label }, parts.map(part));
}

/** Each column has a `title`, perhaps an `href` and a `label`, and `parts` of `[class, amount]` from the bottom up. */
function columnChart(columns, showAmount) {
  const total = (column) => column.parts.reduce((sum, [, amount]) => sum + amount, 0);
  const highest = Math.max(1, ...columns.map(total));
  const draw = (column) => {
    const parts = column.parts.filter(([, amount]) => amount > 0);
    return h(
      `${column.href ? "a" : "span"}.column`,
      { href: column.href, title: column.title, "aria-label": column.title, role: column.href ? null : "img" },
      parts.map(([kind, amount]) => h(`span.${kind}`, { style: `height: ${(100 * amount) / highest}%` })),
    );
  };
  const ends = h(".ends", h("span", columns[0].label), columns.length > 1 && h("span", columns.at(-1).label));
  return h(".chart", h(".scale", h("span", showAmount(highest)), h("span", 0)), h(".columns", columns.map(draw)), ends);
}

/** The parts of a column that shows what went wrong in a run. */
function troubleParts(counts) {
  const troubles = STATUSES.filter((status) => status.isFailure || status === STATUS.flaky);
  return troubles.map((status) => [status.name, counts[status.name] ?? 0]);
}

function verdictOf(standing, isLive) {
  if (isLive) return { ...STATUS.running, label: "running" };
  if (standing.failures > 0) return STATUS.failed;
  if (standing.gap) return { ...STATUS.flaky, mark: "!", label: "incomplete" };
  return standing.counts.passed + standing.counts.flaky > 0 ? STATUS.passed : STATUS.skipped;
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
  return h("button.copy", { onclick: copy, title: text }, label);
}

function commandLine(text) {
  return h(".command", h("code", text), copyButton(text));
}
