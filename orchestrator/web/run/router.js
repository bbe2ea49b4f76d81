// Everything that chooses what is shown is in the address, as `#VIEW?name=value`, so every view has a link.

const VIEWS = new Map([
  ["overview", { title: "Overview", draw: overviewView }],
  ["tests", { title: "Tests", draw: testsView }],
  ["matrix", { title: "Matrix", draw: matrixView }],
  ["skipped", { title: "Skipped", draw: skippedView }],
  ["timing", { title: "Timing", draw: timingView }],
  ["benchmarks", { title: "Benchmarks", draw: benchmarksView, isEmpty: () => run.benchmarks.length === 0 }],
  ["recordings", { title: "Recordings", draw: recordingsView, isEmpty: () => run.recordings.length === 0 }],
  ["test", { title: "Test", draw: caseView, under: "tests" }],
]);

function start(data) {
  loadRun(data);
  draw();
  addEventListener("hashchange", () => {
    draw();
    scrollTo(0, 0);
    document.getElementById("view").focus({ preventScroll: true });
  });
  addEventListener("keydown", followShortcut);
  addEventListener("resize", paintTimeline);
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", paintTimeline);
  if (run.isLive) poll(followRun);
}

function route() {
  const [, name, query] = location.hash.match(/^#?([^?]*)\??(.*)$/);
  return { name: VIEWS.has(name) ? name : "overview", options: Object.fromEntries(new URLSearchParams(query)) };
}

function link(view, options = {}) {
  const query = String(new URLSearchParams(Object.entries(options).filter(([, value]) => value)));
  return `#${view}${query && "?"}${query}`;
}

function caseLink(testCase, attempt) {
  return link("test", { name: testCase.name, attempt });
}

/** Changes the present view's options in the address, without a step in the browser's history. */
function setOptions(changes) {
  const { name, options } = route();
  history.replaceState(null, "", link(name, { ...options, ...changes }));
}

function draw() {
  const { name, options } = route();
  const view = VIEWS.get(name);
  const tab = ([key, { title, under, isEmpty }]) =>
    !under &&
    !isEmpty?.() &&
    h("a", { href: link(key), "aria-current": key === (view.under ?? name) && "page" }, title);
  const tabs = h("nav", { "aria-label": "Views" }, [...VIEWS].map(tab));
  masthead(run.serving?.listed ? "../" : null, tabs, run.isLive && h("span.pill.running", "live"));
  document.title = visible(`${options.name ?? view.title} · ${run.verdicts.name} · stressctl`);
  fill(document.getElementById("view"), view.draw(options));
  paintTimeline();
}

async function followRun() {
  const response = await fetch(`page.json?unless=${run.serving.revision}`);
  if (response.status !== 200) return true;
  const shown = () => run.cases.find((it) => it.name === route().options.name)?.status;
  const before = shown();
  loadRun(await response.json());
  // Drawing would close a menu, or scroll a log back under its reader.
  const isReading = route().name === "test" ? shown() === before : document.activeElement.matches("select");
  if (!isReading || !run.isLive) keepingPlace(draw);
  return run.isLive;
}

/** `/` searches, and `j` and `k` move among the tests on the page. */
function followShortcut(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches?.("input, select")) return;
  if (event.key === "/") {
    event.preventDefault();
    if (!document.getElementById("search")) {
      history.pushState(null, "", link("tests"));
      draw();
    }
    document.getElementById("search").focus();
  } else if (event.key === "j" || event.key === "k") {
    const links = [...document.querySelectorAll("a.case")].filter((each) => each.checkVisibility());
    links[Math.max(0, links.indexOf(document.activeElement) + (event.key === "j" ? 1 : -1))]?.focus();
  }
}
