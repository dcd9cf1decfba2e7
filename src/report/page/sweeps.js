// A section for each sweep of each benchmark: its charts, and its winners.

const SWEEPS_OPEN_AT_FIRST = 4;

function sweepsOf(cases) {
  return groupBy(cases, benchmarkOf).flatMap((related) => {
    const namesOf = (result) => result.sweeps ?? [""];
    return distinct(related.flatMap(namesOf))
      .map((name) => ({ name, cases: related.filter((result) => namesOf(result).includes(name)) }));
  });
}

const varyingAxes = (cases) => axesOf(cases).filter((axis) => valuesOf(cases, axis).length > 1);

// Files do not say which axis a sweep varies: the likeliest comes first, the reader can change it.
function sweptAxes({ name, cases }, variantAxis) {
  const rank = (axis) => {
    const values = valuesOf(cases, axis);
    const areNumbers = values.every((value) => typeof value === "number");
    return axis === name ? Number.MAX_VALUE : values.length + (areNumbers ? cases.length : 0);
  };
  return varyingAxes(cases).filter((axis) => axis !== variantAxis).sort((a, b) => rank(b) - rank(a));
}

// The axes that must be held still for a line to have one point at each x.
// One that follows from the others, as ny does in a sweep of squares, need not be.
function heldAxes(cases, drawnAxes, candidates) {
  const pointsOn = (axes) => distinct(cases.map(keyOn([...drawnAxes, ...axes]))).length;
  const all = pointsOn(candidates);
  return candidates.reduce((held, axis) => {
    const others = held.filter((other) => other !== axis);
    return pointsOn(others) === all ? others : held;
  }, candidates);
}

function tipOf(result) {
  const { median, ci_low: low, ci_high: high } = result.time_us;
  return [result.id, overlays.length > 1 && result.run.name, timeText(median),
    low < high && `interval ${timeText(low)} to ${timeText(high)}`, ...doubtsOf(result)]
    .filter(Boolean).join("\n");
}

function timePoint({ time_us: { median, ci_low, ci_high } }) {
  return { y: median, low: ci_low > 0 ? ci_low : median, high: ci_high ?? median };
}

// A rate is work over time, so the ends of the interval change places.
function ratePoint(result, rate) {
  const { y: median, low, high } = timePoint(result);
  const slowest = Math.max(high, median);
  const point = { y: rate, low: rate * median / slowest, high: rate * median / low };
  return rate > 0 && Number.isFinite(point.high) && point;
}

const MEASURES = [
  { title: "Median time", pointOf: timePoint, scaleOf: fittingScale,
    spell: (us) => timeText(us, tickText) },
  { title: "Share of the ceiling", pointOf: (r) => ratePoint(r, r.rates?.ceiling_percent),
    scaleOf: (values) => linearScale([0, 100, ...values]), spell: (y) => `${tickText(y)}%` },
  { title: "GB/s", pointOf: (r) => ratePoint(r, r.rates?.gb_per_s), scaleOf: fittingScale,
    spell: tickText },
];

// The first two measures that these cases have.
function sweepCharts(lines, xAxis, styleOf) {
  const xOf = (result) => result.params.get(xAxis) ?? "–";
  const scale = sweptScale(lines.flat().map(xOf));
  const across = { title: xAxis ?? "", scale, spell: axisValueText };
  const marksOf = (r) => ({ x: xOf(r), doubtful: doubtsOf(r).length > 0, tip: tipOf(r) });
  const measures = MEASURES.filter(({ pointOf }) => lines.flat().some(pointOf)).slice(0, 2);
  return measures.map(({ title, pointOf, scaleOf, spell }) => {
    const drawn = lines.map((line) => ({
      style: styleOf(line[0]),
      points: line.filter(pointOf).map((result) => ({ ...pointOf(result), ...marksOf(result) })),
    }));
    const reach = drawn.flatMap(({ points }) => points.flatMap((p) => [p.y, p.low, p.high]));
    return lineChart(drawn, across, { title, scale: scaleOf(reach), spell });
  });
}

// Colour stands for the variant and dashes for the file; without variants, colour for the file.
function styler(variants, lineAxis) {
  return (result) => {
    const file = overlays.indexOf(result.run.overlay);
    const variant = variants.indexOf(result.params.get(lineAxis));
    return variants.length === 1 ? lineStyle(file)
      : overlays.length === 1 ? lineStyle(variant) : lineStyle(variant, file);
  };
}

