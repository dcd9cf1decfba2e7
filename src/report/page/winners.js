// Which variant is the fastest at each shape.

// As a reference, these only move the data: they show what the memory allows, and do not compete.
const YARDSTICKS = ["copy", "read", "write"];

function isYardstick(result, variantAxis) {
  const variant = result.params.get(variantAxis);
  return YARDSTICKS.includes(variant) && variant === result.rivalry?.reference;
}

// For each shape of each run, its cases from the fastest down; only where there are variants.
function contests(cases, variantAxis) {
  const shapeOf = keyOn(axesOf(cases).filter((axis) => axis !== variantAxis));
  const variants = cases.filter((r) => r.params.has(variantAxis) && !isYardstick(r, variantAxis));
  return groupBy(variants, shapeOf)
    .flatMap((shape) => groupBy(shape, (result) => result.run.overlay))
    .filter((ranking) => ranking.length > 1)
    .map((ranking) => ranking.sort((a, b) => a.time_us.median - b.time_us.median));
}

// Too few samples for an interval stand for their range, and 5% more.
function isTie([{ time_us: first }, { time_us: second }]) {
  return (first.ci_high ?? 1.05 * (first.max ?? first.median)) >=
    (second.ci_low ?? (second.min ?? second.median) / 1.05);
}

// The table holds the cases in the charts; the tally counts those of the whole sweep.
function winners(charted, wholeSweep, { variantAxis, shapeAxes, styleOf }) {
  const rows = contests(charted, variantAxis);
  const nameOf = (result) => `${result.params.get(variantAxis)}`;
  const named = (result) => [swatch(styleOf(result)), nameOf(result)];
  const outcomeOf = (ranking) => (isTie(ranking) ? "too close to call" : nameOf(ranking[0]));
  const tally = groupBy(contests(wholeSweep, variantAxis), outcomeOf)
    .sort((a, b) => b.length - a.length)
    .map((won) => `${outcomeOf(won[0])}: ${won.length}`);
  const lead = ([first, second]) => (second.time_us.median / first.time_us.median).toFixed(3);
  return rows.length > 0 && html("figure", { class: "winners" },
    html("figcaption", {}, "Winner per shape ", faint(`(whole sweep: ${tally.join(", ")})`)),
    table([
      ["shape", "long", ([first]) => pointText(first, shapeAxes)],
      ["file", "long", ([first]) => overlays.length > 1 && first.run.overlay],
      ["fastest", "long", ([first]) => named(first)],
      ["median", "number", ([first]) => timeText(first.time_us.median)],
      ["runner-up", "long", ([, second]) => named(second)],
      ["takes", "number", (ranking) => `${lead(ranking)} ×`],
      ["note", "", (ranking) => isTie(ranking) && "too close to call"],
    ], rows));
}

