// What `--record` found: all recorded tests side by side, and one attempt's digest.

function showTime(millis) {
  return millis < 100 ? `${millis.toFixed(millis < 10 ? 2 : 1)} ms` : showMillis(millis);
}

/** In the order of a page's `recordings`. Without `showAmount`, a topic's events are only counted. */
const TOPICS = [
  { key: "compilations", title: "Compilations", noun: "compilation", by: ["Method", "Kind"], showAmount: showTime },
  { key: "deoptimizations", title: "Deoptimizations", noun: "deoptimization", by: ["Site", "Reason"] },
  { key: "pauses", title: "Pauses", noun: "collection", by: ["Collector", "Cause"], showAmount: showTime },
  { key: "allocations", title: "Allocation sites", noun: "sample", by: ["Site", "Class"], showAmount: showBytes },
];

function showTally({ noun, showAmount }, tally) {
  return count(tally.count, noun) + (showAmount && tally.count > 0 ? `, ${showAmount(tally.total)}` : "");
}

function recordingsView(options) {
  const sorted = Math.max(
    TOPICS.findIndex(({ key }) => key === options.sort),
    0,
  );
  const column = ({ key, title }, at) => ({
    title,
    kind: "number",
    id: `sort-${key}`,
    onsort: () => narrow({ sort: key }),
    sorted: at === sorted && "descending",
  });
  const row = ([place, tallies]) => [caseName(run.cases[place]), ...TOPICS.map((it, at) => showTally(it, tallies[at]))];
  const isFound = searchFor(options.q);
  const found = run.recordings.filter(([place]) => isFound(run.cases[place]));
  found.sort((a, b) => b[1][sorted].total - a[1][sorted].total);
  const list = paged(found, options, (shown) => table(["Test", ...TOPICS.map(column)], shown.map(row)));
  return [h("h1", "Flight recordings"), controls(options), list];
}

function recordingSections({ files, digest }) {
  const download = (path) => h("a.attempt", { href: fileLink(path), download: true }, path.split("/").at(-1));
  const topicSection = (topic) => {
    const [found, { showAmount, by }] = [digest[topic.key], topic];
    const amounts = showAmount ? ["Total", "Largest"].map((title) => ({ title, kind: "number" })) : [];
    const row = (it) => [
      h("code", it.subject),
      it.detail,
      NUMBERS.format(it.count),
      ...(showAmount ? [it.total, it.largest].map(showAmount) : []),
    ];
    const top = found.count > 0 && table([...by, { title: "Events", kind: "number" }, ...amounts], found.top.map(row));
    return section(topic.title, showTally(topic, found), top);
  };
  const note = "for the jfr tool or JDK Mission Control";
  return [section("Flight recording", note, h(".attempts", files.map(download))), digest && TOPICS.map(topicSection)];
}
