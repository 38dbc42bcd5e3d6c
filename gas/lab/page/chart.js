// Painting the whole chart. The canvas is only as large as its window, however long the run.

const chart = byId("chart");
const ROW_TITLES = { finding: "findings", move: "corrections", view: "view" };

function fitCanvas() {
  view.width = chart.clientWidth;
  view.height = chart.clientHeight;
  view.left = Math.round(clamp(view.width * 0.26, 104, 196));
  canvas.width = Math.round(view.width * devicePixelRatio);
  canvas.height = Math.round(view.height * devicePixelRatio);
  canvas.style.width = `${view.width}px`;
  canvas.style.height = `${view.height}px`;
  fitExtent();
}

function fitExtent() {
  byId("extent").style.height = `${Math.max(0, topHeight() + view.extent - view.height)}px`;
}

/** Round times, at least 70 pixels apart, each with its label. */
function ticks() {
  const rough = ((view.to - view.from) * 70) / plotWidth();
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power >= rough);
  const digits = clamp(-Math.floor(Math.log10(step)), 0, 9);
  const found = [];
  for (let count = Math.ceil(view.from / step); count * step <= view.to + 1e-9; count++) {
    found.push([Math.round(xOf(count * step)), `${(count * step).toFixed(digits)} s`]);
  }
  return found;
}

function paint() {
  const offset = topHeight() - Math.round(chart.scrollTop);
  const strips = view.strips.slice(
    countWhile(view.strips, (it) => it.top + it.height + offset < topHeight()),
    countWhile(view.strips, (it) => it.top + offset < view.height),
  );
  const lanes = [...view.lanes].filter(([, it]) => it.bottom + offset > 0 && it.top + offset < view.height + SIZE.lane);
  targets = [];
  pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
  pen.textBaseline = "middle";
  box(0, 0, view.width, view.height, colours.paper);
  for (const strip of strips) paintGround(strip, strip.top + offset);
  for (const [x] of ticks()) box(x, 0, 1, view.extent + offset, colours.rule);
  for (const strip of strips) paintLabel(strip, strip.top + offset);

  pen.save();
  pen.beginPath();
  pen.rect(view.left, 0, view.width, view.height);
  pen.clip();
  for (const [machine, lane] of lanes) paintMistakes(machine, lane.top + offset, lane.bottom - lane.top);
  box(Math.round(xOf(view.cursor)), 0, 1, view.height, colours.cursor);
  for (const strip of strips) {
    const place = [strip.top + offset, strip.height];
    if (strip.type === "link") {
      paintLink(strip, ...place);
    } else if (strip.row?.plotted) {
      paintPlot(strip.row, ...place);
      paintGaps(strip, ...place);
      paintUnseen(strip, ...place);
    } else if (strip.row) {
      paintGaps(strip, ...place);
      paintSpans(strip.row, ...place);
      paintUnseen(strip, ...place);
      if (strip.row.group !== "view") paintMarks(strip.row, ...place);
    }
  }
  for (const failure of failuresInView()) box(Math.round(xOf(failure.time)) - 1, 0, 3, view.height, `${colours.failure}90`);
  for (const [machine, lane] of lanes) paintOffline(machine, lane.top + offset - SIZE.lane);
  for (const [machine, lane] of lanes) paintBanners(machine, lane.top + offset - SIZE.lane);
  pen.restore();

  const [covered] = lanes.find(([, it]) => it.top - SIZE.lane + offset < topHeight() && it.bottom + offset > topHeight()) ?? [];
  paintAxis(covered);
  if (run.failures.length) paintFailures(notesBottom());
  if (!view.strips.some((strip) => strip.row)) {
    const words = run.events.length ? "Nothing passes the filters." : "Nothing happened in this run.";
    write(words, view.width / 2, view.extent + offset + 30, colours.faint, { align: "center" });
  }
}

function paintGround(strip, top) {
  if (strip.type === "lane") box(0, top, view.width, strip.height, colours.head);
  if (strip.type === "link") box(0, top, view.width, strip.height, colours.band);
  if (strip.type === "actor") box(0, top, view.width, 1, colours.rule);
  if (strip.type === "row") box(view.left, top + strip.height - 1, view.width, 1, colours.band);
}

