// The building in three dimensions, drawn by plotly.js.

function onScale(share) {
  const place = Math.min(Math.max(share || 0, 0), 1) * (SCALE.length - 1);
  const below = Math.min(Math.floor(place), SCALE.length - 2);
  const part = (colour, at) => parseInt(colour.slice(at, at + 2), 16);
  const mixed = at => Math.round(part(SCALE[below], at) + (part(SCALE[below + 1], at) - part(SCALE[below], at)) * (place - below));
  return `rgb(${[1, 3, 5].map(mixed)})`;
}

function extremes(values) {
  let [low, high] = [Infinity, -Infinity];
  for (const value of values) if (Number.isFinite(value)) [low, high] = [Math.min(low, value), Math.max(high, value)];
  return [low, high];
}

// The triangles and edges of some faces, and the face that each vertex belongs to.
function meshOf(faces, shown, gap) {
  const mesh = { x: [], y: [], z: [], i: [], j: [], k: [] };
  const edges = { x: [], y: [], z: [] };
  const owners = [];
  for (const at of shown) {
    const { points, normal, triangles, is_inner, is_opening } = faces[at];
    // Each side of a partition is seen from its own room, and an opening from both.
    for (const side of is_opening ? [1, -1] : [0]) {
      const lift = gap * (side - 2 * is_inner);
      triangles.forEach((corner, place) => mesh["ijk"[place % 3]].push(owners.length + corner));
      owners.push(...points.map(() => at));
      ["x", "y", "z"].forEach((name, axis) => {
        const places = points.map(point => point[axis] + lift * normal[axis]);
        mesh[name].push(...places);
        if (is_opening) edges[name].push(...places, places[0], null);
        else for (const out of [gap, -gap]) edges[name].push(...[...places, places[0]].map(place => place + out * normal[axis]), null);
      });
    }
  }
  return { mesh, edges, owners };
}

// Fixed by the whole building, so that the camera stays put while parts come and go.
function stageOf(faces) {
  const ranges = [0, 1, 2].map(axis => extremes(faces.flatMap(face => face.points.map(point => point[axis]))));
  const size = Math.hypot(...ranges.map(([low, high]) => high - low));
  const [[, east], [south], [ground]] = ranges;
  const north = { x: [0, 0, -0.012, 0, 0.012].map(x => east + (x + 0.05) * size), y: [0, 0.1, 0.075, 0.1, 0.075].map(y => south + y * size), z: Array(5).fill(ground) };
  const scene = {
    aspectmode: "manual",
    aspectratio: {},
    dragmode: "turntable",
    camera: { eye: { x: 1, y: -1.65, z: 1.08 }, center: { x: 0, y: 0, z: -0.08 } },
    annotations: [{ x: north.x[1], y: south + 0.12 * size, z: ground, text: "N", showarrow: false }],
  };
  ["x", "y", "z"].forEach((name, axis) => {
    const range = [ranges[axis][0] - 0.13 * size, ranges[axis][1] + 0.13 * size];
    scene[`${name}axis`] = { range, visible: false, showspikes: false };
    scene.aspectratio[name] = 1.7 * (range[1] - range[0]) / size;
  });
  return { scene, north, gap: size * 3e-4 };
}

