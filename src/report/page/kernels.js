// A case's kernels: their facts, and what --explain has found.

const KERNEL_FACTS = ["launches", "grid", "block", "cluster", "registers", "shared_bytes",
  "spill_bytes", "occupancy_percent", "occupancy_limit", "waves"];

const counterFacts = (counters) => Object.entries(counters ?? {})
  .map(([name, { value, unit }]) => [name, `${figureText(value)} ${unit ?? ""}`]);

// As in the terminal: without its result type, namespaces, template arguments and parameters.
function shortKernelName(name) {
  const [plain] = name.replaceAll("(anonymous namespace)::", "").split(/[<(]/);
  return plain.replace(/^void /, "").split(":").at(-1) || name;
}

function kernelView({ name = "", ...kernel }) {
  const spelled = (value) => (Array.isArray(value) ? value.join(" × ") : value);
  return html("div", { class: "kernel" },
    withFacts([html("b", {}, shortKernelName(name)), kernel.explanation && `: ${kernel.explanation}`], [
      ["name", name],
      ["time", kernel.mean_us && timeText(kernel.mean_us)],
      ...KERNEL_FACTS.map((fact) => [fact, spelled(kernel[fact])]),
      ...counterFacts(kernel.counters),
    ]));
}
