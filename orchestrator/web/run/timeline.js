// The timeline: a lane for each CPU, or for each test at once where tests share a node's CPUs.
//
// It is painted on a canvas, since it may have 50,000 bars.

const LANE_HEIGHT = 22;
const MOST_TICKS = 4;
const TICK_MILLIS = [1, 2, 5, 10, 20, 50, 100, 200, 500].concat(
  [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21600].map((seconds) => seconds * 1000),
);

/** The bar under the pointer, or the last that was. */
let pointedBar = null;

/** Lanes in the order of host, node and CPU. Each has a `group`, a `label` and `bars` that do not overlap. */
function timelineLanes() {
  const pinned = new Set(run.sittings.filter((sitting) => sitting.conduct.pin === "core").map(({ host }) => host));
  const tracks = new Map();
  for (const [place, [round, retry], at, start, millis, status] of run.timeline.attempts.toSorted(
    (a, b) => a[3] - b[3],
  )) {
    const [host, node, cpus] = run.timeline.places[at];
    const bar = { testCase: run.cases[place], round, retry, start, end: start + millis, status: STATUS[status] };
    for (const cpu of pinned.has(host) && cpus.length > 0 ? cpus : [null]) {
      const group = isPresent(node) ? `${host} · node ${node}` : host;
      const key = `${group} ${cpu ?? ""}`;
      if (!tracks.has(key)) tracks.set(key, { key, group, cpu, lanes: [] });
      const { lanes } = tracks.get(key);
      // Starts are rounded to a millisecond.
      const free = lanes.find((bars) => bars.at(-1).end <= start + 1);
      if (free) free.push(bar);
      else lanes.push([bar]);
    }
  }
  const sorted = [...tracks.values()].sort((a, b) => a.key.localeCompare(b.key, "en", { numeric: true }));
  return sorted.flatMap(({ group, cpu, lanes }) =>
    lanes.map((bars, at) => ({ group, label: isPresent(cpu) ? `CPU ${cpu}` : `slot ${at + 1}`, bars })),
  );
}

function timelineSection(options) {
  run.lanes ??= timelineLanes();
  const whole = Math.max(1, ...run.lanes.map(({ bars }) => bars.at(-1).end));
  const from = Math.min(Math.max(Number(options.from) || 0, 0), whole - 1);
  const span = { from, length: Number(options.to) > from ? Math.min(options.to, whole) - from : whole - from };
  const show = (start, length) => {
    const from = Math.round(Math.max(0, Math.min(start, whole - length)));
    setOptions({ from, to: length < whole && from + Math.max(10, Math.round(length)) });
  };
  const move = (label, shift, scale, disabled) =>
    h("button", { disabled, onclick: () => show(from + shift * span.length, span.length * scale) }, label);
  const buttons = h(
    ".zoom",
    move("Earlier", -0.5, 1, from === 0),
    move("Later", 0.5, 1, from + span.length >= whole),
    move("Zoom in", 0.25, 0.5, span.length <= 10),
    move("Zoom out", -0.5, 2, span.length >= whole),
  );
  const readout = h("p.note.clipped", { id: "readout" }, describeBar());
  const group = ([title, lanes]) => [
    h("h3", title),
    h(
      ".lane-labels",
      lanes.map(({ label }) => h("span", label)),
    ),
    laneCanvas(title, lanes, span),
  ];
  const lanes = h(".timeline", [...Map.groupBy(run.lanes, (lane) => lane.group)].map(group), timeTicks(span));
  return section(
    "Timeline",
    "by host, NUMA node and CPU",
    h(".card.padded.stack", lanes, h(".pager", readout, buttons)),
  );
}

/** At round times, each with as many digits as it takes to tell it from the next. */
function timeTicks({ from, length }) {
  const least = length / MOST_TICKS;
  const step = TICK_MILLIS.find((it) => it >= least) ?? Math.ceil(least / TICK_MILLIS.at(-1)) * TICK_MILLIS.at(-1);
  const decimals = Math.max(0, 3 - Math.floor(Math.log10(step)));
  const show = (millis) => {
    if (from + length < 1000) return `${millis} ms`;
    if (from + length < 60000) return `${(millis / 1000).toFixed(decimals)} s`;
    const minutes = Math.floor(millis / 60000);
    const seconds = ((millis % 60000) / 1000).toFixed(decimals).replace(/^\d\b/, "0$&");
    return `${Math.floor(minutes / 60)}:${String(minutes % 60).padStart(2, "0")}:${seconds}`;
  };
  const ticks = [];
  for (let time = Math.ceil(from / step) * step; time <= from + length; time += step) {
    ticks.push(tickLabel((100 * (time - from)) / length, show(time)));
  }
  return h(".ticks", ticks);
}

function describeBar() {
  if (!pointedBar) return "Point at a bar for its test, and click to open it.";
  const { status, start, end, testCase } = pointedBar;
  return [badge(status), ` ${showMillis(end - start)} · ${testCase.name}`];
}

function laneCanvas(title, lanes, span) {
  const barAt = ({ currentTarget: canvas, offsetX, offsetY }) => {
    const [time, reach] = [span.from + (offsetX / canvas.clientWidth) * span.length, span.length / canvas.clientWidth];
    return lanes[Math.floor(offsetY / LANE_HEIGHT)]?.bars.find(
      (bar) => bar.start <= time + reach && time - reach <= bar.end,
    );
  };
  const point = (event) => {
    const bar = barAt(event);
    event.currentTarget.style.cursor = bar ? "pointer" : "";
    pointedBar = bar ?? pointedBar;
    patch(document.getElementById("readout"), describeBar());
  };
  const open = (event) => {
    const bar = barAt(event);
    if (bar) location.hash = caseLink(bar.testCase, bar);
  };
  return h("canvas", {
    key: title,
    style: `height: ${lanes.length * LANE_HEIGHT}px`,
    role: "img",
    "aria-label": `${title}: ${count(
      lanes.reduce((sum, { bars }) => sum + bars.length, 0),
      "attempt",
    )}`,
    onpointermove: point,
    onclick: open,
    onpaint: ({ currentTarget }) => paintLanes(currentTarget, lanes, span),
  });
}

/** Once the canvases are in the document, and again when their size or colours change. */
function paintTimeline() {
  for (const canvas of document.querySelectorAll(".timeline canvas")) canvas.dispatchEvent(new Event("paint"));
}

function paintLanes(canvas, lanes, span) {
  const { clientWidth: width, clientHeight: height } = canvas;
  Object.assign(canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
  const context = canvas.getContext("2d");
  context.scale(devicePixelRatio, devicePixelRatio);
  const x = (time) => ((time - span.from) / span.length) * width;
  // The worst come last, so that a short failure shows among its neighbours.
  for (const status of STATUSES.toReversed()) {
    canvas.className = status.name;
    context.fillStyle = getComputedStyle(canvas).color;
    context.globalAlpha = status.rank < STATUS.passed.rank ? 1 : 0.6;
    lanes.forEach(({ bars }, lane) => {
      for (const bar of bars.filter((bar) => bar.status === status && x(bar.end) >= 0 && x(bar.start) <= width)) {
        const length = Math.max(x(bar.end) - x(bar.start) - 1, status === STATUS.passed ? 0.5 : 2);
        context.fillRect(x(bar.start), lane * LANE_HEIGHT + 2, length, LANE_HEIGHT - 4);
      }
    });
  }
}
