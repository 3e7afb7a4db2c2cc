// The hottest methods with their listings, the changes of tier, and the threads.

// In the order of the samples' counts. The first three are also the tiers, by level.
const ACTIVITIES = [
  ["Interpreter", "amber"],
  ["Level 1", "teal"],
  ["Level 2", "blue"],
  ["Runtime, native code and compilers", "grey"],
  ["Collector", "red"],
];
const MOST_TIER_ROWS = 300;

const { methods, compilations, threads } = data.profile;
const allSamples = ACTIVITIES.map((_, index) => sum(Object.values(threads).map(samples => samples[index])));
const sampleCount = sum(allSamples);

// Every change of tier, by time. One with a reason takes code out of use.
const changes = Object.values(compilations)
  .filter(code => code.time != null)
  .flatMap(code => [
    { time: code.time, code },
    ...(code.invalidated ? [{ time: code.invalidated[0], code, reason: code.invalidated[1] }] : []),
  ])
  .sort((a, b) => a.time - b.time);

const levelOf = code => `level ${code.level}${code.atLoop == null ? "" : `, loop at ${code.atLoop}`}`;

// For the narrow panes, which give the whole text as a tooltip.
const withoutPackages = text =>
  text.includes('"') ? text : text.replace(/(?<=^|[ <L])(?:[a-z][a-z\d_]*[./])+(?=[A-Z])/g, "");

function methodName(index) {
  const { name, descriptor } = methods[index];
  const start = name.lastIndexOf(".", name.indexOf("::")) + 1;
  const parts = [element("small", name.slice(0, start)), name.slice(start), element("small", descriptor)];
  return element("span", parts, { title: name + descriptor });
}

// Each part is its share of the width, its activity, and its tooltip.
function bar(parts) {
  const style = (share, activity) => `width: ${100 * share}%; background: var(--${ACTIVITIES[activity][1]})`;
  return element(
    "div.bar",
    parts.map(([share, activity, title]) => element("i", [], { style: style(share, activity), title })),
  );
}

function samplesBar(samples, whole) {
  return bar(samples.map((count, activity) => [count / whole, activity, `${ACTIVITIES[activity][0]}: ${count}`]));
}

// The method's best code at each time. Level 1 code stays in reserve behind level 2 code.
function tierBar(method) {
  const inUse = new Set();
  const steps = [[0, 0]];
  for (const { time, code, reason } of changes.filter(change => change.code.method == method)) {
    if (reason) inUse.delete(code);
    else inUse.add(code);
    steps.push([time, largest([...inUse].map(code => code.level))]);
  }
  return bar(
    steps.map(([time, level], index) => [
      ((steps[index + 1]?.[0] ?? data.time) - time) / data.time,
      level,
      `${ACTIVITIES[level][0]} from ${moment(time)}`,
    ]),
  );
}

// Each line has its samples, label and text, and `at`, the source line or else the bytecode index that it belongs to.
function fillPane(pane, lines, whole) {
  const hottest = largest(lines.map(line => line.samples ?? 0));
  pane.replaceChildren();
  for (const { samples, label, text, at, kind = "" } of lines) {
    const heat = element("b", samples ? `${Math.round((100 * samples) / whole) || "<1"}%` : "", {
      style: `--heat: ${samples / hottest || 0}`,
    });
    const shown = kind == ".source" ? text : withoutPackages(text);
    const row = element("div" + kind, label == null ? shown : [heat, element("em", String(label)), shown], {
      title: text,
    });
    pane.append(Object.assign(row, { at, samples }));
  }
  reveal(pane, row => hottest && row.samples == hottest);
}

function reveal(pane, isWanted) {
  const row = [...pane.children].find(isWanted);
  if (row) pane.scrollTop = row.offsetTop - pane.clientHeight / 2;
}

