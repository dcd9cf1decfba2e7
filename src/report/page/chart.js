// Line charts and histograms, as SVG.

// Readable on a light and on a dark page.
const COLORS = ["#2b7bba", "#e07b00", "#1a9e77", "#d6453d", "#9467bd", "#a0703c", "#d863b0",
  "#7f8a94", "#a3a319", "#17b0c4"];
const DASHES = ["none", "6 3", "2 3", "10 3 2 3"];
const PLOT = { width: 590, height: 290, left: 66, right: 562, top: 12, bottom: 244 };

// Past the last colour, dashes tell the lines apart, unless they stand for something else.
function lineStyle(index, dash = Math.floor(index / COLORS.length)) {
  return { color: COLORS[index % COLORS.length], "stroke-dasharray": DASHES[dash % DASHES.length] };
}

function swatch(style) {
  return svg("svg", { class: "swatch", ...style }, svg("line", { x2: 26, y1: 5, y2: 5 }));
}

function extent(values) {
  return [values.reduce((a, b) => Math.min(a, b)), values.reduce((a, b) => Math.max(a, b))];
}

function steps(first, last, step) {
  return Array.from({ length: Math.round((last - first) / step) + 1 }, (_, i) => first + i * step);
}

// A scale has ticks, and gives each value its `share` of the axis, from 0 to 1.
function linearScale(values) {
  const [least, most] = extent(values);
  const span = Math.max(most - least, Math.abs(most) / 100) || 1;
  const decade = 10 ** Math.floor(Math.log10(span / 6));
  const step = decade * ([1, 2, 5].find((factor) => factor * decade >= span / 6) ?? 10);
  const low = Math.floor(least / step) * step;
  const high = Math.max(Math.ceil(most / step) * step, low + step);
  return { ticks: steps(low, high, step), share: (value) => (value - low) / (high - low) };
}

function logScale(values) {
  const [least, most] = extent(values).map(Math.log10);
  const [low, high] = [least - (most - least) / 25, most + (most - least) / 25];
  const factors = high - low > 3 ? [1] : [1, 2, 5];
  const ticks = steps(Math.floor(low), Math.ceil(high), Math.ceil((high - low) / 10))
    .flatMap((exponent) => factors.map((factor) => factor * 10 ** exponent))
    .filter((tick) => tick >= 10 ** low && tick <= 10 ** high);
  return { ticks, share: (value) => (Math.log10(value) - low) / (high - low), isLog: true };
}

function fittingScale(values) {
  const [least, most] = extent(values);
  return least > 0 && most / least >= 16 ? logScale(values) : linearScale([0, least, most]);
}

// The ticks are the swept values themselves. Text, and a single value, get equal spaces.
function sweptScale(values) {
  const ticks = distinct(values);
  if (ticks.length === 1 || ticks.some((value) => typeof value !== "number")) {
    const places = new Map(ticks.map((value, index) => [value, (index + 0.5) / ticks.length]));
    return { ticks, share: (value) => places.get(value) };
  }
  ticks.sort((a, b) => a - b);
  const [least, most] = extent(ticks);
  const isBunched = least > 0 && ticks[(ticks.length - 1) >> 1] - least < (most - least) / 3;
  const place = isBunched && most / least >= 8 ? Math.log : (value) => value;
  const span = place(most) - place(least);
  const share = (value) => 0.03 + 0.94 * (place(value) - place(least)) / span;
  return { ticks, share, isLog: place === Math.log };
}

const shortened = (text) => (text.length > 16 ? `${text.slice(0, 15)}…` : text);

function bottomTicks({ scale, spell }, xOf) {
  const halfLetter = 3.8;
  let taken = -Infinity;
  return scale.ticks.map((tick) => {
    const [x, text] = [xOf(tick), shortened(spell(tick))];
    if (x - text.length * halfLetter < taken + 8) {
      return null;
    }
    taken = x + text.length * halfLetter;
    return [svg("line", { class: "grid", x1: x, x2: x, y1: PLOT.top, y2: PLOT.bottom }),
      svg("text", { x, y: PLOT.bottom + 17, "text-anchor": "middle" }, text)];
  });
}

function leftTicks({ scale, spell }, yOf) {
  return scale.ticks.map((tick) => [
    svg("line", { class: "grid", x1: PLOT.left, x2: PLOT.right, y1: yOf(tick), y2: yOf(tick) }),
    svg("text", { x: PLOT.left - 6, y: yOf(tick) + 4, "text-anchor": "end" }, spell(tick))]);
}

// Each of `lines` has a style and points {x, y, low, high, doubtful, tip}.
// Each axis is {title, scale, spell}.
function lineChart(lines, across, up) {
  const xOf = (x) => PLOT.left + across.scale.share(x) * (PLOT.right - PLOT.left);
  const yOf = (y) => PLOT.bottom - up.scale.share(y) * (PLOT.bottom - PLOT.top);
  const longest = Math.max(...lines.map((line) => line.points.length));
  // Earlier lines get larger markers, which still show where a later line covers them.
  const radiusOf = (index) => {
    const shrinkage = longest > 1 ? 2.4 * index / lines.length : 0;
    return longest > 100 ? 1 : 4.2 - shrinkage;
  };
  const interval = ({ x, low, high }) => low < high &&
    svg("line", { class: "interval", x1: xOf(x), x2: xOf(x), y1: yOf(low), y2: yOf(high) });
  const marker = ({ x, y, doubtful, tip }, r) => svg("circle",
    { class: doubtful ? "doubtful" : "", cx: xOf(x), cy: yOf(y), r }, svg("title", {}, tip));
  const drawn = ({ style, points }, index) => {
    const path = points.map(({ x, y }) => [xOf(x), yOf(y)]).sort((a, b) => a[0] - b[0]);
    return svg("g", { class: "series", ...style }, svg("polyline", { points: path.join(" ") }),
      points.map(interval), points.map((point) => marker(point, radiusOf(index))));
  };
  const logNote = ({ scale }) => (scale.isLog ? " (log scale)" : "");
  return html("figure", {}, html("figcaption", {}, up.title, faint(logNote(up))),
    svg("svg", { viewBox: `0 0 ${PLOT.width} ${PLOT.height}`, role: "img", "aria-label": up.title },
      leftTicks(up, yOf), bottomTicks(across, xOf), lines.map(drawn),
      svg("text", { x: (PLOT.left + PLOT.right) / 2, y: PLOT.height - 8, "text-anchor": "middle" },
        across.title + logNote(across))));
}

// From the fastest sample to the slowest, with a line at the median.
function histogram(samples, median) {
  const [width, base, bins] = [240, 26, 48];
  const [least, most] = extent([...samples, median]);
  const binOf = (us) =>
    most > least ? Math.min(bins - 1, Math.floor((us - least) / (most - least) * bins)) : bins / 2;
  const heaps = groupBy(samples, binOf);
  const tallest = Math.max(...heaps.map((heap) => heap.length));
  const bar = (heap) => {
    const height = Math.max(1.5, (base - 2) * heap.length / tallest);
    const x = binOf(heap[0]) * width / bins;
    return svg("rect", { x, y: base - height, width: width / bins - 0.5, height });
  };
  const middle = (binOf(median) + 0.5) * width / bins;
  return svg("svg", { class: "histogram" }, heaps.map(bar),
    svg("line", { x1: middle, x2: middle, y2: base + 2 }),
    svg("text", { y: base + 11 }, timeText(least)),
    svg("text", { x: width, y: base + 11, "text-anchor": "end" }, timeText(most)));
}

