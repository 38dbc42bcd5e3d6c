// The run, unpacked from what content.py wrote. Nothing here changes afterwards.

const byId = (id) => document.getElementById(id);
const seconds = (time) => `${time.toFixed(3)} s`;
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
const shown = (value) => (typeof value === "number" ? String(Number(value.toPrecision(10))) : value);
const lastWord = (name) => name.slice(name.lastIndexOf(".") + 1);
const machineTitle = (name) => (name === "server" || name === "world" ? name : `${name}'s client`);

/** How many items at the start of a list pass a test that, once failed, stays failed. */
function countWhile(items, passes) {
  let low = 0;
  let high = items.length;
  while (low < high) {
    const middle = (low + high) >> 1;
    if (passes(items[middle])) low = middle + 1;
    else high = middle;
  }
  return low;
}

function grouped(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return groups;
}

/** Give each item the latest end so far, so that those which overlap a time can be found by binary search. */
function withReach(items) {
  let reach = -Infinity;
  for (const item of items) item.reach = reach = Math.max(reach, item.end);
  return items;
}

function overlapping(items, from, to) {
  const first = countWhile(items, (it) => it.reach < from);
  return items.slice(first, countWhile(items, (it) => it.start <= to)).filter((it) => it.end >= from);
}

function between(events, from, to) {
  return events.slice(countWhile(events, (it) => it.time < from), countWhile(events, (it) => it.time <= to));
}

const MAX_LEVELS = 4;

/** Spans that overlap go on different levels of their row, while there are levels left. */
function stack(spans) {
  const ends = [];
  for (const span of spans) {
    const free = ends.findIndex((end) => end <= span.start);
    span.level = free >= 0 ? free : Math.min(ends.length, MAX_LEVELS - 1);
    ends[span.level] = Math.max(span.end, ends[span.level] ?? 0);
  }
  return Math.max(1, ends.length);
}

/** Each machine's copy of each actor. A step is an event, or has the like `time` and `values`. */
function unpackLives({ lives, texts }, events) {
  const unpackStep = (step) => (Array.isArray(step) ? { time: step[0], values: [step[1], step[1]] } : events[step]);
  return lives.map(([machine, actor, id, start, end, values]) => ({
    machine: texts[machine], actor: texts[actor], id, start, end: end ?? Infinity,
    values: new Map(values.map(([name, steps]) => [texts[name], steps.map(unpackStep)])),
  }));
}

/** No event gives the value with which an actor starts, and without it a row would go on from the last actor's. */
function addStarts(row, lives) {
  const first = row.marks[0];
  const starts = [];
  for (const steps of lives.map((life) => life.values.get(row.name) ?? [])) {
    steps.forEach((step, place) => {
      const value = step.values[1];
      if (step.kind || value === undefined || steps[place - 1]?.values[1] !== undefined) return;
      const start = { ...step, role: "plain", words: `${lastWord(row.name)} starts at ${shown(value)}`, more: "" };
      // It goes before its own actor's changes, and after any others of that moment.
      const next = steps[place + 1];
      let at = countWhile(row.marks, (it) => it.time <= step.time);
      if (next?.kind && next.time === step.time) at = row.marks.lastIndexOf(next, at);
      if (step.time > 0 || at > 0 || value !== first.values[0]) starts.push([at, start]);
    });
  }
  for (const [at, start] of starts.sort((a, b) => a[0] - b[0] || a[1].time - b[1].time).reverse()) row.marks.splice(at, 0, start);
}

/** The stretches of time that none of these cover, each with the one that ended before it, if any did. */
function gapsIn(stays) {
  const gaps = [];
  let before;
  for (const stay of [...stays, { start: Infinity }]) {
    const start = before?.end ?? 0;
    if (stay.start > start) gaps.push({ start, end: stay.start, before });
    if (!before || stay.end >= before.end) before = stay;
  }
  return withReach(gaps);
}

