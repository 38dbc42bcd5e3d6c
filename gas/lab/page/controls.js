// Keys, pointer and filters, and the first drawing.

const SNAP = 8;
let frame = 0;
let chosen;

function repaint() {
  frame ||= requestAnimationFrame(() => {
    frame = 0;
    paint();
  });
}

function goTo(time) {
  moveCursor(time);
  showMoment();
  showState();
  showPlans();
  repaint();
}

function step(direction) {
  const before = countWhile(view.moments, (time) => (direction > 0 ? time <= view.cursor : time < view.cursor));
  goTo(view.moments[direction > 0 ? before : before - 1] ?? view.cursor);
}

/** Zoom in on a problem until its events can be read, and bring its lane into view. */
function choose(event, { closer = true } = {}) {
  chosen = event;
  const story = run.mistakes.get(event.machine)?.find((span) => span.last === event);
  const length = Math.max(1, 4 * (event.time - (story?.start ?? event.time)));
  if (closer) showFrom(event.time - 0.65 * length, length);
  const lane = view.lanes.get(event.machine);
  const strip = view.strips.find((it) => it.row === event.row);
  if (lane && strip) {
    const room = view.height - topHeight();
    const bottom = strip.top + strip.height + SIZE.link + SIZE.lane + SIZE.key;
    if (strip.top < chart.scrollTop || bottom > chart.scrollTop + room) {
      chart.scrollTop = Math.max(lane.top - SIZE.lane, bottom - room);
    }
  }
  goTo(event.time);
}

function stepProblem(direction) {
  const problems = run.problems.filter(showsProblem);
  const here = chosen?.time === view.cursor ? problems.indexOf(chosen) : -1;
  const before = countWhile(problems, (event) => event.time < view.cursor);
  const place = here >= 0 ? here + direction : direction > 0 ? before : before - 1;
  if (problems.length) choose(problems.at(place % problems.length));
}

function applyFilters() {
  const boxes = [...byId("filters").querySelectorAll("[type=checkbox]")];
  view.hidden = new Set(boxes.filter((it) => !it.checked).map((it) => it.name));
  view.machine = byId("machine").value;
  view.actor = byId("actor").value;
  view.search = byId("search").value.trim().toLowerCase();
  layOut();
  fitExtent();
  showMoment();
  showState();
  showPlans();
  repaint();
}

function setTheme(dark) {
  document.documentElement.dataset.theme = dark ? "dark" : "light";
  readColours();
  repaint();
}

const KEYS = new Map(Object.entries({
  ArrowLeft: (event) => (event.shiftKey ? pan(-0.2) : step(-1)),
  ArrowRight: (event) => (event.shiftKey ? pan(0.2) : step(1)),
  Home: () => goTo(0),
  End: () => goTo(run.end),
  n: () => stepProblem(1),
  p: () => stepProblem(-1),
  "+": () => zoom(0.5),
  "=": () => zoom(0.5),
  "-": () => zoom(2),
  0: () => showFrom(0, run.end),
  t: () => setTheme(document.documentElement.dataset.theme !== "dark"),
  "/": () => byId("search").focus(),
}));

function listenToKeys() {
  document.addEventListener("keydown", (event) => {
    const typing = event.target.matches("select, #search");
    if (event.key === "Escape" && event.target.matches("#search")) {
      event.preventDefault();
      event.target.value = "";
      applyFilters();
    }
    if (event.key === "Escape" || (typing && event.key === "Enter")) chart.focus();
    if (typing || event.ctrlKey || event.metaKey || event.altKey || !KEYS.has(event.key)) return;
    event.preventDefault();
    KEYS.get(event.key)(event);
    byId("tip").hidden = true;
    repaint();
  });
  for (const [id, key] of [["zoom-in", "+"], ["zoom-out", "-"], ["fit", "0"], ["theme", "t"]]) {
    byId(id).addEventListener("click", () => {
      KEYS.get(key)();
      repaint();
    });
  }
}