// The lines of a compilation as `method` sees them. What it inlines belongs to its call, and the rest is dimmed.
function machineLines(id, method, placeOf) {
  const { scopes, lines } = data.listings.codes[id];
  let lastScope = 0;
  return lines.flatMap(([offset, text, samples, origin]) => {
    let own = origin;
    while (own && scopes[own[0]][0] != method) own = scopes[own[0]][1];
    const scope = origin?.[0] ?? lastScope;
    const heading = scope == lastScope ? [] : [{ text: `; ${methods[scopes[scope][0]].name}`, kind: ".inlined" }];
    lastScope = scope;
    const isInnermost = scopes[origin?.[0] ?? 0][0] == method;
    const line = { samples: isInnermost ? samples : 0, label: offset.toString(16), text, at: own && placeOf(own[1]) };
    return [...heading, { ...line, kind: own || isInnermost ? "" : ".other" }];
  });
}

function showListing({ method, versions, text }) {
  const whole = sum(methods[method].samples);
  const panes = [0, 1, 2].map(() => element("div.code"));
  const [source, bytecode, machine] = panes;
  const choice = element(
    "select",
    versions.map(id => {
      const code = compilations[id];
      return element(
        "option",
        levelOf(code) + (code.method == method ? "" : `, inlined in ${methods[code.method].name}`),
        { value: id },
      );
    }),
    { hidden: versions.length == 0, ariaLabel: "Compilation" },
  );
  const titles = [text?.file ?? "Source", "Bytecode", ["Machine code", choice]];
  const columns = element(
    "div.panes",
    panes.map((pane, index) => element("div", [element("h4", titles[index]), pane])),
  );
  const hint = element("span", "Point at a line to see its counterparts, and click to scroll to them.");
  byId("listing").replaceChildren(element("h3", [element("div.name", methodName(method)), hint]), columns);

  const instructions = text?.bytecode ?? [];
  const places = new Map(instructions.map(([bci, , , line]) => [bci, line ?? `@${bci}`]));
  fillPane(
    bytecode,
    instructions.map(([bci, text, samples]) => ({ samples, label: bci, text, at: places.get(bci) })),
    whole,
  );
  if (!text) bytecode.append(note("The method is native, or its class was unloaded."));

  const indent = (text?.source ?? []).reduce(
    (least, [, line]) => (/\S/.test(line) ? Math.min(least, line.search(/\S/)) : least),
    99,
  );
  const samplesOf = number =>
    sum(instructions.filter(([, , , line]) => line == number).map(([, , samples]) => samples));
  const lines =
    text?.source ??
    [...new Set(places.values())]
      .filter(Number.isInteger)
      .sort((a, b) => a - b)
      .map(number => [number, ""]);
  fillPane(
    source,
    lines.map(([at, line]) => ({ samples: samplesOf(at), label: at, text: line.slice(indent), at, kind: ".source" })),
    whole,
  );
  if (text && !text.source)
    source.prepend(note("The source was not found. --source-path says where it is; the JDK's is in its lib/src.zip."));

  choice.onchange = () =>
    fillPane(
      machine,
      machineLines(choice.value, method, bci => places.get(bci)),
      whole,
    );
  if (versions.length) choice.onchange();
  else machine.append(note("The code cache holds no code of this method."));

  for (const pane of panes) {
    const placeOf = event => event.target.closest(".code > div")?.at;
    pane.onmouseover = event => {
      const at = placeOf(event);
      for (const row of columns.querySelectorAll(".code > div"))
        row.classList.toggle("chosen", at != null && row.at == at);
    };
    pane.onclick = event => {
      const at = placeOf(event);
      panes.filter(other => other != pane).forEach(other => reveal(other, row => at != null && row.at == at));
    };
  }
}