/** The parts of a span that none of some others cover. Those are in order of their starts. */
function without(span, others) {
  const parts = gapsIn(others).map((gap) => ({ ...span, start: Math.max(span.start, gap.start), end: Math.min(span.end, gap.end) }));
  return parts.filter((it) => it.start < it.end);
}

/** Those of a life's spans in which it lacks a value, such as one that has become a secret. */
function unknownIn(life, name) {
  const steps = life.values.get(name) ?? [];
  const known = steps.map((step, place) => ({ start: step.time, end: steps[place + 1]?.time ?? Infinity, value: step.values[1] }));
  return without({ start: life.start, end: life.end }, known.filter((it) => it.value !== undefined));
}

const byMachineAndActor = (items) => (
  new Map([...grouped(items, (it) => it.machine)].map(([machine, all]) => [machine, grouped(all, (it) => it.actor)]))
);

/** A dropped client keeps its state, and may come back. */
const isDrop = (gap) => gap.before?.reason === "dropped";

const covering = (spans, time) => spans.filter((it) => it.start <= time && time < it.end);

/** A verdict is traced on the server and again on the client. It counts once, on the client if it got there. */
function rejectionsIn(events) {
  const counts = new Set();
  // A player who joins again uses the same keys again.
  const [opened, unheard] = [new Map(), new Map()];
  for (const event of events) {
    if (event.kind === "key.open" && event.role === "predicted") {
      opened.set(event.key, event);
      unheard.delete(event.key);
    } else if (event.role === "rejected") {
      event.guess = opened.get(event.key);
      counts.add(event);
      if (event.machine === "server") unheard.set(event.key, event);
      else counts.delete(unheard.get(event.key));
    }
  }
  return counts;
}

/** A trail's points are each a time, x and y. */
function unpackMap({ map, texts, tick }) {
  const trails = map.trails.map(([machine, name, kind, radius, end, points]) => ({
    machine: texts[machine], name: texts[name], kind: texts[kind], radius, points, start: points[0][0], end: end ?? Infinity,
  }));
  return {
    tick,
    walls: map.walls,
    solids: map.solids,
    zones: map.zones.map(([name, outline]) => ({ name: texts[name], outline })),
    trails: new Map([...grouped(trails, (it) => it.machine)].map(([machine, all]) => [machine, withReach(all)])),
    stoppedAt: map.stoppedAt ?? Infinity,
  };
}

