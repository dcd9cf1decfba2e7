// The files, the card's state over each run, and the search that narrows the page.

function runFacts({ context = {} }) {
  const device = context.devices?.[0] ?? {};
  return [
    ["command", context.command?.join(" ")],
    ["commit", context.commit],
    ["host", context.host],
    ["card", device.uuid],
    ["timer floor", device.timer_floor_us && timeText(device.timer_floor_us)],
    ...Object.entries(device.ceilings ?? {}).map(([name, rate]) => [name, figureText(rate)]),
    ...[context.versions, context.settings, context.labels].flatMap((f) => Object.entries(f ?? {})),
  ];
}

function filesSection() {
  const count = (run, holds) => run.results.filter(holds).length;
  const failures = (run) => count(run, hasFailed) > 0 && bad(`${count(run, hasFailed)}`);
  return html("section", { id: "files" }, table([
    ["file", "long", (run) => withFacts(run.name, runFacts(run))],
    ["device", "long", (run) => run.context?.devices?.[0]?.name],
    ["date", "", (run) => run.context?.date],
    ["passed", "number", (run) => `${count(run, (r) => r.status === "ok" && !hasFailed(r))}`],
    ["failed", "number", (run) => failures(run) || "0"],
    ["skipped", "number", (run) => `${count(run, (result) => result.status === "skipped")}`],
    ["note", "", (run) => [!run.complete && bad("incomplete "), run.dry_run && "dry run"]],
  ], runs));
}

function sensorChart(cases, sensor, title) {
  const isRead = (r) => r.conditions?.[sensor] !== undefined && r.finished_after_us !== undefined;
  const lines = groupBy(cases.filter(isRead), (result) => result.run).map((line) => ({
    style: lineStyle(runs.indexOf(line[0].run)),
    points: line.map((result) => ({
      x: result.finished_after_us / 1e6,
      y: result.conditions[sensor],
      doubtful: result.conditions.throttled,
      tip: `${result.id}\n${result.conditions[sensor]}`,
    })),
  }));
  const points = lines.flatMap((line) => line.points);
  const seconds = [0, ...points.map(({ x }) => x)];
  const readings = points.flatMap(({ y }) => [y * 0.98, y * 1.02]);
  return points.length > 0 && lineChart(lines,
    { title: "seconds into the run", scale: linearScale(seconds), spell: tickText },
    { title, scale: linearScale(readings), spell: tickText });
}

function conditionsSection(cases) {
  const charts = [sensorChart(cases, "temperature_c", "Highest temperature of each case, °C"),
    sensorChart(cases, "clock_mhz", "Lowest clock of each case, MHz")];
  const keys = runs.map((run, index) => html("span", {}, swatch(lineStyle(index)), run.name));
  return charts.some(Boolean) &&
    html("section", { id: "conditions" }, html("h2", {}, "Temperature and clock"),
      runs.length > 1 && html("div", { class: "row legend" }, keys),
      html("div", { class: "charts" }, charts));
}

function showPage() {
  const content = html("div");
  const show = (search) => {
    const words = search.toLowerCase().split(/\s+/);
    const cases = runs.flatMap((run) => run.results)
      .filter(({ id, status }) => words.every((w) => `${id} ${status}`.toLowerCase().includes(w)));
    refill(content, cases.length === 0 ? html("p", {}, "No case to show.")
      : [sweepsSection(cases), rooflineSection(cases), conditionsSection(cases), casesSection(cases)]);
  };
  const placeholder = "Show only the cases whose id or status holds these words";
  const input = (event) => show(event.target.value);
  refill(document.querySelector("main"), filesSection(),
    html("input", { type: "search", placeholder, "aria-label": placeholder, input }), content);
  show("");
}

showPage();
