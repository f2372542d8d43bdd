// Charts, drawn by plotly.js.

// Plotly reads some HTML in its labels, links among it.
const plain = text => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
// It would shift a number to the browser's time zone, and leaves text as it is.
const clock = seconds => new Date(seconds * 1000).toISOString().slice(0, 19);
const shortened = (text, most) => text.length > most ? `${text.slice(0, most / 2)}…${text.slice(1 - most / 2)}` : text;

const CONFIG = {
  responsive: true,
  displaylogo: false,
  modeBarButtons: [["zoom2d", "pan2d", "resetScale2d", "toImage"]],
};

const axis = (title, more) => ({ title: { text: plain(title), standoff: 8 }, automargin: true, gridcolor: "#e1e5e8", zerolinecolor: "#aab0b6", ...more });
const valueAxis = title => axis(title, { separatethousands: true, exponentformat: "none", hoverformat: ",.4~r" });
const hourAxis = () => {
  const tickvals = [0, 3, 6, 9, 12, 15, 18, 21, 24];
  return axis("Time of day", { range: [0, 24], tickvals, ticktext: tickvals.map(hour => `${hour}:00`.padStart(5, "0")) });
};
// A weather file's year is often made up, so it is named only where there are several.
const timeAxis = days => axis("", days > 370 ? { type: "date" } : {
  type: "date",
  nticks: 14,
  hoverformat: "%-d %b %H:%M",
  tickformatstops: [
    { dtickrange: [null, 86399999], value: "%H:%M\n%-d %b" },
    { dtickrange: [86400000, 2e9], value: "%-d %b" },
    { dtickrange: [2e9, null], value: "%b" },
  ],
});

const PLOTS = {
  lines({ axis: across, lines }, quantity) {
    const days = Math.max(...lines.map(line => line.x.at(-1) - line.x[0])) / 86400;
    const traces = lines.map(({ name, colour, stroke, x, y }) => ({
      type: "scatter",
      name: plain(name),
      showlegend: name !== "",
      x: across === "time" ? x.map(clock) : x,
      y,
      mode: stroke === "dots" || x.length === 1 ? "markers" : "lines",
      line: { color: colour, width: x.length > 400 && across === "time" ? 1 : 2, shape: stroke === "steps" ? "hv" : "linear" },
      marker: { color: colour, size: x.length > 400 ? 3 : 7 },
    }));
    const xaxis = across === "time" ? timeAxis(days) : across === "hour_of_day" ? hourAxis() : valueAxis(across.number);
    return [traces, { xaxis, yaxis: valueAxis(quantity) }];
  },

  bars({ categories, series, is_stacked, is_horizontal }, quantity) {
    // By number, or equal names would fall together.
    const places = categories.map((_, at) => at);
    const [along, up] = is_horizontal ? ["y", "x"] : ["x", "y"];
    const traces = series.map(({ name, colour, values }) => ({
      type: "bar",
      name: plain(name),
      showlegend: name !== "",
      orientation: is_horizontal ? "h" : "v",
      [along]: places,
      [up]: values,
      marker: { color: colour },
      hoverinfo: "text",
      hovertext: values.map((value, at) => [categories[at], name, `${figure(value ?? NaN)} · ${quantity}`].filter(Boolean).map(plain).join("<br>")),
    }));
    // Paper has no pointer, so a bar's length is written at its end.
    const written = values => values.map(value => value === null ? "" : figure(value, 3));
    if (!is_stacked) {
      traces.forEach(trace => Object.assign(trace, { text: written(trace[up]), textposition: "outside", cliponaxis: false }));
    } else {
      const parts = places.map(at => series.map(bar => bar.values[at]).filter(value => value !== null));
      const hasOneSide = values => values.length && (values.every(value => value >= 0) || values.every(value => value <= 0));
      const totals = parts.map(values => hasOneSide(values) ? values.reduce((sum, value) => sum + value) : null);
      const textposition = totals.map(total => is_horizontal ? (total < 0 ? "left" : "right") : (total < 0 ? "bottom" : "top"));
      const marker = { size: 4, opacity: 0 };
      traces.push({ mode: "markers+text", [along]: places, [up]: totals, text: written(totals), textposition, marker, cliponaxis: false, showlegend: false, hoverinfo: "skip" });
    }
    const names = axis("", { tickvals: places, ticktext: categories.map(name => plain(shortened(name, 44))), showgrid: false, zeroline: false, ticklabelstandoff: 4 });
    const band = Math.max(26, is_stacked ? 0 : 18 * series.length);
    const lying = is_horizontal && { height: Math.max(100, band * places.length) + 70 + 24 * Math.ceil(series.length / 4) };
    // Room for the figures at the ends of bars that point at the names.
    const [low, high] = [Math.min, Math.max].map(end => end(0, ...series.flatMap(bar => bar.values)));
    const room = is_horizontal && low < 0 && { autorangeoptions: { include: low - 0.14 * (high - low) } };
    return [traces, {
      barmode: is_stacked ? "relative" : "group",
      [`${along}axis`]: is_horizontal ? { ...names, range: [places.length - 0.5, -0.5] } : names,
      [`${up}axis`]: { ...valueAxis(quantity), rangemode: "tozero", ...room },
      ...lying,
    }];
  },

  heat_map({ first_day, days, order }, quantity) {
    const trace = {
      type: "heatmap",
      x: order.map((_, day) => clock(first_day + (day + 0.5) * 86400)),
      y: days[0].map((_, part) => (part + 0.5) * 24 / days[0].length),
      z: days[0].map((_, part) => order.map(day => days[day][part])),
      colorscale: SCALE.map((colour, at) => [at / (SCALE.length - 1), colour]),
      colorbar: { title: { text: plain(quantity), side: "right" }, thickness: 14, outlinewidth: 0, exponentformat: "none" },
      hoverongaps: false,
      hovertemplate: "%{x|%a %-d %b}, at %{y:.3~f} h<br>%{z:,.4~r}<extra></extra>",
    };
    return [[trace], { xaxis: timeAxis(order.length), yaxis: hourAxis(), height: 320 }];
  },
};

function showChart({ title, note, quantity, plot }, parent) {
  const [[kind, data]] = Object.entries(plot);
  const [traces, layout] = PLOTS[kind](data, quantity);
  const area = element("div");
  area.style.height = `${layout.height ?? 360}px`;
  parent.append(element("figure", {}, element("figcaption", {}, element("strong", {}, title), element("span", {}, note)), area));
  return Plotly.newPlot(area, traces, {
    ...layout,
    height: undefined,
    font: { family: getComputedStyle(parent).fontFamily, size: 12, color: "#1d252c" },
    margin: { l: 10, r: 36, t: 24, b: 10 },
    showlegend: true,
    legend: { orientation: "h", yref: "container", y: 0, yanchor: "bottom", traceorder: "normal" },
    hoverlabel: { namelength: 60 },
  }, CONFIG);
}
