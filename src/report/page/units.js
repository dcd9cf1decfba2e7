// Quantities as people read them; the same spellings as in the terminal's tables.

function figureText(value) {
  const digitsBeforePoint = Math.floor(Math.log10(Math.abs(value))) + 1;
  return value.toFixed(value === 0 ? 0 : Math.min(6, Math.max(0, 4 - digitsBeforePoint)));
}

const tickText = (value) => `${Number(value.toPrecision(6))}`;

function timeText(us, spell = figureText) {
  const [size, unit] = us >= 1e6 ? [1e6, "s"] : us >= 1e4 ? [1e3, "ms"] : [1, "µs"];
  return `${spell(us / size)} ${unit}`;
}

// Large powers of two are spelled as --set takes them.
function axisValueText(value) {
  const exponent = typeof value === "number" ? Math.log2(value) : NaN;
  return exponent >= 16 && 2 ** Math.round(exponent) === value ? `2^${exponent}` : `${value}`;
}

const countText = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

