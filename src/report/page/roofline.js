// Each case's arithmetic rate against its flops for each byte, under the card's measured ceilings.

// The declared flops over the declared bytes, and over those that DRAM moved, if they were counted.
function intensitiesOf({ flops, traffic_bytes: declared, counters }) {
  const moved = counters?.dram_read?.value + counters?.dram_written?.value;
  return [{ x: flops / declared }, { x: flops / moved, doubtful: true }]
    .filter(({ x }) => x > 0 && Number.isFinite(x));
}

// Memory allows `slope` TFLOP/s for each flop per byte. Each roof is [type, TFLOP/s].
function roofsOf({ context }) {
  const ceilings = Object.entries(context?.devices?.[0]?.ceilings ?? {}).filter(([, r]) => r > 0);
  const inUnit = (unit) => ceilings.filter(([name]) => name.endsWith(unit))
    .map(([name, rate]) => [name.slice(0, -unit.length), rate]);
  return {
    slope: Math.max(0, ...inUnit("_gb_per_s").map(([, rate]) => rate)) / 1000,
    roofs: inUnit("_tflop_per_s"),
  };
}

// The corners of each roof, over a range that holds the intensities and every ridge.
function roofLines({ slope, roofs }, intensities) {
  const [least, most] = extent([...intensities, ...roofs.map(([, rate]) => rate / slope)]);
  const [left, right] = [least / 4, most * 4];
  const end = roofs.length > 0 ? Math.max(...roofs.map(([, rate]) => rate)) / slope : right;
  const memory = [left, end].map((x) => ({ x, y: slope * x }));
  return [
    { name: `memory ${figureText(1000 * slope)} GB/s`, points: memory },
    ...roofs.map(([type, rate]) => ({
      name: `${type} ${figureText(rate)} TFLOP/s`,
      points: [rate / slope, right].map((x) => ({ x, y: rate })),
    })),
  ];
}

function rooflinePoints(result) {
  const y = result.rates.tflop_per_s;
  return intensitiesOf(result).map((point) => ({
    ...point,
    y,
    tip: `${result.id}\n${figureText(y)} TFLOP/s at ${figureText(point.x)} flops per ` +
      `${point.doubtful ? "byte that DRAM moved" : "declared byte"}`,
  }));
}

function rooflineChart(cases) {
  const { run } = cases[0];
  const marks = groupBy(cases, benchmarkOf).map((group, index) => ({
    name: benchmarkOf(group[0]),
    style: { ...lineStyle(index, 0), class: "series scattered" },
    points: group.flatMap(rooflinePoints),
  }));
  const roofs = roofLines(roofsOf(run), marks.flatMap(({ points }) => points.map(({ x }) => x)))
    .map((roof, index) => ({ ...roof, style: { ...lineStyle(0, index), class: "series level" } }));
  const lines = [...roofs, ...marks];
  const scaleOn = (axis) => logScale(lines.flatMap(({ points }) => points.map((p) => p[axis])));
  const key = ({ name, style }) =>
    html("span", {}, swatch({ ...style, class: style.class.replace("series", "swatch") }), name);
  return html("div", {},
    lineChart(lines, { title: "flops per byte", scale: scaleOn("x"), spell: tickText },
      { title: `TFLOP/s in ${run.overlay}`, scale: scaleOn("y"), spell: tickText }),
    html("div", { class: "row legend" }, lines.map(key)));
}

// A case without a share of a ceiling has none that applies, as when it crosses the bus to the host.
function rooflineSection(cases) {
  const fits = (result) => isTimed(result) && result.rates?.tflop_per_s > 0 &&
    result.rates.ceiling_percent > 0 && intensitiesOf(result).length > 0;
  const groups = groupBy(cases.filter(fits), (result) => result.run.overlay)
    .filter(([first]) => roofsOf(first.run).slope > 0);
  return groups.length > 0 && html("section", { id: "roofline" }, html("h2", {}, "Roofline"),
    html("p", { class: "faint" },
      "Filled points use the declared bytes, and hollow ones the bytes that DRAM moved."),
    html("div", { class: "charts" }, groups.map(rooflineChart)));
}
