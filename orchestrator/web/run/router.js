// Everything that chooses what is shown is in the address, as `#VIEW?name=value`, so every view has a link.

const VIEWS = new Map([
  ["overview", { title: "Overview", draw: overviewView }],
  ["tests", { title: "Tests", draw: testsView }],
  ["matrix", { title: "Matrix", draw: matrixView }],
  ["skipped", { title: "Skipped", draw: skippedView }],
  ["timing", { title: "Timing", draw: timingView }],
  ["benchmarks", { title: "Benchmarks", draw: benchmarksView, isEmpty: () => run.benchmarks.length === 0 }],
  ["outcomes", { title: "Outcomes", draw: outcomesView, isEmpty: () => run.outcomes.length === 0 }],
  ["recordings", { title: "Recordings", draw: recordingsView, isEmpty: () => run.recordings.length === 0 }],
  ["test", { title: "Test", draw: caseView, under: "tests" }],
]);

/** So many steps back, a view is as it was left. */
const VISITS_KEPT = 20;

/** The visits of the browser's history, by the state of their entries. */
const visits = new Map();

/** One stay in a view: its `subject`, its elements under `root`, and the one that was last `focused`. */
let visit;

function start(data) {
  loadRun(data);
  findOwnFolder();
  arrive();
  // The browser restores the scroll after this event, and before `hashchange`.
  addEventListener("popstate", arrive);
  addEventListener("focusin", ({ target }) => visit.root.contains(target) && (visit.focused = target));
  addEventListener("keydown", followShortcut);
  addEventListener("resize", paintTimeline);
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", paintTimeline);
  if (run.isLive) poll(followRun);
}

/** Shows what the address has come to name. Another attempt of the open test is the same visit, so nothing moves. */
function arrive() {
  const { name, options } = route();
  const [previous, earlier] = [visit, visits.get(history.state)];
  const subject = name === "test" && options.name;
  visit = earlier ?? (subject && subject === previous?.subject ? previous : { subject, root: h("") });
  if (!earlier) {
    history.replaceState(Math.random(), "");
    visits.set(history.state, visit);
    if (visits.size > VISITS_KEPT) visits.delete(visits.keys().next().value);
  }
  const view = document.getElementById("view");
  if (visit !== previous) view.replaceChildren(visit.root);
  draw();
  if (!previous || visit === previous) return;
  if (!earlier) scrollTo(0, 0);
  (visit.focused?.isConnected ? visit.focused : view).focus({ preventScroll: true });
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
  return link("test", { name: testCase.name, attempt: attempt && attemptId(attempt) });
}

/** As an attempt's folder is named. */
function attemptId({ round, retry }) {
  return retry > 0 ? `${round}-retry${retry}` : String(round);
}

/** Changes the present view's options, without a step in the browser's history. */
function setOptions(changes) {
  const { name, options } = route();
  history.replaceState(history.state, "", link(name, { ...options, ...changes }));
  draw();
}

/** Brings the page up to date with the run and the address. */
function draw() {
  const { name, options } = route();
  const view = VIEWS.get(name);
  const tab = ([key, { title, under, isEmpty }]) =>
    !under &&
    !isEmpty?.() &&
    h("a", { href: link(key), "aria-current": key === (view.under ?? name) && "page" }, title);
  const list = listLink();
  const tabs = h("nav", { "aria-label": "Views" }, [...VIEWS].map(tab));
  const live = run.isLive && h("span.pill.running", "live");
  masthead(list, list && h("a.up", { href: list }, "‹ All runs"), tabs, live);
  document.title = visible(`${options.name ?? view.title} · ${run.verdicts.name} · stressctl`);
  const lost = run.lost && h("p.notice.flaky", run.lost);
  keepingLogsAtEnd(() => patch(visit.root, lost, view.draw(options)));
  paintTimeline();
}

async function followRun() {
  const { status, text } = await ask(fileLink("page.json", { unless: run.serving.revision }));
  if (status === 200) loadRun(JSON.parse(text));
  run.lost = status === 404 && text;
  // A running test's output grows without the journal.
  const open = caseNamed(visit.subject);
  if (open?.since) await loadDetails(open);
  draw();
  return run.isLive;
}

/** `/` searches, and `j` and `k` move among the tests on the page. */
function followShortcut(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches?.("input, select")) return;
  if (event.key === "/") {
    event.preventDefault();
    if (!document.getElementById("search")) {
      history.pushState(null, "", link("tests"));
      arrive();
    }
    document.getElementById("search").focus();
  } else if (event.key === "j" || event.key === "k") {
    const links = [...document.querySelectorAll("a.case")].filter((each) => each.checkVisibility());
    const lies = (side) => (each) => document.activeElement.compareDocumentPosition(each) & side;
    const [next, last] = [lies(Node.DOCUMENT_POSITION_FOLLOWING), lies(Node.DOCUMENT_POSITION_PRECEDING)];
    (event.key === "j" ? links.find(next) : links.findLast(last))?.focus();
  }
}
