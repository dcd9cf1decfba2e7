// The page of `gpubench history`: the changes, then a plot of each series.

const GROUPS_PER_PAGE = 5;
const CHANGES_PER_PAGE = 10;
const PLOTS_PER_PAGE = 12;

const data = JSON.parse(document.querySelector("script[data-source]").textContent);
const cards = distinct(data.files.toSorted((a, b) => a.run - b.run).map((file) => file.card));
const cardStyles = new Map(cards.map((card, index) => [card, lineStyle(index, 0)]));

function seriesPlot(series) {
  const spell = (value) => (series.unit === "µs" ? timeText(value, tickText) : tickText(value));
  const points = series.values.map((y, index) => {
    const { run, card } = data.files[series.files[index]];
    const { commit, date } = data.runs[run];
    return { x: run, y, card, tip: [spell(y), commit, date, card].filter(Boolean).join("\n") };
  });
  const lines = groupBy(points, (point) => point.card).map((ofCard) =>
    ({ style: { class: "series points", ...cardStyles.get(ofCard[0].card) }, points: ofCard }));
  const levels = series.levels.map(([x, y]) => ({ x, y }));
  lines.push({ style: { class: "series level" }, points: levels });
  // All plots share the axis of runs, so that one cause shows at one place.
  const last = data.runs.length - 1;
  const ticks = distinct(steps(0, 4, 1).map((quarter) => Math.round(last * quarter / 4)));
  const share = (run) => 0.02 + 0.96 * (last > 0 ? run / last : 0.5);
  const title = [series.name, series.revision !== 1 && `revision ${series.revision}`,
    series.unit !== "µs" && series.unit].filter(Boolean).join(", ");
  return lineChart(lines,
    { title: "", scale: { ticks, share }, spell: (run) => data.runs[run].date.slice(0, 10) },
    { title, scale: linearScale([...points, ...levels].map(({ y }) => y)), spell });
}

function groupView(group, showSeries) {
  const cell = (index) => ({ cells }) => cells[index];
  const link = ({ series, cells }) =>
    html("a", { href: "#series", click: () => showSeries(data.series[series]) }, cells[4]);
  const pages = pager(CHANGES_PER_PAGE, (changes) => [
    table([
      ["status", "", ({ cells, accept }) => (accept ? bad(cells[0]) : cells[0])],
      ["change", "number", cell(1)],
      ["before", "number", cell(2)],
      ["after", "number", cell(3)],
      ["case", "long", link],
    ], changes),
    changes.map(({ accept }) => accept && html("pre", {}, faint("to accept: "), accept))]);
  pages.show(group.changes);
  return html("div", { class: "change" }, html("b", {}, group.heading), pages.buttons, pages.content,
    group.also.map((line) => html("pre", {}, faint("also changed: "), line)),
    group.bisect && html("pre", {}, faint("find the commit: "), group.bisect));
}

function foldedList(title, lines) {
  return lines.length > 0 && html("details", { open: lines.length <= 3 && "" },
    html("summary", {}, `${title} (${lines.length})`),
    html("ul", {}, lines.map((line) => html("li", {}, line))));
}

function showHistory() {
  const changedFirst = distinct([
    ...data.groups.flatMap((group) => group.changes.map(({ series }) => data.series[series])),
    ...data.series]);
  const plots = pager(PLOTS_PER_PAGE, (shown) => (shown.length === 0
    ? html("p", {}, "No series to show.") : html("div", { class: "charts" }, shown.map(seriesPlot))));
  const showSeries = (series) => plots.show(distinct([series, ...changedFirst]));
  const groups = pager(GROUPS_PER_PAGE, (shown) => shown.map((one) => groupView(one, showSeries)));
  const show = (search) => {
    const words = search.toLowerCase().split(/\s+/);
    const isFound = (text) => words.every((word) => text.toLowerCase().includes(word));
    groups.show(data.groups
      .map((group) => ({ ...group, changes: group.changes.filter(({ cells }) => isFound(cells[4])) }))
      .filter((group) => group.changes.length > 0));
    plots.show(changedFirst.filter((series) => isFound(series.name)));
  };
  const placeholder = "Show only the series whose name holds these words";
  const input = (event) => show(event.target.value);
  const legend = cards.map((card) => html("span", {}, swatch(cardStyles.get(card)), card || "unnamed"));
  refill(document.querySelector("main"),
    html("p", { id: "outcome" }, data.passed ? data.outcome : bad(data.outcome)),
    foldedList("Worse in the last run, and not yet confirmed", data.unconfirmed),
    foldedList("Ceilings that changed", data.ceilings),
    foldedList("Notes", data.notes),
    html("input", { type: "search", placeholder, "aria-label": placeholder, input }),
    data.groups.length > 0 &&
      html("section", { id: "changes" }, html("h2", {}, "Changes"), groups.buttons, groups.content),
    html("section", { id: "series" }, html("h2", {}, "Series ", faint("as on an average card")),
      cards.length > 1 && html("div", { class: "row legend" }, legend), plots.buttons, plots.content));
  show("");
}

showHistory();
