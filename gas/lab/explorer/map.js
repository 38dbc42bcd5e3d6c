// Draws what map.py wrote. Text goes in only as text nodes, so no name can be read as markup.

const byId = (id) => document.getElementById(id);
const content = JSON.parse(byId("content").textContent);
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
const seconds = (time) => String(Number(time.toFixed(3)));

// Red is kept for failures. Outcomes with the same summary share a hue, and differ in lightness.
const HUES = [215, 42, 150, 280, 185, 75, 320, 245];
const LIGHTNESS = [70, 82, 60, 76, 88, 65];
const MOST_LISTED = 200;

function element(tag, attributes, ...children) {
  const isSvg = ["svg", "rect", "text", "title"].includes(tag);
  const made = isSvg ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

function colourOutcomes() {
  const bySummary = new Set(content.outcomes.map((it) => it.words)).size > 1;
  const groups = new Map();
  for (const outcome of content.outcomes) {
    const key = bySummary ? outcome.words : outcome;
    if (!groups.has(key)) groups.set(key, { number: groups.size, size: 0 });
    const group = groups.get(key);
    const shade = group.size++ + Math.floor(group.number / HUES.length);
    outcome.colour = `hsl(${HUES[group.number % HUES.length]} 65% ${LIGHTNESS[shade % LIGHTNESS.length]}%)`;
  }
}

function show(entry, scroll = true) {
  for (const other of [...content.failures, ...content.outcomes]) other.button?.setAttribute("aria-pressed", other === entry);
  if (entry.button) byId("entries").scrollTop = entry.button.offsetTop - byId("entries").offsetTop - 40;
  const name = element("b", { class: entry.colour ? "" : "bad" }, entry.colour ? `Outcome ${entry.name}` : "The failure");
  const none = entry.page ? "" : " It has no timeline here; run that timing alone to see one.";
  byId("shown").replaceChildren(name, " at its simplest: ", element("bdi", {}, entry.simplest), `.${none}`);
  const frame = document.querySelector("iframe");
  const json = JSON.stringify(entry.page).replaceAll("<", "\\u003c");
  frame.srcdoc = entry.page ? content.frame.replace(content.slot, () => json) : "";
  if (scroll && byId("shown").getBoundingClientRect().top > innerHeight * 0.7) byId("shown").scrollIntoView();
}

/** Neighbouring columns that are alike become one block. */
function blocksOf(columns) {
  const blocks = [];
  for (const [tick, cells] of columns) {
    const last = blocks.at(-1);
    if (last && last.to === tick - 1 && String(last.cells) === String(cells)) last.to = tick;
    else blocks.push({ from: tick, to: tick, cells });
  }
  return blocks;
}

function drawRow(map, columns, xOf) {
  const height = columns.some(([, cells]) => cells.length > 3) ? 110 : 40;
  const svg = element("svg", { height });
  for (const { from, to, cells } of blocksOf(columns)) {
    const [x, width] = [xOf(from), xOf(to + 1) - xOf(from)];
    const times = `${seconds(from / map.rate)}${to > from ? ` to ${seconds(to / map.rate)}` : ""} s: `;
    let y = 0;
    for (const [number, failed, share] of cells) {
      const [outcome, failure] = [content.outcomes[number], content.failures[failed]];
      const words = `${map.name ? times : ""}${outcome.name}. ${failure ? `FAIL: ${failure.words}` : outcome.words}`;
      const place = { x: `${x}%`, y: y * height, width: `${width}%`, height: Math.max(failure ? 2 : 0, share * height) };
      const cell = element("rect", { ...place, fill: failure ? "#c9182b" : outcome.colour }, element("title", {}, words));
      cell.addEventListener("click", () => show(failure ?? outcome));
      svg.append(cell);
      if (width > 1.4 * (failure ? 1 : outcome.name.length) && share * height >= 13) {
        const at = { class: "name", x: `${x + width / 2}%`, y: (y + share / 2) * height, style: failure ? "fill: #fff" : "" };
        svg.append(element("text", at, failure ? "✕" : outcome.name));
      }
      y += share;
    }
  }
  return svg;
}

function drawMap(map) {
  const first = Math.min(...map.rows.map(([, columns]) => columns[0][0]));
  const last = Math.max(...map.rows.map(([, columns]) => columns.at(-1)[0]));
  const xOf = (tick) => (100 * (tick - first)) / (last + 1 - first);
  const heading = element("h2", {}, ...(map.name ? [element("bdi", {}, map.name), " at"] : []));
  const grid = element("div", { class: "map" }, element("span", {}, "round trip"), heading);
  for (const [label, columns] of map.rows) grid.append(element("span", {}, label), drawRow(map, columns, xOf));
  const axis = element("svg", { height: 16 });
  const steps = [0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 20, 60];
  const step = steps.find((it) => it * map.rate >= Math.max(1, (last - first) / 10)) ?? 120;
  for (let count = Math.ceil(first / map.rate / step - 1e-6); map.name && count * step * map.rate <= last + 1e-6; count++) {
    axis.append(element("text", { x: `${xOf(count * step * map.rate + 0.5)}%`, y: 12 }, `${seconds(count * step)} s`));
  }
  grid.append(element("span", {}), axis);
  return grid;
}

function listEntry(entry) {
  const badge = element("b", entry.colour ? { style: `background: ${entry.colour}` } : { class: "failure" }, entry.name);
  const parts = [element("bdi", {}, entry.words || entry.more), element("small", {}, counted(entry.runs, "run"))];
  entry.button = element("button", {}, badge, ...parts, element("small", {}, entry.words ? entry.more : ""));
  entry.button.addEventListener("click", () => show(entry));
  return element("li", {}, entry.button);
}

colourOutcomes();
byId("headline").textContent = content.headline;
byId("headline").classList.toggle("bad", content.headline.startsWith("NOT"));
byId("verdict").textContent = content.failures.length ? `✕ Runs fail in ${counted(content.failures.length, "way")}.` : "";
byId("maps").append(...content.maps.map(drawMap));
byId("entries").append(...[...content.failures, ...content.outcomes.slice(0, MOST_LISTED)].map(listEntry));
show(content.failures[0] ?? content.outcomes[0], false);
