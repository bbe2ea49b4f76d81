// Numbers, times and statuses as the pages show them.

/** Worst first. `letter` is the one in `report/verdicts.rs`, and `mark` tells statuses apart without colour. */
const STATUSES = [
  { name: "crashed", letter: "c", mark: "↯", isFailure: true },
  { name: "failed", letter: "f", mark: "✕", isFailure: true },
  { name: "timeout", letter: "t", mark: "◷", isFailure: true },
  { name: "error", letter: "e", mark: "!", isFailure: true },
  { name: "flaky", letter: "k", mark: "≈" },
  { name: "running", mark: "▸" },
  { name: "passed", letter: "p", mark: "✓" },
  { name: "skipped", letter: "s", mark: "–" },
  { name: "waiting", mark: "…" },
  { name: "not_run", letter: "-", mark: "·" },
].map((status, rank) => ({ ...status, rank, label: status.name.replace("_", " ") }));

const STATUS = Object.fromEntries(STATUSES.map((status) => [status.name, status]));
const STATUS_BY_LETTER = Object.fromEntries(STATUSES.map((status) => [status.letter, status]));

const NUMBERS = new Intl.NumberFormat("en");
const DAYS = new Intl.DateTimeFormat(undefined, { month: "short", day: "numeric" });
const INSTANTS = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

const CLOCK = new Intl.DateTimeFormat(undefined, { timeStyle: "medium" });
const LISTS = new Intl.ListFormat("en-GB");

function count(number, noun) {
  return `${NUMBERS.format(number)} ${noun}${number === 1 ? "" : "s"}`;
}

function showMillis(millis) {
  const seconds = Math.round(millis / 1000);
  if (millis < 999.5) return `${Math.round(millis)} ms`;
  if (millis < 59950) return `${(millis / 1000).toFixed(1)} s`;
  if (seconds < 3600) return `${Math.floor(seconds / 60)} min ${seconds % 60} s`;
  return `${Math.floor(seconds / 3600)} h ${Math.floor((seconds % 3600) / 60)} min`;
}

function showBytes(bytes) {
  const power = Math.min(Math.floor(Math.log2(Math.max(bytes, 1)) / 10), 3);
  const amount = bytes / 1024 ** power;
  return `${amount.toFixed(power > 0 && amount < 10 ? 1 : 0)} ${["B", "KiB", "MiB", "GiB"][power]}`;
}

/** `0-3, 8` */
function showCpus(cpus) {
  const ranges = [];
  for (const cpu of cpus.toSorted((a, b) => a - b)) {
    if (ranges.at(-1)?.[1] === cpu - 1) ranges.at(-1)[1] = cpu;
    else ranges.push([cpu, cpu]);
  }
  return ranges.map(([first, last]) => (first === last ? first : `${first}-${last}`)).join(", ");
}

function shellWord(word) {
  return /^[\w@%+:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

/** A path as part of a link, whatever it holds. */
function encodePath(path) {
  return path.split("/").map(encodeURIComponent).join("/");
}