async function showScene(scene, parent) {
  const { faces, storeys, colourings, overlays } = scene;
  const { scene: stage, north, gap } = stageOf(faces);
  const ranges = overlays.map(overlay => extremes(overlay.series.flatMap(extremes)));
  // The menu lists the overlays, and then the colourings.
  let mode = overlays.length ? 0 : scene.colouring;
  let { storey } = scene;
  let [picked, hovered, owners, timer] = [null, null, [], null];
  const hidden = new Set();
  const overlay = () => overlays[mode];
  const colouring = () => colourings[mode - overlays.length];
  const valueAt = at => overlay().series[overlay().entries[at]]?.[slider.valueAsNumber] ?? null;

  const ceilings = element("input", { type: "checkbox", name: "ceilings", checked: scene.has_ceilings, onchange: draw });
  const slider = element("input", { type: "range", name: "time", ariaLabel: "Time", oninput: draw });
  const [time, play] = [element("output"), element("button", { name: "play", onclick: togglePlay }, "Play")];
  const fitted = element("input", { type: "checkbox", name: "fitted", checked: true, onchange: draw });
  const timeline = element("div", { className: "controls timeline" }, play, slider, time, labelled("Scale to this time", fitted));
  const names = element("datalist", { id: "surfaces" });
  for (const { name } of faces) names.append(element("option", { value: name }));
  const finder = element("input", { type: "search", name: "surface", placeholder: "A surface's name", onchange: find });
  finder.setAttribute("list", names.id);
  const [area, legend, details] = ["model", "legend", "details"].map(className => element("div", { className }));
  const controls = element("div", { className: "controls" },
    labelled("Colour by", menu("colour", [...overlays, ...colourings].map(it => it.name), mode, choose)),
    labelled("Storey", menu("storey", ["All", ...storeys], (storey ?? -1) + 1, at => {
      storey = at ? at - 1 : null;
      ceilings.checked = storey === null;
      draw();
    })),
    labelled("Roofs and ceilings", ceilings), labelled("Find", finder), names);
  parent.append(controls, timeline, element("div", { className: "scene" }, area, element("aside", {}, legend, details)));

  function choose(chosen) {
    const keepsTime = overlay() && overlays[chosen]?.times.length === overlay().times.length && owners.length;
    mode = chosen;
    hidden.clear();
    timeline.hidden = !overlay();
    if (overlay() && !keepsTime) Object.assign(slider, { max: overlay().times.length - 1, value: overlay().step });
    if (!overlay() && timer) togglePlay();
    return draw();
  }

  function togglePlay() {
    timer = timer ? clearInterval(timer) : setInterval(() => {
      slider.value = (slider.valueAsNumber + 1) % overlay().times.length;
      draw();
    }, 250);
    play.textContent = timer ? "Pause" : "Play";
  }

  function find() {
    const at = faces.findIndex(face => face.name.toLowerCase() === finder.value.trim().toLowerCase());
    picked = at < 0 ? null : at;
    draw();
  }

  function showLegend(present, [low, high]) {
    if (overlay()) {
      const bar = element("div", { className: "bar" });
      bar.style.background = `linear-gradient(to right, ${SCALE})`;
      const ends = [low, high].map(end => element("span", {}, isFinite(end) ? `${figure(end)} ${overlay().unit}` : ""));
      return legend.replaceChildren(bar, element("div", { className: "ends" }, ...ends), element("small", {}, "Grey has no values."));
    }
    legend.replaceChildren();
    for (const entry of [...new Set(present.map(at => colouring().entries[at]))].sort((a, b) => a - b)) {
      const [label, colour] = colouring().legend[entry];
      const swatch = element("i");
      swatch.style.background = colour;
      const onclick = () => {
        if (!hidden.delete(entry)) hidden.add(entry);
        draw();
      };
      legend.append(element("button", { onclick, title: "Show or hide", ariaPressed: String(!hidden.has(entry)) }, swatch, label));
    }
  }

  function showDetails() {
    if (picked === null) return details.replaceChildren(element("small", {}, "Click a surface for its details. Drag to turn, and scroll to zoom."));
    const face = faces[picked];
    const value = overlay() ? valueAt(picked) : null;
    const rows = [
      ["Value", value === null ? "" : `${figure(value)} ${overlay().unit}`], ["Type", face.surface_type], ["Zone", face.zone], ["Space", face.space],
      ["Boundary", face.boundary], ["Construction", face.construction], ["Gross area", `${figure(face.area)} m²`],
      ["Tilt", `${face.tilt}°`], ["Azimuth", face.tilt % 180 ? `${face.azimuth}°` : ""],
    ];
    const terms = rows.filter(([, text]) => text).flatMap(([term, text]) => [element("dt", {}, term), element("dd", {}, text)]);
    details.replaceChildren(element("strong", {}, face.name), element("dl", {}, ...terms));
  }

  function draw() {
    const present = [...faces.keys()].filter(at => (storey === null || faces[at].storey === storey) && (ceilings.checked || !faces[at].is_overhead));
    const shown = present.filter(at => overlay() || !hidden.has(colouring().entries[at]));
    const [low, high] = !overlay() ? [] : fitted.checked ? extremes(shown.map(valueAt)) : ranges[mode];
    const colourOf = at => !overlay() ? colouring().legend[colouring().entries[at]][1] : valueAt(at) === null ? "#aab0b6" : onScale((valueAt(at) - low) / (high - low));
    const built = meshOf(faces, shown, gap);
    owners = built.owners;
    time.value = overlay()?.times[slider.valueAsNumber] ?? "";
    showLegend(present, [low, high]);
    showDetails();
    const line = (points, color, width) => ({ type: "scatter3d", mode: "lines", hoverinfo: "skip", ...points, line: { color, width } });
    // Shadow would pass for another value.
    const lighting = { ambient: overlay() ? 1 : 0.8, diffuse: overlay() ? 0 : 0.3, specular: 0, fresnel: 0, facenormalsepsilon: 0 };
    return Plotly.react(area, [
      { type: "mesh3d", ...built.mesh, vertexcolor: owners.map(colourOf), flatshading: true, lighting, hoverinfo: "none" },
      line(built.edges, "#1d252c", 1.5),
      line(north, "#5b6670", 3),
      line(meshOf(faces, picked === null ? [] : [picked], gap).edges, "#ff00c8", 8),
    ], { scene: stage, uirevision: 1, showlegend: false, margin: { l: 0, r: 0, t: 0, b: 0 } }, { ...CONFIG, modeBarButtons: [["resetCameraLastSave3d", "toImage"]] });
  }

  await choose(mode);
  // Plotly's own click in 3D also fires at the start of a drag.
  area.on("plotly_hover", ({ points: [point] }) => hovered = point.curveNumber === 0 ? owners[point.pointNumber] : null);
  area.on("plotly_unhover", () => hovered = null);
  area.addEventListener("pointerdown", down => area.addEventListener("pointerup", up => {
    if (Math.hypot(up.x - down.x, up.y - down.y) > 4 || up.target.closest(".modebar")) return;
    picked = hovered;
    draw();
  }, { once: true }));
}