function legend(cases, lineAxis, variants, hidden, redraw) {
  const variantKey = (variant, index) => {
    const change = () => {
      hidden.delete(variant) || hidden.add(variant);
      redraw();
    };
    const box = html("input", { type: "checkbox", checked: !hidden.has(variant), change });
    const style = overlays.length > 1 ? lineStyle(index, 0) : lineStyle(index);
    return html("label", {}, box, swatch(style), `${variant ?? "–"}`);
  };
  const fileKey = (name) => {
    const file = overlays.indexOf(name);
    const style = variants.length > 1 ? { ...lineStyle(0, file), color: "gray" } : lineStyle(file);
    return html("span", {}, swatch(style), name);
  };
  return html("div", { class: "row legend" },
    variants.length > 1 && [faint(lineAxis), variants.map(variantKey)],
    overlays.length > 1 && [faint("file"), distinct(cases.map((r) => r.run.overlay)).map(fileKey)]);
}

function sweepView(sweep) {
  const { cases } = sweep;
  const declared = cases.find((result) => result.rivalry)?.rivalry.axis ?? "variant";
  const variantAxis = varyingAxes(cases).includes(declared) ? declared : undefined;
  const shapeAxes = sweptAxes(sweep, variantAxis);
  const choice = { x: 0, slice: 0, hidden: new Set() };
  const view = html("div");
  const choose = (change) => {
    const focused = [...view.querySelectorAll("select, input")].indexOf(document.activeElement);
    Object.assign(choice, change);
    draw();
    view.querySelectorAll("select, input")[focused]?.focus();
  };
  const draw = () => {
    const xAxis = shapeAxes[choice.x] ?? variantAxis;
    const others = shapeAxes.filter((axis) => axis !== xAxis);
    // Without variants, the lines are free to show another axis, such as cold and hot.
    const lineAxis = variantAxis ?? heldAxes(cases, [xAxis], others)
      .findLast((axis) => valuesOf(cases, axis).length <= COLORS.length);
    const held = heldAxes(cases, [xAxis, lineAxis], others.filter((axis) => axis !== lineAxis));
    const slices = groupBy(cases, keyOn(held)).sort((a, b) => b.length - a.length);
    const isShown = (result) => !choice.hidden.has(result.params.get(lineAxis));
    const charted = slices[choice.slice].filter(isShown);
    const variants = valuesOf(cases, lineAxis);
    const styleOf = styler(variants, lineAxis);
    const lines = groupBy(charted, (result) => keyOn([lineAxis])(result) + result.run.overlay);
    refill(view,
      html("div", { class: "row" },
        menu("against", shapeAxes, choice.x, (x) => choose({ x, slice: 0, hidden: new Set() })),
        menu("at", slices.map(([first]) => pointText(first, held)), choice.slice,
          (slice) => choose({ slice }))),
      legend(cases, lineAxis, variants, choice.hidden, () => choose({})),
      html("div", { class: "charts" }, charted.length > 0 && sweepCharts(lines, xAxis, styleOf)),
      winners(charted, cases.filter(isShown), { variantAxis, shapeAxes, styleOf }));
  };
  draw();
  return view;
}

// A section is drawn when it is first opened, so that hundreds of them cost nothing.
function sweepSection(sweep, index) {
  const { name, cases } = sweep;
  const varying = varyingAxes(cases);
  const fixed = pointText(cases[0], axesOf(cases).filter((axis) => !varying.includes(axis)));
  const open = index < SWEEPS_OPEN_AT_FIRST;
  const toggle = () => section.children.length === 1 && section.append(sweepView(sweep));
  const section = html("details", { class: "sweep", open, toggle },
    html("summary", {}, benchmarkOf(cases[0]), name && `, sweep ${name}`,
      faint(` · ${[fixed, countText(cases.length, "case")].filter(Boolean).join(" · ")}`)),
    open && sweepView(sweep));
  return section;
}

function sweepsSection(cases) {
  const sweeps = sweepsOf(cases.filter(isTimed));
  return sweeps.length > 0 && html("section", { id: "sweeps" }, html("h2", {}, "Sweeps"),
    html("p", { class: "faint" },
      "Vertical bars are 95% intervals of the median. Hollow points were noisy or disturbed."),
    sweeps.map(sweepSection));
}

