// Builds the page from nodes. Strings always become text nodes, so no name is read as markup.

function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") {
      node.addEventListener(name, value);
    } else if (value !== false) {
      node.setAttribute(name, value);
    }
  }
  for (const child of children.flat(Infinity).filter(Boolean)) {
    node.append(child);
  }
  return node;
}

function html(tag, attributes = {}, ...children) {
  return filled(document.createElement(tag), attributes, children);
}

function svg(tag, attributes = {}, ...children) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

function refill(node, ...children) {
  node.replaceChildren();
  return filled(node, {}, children);
}

const faint = (text) => html("span", { class: "faint" }, text);
const bad = (text) => html("span", { class: "bad" }, text);

// Each column is [heading, class, cell of a row]. One that is empty in every row is left out.
function table(columns, rows) {
  const shown = columns
    .map(([heading, kind, cellOf]) => ({ heading, kind, cells: rows.map(cellOf) }))
    .filter(({ cells }) => cells.flat().some(Boolean));
  const head = shown.map(({ heading, kind }) => html("th", { class: kind }, heading));
  const body = rows.map((_, row) =>
    html("tr", {}, shown.map(({ kind, cells }) => html("td", { class: kind }, cells[row]))));
  return html("div", { class: "scrolls" },
    html("table", {}, html("thead", {}, html("tr", {}, head)), html("tbody", {}, body)));
}

// A title that opens to a list of [name, value]; those without a value are left out.
function withFacts(title, facts) {
  const known = facts.filter(([, value]) => (value ?? "") !== "");
  const entry = ([name, value]) => [html("dt", {}, name), html("dd", {}, `${value}`)];
  return html("details", {}, html("summary", {}, title), html("dl", {}, known.map(entry)));
}

// Calls `choose` with the index of the option. A single option needs no menu.
function menu(label, options, chosen, choose) {
  const change = (event) => choose(event.target.selectedIndex);
  const items = options.map((text, index) => html("option", { selected: index === chosen }, text));
  return options.length > 1 &&
    html("label", {}, faint(`${label} `), html("select", { name: label, change }, items));
}

// Only one page of the items that `show` is given is drawn, so that thousands stay quick.
function pager(perPage, draw) {
  let items;
  let first;
  const [content, buttons] = [html("div"), html("span", { class: "row" })];
  const turn = (pages) => {
    first += pages * perPage;
    const shown = items.slice(first, first + perPage);
    previous.disabled = first === 0;
    next.disabled = first + shown.length === items.length;
    refill(place, `${first + 1} to ${first + shown.length} of ${items.length}`);
    refill(content, draw(shown));
  };
  const previous = html("button", { name: "previous", click: () => turn(-1) }, "previous");
  const next = html("button", { name: "next", click: () => turn(1) }, "next");
  const place = faint("");
  const show = (all) => {
    [items, first] = [all, 0];
    refill(buttons, items.length > perPage && [previous, next, place]);
    turn(0);
  };
  return { content, buttons, show };
}