function unpack(content) {
  const text = content.texts;
  const events = content.events.map(([time, machine, kind, actor, name, key, role, words, more, , ...values]) => ({
    time, machine: text[machine], kind: text[kind], actor: text[actor], name: text[name], key: text[key],
    role: text[role], words: text[words], more: text[more], values, verdict: undefined, row: undefined, guess: undefined,
  }));
  events.forEach((event, number) => (event.verdict = events[content.events[number][9]]));

  const rows = content.rows.map(([machine, actor, group, name, spans, marks]) => {
    const row = { machine: text[machine], actor: text[actor], group: text[group], name: text[name] };
    row.marks = marks.map((number) => events[number]);
    row.spans = withReach(spans.map(([first, last, end]) => ({
      first: events[first], last: events[last], start: events[first].time, end: end ?? events[last]?.time ?? Infinity,
    })));
    row.levels = stack(row.spans);
    for (const number of [...marks, ...spans.flatMap((span) => span.slice(0, 2))]) if (number >= 0) events[number].row = row;
    return row;
  });
  const lives = unpackLives(content, events);
  const livesOn = byMachineAndActor(lives);
  const unseen = content.unseen.map(([machine, actor, id, start, end, wasSeen]) => ({
    machine: text[machine], actor: text[actor], id, start, end: end ?? Infinity, wasSeen,
  }));
  const unseenOn = byMachineAndActor(unseen);
  // An actor that has yet to come into view has no event on that client, and so no row.
  const viewRows = byMachineAndActor(rows.filter((row) => row.group === "view"));
  for (const [machine, actors] of unseenOn) {
    for (const actor of [...actors.keys()].filter((it) => !viewRows.get(machine)?.has(it))) {
      rows.push({ machine, actor, group: "view", name: "", marks: [], spans: [], levels: 1 });
    }
  }
  for (const row of rows.filter((it) => it.group === "attribute")) {
    addStarts(row, livesOn.get(row.machine)?.get(row.actor) ?? []);
    const values = row.marks.flatMap((event) => event.values);
    const [only, ...namesakes] = livesOn.get(row.machine)?.get(row.actor) ?? [];
    row.unknown = withReach(only && !namesakes.length ? unknownIn(only, row.name) : []);
    row.plotted = values.every((value) => typeof value === "number");
    if (row.plotted) row.range = values.reduce(widened, [Infinity, -Infinity]);
  }
  // One attribute has one scale on every machine, so that their plots can be compared.
  for (const alike of grouped(rows.filter((row) => row.plotted), (row) => `${row.actor}\n${row.name}`).values()) {
    const range = alike.flatMap((row) => row.range).reduce(widened, [Infinity, -Infinity]);
    for (const row of alike) row.range = range;
  }

  const links = new Map(content.links.map(([machine, arrows]) => {
    const all = arrows.map(([start, end, up, fate, again, tone, size, words]) => ({
      start, end, up, fate: text[fate], again, tone: text[tone], size, words: text[words],
    }));
    const idle = all.filter((it) => it.tone === "idle");
    return [text[machine], { idle: withReach(idle), news: withReach(all.filter((it) => it.tone !== "idle")) }];
  }));

  const rejections = rejectionsIn(events);
  const isProblem = (it) => it.role === "finding" || it.role === "corrected" || rejections.has(it);
  const failures = content.failures.map(([time, lines, place]) => ({
    time, role: "failure", words: lines.map((it) => text[it]).join("\n"), more: text[place],
  }));
  const keys = rows.filter((row) => row.group === "key").flatMap((row) => row.spans);
  const mistakes = keys.filter((span) => span.first.verdict?.role === "rejected").sort((a, b) => a.start - b.start);
  const connections = content.connections.map(([machine, start, end, reason]) => ({
    machine: text[machine], start: start ?? end ?? Infinity, end: end ?? Infinity, reason: text[reason],
  }));
  return {
    events, rows, links, lives, livesOn, unseen, unseenOn, failures,
    offline: new Map([...grouped(connections, (it) => it.machine)].map(([machine, all]) => [machine, gapsIn(all)])),
    end: content.end || 1,
    about: content.about,
    keepsIdle: content.keepsIdle,
    map: content.map && unpackMap(content),
    machines: content.machines.map((name) => text[name]),
    actors: [...new Set([...rows, ...lives.filter((it) => it.values.size)].map((it) => it.actor))].filter(Boolean),
    notes: content.notes.map(([time, words]) => ({ time, words: text[words] })),
    problems: [...failures, ...events.filter(isProblem)].sort((a, b) => a.time - b.time),
    mistakes: new Map([...grouped(mistakes, (it) => it.first.machine)].map(([machine, spans]) => [
      machine, withReach(spans.map((span) => ({ ...span }))),
    ])),
  };
}

function widened([low, high], value) {
  return [Math.min(low, value), Math.max(high, value)];
}

/** Until when an event was an unconfirmed prediction. */
const guessedUntil = (event) => (event.role !== "predicted" ? -Infinity : event.verdict?.time ?? Infinity);
const wasWrong = (event) => event.verdict?.role === "rejected";

function valueAt(row, time) {
  const count = countWhile(row.marks, (event) => event.time <= time);
  return count ? row.marks[count - 1].values[1] : row.marks[0].values[0];
}

const livesOf = (machine, actor) => run.livesOn.get(machine)?.get(actor) ?? [];
const unseenOf = (machine, actor) => run.unseenOn.get(machine)?.get(actor) ?? [];
const unseenDuring = (life) => unseenOf(life.machine, life.actor).filter((it) => it.id === life.id);
const unseenWords = (span) => (span.wasSeen ? "out of view" : "not yet in view");

const run = unpack(JSON.parse(byId("content").textContent));