function paintLabel(strip, top) {
  const y = top + strip.height / 2;
  const room = view.left - 14;
  if (strip.type === "lane") {
    const font = "600 13px system-ui, sans-serif";
    const width = write(machineTitle(strip.machine), 10, y, colours.ink, { room: view.width / 2, font });
    if (strip.actor) write(`about ${strip.actor}`, 18 + width, y, colours.faint, { room: view.width / 3 });
  } else if (strip.type === "actor") {
    write(strip.actor, 10, y, colours.ink, { room, font: BOLD });
  } else if (strip.type === "link") {
    const [upper, lower] = strip.above ? [strip.machine, "server"] : ["server", strip.machine];
    [upper, "⇅ messages", lower].forEach((words, place) => {
      write(words, view.left - 6, y + (place - 1) * 16, colours.faint, { room, align: "right" });
    });
  } else {
    const { group, name } = strip.row;
    const indent = view.left > 150 && name ? 54 : 0;
    let words = group === "attribute" ? lastWord(name) : name || (ROW_TITLES[group] ?? (view.left > 150 ? "prediction keys" : "keys"));
    // The end of a tag tells more than its start.
    while (words.includes(".", 1) && widthOf(words) > room - indent) words = `…${words.slice(words.indexOf(".") + 1)}`;
    if (indent) write(group === "attribute" ? "value" : group, 10, y, colours.faint);
    write(words, 10 + indent, y, colours.ink, { room: room - indent, font: name ? FONT : BOLD });
    if (name) targets.push([0, top, view.left, strip.height, () => `${group} ${name}`]);
  }
}

/** Grey out a row for as long as its machine did not have the actor. */
function paintGaps({ gaps, first }, top, height) {
  for (const gap of thinned(overlapping(gaps, ...timesInView()), (it) => Math.min(it.end, run.end), 2)) {
    const [x, end] = [gap.start || gap.before ? inView(gap.start) : view.left, inView(gap.end)];
    box(x, top, end - x, height, colours.band);
    if (covering([gap], view.cursor).length) box(Math.round(xOf(view.cursor)), top, 1, height, colours.cursor);
    const left = Math.max(x, view.left) + 14;
    if (first) write(gap.before ? "gone" : "not here yet", left, top + SIZE.level / 2, colours.faint, { room: end - left - 4 });
  }
}

/** Hatch a row for as long as its client was not told, so that no value or tag seems to go on. */
function paintUnseen({ row, unseen }, top, height) {
  for (const [spans, wordsOf] of [[row.unknown ?? [], () => "not told"], [unseen, unseenWords]]) {
    for (const span of thinned(overlapping(spans, ...timesInView()), (it) => Math.min(it.end, run.end), 2)) {
      const [x, end] = [span.start ? inView(span.start) : view.left, inView(span.end)];
      box(x, top, end - x, height, colours.unseen);
      if (covering([span], view.cursor).length) box(Math.round(xOf(view.cursor)), top, 1, height, colours.cursor);
      if (row.group === "view") box(x, top + 1, end - x, height - 2, colours.faint);
      if (row.group === "view" || spans !== unseen) {
        const [left, colour] = [Math.max(x, view.left) + 6, colours[spans === unseen ? "paper" : "faint"]];
        write(wordsOf(span), left, top + height / 2, colour, { room: end - left - 4, font: BOLD });
      }
      const until = span.end < Infinity ? ` to ${seconds(span.end)}` : " on";
      targets.push([x, top, end - x, height, () => `${row.actor}: ${wordsOf(span)} from ${seconds(span.start)}${until}`]);
    }
  }
}

function paintOffline(machine, top) {
  for (const gap of overlapping(run.offline.get(machine) ?? [], ...timesInView())) {
    const [x, end] = [Math.max(view.left, inView(gap.start)), inView(gap.end)];
    box(x, top + 2, end - x, SIZE.lane - 4, isDrop(gap) ? colours.lost : colours.faint);
    write(isDrop(gap) ? "dropped" : "not connected", x + 6, top + SIZE.lane / 2, colours.paper, { room: end - x - 10, font: BOLD });
    targets.push([x, top, end - x, SIZE.lane, () => offlineWords(gap)]);
  }
}

const failuresInView = () => thinned(between(run.failures, ...timesInView()), (it) => it.time, 4);

