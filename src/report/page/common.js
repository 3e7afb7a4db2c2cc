// What all sections use, and the top of the page. Text enters the document only through `element` and `append`.

const data = JSON.parse(document.getElementById("data").textContent);
const paused = data.timeline.points.items.at(-1)[3];
const PAUSE_COLOURS = { minor: "green", mixed: "amber", marking: "violet", full: "red" };
const pauseKinds = Object.keys(PAUSE_COLOURS).filter(kind => kind in data.timeline.totals);
const byId = id => document.getElementById(id);
const colour = name => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
const sum = numbers => numbers.reduce((a, b) => a + b, 0);
const largest = numbers => numbers.reduce((a, b) => Math.max(a, b), 0);

// `spec` is a tag and its classes, as in "td.name". Strings among the children become text nodes.
function element(spec, children = [], properties = {}) {
  const [tag, ...classes] = spec.split(".");
  const node = Object.assign(document.createElement(tag), properties);
  node.classList.add(...classes);
  for (const child of [children].flat()) node.append(child);
  return node;
}

const note = text => element("p.note", text);
const rounded = number => (number >= 100 ? Math.round(number).toLocaleString("en") : String(+number.toPrecision(3)));
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count == 1 ? "" : "s"}`;
const percent = share => `${(100 * share).toFixed(1)}%`;
const duration = seconds => (seconds >= 1 ? `${rounded(seconds)} s` : `${rounded(seconds * 1e3)} ms`);
const moment = seconds => (seconds >= 1 ? `${+seconds.toFixed(4)} s` : `${+(seconds * 1e3).toFixed(2)} ms`);

function size(bytes) {
  const unit = Math.min(3, Math.floor(Math.log2(Math.max(bytes, 1)) / 10));
  return `${rounded(bytes / 1024 ** unit)} ${["B", "KB", "MB", "GB"][unit]}`;
}

// Each column is its title and the classes of its cells.
function table(columns, rows) {
  const row = (tag, cells) =>
    element(
      "tr",
      cells.map((cell, index) => element(tag + columns[index][1], cell)),
    );
  const head = element(
    "thead",
    row(
      "th",
      columns.map(([title]) => title),
    ),
  );
  return element("table", [
    head,
    element(
      "tbody",
      rows.map(cells => row("td", cells)),
    ),
  ]);
}

// A horizontal axis: when it ends, the times to mark on it, and its charts, which zoom together.
const timeAxis = (key, end, marks = []) => ({ key, end, marks, charts: [] });

// A card with a chart. `readout` describes the point under the cursor, or the whole series when its index is null.
function chart(
  parent,
  { key, end, marks, charts },
  { title, columns, series, top, label, steps, readout, height = 150 },
) {
  const value = element("span", readout(null));
  const holder = element("div");
  parent.append(element("div.card", [element("h3", [title, value]), holder]));
  const lines = { stroke: () => colour("line"), width: 1 };
  const axis = {
    stroke: () => colour("quiet"),
    font: "11px Inter, system-ui, sans-serif",
    grid: lines,
    ticks: { show: false },
  };
  const drawMarks = plot => {
    const { ctx, bbox } = plot;
    ctx.fillStyle = colour("red");
    for (const x of marks.map(time => plot.valToPos(time, "x", true))) {
      if (x >= bbox.left && x <= bbox.left + bbox.width) ctx.fillRect(x - 1, bbox.top, 2, bbox.height);
    }
  };
  const zoomOthers = (plot, scale) => {
    const { min, max } = plot.scales.x;
    const differs = other => other.scales.x.min != min || other.scales.x.max != max;
    if (scale == "x" && plot.status == 1) charts.filter(differs).forEach(other => other.setScale("x", { min, max }));
  };
  const isWhole = (min, max) => min <= columns[0][0] && max >= columns[0].at(-1);
  const plot = new uPlot(
    {
      width: holder.clientWidth,
      height,
      padding: [8, 18, 0, 0],
      legend: { show: false },
      cursor: { y: false, sync: { key } },
      scales: {
        x: { time: false, range: (_, min, max) => (isWhole(min, max) ? [0, end] : [min, max]) },
        y: { range: [0, 1.04 * top || 1] },
      },
      axes: [
        { ...axis, size: 24, space: 75, values: (_, ticks) => ticks.map(moment) },
        { ...axis, size: 60, space: 28, incrs: steps, values: (_, ticks) => ticks.map(label) },
      ],
      series: [
        {},
        ...series.map(({ hue, isFilled = true, ...rest }) => ({
          stroke: () => colour(hue),
          fill: isFilled ? () => colour(hue) + "38" : undefined,
          width: 1.5,
          points: { show: false },
          ...rest,
        })),
      ],
      hooks: {
        draw: [drawMarks],
        setScale: [zoomOthers],
        setCursor: [plot => value.replaceChildren(readout(plot.cursor.idx ?? null))],
      },
    },
    columns,
    holder,
  );
  charts.push(plot);
  new ResizeObserver(() => holder.isConnected && plot.setSize({ width: holder.clientWidth, height })).observe(holder);
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => plot.redraw(false));
}

function showSummary() {
  const { points, totals, outOfMemory } = data.timeline;
  const pauses = Object.values(totals);
  const kinds = pauseKinds.map(kind => `${totals[kind].count.toLocaleString("en")} ${kind}`);
  const compilations = Object.values(data.profile.compilations);
  const peak = 1024 * largest(points.items.map(([, used]) => sum(used.slice(0, 4))));
  const figures = [
    ["Elapsed", duration(data.time), `${duration(data.cpuTime)} of CPU time`],
    ["Heap at its peak", size(peak), `of ${size(data.maxHeap)}, with ${data.collector}`],
    ["Allocated", size(data.allocated), `${size(data.allocated / data.time)} a second`],
    ["Paused", duration(paused), `${percent(paused / data.time)} of the run`],
    ["Longest pause", duration(largest(pauses.map(kind => kind.longest))), kinds.join(", ") || "no collections"],
    ["Compiling", duration(data.compileTime), counted(compilations.length, "compilation")],
  ];
  document.title = `${data.command} · Bromo report`;
  byId("command").append(data.command);
  byId("options").append(data.options.join(" "));
  byId("credit").append(`Bromo ${data.version}. Charts by uPlot, © Leon Sorokin, MIT licence.`);
  for (const [message, [time]] of Object.entries(outOfMemory)) {
    byId("alerts").append(element("div.card.alert", `OutOfMemoryError: ${message}, at ${duration(time)}`));
  }
  for (const [title, figure, detail] of figures) {
    byId("figures").append(element("div", [element("dt", title), element("dd", [figure, element("small", detail)])]));
  }
}

showSummary();
