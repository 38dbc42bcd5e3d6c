// Painting one strip. Each painter takes only what is in view, and skips what a pixel already shows.

const canvas = document.querySelector("canvas");
const pen = canvas.getContext("2d");
const FONT = "11px system-ui, sans-serif";
const BOLD = `600 ${FONT}`;
const ROLE_SIGNS = { confirmed: "✓", rejected: "✕", refused: "!", undone: "↩", corrected: "≠", finding: "▲", failure: "✖" };
const ROLE_COLOURS = { plain: "line", undone: "rejected", refused: "rejected", corrected: "rejected", idle: "faint" };

const colours = {};
/** What was painted last, with a function that gives the words for each, for the pointer to find. */
let targets = [];

const colourOf = (role) => colours[ROLE_COLOURS[role] ?? role];
const eventColour = (event) => colourOf(wasWrong(event) ? "rejected" : event.role);
const inView = (time) => clamp(xOf(time), view.left - 4, view.width + 4);
const timesInView = () => [timeAt(view.left), timeAt(view.width)];

function readColours() {
  const style = getComputedStyle(document.documentElement);
  const names = "paper band head rule ink faint bar line cursor predicted predicted-fill confirmed rejected";
  for (const name of `${names} rejected-fill rejected-wash finding lost failure on-failure`.split(" ")) {
    colours[name] = style.getPropertyValue(`--${name}`).trim();
  }
  colours.hatch = hatching(colours["rejected-fill"], colours.rejected, (step) => 5 - step);
  colours.unseen = hatching(colours.band, colours.faint, (step) => step);
}

function hatching(ground, stroke, heightAt) {
  const tile = Object.assign(document.createElement("canvas"), { width: 6, height: 6 }).getContext("2d");
  tile.fillStyle = ground;
  tile.fillRect(0, 0, 6, 6);
  tile.fillStyle = stroke;
  tile.globalAlpha = 0.45;
  for (let step = 0; step < 6; step++) tile.fillRect(step, heightAt(step), 1, 1);
  return pen.createPattern(tile.canvas, "repeat");
}

function box(x, y, width, height, fill) {
  pen.fillStyle = fill;
  pen.fillRect(x, y, width, height);
}

function line(points, colour, width = 1, dashes = []) {
  pen.beginPath();
  for (let at = 0; at < points.length; at += 2) pen.lineTo(points[at], points[at + 1]);
  pen.strokeStyle = colour;
  pen.lineWidth = width;
  pen.setLineDash(dashes);
  pen.stroke();
}

function widthOf(words, font = FONT) {
  pen.font = font;
  return pen.measureText(isolated(words)).width;
}

/** Write as much as fits in `room`, and give the width that it took. */
function write(words, x, y, colour, { room = Infinity, font = FONT, align = "left" } = {}) {
  if (room < 8) return 0;
  let width = widthOf(words, font);
  for (let length = words.length; width > room; width = widthOf(words, font)) {
    length = Math.min(length - 1, Math.floor((length * room) / width));
    if (length < 3) return 0;
    words = `${words.slice(0, length).replace(/[\ud800-\udbff]$/, "")}…`;
  }
  pen.fillStyle = colour;
  pen.textAlign = align;
  pen.fillText(isolated(words), x, y + 0.5);
  return width;
}

function eventWords(event) {
  const role = event.role === "undone" ? "UNDO: " : event.role === "finding" ? `${event.name}: ` : "";
  return role + event.words.replace(" -> ", " → ");
}

const distanceWords = (correction) => correction.words.slice("CORRECTED by ".length);

const missileWords = (event) => (event.kind === "missile.launch" ? "launch" : event.words.slice(event.name.length + 1));

function eventTip(event) {
  const guess = event.role === "predicted" ? ` (predicted${event.key && `; ${event.verdict?.role ?? "no verdict yet"}`})` : "";
  return `${seconds(event.time)}  ${eventWords(event)}${guess}${event.more && `\n${event.more}`}`;
}

