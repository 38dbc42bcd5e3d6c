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

function unpack(content) {
  const text = content.texts;
  const events = content.events.map(([time, machine, kind, actor, name, key, role, words, more, , ...values]) => ({
    time, machine: text[machine], kind: text[kind], actor: text[actor], name: text[name], key: text[key],
    role: text[role], words: text[words], more: text[more], values, verdict: undefined, row: undefined,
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
    const values = row.group === "attribute" ? row.marks.flatMap((event) => event.values) : [];
    row.plotted = values.length > 0 && values.every((value) => typeof value === "number");
    if (row.plotted) row.range = values.reduce(widened, [Infinity, -Infinity]);
    return row;
  });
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

  // A verdict is traced on the server and again on the client. It counts once, on the client.
  const heard = new Set(events.filter((it) => it.machine !== "server" && it.role === "rejected").map((it) => it.key));
  const isRejection = (it) => it.role === "rejected" && (it.machine !== "server" || !heard.has(it.key));
  const keys = rows.filter((row) => row.group === "key").flatMap((row) => row.spans);
  const mistakes = keys.filter((span) => span.first.verdict?.role === "rejected").sort((a, b) => a.start - b.start);
  const steady = content.steady.map(([machine, actor, name, [value]]) => ({
    machine: text[machine], actor: text[actor], name: text[name], value,
  }));
  return {
    events, rows, links, steady,
    end: content.end || 1,
    about: content.about,
    keepsIdle: content.keepsIdle,
    machines: content.machines.map((name) => text[name]),
    actors: [...new Set([...rows, ...steady].map((it) => it.actor))].filter(Boolean),
    notes: content.notes.map(([time, words]) => ({ time, words: text[words] })),
    problems: events.filter((it) => it.role === "finding" || it.role === "corrected" || isRejection(it)),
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

const run = unpack(JSON.parse(byId("content").textContent));
