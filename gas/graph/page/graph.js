// The table of interruptions, and a panel with the neighbours of what is chosen. The address holds the choice,
// so the browser's Back button retraces a walk. A name reaches the page only as a text node.

const MAX_ROWS = 300, MAX_COLUMNS = 80, MAX_LISTED = 300;
const KINDS = {
  ability: "Abilities", effect: "Effects", missile: "Missiles", tag: "Tags", event: "Events", cue: "Cues", attribute: "Attributes", code: "Other code",
};
const PASSIVE = {
  activates: "activated by", applies: "applied by", blocks: "blocked by", cancels: "cancelled by", enables: "enabled by",
  grants: "granted by", handles: "handled by", has: "tag of", hears: "heard by", inhibits: "inhibited by", launches: "launched by",
  modifies: "modified by", plays: "played by", reads: "read by", removes: "removed by", revokes: "revoked by",
  sends: "sent by", sustains: "ends with", tests: "tested by", triggers: "triggered by", wakes: "woken by", watches: "watched by",
};

const content = JSON.parse(document.getElementById("content").textContent);
const [table, panel, search] = ["table", "aside", "#search"].map(it => document.querySelector(it));
const nodes = new Map(content.nodes.map(it => [`${it.kind}:${it.name}`, { ...it, incoming: [], outgoing: [] }]));
const byName = (a, b) => a.name.localeCompare(b.name);
const sorted = [...nodes.values()].sort(byName);
for (const data of [...content.edges, ...content.open]) {
  const source = nodes.get(`${data.source_kind}:${data.source}`), target = nodes.get(`${data.target_kind}:${data.target}`);
  const edge = { ...data, source, target };
  source.outgoing.push(edge);
  target.incoming.push(edge);
}

function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.flat().filter(Boolean));
  return element;
}

function grouped(items, keyOf) {
  const groups = new Map();
  for (const item of items) (groups.get(keyOf(item)) ?? groups.set(keyOf(item), []).get(keyOf(item))).push(item);
  return groups;
}

const choose = node => { location.hash = node ? encodeURIComponent(`${node.kind}:${node.name}`) : ""; };
const link = node => make("button", { className: node.kind, title: `${node.kind} ${node.name}`, onclick: () => choose(node) }, node.name);
const place = it => it.file && make("small", { title: `${it.file}:${it.line}` }, `${it.file.split("/").pop()}:${it.line}`);
const matches = node => node.name.toLowerCase().includes(search.value.trim().toLowerCase());
const more = (count, most) => count > most && make("small", {}, `and ${count - most} more`);

function chosen() {
  try {
    return nodes.get(decodeURIComponent(location.hash.slice(1)));
  } catch {
    return undefined;
  }
}

// The table

const interrupts = edge => content.interrupting.includes(edge.kind);
// An ability's own cooldown would add a column with one mark for each ability.
const hindrances = node => node.incoming.filter(
  it => (interrupts(it) || it.kind === "blocks") && it.via !== "cooldown" && !it.source.base,
);

function drawTable() {
  const abilities = sorted.filter(it => it.kind === "ability" && !it.base);
  const shown = new Map(abilities.map(row => [row, hindrances(row).filter(it => matches(row) || matches(it.source))]));
  const rows = abilities.filter(it => shown.get(it).length);
  const reach = grouped(rows.slice(0, MAX_ROWS).flatMap(it => shown.get(it)), it => it.source);
  const order = Object.keys(KINDS), widest = [...reach.keys()].sort((a, b) => reach.get(b).length - reach.get(a).length);
  const columns = widest.slice(0, MAX_COLUMNS).sort((a, b) => order.indexOf(a.kind) - order.indexOf(b.kind) || byName(a, b));
  const lit = node => ({ className: node === chosen() ? "chosen" : "" });
  const line = row => {
    const edges = grouped(shown.get(row), it => it.source);
    return make("tr", lit(row), make("th", { scope: "row" }, link(row)), columns.map(it => make("td", lit(it), mark(edges.get(it)))));
  };
  const heads = columns.map(it => make("th", { scope: "col", ...lit(it) }, link(it)));
  table.replaceChildren(
    make("thead", {}, rows.length > 0 && make("tr", {}, make("th", {}, "this ↓  by →"), heads)),
    make("tbody", {}, rows.slice(0, MAX_ROWS).map(line)),
  );
  const isCut = rows.length > MAX_ROWS || widest.length > MAX_COLUMNS;
  const none = search.value ? "No interruption involves that name." : "Nothing interrupts or blocks any ability.";
  document.getElementById("left-out").textContent = isCut ? "The table is cut short. Search to narrow it." : rows.length ? "" : none;
}

