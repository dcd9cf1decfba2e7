// Every case in a table, with the distribution of its samples.

const CASES_PER_PAGE = 25;

function marginPercent({ time_us: times }) {
  return times?.median > 0
    ? 100 * Math.max(times.ci_high - times.median, times.median - times.ci_low) / times.median
    : NaN;
}

// Each gives a case's rank, lowest first.
const ORDERS = [
  ["failures first", (result) => (hasFailed(result) ? 0 : 1)],
  ["slowest first", (result) => -(result.time_us?.median ?? 0)],
  ["noisiest first", (result) => -(marginPercent(result) || 0)],
  ["furthest from the ceiling", (result) => result.rates?.ceiling_percent ?? Number.MAX_VALUE],
];

function noteOf(result) {
  if (result.status !== "ok") {
    const cause = result.reason ?? result.reason_code ?? "";
    return result.status === "failed" ? bad(`FAILED: ${cause}`) : faint(`skipped: ${cause}`);
  }
  const notes = [!result.checked && "unchecked", result.conditions?.power_capped && "power-capped",
    ...doubtsOf(result), ...(result.notes ?? []), ...(result.warnings ?? [])];
  const text = notes.filter(Boolean).join(", ");
  return [result.goal_met === false && bad("TARGET MISSED "), faint(text)];
}

function factsOf({ method, sampling, conditions, rates, attempts, counters, ...result }) {
  return [
    ["timer", method?.timer],
    ["samples", sampling?.samples || result.samples_us?.length],
    ["stopped by", sampling?.stopped_by],
    ["attempts", attempts?.map((attempt) => timeText(attempt.time_us.median)).join(", ")],
    ["ceiling", rates?.ceiling],
    ["largest relative error", result.max_relative_error?.toPrecision(3)],
    ["temperature, °C", conditions?.temperature_c],
    ["clock, MHz", conditions?.clock_mhz],
    ...counterFacts(counters),
    ["to go deeper", result.ncu_command],
  ];
}

// Kernels with an explanation show at once; the others when the case is opened.
function caseView(result) {
  const id = result.id.split(/(?<=,)/).map((part) => [part, html("wbr")]);
  const kernels = (isExplained) => (result.kernels ?? [])
    .filter((kernel) => Boolean(kernel.explanation) === isExplained).map(kernelView);
  return [filled(withFacts(id, factsOf(result)), {}, kernels(false)), ...kernels(true), noteOf(result)];
}

function caseTable(cases) {
  const figure = (value) => value !== undefined && figureText(value);
  const percent = (value, decimals) => Number.isFinite(value) && `${value.toFixed(decimals)}%`;
  return table([
    ["case", "long", caseView],
    ["file", "long", (result) => runs.length > 1 && result.run.name],
    ["median", "number", (result) => result.time_us && timeText(result.time_us.median)],
    ["±", "number", (result) => percent(marginPercent(result), 2)],
    ["GB/s", "number", (result) => figure(result.rates?.gb_per_s)],
    ["TFLOP/s", "number", (result) => figure(result.rates?.tflop_per_s)],
    ["of ceiling", "number", (result) => percent(result.rates?.ceiling_percent, 1)],
    ["samples", "", (r) => r.time_us && r.samples_us && histogram(r.samples_us, r.time_us.median)],
  ], cases);
}

function casesSection(cases) {
  const pages = pager(CASES_PER_PAGE, caseTable);
  const order = (index) => {
    const [, rankOf] = ORDERS[index];
    // The runs of one case stay next to each other.
    pages.show(groupBy(cases, (result) => result.id).flat().sort((a, b) => rankOf(a) - rankOf(b)));
  };
  order(0);
  return html("section", { id: "cases" }, html("h2", {}, "Cases and their samples"),
    html("div", { class: "row" }, menu("order", ORDERS.map(([name]) => name), 0, order),
      pages.buttons),
    pages.content);
}

