// The timeline: a lane for each CPU, or for each test at once where tests share a node's CPUs.
//
// It is painted on a canvas, since it may have 50,000 bars.

const LANE_HEIGHT = 22;
const TICKS = 4;

/** Lanes in the order of host, node and CPU. Each has a `group`, a `label` and `bars` that do not overlap. */
function timelineLanes() {
  const pinned = new Set(run.sittings.filter((sitting) => sitting.conduct.pin === "core").map(({ host }) => host));
  const tracks = new Map();
  for (const [place, number, at, start, millis, status] of run.timeline.attempts.toSorted((a, b) => a[3] - b[3])) {
    const [host, node, cpus] = run.timeline.places[at];
    const bar = { testCase: run.cases[place], number, start, end: start + millis, status: STATUS[status] };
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
    keepingPlace(draw);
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
  const readout = h("p.note.clipped", "Point at a bar for its test, and click to open it.");
  const group = ([title, lanes]) => [
    h("h3", title),
    h(
      ".lane-labels",
      lanes.map(({ label }) => h("span", label)),
    ),
    laneCanvas(title, lanes, span, readout),
  ];
  const ticks = Array.from({ length: TICKS + 1 }, (_, tick) =>
    h("span", showMillis(from + (tick * span.length) / TICKS)),
  );
  const lanes = h(".timeline", [...Map.groupBy(run.lanes, (lane) => lane.group)].map(group), h(".ticks", ticks));
  return section(
    "Timeline",
    "by host, NUMA node and CPU",
    h(".card.padded.stack", lanes, h(".pager", readout, buttons)),
  );
}

function laneCanvas(title, lanes, span, readout) {
  const barAt = ({ offsetX, offsetY }) => {
    const [time, reach] = [span.from + (offsetX / canvas.clientWidth) * span.length, span.length / canvas.clientWidth];
    return lanes[Math.floor(offsetY / LANE_HEIGHT)]?.bars.find(
      (bar) => bar.start <= time + reach && time - reach <= bar.end,
    );
  };
  const point = (event) => {
    const bar = barAt(event);
    canvas.style.cursor = bar ? "pointer" : "";
    if (bar) fill(readout, badge(bar.status), ` ${showMillis(bar.end - bar.start)} · ${bar.testCase.name}`);
  };
  const open = (event) => {
    const bar = barAt(event);
    if (bar) location.hash = caseLink(bar.testCase, bar.number + 1);
  };
  const canvas = h("canvas", {
    style: `height: ${lanes.length * LANE_HEIGHT}px`,
    role: "img",
    "aria-label": `${title}: ${count(
      lanes.reduce((sum, { bars }) => sum + bars.length, 0),
      "attempt",
    )}`,
    onpointermove: point,
    onclick: open,
  });
  return Object.assign(canvas, { lanes, span });
}

/** Once the canvases are in the document, and again when their size or colours change. */
function paintTimeline() {
  for (const canvas of document.querySelectorAll(".timeline canvas")) {
    const { lanes, span, clientWidth: width, clientHeight: height } = canvas;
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
}