function sign(event, x, y) {
  pen.beginPath();
  pen.arc(x, y, event.role === "confirmed" ? 6.5 : 8, 0, 2 * Math.PI);
  pen.fillStyle = colourOf(event.role);
  pen.fill();
  write(ROLE_SIGNS[event.role], x, y, colours.paper, { font: BOLD, align: "center" });
}

/** Those that lie at least `gap` pixels after the last one kept. */
function thinned(items, timeOf, gap) {
  let last = -Infinity;
  return items.filter((item) => {
    const x = xOf(timeOf(item));
    if (x - last < gap) return false;
    last = x;
    return true;
  });
}

const isBad = (event) => wasWrong(event) || ["rejected", "refused", "undone", "corrected", "finding"].includes(event.role);

function paintSpans(row, top, height) {
  const spans = overlapping(row.spans, ...timesInView());
  const step = height / row.levels;
  const bad = (span) => wasWrong(span.first) || span.last?.role === "rejected";
  // What went wrong is painted last, so that right predictions cannot hide it.
  for (const group of [spans.filter((span) => !bad(span)), spans.filter(bad)]) {
    const painted = [];
    for (const span of group) {
      const x = inView(span.start);
      const end = Math.max(x + 2, inView(Math.min(span.end, run.end)));
      if (end < painted[span.level] + 2) continue;
      painted[span.level] = end;
      paintSpan(span, row, x, end, top + span.level * step + 2, step - 4);
    }
  }
  const ends = spans.filter((span) => span.last && span.last.role in ROLE_SIGNS);
  const crowded = ends.length > plotWidth() / 14;
  for (const group of [crowded ? [] : ends.filter((it) => !isBad(it.last)), ends.filter((it) => isBad(it.last))]) {
    for (const span of thinned(group.sort((a, b) => a.end - b.end), (it) => it.end, 14)) {
      const [x, y] = [xOf(span.end), top + (span.level + 0.5) * step];
      if (span.last.role === "undone") write("↩", x + 3, y, colours.rejected, { font: BOLD });
      else sign(span.last, x, y);
      targets.push([x - 8, y - 8, 16, 16, () => eventTip(span.last)]);
    }
  }
}

function paintSpan(span, row, x, end, y, height) {
  const guessed = span.first.role === "predicted" ? Math.min(end, inView(guessedUntil(span.first))) : x;
  const wrong = wasWrong(span.first);
  if (end - x < 5) {
    box(x, y, end - x, height, wrong ? colours.rejected : colours[guessed > x ? "predicted-fill" : "bar"]);
  } else {
    box(x, y, end - x, height, colours.bar);
    if (guessed > x) {
      box(x, y, guessed - x, height, wrong ? colours.hatch : colours["predicted-fill"]);
      const [left, right, upper, lower] = [x + 0.5, guessed - 0.5, y + 0.5, y + height - 0.5];
      const outline = [left, upper, right, upper, right, lower, left, lower, left, upper];
      line(outline, eventColour(span.first), 1, wrong ? [] : [3, 2]);
    } else {
      box(x, y, 1, height, colours.line);
    }
  }
  if (row.group === "key") {
    const start = Math.max(x, view.left) + 4;
    const room = end - start - 8;
    const full = `${span.first.key} ${span.first.name}`;
    if (room > 20) write(widthOf(full) <= room ? full : span.first.key, start, y + height / 2, colours.ink, { room });
  }
  targets.push([x, y, end - x, height, () => [span.first, span.last].filter(Boolean).map(eventTip).join("\n")]);
}

function paintMarks(row, top, height) {
  const marks = between(row.marks, ...timesInView());
  const y = top + height / row.levels / 2;
  for (const group of [marks.filter((it) => !isBad(it)), marks.filter(isBad)]) {
    const kept = thinned(group, (event) => event.time, 6);
    kept.forEach((event, place) => {
      const x = xOf(event.time);
      const room = (kept[place + 1] ? xOf(kept[place + 1].time) : view.width) - x - 20;
      if (event.role in ROLE_SIGNS && event.role !== "undone") {
        sign(event, x, y);
      } else {
        pen.beginPath();
        for (const [across, down] of [[0, -5], [5, 0], [0, 5], [-5, 0]]) pen.lineTo(x + across, y + down);
        pen.fillStyle = eventColour(event);
        pen.fill();
      }
      if (row.group === "finding") write(eventWords(event), x + 12, y, colours.finding, { room, font: BOLD });
      if (row.group === "move") write(distanceWords(event), x + 12, y, colours.rejected, { room });
      if (row.group === "missile") write(missileWords(event), x + 8, y, colours.ink, { room: room + 8 });
      if (row.group === "montage") write(event.name, x + 8, y, colours.ink, { room });
      if (row.group === "attribute") write(shown(event.values[1]), x + 8, y, colours.ink, { room });
      targets.push([x - 6, y - 7, 12, 14, () => eventTip(event)]);
    });
  }
}

