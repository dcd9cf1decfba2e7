// The result files in the page, and ways to group their cases.

const benchmarkOf = (result) => `${result.suite}/${result.benchmark}`;
const axesOf = (cases) => distinct(cases.flatMap((result) => [...result.params.keys()]));
const valuesOf = (cases, axis) => distinct(cases.map((result) => result.params.get(axis)));
const keyOn = (axes) => (result) => JSON.stringify(axes.map((axis) => result.params.get(axis)));

function pointText(result, axes) {
  return axes.filter((axis) => result.params.has(axis))
    .map((axis) => `${axis}=${axisValueText(result.params.get(axis))}`).join("  ");
}

// The shards of one run are drawn as one, under the name of the first.
function nameOverlays(runs) {
  const wholeOf = ({ context, source }) =>
    context?.shard ? JSON.stringify([context.plan, context.build, context.shard.count]) : source;
  for (const parts of groupBy(runs, wholeOf)) {
    const areShards = parts.length > 1 && parts.every((run) => run.context?.shard) &&
      distinct(parts.map((run) => run.context.shard.index)).length === parts.length;
    for (const [index, run] of parts.entries()) {
      // A file of nvbench's holds a run for each device.
      const sharesFile = parts.some((other) => other !== run && other.source === run.source);
      run.name = sharesFile ? `${run.source} #${index + 1}` : run.source;
      run.overlay = areShards ? `${parts[0].name} and its other shards` : run.name;
    }
  }
}

// A file that is older than an axis means the value that newer files declare.
function addImpliedParams(cases) {
  for (const related of groupBy(cases, benchmarkOf)) {
    const implied = new Map(related.flatMap((r) => Object.entries(r.implied_params ?? {})));
    for (const [axis, value] of implied) {
      related.filter((r) => !r.params.has(axis)).forEach((r) => r.params.set(axis, value));
    }
  }
}

function readRuns() {
  const runs = [...document.querySelectorAll("script[data-source]")]
    .map((node) => ({ ...JSON.parse(node.textContent), source: node.dataset.source }));
  for (const run of runs) {
    for (const result of run.results) {
      result.run = run;
      result.params = new Map(Object.entries(result.params));
    }
  }
  nameOverlays(runs);
  addImpliedParams(runs.flatMap((run) => run.results));
  return runs;
}

const isTimed = (result) => result.status === "ok" && result.time_us?.median > 0;
const hasFailed = (result) => result.status === "failed" || result.goal_met === false;

// What makes a time less trustworthy.
function doubtsOf({ sampling, conditions }) {
  return [
    sampling?.noisy && "noisy",
    conditions?.throttled && "throttled",
    conditions?.gate_missed && "gate missed",
    conditions?.other_process && "shared GPU",
  ].filter(Boolean);
}

const runs = readRuns();
const overlays = distinct(runs.map((run) => run.overlay));

