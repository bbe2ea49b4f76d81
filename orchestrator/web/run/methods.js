// The result of each JUnit or TestNG method of an attempt.

/** Failures come first, and a long list is cut by a fold. */
function methodsSection(methods) {
  const hasOneClass = methods.every((method) => method.class === methods[0].class);
  const row = ({ class: owner, name, status, invocations, failures, duration_ms: millis, reason }) => {
    const calls =
      failures > 0 ? `${NUMBERS.format(failures)} of ${count(invocations, "call")} failed` : count(invocations, "call");
    const title = h("h3", h("code", hasOneClass ? name : `${owner}.${name}`));
    const cost = [invocations > 1 && calls, status !== "skipped" && showMillis(millis)].filter(Boolean).join(" · ");
    return h(
      ".method",
      h("header", badge(STATUS[status]), title, h("span.note", cost)),
      reason && h("p.reason", reason),
    );
  };
  const counts = tally(methods.map(({ status }) => STATUS[status]));
  const summary = STATUSES.filter(({ name }) => counts[name]).map(
    ({ name }) => `${NUMBERS.format(counts[name])} ${name}`,
  );
  const sorted = methods.toSorted((a, b) => STATUS[a.status].rank - STATUS[b.status].rank);
  const note = [hasOneClass && methods[0].class, summary.join(", ")].filter(Boolean).join(" · ");
  return section("Methods", note, h(".card.group", folded(sorted, 10, row, "method")));
}