function showTip({ offsetX: x, offsetY: y, clientX, clientY }) {
  const tip = byId("tip");
  const target = targets.findLast(([left, top, width, height]) => x >= left && x <= left + width && y >= top && y <= top + height);
  tip.hidden = !target;
  if (!target) return;
  tip.textContent = isolated(target[4]());
  tip.style.left = "0";
  tip.style.left = `${Math.max(0, Math.min(clientX + 12, innerWidth - tip.offsetWidth - 8))}px`;
  tip.style.top = `${Math.min(clientY + 16, innerHeight - tip.offsetHeight - 4)}px`;
}

/** The moment within a few pixels, if there is one. */
function snapped(x) {
  const after = countWhile(view.moments, (time) => xOf(time) < x);
  const distance = (time) => Math.abs(xOf(time) - x);
  const [nearest] = view.moments.slice(Math.max(0, after - 1), after + 1).sort((a, b) => distance(a) - distance(b));
  return distance(nearest) <= SNAP ? nearest : timeAt(x);
}

function listenToPointer() {
  let drag;
  canvas.addEventListener("pointerdown", (event) => {
    if (event.button) return;
    drag = { x: event.offsetX, from: view.from, moved: false, scrubs: event.offsetY < SIZE.axis };
    canvas.setPointerCapture(event.pointerId);
    byId("tip").hidden = true;
  });
  canvas.addEventListener("pointermove", (event) => {
    if (!drag) return showTip(event);
    drag.moved ||= Math.abs(event.offsetX - drag.x) > 3;
    if (!drag.moved) return;
    if (drag.scrubs) return goTo(clamp(snapped(event.offsetX), view.from, view.to));
    showFrom(drag.from + timeAt(drag.x) - timeAt(event.offsetX), view.to - view.from);
    repaint();
  });
  canvas.addEventListener("pointerup", (event) => {
    if (drag && !drag.moved && event.offsetX > view.left) goTo(snapped(event.offsetX));
    drag = undefined;
  });
  canvas.addEventListener("pointercancel", () => (drag = undefined));
  canvas.addEventListener("pointerleave", () => (byId("tip").hidden = true));
  canvas.addEventListener("wheel", (event) => {
    const sideways = event.shiftKey ? event.deltaX || event.deltaY : event.deltaX;
    if (event.ctrlKey || event.metaKey) zoom(Math.exp(clamp(event.deltaY, -50, 50) / 100), timeAt(event.offsetX));
    else if (event.shiftKey || Math.abs(sideways) > Math.abs(event.deltaY)) pan(sideways / plotWidth());
    else return;
    event.preventDefault();
    repaint();
  }, { passive: false });
}

function start() {
  const dark = matchMedia("(prefers-color-scheme: dark)");
  setTheme(dark.matches);
  dark.addEventListener("change", () => setTheme(dark.matches));
  for (const name of run.machines) byId("machine").add(new Option(isolated(machineTitle(name)), name));
  for (const name of run.actors) byId("actor").add(new Option(name, name));
  for (const group of ["montage", "move", "missile"].filter((it) => !run.rows.some((row) => row.group === it))) {
    document.querySelector(`[name=${group}]`).parentElement.remove();
  }
  if (!run.map) document.querySelector("[name=map]").parentElement.remove();
  if (!run.unseen.length) byId("unseen").remove();
  const idle = document.querySelector("[name=idle]");
  idle.disabled = !run.keepsIdle || !run.links.size;
  if (!run.keepsIdle) idle.parentElement.title = "This run has too many ticks and poses for a page to hold.";
  byId("filters").addEventListener("input", applyFilters);
  chart.addEventListener("scroll", repaint);
  listenToKeys();
  listenToPointer();
  showTally();
  showProblems(choose);
  applyFilters();
  fitCanvas();
  new ResizeObserver(() => {
    fitCanvas();
    paint();
  }).observe(chart);
  const first = worstFirst[0];
  if (first) choose(first, { closer: plotWidth() / run.end < 120 });
  else goTo(run.events.find((event) => event.time > 0)?.time ?? 0);
}

start();