function mark(edges) {
  if (!edges) return null;
  const cuts = edges.some(interrupts), { source, target } = edges[0];
  const title = edges.map(it => `${source.name} ${it.kind} ${target.name}${it.tag ? ` through ${it.tag}` : ""}`).join("\n");
  const properties = { className: cuts ? "cancels" : "blocks", title, ariaLabel: title, onclick: () => choose(target) };
  return make("button", properties, cuts ? "×" : "–");
}

// The panel

function drawIndex() {
  const groups = grouped(sorted.filter(matches), it => it.kind);
  const lists = Object.entries(KINDS).filter(([kind]) => groups.has(kind)).map(([kind, heading]) => [
    make("h3", { className: kind }, `${heading} (${groups.get(kind).length})`),
    make("p", { className: "names" }, groups.get(kind).slice(0, MAX_LISTED).map(link), more(groups.get(kind).length, MAX_LISTED)),
  ]);
  const heading = make("h2", {}, groups.size ? "Choose one to see its neighbours" : "Nothing has that name");
  panel.replaceChildren(heading, ...lists.flat(), ...gaps(content.unknown.filter(matches), true));
}

function drawNode(node) {
  const what = node.base ? "base class of abilities" : node.kind;
  const relatives = sorted.filter(it => it !== node && it.kind === node.kind && !it.file && (isBelow(it, node) || isBelow(node, it)));
  panel.replaceChildren(
    make("button", { onclick: () => choose(null) }, "← All names"),
    make("h2", {}, node.name),
    make("small", {}, node.file ? `${what} at ${node.file}:${node.line}` : what),
    ...neighbours("What acts on it", node.incoming, it => it.source, kind => PASSIVE[kind] ?? `${kind} it`),
    ...neighbours("What it does", node.outgoing, it => it.target, kind => kind),
    ...(relatives.length ? [make("h3", {}, "Parents and children"), make("p", { className: "names" }, relatives.map(link))] : []),
    ...gaps(content.unknown.filter(it => it.kind === node.kind && it.name === node.name), false),
  );
  panel.scrollTop = 0;
}

const isBelow = (child, parent) => child.name.toLowerCase().startsWith(`${parent.name.toLowerCase()}.`);

function neighbours(heading, all, otherOf, wordFor) {
  const edges = all.filter(it => !otherOf(it).base);
  const item = ([other, joins]) => {
    const tags = [...new Set(joins.map(it => it.tag).filter(Boolean))].join(", ");
    const seen = joins.every(it => it.origin === "run") && make("small", {}, "seen in the run");
    return make("li", {}, link(other), tags && make("small", {}, `through ${tags}`), seen, place(joins[0]));
  };
  const kinds = [...grouped(edges, it => it.kind)].sort((a, b) => interrupts(b[1][0]) - interrupts(a[1][0]) || a[0].localeCompare(b[0]));
  const entries = kinds.flatMap(([kind, group]) => {
    const others = [...grouped(group, otherOf)].sort((a, b) => byName(a[0], b[0]));
    const list = make("ul", {}, others.slice(0, MAX_LISTED).map(item));
    return [make("dt", {}, wordFor(kind)), make("dd", {}, list, more(others.length, MAX_LISTED))];
  });
  return edges.length ? [make("h3", {}, heading), make("dl", {}, entries)] : [];
}

function gaps(found, withOwners) {
  const item = it => make("li", {}, withOwners && [link(nodes.get(`${it.kind}:${it.name}`)), ": "], `${it.what} `, place(it));
  const list = make("ul", { id: "gaps" }, found.slice(0, MAX_LISTED).map(item));
  return found.length ? [make("h3", {}, "Could not tell"), list, more(found.length, MAX_LISTED) || ""] : [];
}

function draw() {
  drawTable();
  if (chosen()) drawNode(chosen());
  else drawIndex();
}

const counts = grouped(sorted, it => it.kind);
document.getElementById("about").textContent = ["ability", "effect", "tag", "event", "cue"]
  .filter(kind => counts.has(kind))
  .map(kind => `${counts.get(kind).length} ${counts.get(kind).length === 1 ? kind : KINDS[kind].toLowerCase()}`)
  .join(", ");
search.oninput = () => (chosen() ? choose(null) : draw());
window.onhashchange = draw;
draw();
