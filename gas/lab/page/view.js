// What the reader has chosen to see, and where each part of it goes.

const SIZE = { axis: 22, notes: 20, failures: 22, lane: 22, actor: 18, level: 16, key: 20, plot: 38, link: 54, margin: 14 };
const GROUPS = ["finding", "key", "move", "ability", "montage", "missile", "effect", "tag", "cue", "attribute"];
const SHORTEST_VIEW = 0.02;
const listedActors = new Set(run.actors);

const view = {
  from: 0, to: run.end, cursor: 0,
  hidden: new Set(["idle"]), machine: "", actor: "", search: "",
  width: 0, height: 0, left: 0,
  /** From top to bottom: lanes' headings, actors' headings, rows and links. */
  strips: [], lanes: new Map(), extent: 0,
  /** The times at which the cursor stops. */
  moments: [],
};

const notesBottom = () => SIZE.axis + (run.notes.length ? SIZE.notes : 0);
const topHeight = () => notesBottom() + (run.failures.length ? SIZE.failures : 0);
const plotWidth = () => Math.max(1, view.width - view.left - 2 * SIZE.margin);
const xOf = (time) => view.left + SIZE.margin + ((time - view.from) / (view.to - view.from)) * plotWidth();
const timeAt = (x) => view.from + ((x - view.left - SIZE.margin) / plotWidth()) * (view.to - view.from);
const clamp = (value, low, high) => Math.max(low, Math.min(high, value));

/** The server stays beside a chosen client, since a prediction involves both. */
const showsMachine = (machine) => !view.machine || machine === view.machine || machine === "server";
const showsActor = (actor) => !view.actor || actor === view.actor;

const showsName = (group, name) => !view.hidden.has(group) && (!name || name.toLowerCase().includes(view.search));
const showsRow = (row) => showsName(row.group, row.name) && showsMachine(row.machine) && showsActor(row.actor);
const showsLife = (life) => showsMachine(life.machine) && showsActor(life.actor) && listedActors.has(life.actor);
/** No filter hides a failure or a finding from `n` and `p`. */
const showsProblem = (it) => ["failure", "finding"].includes(it.role) || (showsMachine(it.machine) && showsActor(it.actor));

const byStart = (a, b) => a.start - b.start;

function rowHeight(row) {
  if (row.plotted) return SIZE.plot;
  return row.levels * (["key", "move", "finding"].includes(row.group) ? SIZE.key : SIZE.level);
}

/** Keys and links face the server, so that a key, its messages and its verdict are drawn side by side. */
function layOut() {
  const rowsOn = grouped(run.rows.filter(showsRow), (row) => row.machine);
  const machines = run.machines.filter(showsMachine);
  view.strips = [];
  view.lanes = new Map();
  view.extent = 0;
  const add = (type, height, fields) => {
    view.strips.push({ type, top: view.extent, height, ...fields });
    view.extent += height;
  };
  machines.forEach((machine, place) => {
    const above = place < machines.indexOf("server");
    const link = view.hidden.has("message") ? undefined : run.links.get(machine);
    const actors = grouped(rowsOn.get(machine) ?? [], (row) => row.actor);
    const byGroup = (a, b) => (GROUPS.indexOf(a.group) - GROUPS.indexOf(b.group)) * (above ? -1 : 1);
    const order = (a, b) => (b.group === "view") - (a.group === "view") || byGroup(a, b);
    const ownLast = (a, b) => ((a === machine) - (b === machine)) * (above ? 1 : -1);
    if (link && !above) add("link", SIZE.link, { machine, link, above });
    add("lane", SIZE.lane, { machine, actor: actors.size === 1 ? [...actors.keys()][0] : "" });
    const top = view.extent;
    for (const actor of [...actors.keys()].sort(ownLast)) {
      if (actors.size > 1 && actor) add("actor", SIZE.actor, { actor });
      const lives = livesOf(machine, actor);
      const gaps = lives.length ? gapsIn(lives) : [];
      // Actors that have a name one after another share their rows, which are blank while none is in view.
      const spans = unseenOf(machine, actor);
      const inSight = spans.length ? lives.flatMap((life) => without(life, unseenDuring(life))).sort(byStart) : [];
      const blank = withReach(spans.flatMap((span) => without(span, inSight)).sort(byStart));
      actors.get(actor).sort(order).forEach((row, place) => {
        const unseen = row.group === "view" ? withReach(spans) : blank;
        add("row", rowHeight(row), { row, gaps, unseen, first: !place });
      });
    }
    view.lanes.set(machine, { top, bottom: view.extent });
    if (link && above) add("link", SIZE.link, { machine, link, above });
  });
  const rows = new Set([...rowsOn.values()].flat());
  const times = [0, run.end, ...[...run.notes, ...run.failures].map((it) => it.time)];
  for (const life of run.lives.filter(showsLife)) times.push(life.start, Math.min(life.end, run.end));
  for (const span of run.unseen.filter(showsLife)) times.push(span.start, Math.min(span.end, run.end));
  for (const event of run.events) if (rows.has(event.row)) times.push(event.time);
  for (const { link } of view.strips) {
    for (const arrow of link?.news ?? []) if (arrow.fate !== "arrived" || arrow.again) times.push(arrow.start);
  }
  view.moments = [...new Float64Array([...new Set(times)]).sort()].filter((time) => time >= 0);
}

function showFrom(from, length) {
  length = clamp(length, Math.min(SHORTEST_VIEW, run.end), run.end);
  view.from = clamp(from, 0, run.end - length);
  view.to = view.from + length;
}

function zoom(factor, about = clamp(view.cursor, view.from, view.to)) {
  const before = view.to - view.from;
  const length = clamp(before * factor, Math.min(SHORTEST_VIEW, run.end), run.end);
  showFrom(about - ((about - view.from) * length) / before, length);
}

function pan(share) {
  showFrom(view.from + share * (view.to - view.from), view.to - view.from);
}

function moveCursor(time) {
  const length = view.to - view.from;
  view.cursor = clamp(time, 0, run.end);
  if (time < view.from || time > view.to) showFrom(time - length / 2, length);
}