function paintPlot(row, top, height) {
  const [low, high] = row.range;
  // Halved, since the distance between two finite numbers need not be finite.
  const yOf = (value) => top + height - 5 - ((value / 2 - low / 2) / (high / 2 - low / 2 || 1)) * (height - 11);
  const [from, to] = timesInView();
  const changes = between(row.marks, from, to);
  const points = [inView(0), yOf(valueAt(row, from))];
  for (let at = 0; at < changes.length; ) {
    // All the changes within one pixel are one upright stroke, from the least of them to the greatest.
    const x = Math.round(xOf(changes[at].time));
    let range = [Infinity, -Infinity];
    for (; at < changes.length && Math.round(xOf(changes[at].time)) === x; at++) {
      range = widened(range, yOf(changes[at].values[1]));
    }
    points.push(x, points.at(-1), x, range[0], x, range[1], x, yOf(changes[at - 1].values[1]));
  }
  if (points.length < plotWidth()) {
    pen.lineJoin = "bevel";
    line([...points, inView(run.end), points.at(-1)], colours.line, 1.5);
  } else {
    paintColumns([...points, inView(run.end), points.at(-1)]);
  }

  const after = (event) => row.marks[countWhile(row.marks, (it) => it.time <= event.time)]?.time ?? run.end;
  const before = row.marks[countWhile(row.marks, (it) => it.time < from) - 1];
  const guesses = [before, ...changes].filter((event) => event?.role === "predicted");
  for (const group of [guesses.filter((it) => !wasWrong(it)), guesses.filter(wasWrong)]) {
    for (const event of thinned(group, (it) => it.time, 4)) {
      const [x, end] = [inView(event.time), inView(Math.min(guessedUntil(event), after(event)))];
      const [was, now] = event.values.map(yOf);
      if (wasWrong(event)) box(x, was, end - x, now - was, colours.hatch);
      line([x, was, x, now, end, now, end, wasWrong(event) ? was : now], eventColour(event), 2);
    }
  }
  const label = (value, x, room, colour) => {
    const y = yOf(value);
    if (room > 14) write(shown(value), x + 4, y < top + height / 2 - 3 ? y + 8 : y - 7, colour, { room });
  };
  const first = xOf(changes[0]?.time ?? to);
  label(valueAt(row, from), Math.max(view.left, xOf(0) - 12), first - view.left - 6, colours.faint);
  changes.forEach((event, place) => {
    const x = xOf(event.time);
    const room = xOf(changes[place + 1]?.time ?? to) - x;
    label(event.values[1], x, room - 5, colours.ink);
    if (room >= 2) targets.push([x - 3, top, room, height, () => eventTip(event)]);
  });
}

/** The same line as boxes, which a canvas paints far more quickly than a long, jagged stroke. */
function paintColumns(points) {
  pen.fillStyle = colours.line;
  for (let at = 2; at < points.length; at += 2) {
    const [x, y, toX, toY] = points.slice(at - 2, at + 2);
    if (x !== toX || y !== toY) pen.fillRect(x, Math.min(y, toY), toX - x + 1, Math.abs(toY - y) + 1);
  }
}

function arrowWords(arrow) {
  const fate = arrow.fate === "arrived" ? "" : `${arrow.fate}: `;
  return `${fate}${arrow.again ? "again: " : ""}${arrow.words}`;
}

