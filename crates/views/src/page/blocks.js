// A view's blocks as elements. Its strings only ever become text nodes and attribute values.

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

const labelled = (text, control) => element("label", {}, text, control);

function menu(name, labels, chosen, onchange) {
  const select = element("select", { name, onchange: () => onchange(select.selectedIndex) });
  for (const label of labels) select.append(element("option", {}, label));
  select.selectedIndex = chosen;
  return select;
}

const figure = (value, digits = 4) => value.toLocaleString("en", Math.abs(value) < 10 ** (digits - 1) ? { maximumSignificantDigits: digits } : { maximumFractionDigits: 0 });

// Each appends its block to a parent that is in the document, since charts measure their room.
const BLOCKS = {
  text: (text, parent) => parent.append(element("p", {}, text)),
  warning: (text, parent) => parent.append(element("p", { className: "warning" }, text)),
  figures: (figures, parent) => parent.append(element("dl", { className: "figures" }, ...figures.map(({ label, value, unit }) =>
    element("div", {}, element("dt", {}, label), element("dd", {}, value, " ", element("small", {}, unit)))))),
  image: ({ data, description }, parent) => parent.append(element("img", { src: `data:image/png;base64,${data}`, alt: description })),
  table: showTable,
  diagram: showDiagram,
  choice: showChoice,
  chart: (chart, parent) => showChart(chart, parent),
  scene: (scene, parent) => showScene(scene, parent),
};

async function showBlocks(blocks, parent) {
  const drawn = blocks.flatMap(Object.entries).map(([kind, block]) => BLOCKS[kind](block, parent));
  await Promise.all(drawn);
}

function showTable({ title, columns, rows }, parent) {
  const isNumber = text => /^-?[\d,]*\.?\d+(e[-+]?\d+)?$/i.test(text);
  const isNumeric = columns.map((_, at) => at > 0 && rows.some(row => isNumber(row[at])) && rows.every(row => isNumber(row[at]) || !(row[at]?.length > 16)));
  const line = (cells, isHead) => element("tr", { className: /^Total\b/.test(cells[0]) ? "total" : "" }, ...cells.map((text, at) =>
    element(isHead || at === 0 ? "th" : "td", { className: isNumeric[at] ? "number" : !isHead && text.length < 28 ? "short" : "" }, text)));
  const body = element("tbody");
  for (const row of rows) body.append(line(row, false));
  const table = element("table", {}, element("caption", {}, title), element("thead", {}, line(columns, true)), body);
  const room = parent.appendChild(element("div", { className: "wide" }, table));
  // Paper does not scroll, so a table that is a little too wide is made smaller.
  const fit = room.clientWidth / table.offsetWidth;
  if (fit < 1 && fit > 0.65) table.style.zoom = fit - 0.02;
}

function showDiagram({ title, drawing: { width, height, shapes } }, parent) {
  const svg = (tag, attributes, ...children) => {
    const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
    for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
    made.append(...children);
    return made;
  };
  const SHAPES = {
    box: ({ at: [x, y], size: [width, height], fill, edge, hint }) =>
      svg("rect", { x, y, width, height, fill, stroke: edge ?? "none" }, svg("title", {}, hint)),
    line: ({ points, colour, width }) => svg("polyline", { points, fill: "none", stroke: colour, "stroke-width": width }),
    area: ({ points, fill }) => svg("polygon", { points, fill }),
    text: ({ at: [x, y], text, style }) => svg("text", {
      x, y: y + 0.36 * style.size, fill: style.colour, "font-size": style.size, "font-weight": style.is_bold ? 600 : 400,
      "text-anchor": ["start", "middle", "end"][style.anchor * 2],
    }, text),
  };
  const drawing = svg("svg", { viewBox: [0, 0, width, height], role: "img" });
  Object.assign(drawing.style, { maxWidth: `${width}px`, minWidth: `${width * 0.6}px` });
  for (const [kind, shape] of shapes.flatMap(Object.entries)) drawing.append(SHAPES[kind](shape));
  parent.append(element("figure", {}, element("figcaption", {}, element("strong", {}, title)), element("div", { className: "wide diagram" }, drawing)));
}

function showChoice({ label, options, chosen, has_search }, parent) {
  const MOST_FOUND = 40;
  const shown = element("div", { className: "chosen" });
  const search = element("input", { type: "search", name: "search", placeholder: "A table, row or column", oninput: show });
  const select = menu("choice", options.map(option => option.title), chosen, () => {
    search.value = "";
    show();
  });

  function found(wanted) {
    const has = text => text.toLowerCase().includes(wanted);
    const tables = options.flatMap(option => option.blocks.filter(block => block.table).map(({ table }) => ({
      ...table,
      title: `${option.title}: ${table.title}`,
      rows: has(table.title) || table.columns.some(has) ? table.rows : table.rows.filter(row => row.some(has)),
    }))).filter(table => table.rows.length);
    const text = `Tables that match: ${tables.length}.${tables.length > MOST_FOUND ? ` These are the first ${MOST_FOUND}.` : ""}`;
    return [{ text }, ...tables.slice(0, MOST_FOUND).map(table => ({ table }))];
  }

  function show() {
    shown.querySelectorAll(".js-plotly-plot").forEach(plot => Plotly.purge(plot));
    shown.replaceChildren();
    const wanted = search.value.trim().toLowerCase();
    return showBlocks(wanted ? found(wanted) : options[select.selectedIndex].blocks, shown);
  }

  parent.append(element("div", { className: "controls" }, labelled(label, select), has_search ? labelled("Search", search) : ""), shown);
  return show();
}

async function showView({ format, title, subtitle, sections }) {
  if (format !== 1) throw new Error("This view was made by another version. Ask for it again.");
  document.title = title;
  const main = element("main", {}, element("header", {}, element("h1", {}, title), element("p", {}, subtitle)));
  document.querySelector("main")?.remove();
  document.body.append(main);
  if (sections.length > 1) {
    const entry = (section, at) => element("li", {}, element("a", { href: `#section-${at + 1}` }, section.title));
    const print = element("button", { onclick: () => window.print() }, "Print");
    main.append(element("nav", { ariaLabel: "Contents" }, element("ol", {}, ...sections.map(entry)), parent === window ? print : ""));
  }
  for (const [at, section] of sections.entries()) {
    const heading = section.title && element("h2", {}, `${at + 1}. ${section.title}`);
    await showBlocks(section.blocks, main.appendChild(element("section", { id: `section-${at + 1}` }, heading)));
  }
  document.body.dataset.state = "shown";
}