/** Each failure's first line goes before it, or after the last one if there is more room there. */
function paintFailures(top) {
  const y = top + SIZE.failures / 2;
  const failures = failuresInView();
  write("failures", 10, y, colours.rejected, { font: BOLD });
  let taken = view.left;
  for (const failure of failures) {
    const x = Math.round(xOf(failure.time));
    const words = `${ROLE_SIGNS.failure} ${failure.words.split("\n")[0]}`;
    const after = failure === failures.at(-1) && view.width - x > x - taken;
    const width = clamp(after ? view.width - x : x - taken, 3, widthOf(words, BOLD) + 14);
    const left = after ? x - 1 : x + 2 - width;
    box(left, top + 1, width, SIZE.failures - 1, colours.failure);
    write(words, left + 7, y, colours["on-failure"], { room: width - 12, font: BOLD });
    targets.push([left, top, width, SIZE.failures, () => `${failure.words}\n${failure.more}`]);
    taken = x + 4;
  }
}

/** Tint the whole lane for as long as its client showed a wrong prediction. */
function paintMistakes(machine, top, height) {
  let painted = -Infinity;
  for (const span of overlapping(run.mistakes.get(machine) ?? [], ...timesInView())) {
    if (!showsActor(span.first.actor)) continue;
    const x = Math.max(painted, Math.floor(inView(span.start)));
    const end = Math.ceil(inView(span.end));
    if (end <= x) continue;
    box(x, top, end - x, height, colours["rejected-wash"]);
    painted = end;
  }
}

/** Each problem is named in its lane's heading, or only marked there if the words have no room. */
function paintBanners(machine, top) {
  const problems = between(run.problems, ...timesInView()).filter((it) => it.machine === machine && showsActor(it.actor));
  let taken = view.left + 2;
  for (const event of thinned(problems, (it) => it.time, 3)) {
    const x = xOf(event.time);
    const { title, cause } = problemWords(event);
    const short = `${ROLE_SIGNS[event.role]} ${title}`;
    const choices = problems.length > 12 ? [] : [event.role === "finding" || !cause ? short : `${short} (${cause})`, short];
    const fits = (words) => widthOf(words, BOLD) + 14 <= Math.min(x + 60, view.width - 2) - taken;
    const words = choices.find(fits) ?? "";
    const width = words ? widthOf(words, BOLD) + 14 : 3;
    const left = words ? Math.max(taken, x - width) : x - 1;
    box(left, top + 2, width, SIZE.lane - 4, colourOf(event.role));
    if (words) write(words, left + 7, top + SIZE.lane / 2, colours.paper, { font: BOLD });
    targets.push([left - 2, top, width + 4, SIZE.lane, () => eventTip(event)]);
    taken = left + width + 3;
  }
}

function paintAxis(coveredMachine) {
  const y = SIZE.axis / 2;
  const x = xOf(view.cursor);
  targets = targets.filter(([, top, , height]) => top + height > topHeight());
  box(0, 0, view.width, topHeight(), colours.paper);
  box(0, topHeight() - 1, view.width, 1, colours.rule);
  if (coveredMachine) write(machineTitle(coveredMachine), 10, y, colours.ink, { room: view.left - 24, font: BOLD });
  for (const [at, words] of ticks()) {
    if (Math.abs(at - x) > 48) write(words, Math.min(at, view.width - 18), y, colours.faint, { align: "center" });
  }
  if (run.notes.length) write("notes", 10, SIZE.axis + 9, colours.faint);
  const notes = thinned(between(run.notes, view.from, view.to), (note) => note.time, 4);
  notes.forEach((note, place) => {
    const left = xOf(note.time);
    const room = (notes[place + 1] ? xOf(notes[place + 1].time) : view.width) - left;
    box(left - 1, SIZE.axis + 2, 2, SIZE.notes - 6, colours.line);
    if (room > 70) write(prose(note.words), left + 5, SIZE.axis + 9, colours.faint, { room: room - 10 });
    targets.push([left - 2, SIZE.axis, room, SIZE.notes, () => prose(note.words)]);
  });
  if (view.cursor >= view.from && view.cursor <= view.to) {
    const width = widthOf(seconds(view.cursor), BOLD) + 10;
    const left = Math.min(x - width / 2, view.width - width);
    box(left, 3, width, SIZE.axis - 6, colours.cursor);
    write(seconds(view.cursor), left + 5, y, colours.paper, { font: BOLD });
  }
}