function showHottest() {
  const hottest = data.listings.methods;
  byId("hot-hint").append(
    `${counted(sampleCount, "sample")} of CPU time. Inlined code counts for the method that it came from.`,
  );
  const legend = ACTIVITIES.map(([name, hue], index) =>
    legendEntry(hue, `${name} ${percent(allSamples[index] / sampleCount || 0)}`),
  );
  byId("activities").append(
    element("h3", "Where the time went"),
    samplesBar(allSamples, sampleCount),
    element("div.legend", legend),
  );
  if (hottest.length == 0) {
    byId("hot-table").append(
      note("No sample fell in a Java method. They come every few milliseconds, so try a longer run."),
    );
    return byId("listing").remove();
  }
  const most = sum(methods[hottest[0].method].samples);
  const columns = [
    ["Method", ".name"],
    ["Share", ".number"],
    ["Samples", ""],
    ["Its own code over the run", ""],
  ];
  const list = table(
    columns,
    hottest.map(({ method }) => {
      const { samples } = methods[method];
      return [methodName(method), percent(sum(samples) / sampleCount), samplesBar(samples, most), tierBar(method)];
    }),
  );
  const rows = [...list.tBodies[0].rows];
  rows.forEach((row, index) => {
    row.tabIndex = 0;
    row.onfocus = () => {
      rows.forEach(other => other.classList.toggle("chosen", other == row));
      showListing(hottest[index]);
    };
  });
  byId("hot-table").append(list);
  rows[0].onfocus();
}

function showTiers() {
  if (changes.length == 0) {
    byId("filter").remove();
    return byId("tier-table").append(note("Nothing was compiled."));
  }
  const counts = [0, 0, 0];
  const rows = changes.map(({ time, code, reason }) => (counts[reason ? 2 : code.level - 1]++, [time, ...counts]));
  const steps = [[0, 0, 0, 0], ...rows, [data.time, ...counts]];
  const kinds = [
    ["teal", "at level 1"],
    ["blue", "at level 2"],
    ["red", "deoptimised"],
  ];
  chart(byId("tier-chart"), timeAxis("tiers", data.time), {
    title: "Compilations so far",
    columns: steps[0].map((_, column) => steps.map(step => step[column])),
    series: kinds.map(([hue]) => ({ hue, paths: uPlot.paths.stepped({ align: 1 }) })),
    top: largest(counts),
    label: rounded,
    steps: [1, 2, 5].flatMap(digit => [1, 10, 100, 1e3, 1e4, 1e5].map(power => digit * power)).sort((a, b) => a - b),
    readout: index =>
      element(
        "span.legend",
        kinds.map(([hue, name], kind) => legendEntry(hue, `${steps.at(index ?? -1)[kind + 1]} ${name}`)),
      ),
  });
  const columns = [
    ["Time", ".number"],
    ["Method", ".name"],
    ["Change", ""],
    ["Code", ".number"],
    ["Took", ".number"],
  ];
  const row = ({ time, code, reason }) => [
    moment(time),
    methodName(code.method),
    ...(reason
      ? [`leaves ${levelOf(code)}: ${reason}`, "", ""]
      : [levelOf(code), size(code.size), duration(code.length)]),
  ];
  byId("filter").oninput = () => {
    const wanted = byId("filter").value.toLowerCase();
    const found = changes.filter(({ code }) => methods[code.method].name.toLowerCase().includes(wanted));
    const rest =
      found.length > MOST_TIER_ROWS ? [note(`And ${found.length - MOST_TIER_ROWS} more, which the filter finds.`)] : [];
    byId("tier-table").replaceChildren(table(columns, found.slice(0, MOST_TIER_ROWS).map(row)), ...rest);
  };
  byId("filter").oninput();
}

function showThreads() {
  const busiest = Object.entries(threads).sort(([, a], [, b]) => sum(b) - sum(a));
  const rows = busiest.map(([name, samples]) => [
    name,
    percent(sum(samples) / sampleCount),
    samplesBar(samples, sum(busiest[0][1])),
  ]);
  byId("thread-table").append(
    table(
      [
        ["Thread", ".name"],
        ["Share", ".number"],
        ["Samples", ""],
      ],
      rows,
    ),
  );
}

showHottest();
showTiers();
showThreads();
