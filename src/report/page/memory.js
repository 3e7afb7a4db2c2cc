// The memory areas, the pauses and the age table.

// Each chart's title, and the index and colour of each area in it.
const AREAS = [
  ["Eden", [0, "green"]],
  ["Survivor spaces 0 and 1", [1, "teal"], [2, "violet"]],
  ["Old generation", [3, "amber"]],
  ["Metaspace", [4, "blue"]],
  ["Code cache", [5, "blue"]],
];

let memoryAxis;

function showAreas(axis, clock) {
  const points = data.timeline.points.items;
  const steps = Array.from({ length: 36 }, (_, power) => 2 ** power);
  for (const [title, ...areas] of AREAS) {
    const used = areas.map(([area]) => points.map(point => 1024 * point[1][area]));
    const capacity = points.map(point => 1024 * point[2][areas[0][0]]);
    const peak = largest(used.flat());
    chart(byId("areas"), axis, {
      title,
      columns: [points.map(([time, , , paused]) => clock(time, paused)), ...used, capacity],
      series: [...areas.map(([, hue]) => ({ hue })), { hue: "grey", isFilled: false, width: 1, dash: [4, 4] }],
      // A capacity far above the use would flatten the curve.
      top: Math.max(1024, largest(capacity) <= 3 * peak ? largest(capacity) : 1.2 * peak || largest(capacity)),
      label: size,
      steps,
      readout: index =>
        index == null
          ? `peak ${size(peak)} of ${size(largest(capacity))}`
          : `${used.map(area => size(area[index])).join(" and ")} of ${size(capacity[index])}`,
    });
  }
}

function showPauses(axis, clock, pauses, select) {
  const hues = pauseKinds.map(kind => PAUSE_COLOURS[kind]);
  const describe = ({ kind, cause, length, before, after }) =>
    `${duration(length)}, ${kind}, ${size(before)} → ${size(after)}, ${cause}`;
  const key = () =>
    element(
      "span.legend",
      pauseKinds.map((kind, index) => legendEntry(hues[index], kind)),
    );
  chart(byId("areas"), axis, {
    title: "Pauses",
    columns: [
      pauses.map(pause => clock(pause.start, pause.earlier)),
      ...pauseKinds.map(kind => pauses.map(pause => (pause.kind == kind ? pause.length : null))),
    ],
    series: hues.map(hue => ({
      hue,
      width: 0,
      fill: () => colour(hue),
      paths: uPlot.paths.bars({ size: [0.9, 5, pauses.length < 50 ? 4 : 1] }),
    })),
    top: largest(pauses.map(pause => pause.length)),
    label: duration,
    readout: index => {
      if (pauses[index]) select(pauses[index]);
      return pauses[index] ? describe(pauses[index]) : key();
    },
  });
}

function legendEntry(hue, text) {
  return element("span", [element("i", [], { style: `background: var(--${hue})` }), text]);
}

// Returns a function that shows the table of a pause, if it has one.
function showAges(pauses) {
  const minors = pauses.filter(pause => pause.ages);
  if (minors.length == 0) return () => {};
  const survivors = pause => sum(pause.ages[0]);
  const top = largest(minors.flatMap(pause => pause.ages[0]));
  const [caption, bars] = [element("span"), element("div.ages")];
  const slider = element("input", [], { type: "range", max: minors.length - 1, ariaLabel: "Minor collection" });
  const show = pause => {
    if (!pause.ages) return;
    const [bytesByAge, threshold] = pause.ages;
    slider.value = minors.indexOf(pause);
    caption.replaceChildren(
      `after GC(${pause.id}) at ${moment(pause.start)}: ${size(survivors(pause))}, threshold ${threshold}`,
    );
    bars.replaceChildren(
      ...bytesByAge.map((bytes, index) => {
        const bar = element("i", [], { style: `height: ${bytes && Math.max(1, (96 * bytes) / top)}px` });
        const age = element(index + 1 == threshold ? "span.due" : "span", String(index + 1));
        return element("div", [element("div", [bytes ? size(bytes).replace(/ |(?<=[KMG])B/g, "") : "", bar]), age]);
      }),
    );
  };
  slider.oninput = () => show(minors[slider.value]);
  show(minors.reduce((best, pause) => (survivors(pause) >= survivors(best) ? pause : best)));
  byId("collections").append(element("div.card", [element("h3", ["Age table", caption]), bars, slider]));
  return show;
}

function showPauseTotals() {
  const totals = pauseKinds.map(kind => [kind, data.timeline.totals[kind]]);
  const columns = [["Kind", ""], ...["Count", "Total", "Mean", "Longest"].map(title => [title, ".number"])];
  const rows = totals.map(([kind, { count, time, longest }]) => [
    kind,
    count.toLocaleString("en"),
    duration(time),
    duration(time / count),
    duration(longest),
  ]);
  const contents = rows.length ? table(columns, rows) : note("The collector never ran.");
  byId("collections").append(element("div.card", [element("h3", "Pauses by kind"), contents]));
}

function showMemory() {
  const { points, pauses, outOfMemory } = data.timeline;
  const select = showAges(pauses.items);
  showPauseTotals();
  const skips = byId("skip-pauses");
  skips.checked = paused > data.time / 2;
  skips.onchange = () => {
    // In whole nanoseconds, so that the two ends of a pause meet.
    const clock = (time, paused) => (skips.checked ? Math.round(1e9 * (time - paused)) / 1e9 : time);
    memoryAxis?.charts.forEach(plot => plot.destroy());
    memoryAxis = timeAxis(
      "memory",
      clock(data.time, paused),
      Object.values(outOfMemory).map(times => clock(...times)),
    );
    byId("areas").replaceChildren();
    showAreas(memoryAxis, clock);
    if (pauses.items.length) showPauses(memoryAxis, clock, pauses.items, select);
  };
  skips.onchange();
  if (points.bucketWidth)
    byId("memory-hint").append(` Only the extremes of each ${duration(points.bucketWidth)} are kept.`);
}

showMemory();