function paintLink({ link, above }, top, height) {
  const [from, to] = timesInView();
  const news = overlapping(link.news, from, to);
  const idle = view.hidden.has("idle") ? [] : overlapping(link.idle, from, to);
  const gap = news.length > plotWidth() / 6 ? 14 : 4;
  const rank = (it) => (it.tone === "rejected" ? 3 : it.fate !== "arrived" || it.again ? 2 : 1);
  const painted = [];
  for (const group of [idle, ...[1, 2, 3].map((wanted) => news.filter((it) => rank(it) === wanted))]) {
    for (const up of [true, false]) {
      const ends = up === above ? [top + 1, top + height - 1] : [top + height - 1, top + 1];
      for (const arrow of thinned(group.filter((it) => it.up === up), (it) => it.start, gap)) {
        painted.push(paintArrow(arrow, ...ends));
      }
    }
  }
  if (news.length > plotWidth() / 25) return;
  // Words go on the side of an arrow where they cover no others, and the most important are placed first.
  const taken = [];
  for (const { arrow, colour, along } of painted.reverse().filter((it) => it.arrow.tone !== "idle")) {
    const full = arrowWords(arrow);
    const font = arrow.tone === "rejected" ? BOLD : FONT;
    const places = [full, full.split(/,| \(/)[0], full.split(/[,:]? /)[0]].flatMap((words) => {
      const width = widthOf(words, font);
      return [0.24, 0.5, 0.76].map(along).flatMap(([x, y]) => {
        const sides = arrow.up ? [x - width - 9, x + 9] : [x + 9, x - width - 9];
        return sides.map((left) => [left, y, width, words]);
      });
    });
    const free = ([x, y, width]) =>
      x > view.left && x + width < view.width &&
      !taken.some(([left, right, at]) => x < right + 6 && x + width > left - 6 && Math.abs(y - at) < 12) &&
      !painted.some((it) => it.arrow.tone !== "idle" && it.xAt(y) > x - 4 && it.xAt(y) < x + width + 4);
    const place = places.find(free);
    if (!place) continue;
    const [x, y, width, words] = place;
    taken.push([x, x + width, y]);
    write(words, x, y, colour, { font });
  }
}

function paintArrow(arrow, fromY, toY) {
  const [fromX, toX] = [xOf(arrow.start), xOf(arrow.end)];
  const along = (share) => [fromX + (toX - fromX) * share, fromY + (toY - fromY) * share];
  const stopped = arrow.fate === "lost" || arrow.fate === "held";
  const [x, y] = along(stopped ? 0.6 : 1);
  const colour = stopped ? colours.lost : colourOf(arrow.tone);
  const dashes = stopped ? [3, 3] : arrow.again ? [8, 3] : [];
  pen.globalAlpha = arrow.tone === "idle" ? 0.35 : 1;
  line([fromX, fromY, x, y], colour, arrow.tone === "rejected" ? 2.5 : 1.3, dashes);
  if (stopped) {
    write(arrow.fate === "lost" ? "✕" : "‖", x, y, colour, { font: BOLD, align: "center" });
  } else {
    const angle = Math.atan2(toY - fromY, toX - fromX);
    const length = arrow.tone === "rejected" ? 11 : arrow.tone === "idle" ? 5 : 8;
    pen.beginPath();
    pen.moveTo(x, y);
    for (const turn of [-0.4, 0.4]) pen.lineTo(x - length * Math.cos(angle + turn), y - length * Math.sin(angle + turn));
    pen.fillStyle = colour;
    pen.fill();
  }
  pen.globalAlpha = 1;
  const times = `sent at ${seconds(arrow.start)}${stopped ? "" : `, read at ${seconds(arrow.end)}`}`;
  const tip = () => `${arrowWords(arrow)}\n${counted(arrow.size, "byte")}, ${times}`;
  for (const share of stopped ? [0.15, 0.5] : [0.15, 0.5, 0.85]) {
    const [middleX, middleY] = along(share);
    const reach = Math.max(5, (toX - fromX) / 6);
    targets.push([middleX - reach, middleY - 9, 2 * reach, 18, tip]);
  }
  return { arrow, colour, along, xAt: (at) => along((at - fromY) / (toY - fromY))[0] };
}
