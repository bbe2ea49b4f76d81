// The run's folder: links to its files, and each case's attempts and logs, which are loaded when it is opened.
//
// The page's address may come to mean another run, as `latest` does. Nothing of that run may be shown as this one's.

const PROBLEMS = {
  missing: "The attempts and logs are in the folder details/, which is not beside this page.",
  replaced: "Another run has taken this folder. Reload its page.",
  unreachable: "The server does not answer. The attempts and logs will appear when it does.",
};

/** From the page to its run's folder. */
let ownFolder = "./";
let ownFolderFound;

/** By a case's name: its `details`, or a `problem`, and the promise of their `loading`. */
const openedCases = new Map();

/** What the last script of `details/` held: its run's id, and details by name. */
let received;

function receiveDetails([id, byName]) {
  received = { id, byName };
}

/** A page that is opened from a file can load scripts, and nothing else. Undefined if the script is missing. */
function loadScript(src) {
  return new Promise((resolve) => {
    const done = ({ type, currentTarget: script }) => {
      script.remove();
      resolve(type === "load" ? received : undefined);
    };
    document.head.append(h("script", { src, onload: done, onerror: done }));
  });
}

/** A page that was opened through `latest` goes by its run's own name, if the run is there. */
function findOwnFolder() {
  if (!/\/latest\/[^/]*$/.test(location.pathname) || run.verdicts.name === "latest") return;
  const named = `../${encodePath(run.verdicts.name)}/`;
  if (run.serving) {
    ownFolder = named;
  } else {
    ownFolderFound = loadScript(`${named}details/id.js`).then((script) => {
      if (script?.id === run.standing.id) ownFolder = named;
      draw();
    });
  }
}

/** The server refuses a link that names another run than the folder holds. */
function fileLink(path, options = {}) {
  const parameters = Object.entries({ run: run.standing.id, ...options });
  const query = parameters.map(([name, value]) => `${name}=${encodeURIComponent(value)}`).join("&");
  return ownFolder + encodePath(path) + (run.serving ? `?${query}` : "");
}

function siblingLink(name) {
  return `../${encodePath(name)}/index.html${location.search}`;
}

/** Null unless the folder above has a list of runs. */
function listLink() {
  return run.listed || (!run.serving && location.search === "?listed") ? "../index.html" : null;
}

/** What is known of a case now. If that is nothing, or is outdated, the page is drawn again when more has come. */
function detailsOf(testCase) {
  const { name } = testCase;
  if (!openedCases.has(name)) openedCases.set(name, {});
  const [opened, revision] = [openedCases.get(name), run.serving?.revision];
  if (!opened.loading || opened.revision !== revision) {
    opened.revision = revision;
    opened.loading = loadDetails(testCase).then(draw, (error) => {
      if (!(error instanceof Unreachable)) throw error;
      opened.problem = PROBLEMS.unreachable;
      draw();
      poll(() => loadDetails(testCase).then(() => (draw(), false)));
    });
  }
  return opened;
}

async function loadDetails(testCase) {
  const { details, problem } = await (run.serving ? servedDetails(testCase) : savedDetails(testCase));
  const opened = openedCases.get(testCase.name);
  Object.assign(opened, { details: details ?? opened.details, problem });
}

async function servedDetails({ name }) {
  const { status, text } = await ask(fileLink("case.json", { name }));
  return status === 200 ? { details: JSON.parse(text) } : { problem: text };
}

async function savedDetails({ name, place }) {
  await ownFolderFound;
  // The query keeps a web server's reader from a cached script of an earlier state of the run.
  const state = `${run.standing.id}-${run.standing.duration_ms}-${run.snapshot_ms}`;
  const script = await loadScript(`${ownFolder}details/${Math.floor(place / run.cases_in_script)}.js?${state}`);
  if (script && script.id !== run.standing.id) return { problem: PROBLEMS.replaced };
  return script?.byName[name] ? { details: script.byName[name] } : { problem: PROBLEMS.missing };
}
