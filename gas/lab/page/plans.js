// A plan of the map for each machine, at the cursor. All have one frame, so that they can be compared. y points down.

const PLAN = { height: 190, widest: 380, margin: 18, lately: 0.5, mostNames: 12, mostFigures: 1000 };
const trailsOn = (machine) => run.map.trails.get(machine) ?? [];
const pairs = (numbers) => numbers.flatMap((it, at) => (at % 2 ? [] : [[it, numbers[at + 1]]]));
let planFrame;

function shape(tag, className, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries({ class: className, ...attributes })) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

const titled = (words) => shape("title", "", {}, isolated(words));

function placeAt({ points }, time) {
  const next = countWhile(points, (point) => point[0] <= time);
  const [[since, x, y], [until, toX, toY]] = [points[Math.max(0, next - 1)], points[Math.min(next, points.length - 1)]];
  const share = until > since ? (time - since) / (until - since) : 0;
  return [x + (toX - x) * share, y + (toY - y) * share];
}

function wayBetween(trail, from, to) {
  const turns = trail.points.slice(countWhile(trail.points, (it) => it[0] <= from), countWhile(trail.points, (it) => it[0] < to));
  return [placeAt(trail, from), ...turns.map((it) => it.slice(1)), placeAt(trail, to)];
}

function boxRound(places) {
  const [xs, ys] = [0, 1].map((axis) => places.reduce((range, it) => widened(range, it[axis]), [Infinity, -Infinity]));
  return places.length ? { xs, ys, size: Math.hypot(xs[1] - xs[0], ys[1] - ys[0]) } : boxRound([[0, 0]]);
}

/** It holds where the walkers go, or the chosen one, and where missiles land. It holds the walls too, if they are near. */
function frameOfPlans() {
  const walkers = [...run.map.trails.values()].flat().filter((it) => it.kind !== "missile");
  const chosen = walkers.some((it) => it.name === view.actor) ? walkers.filter((it) => it.name === view.actor) : walkers;
  const radius = chosen.reduce((most, it) => Math.max(most, it.radius), 0) || 0.5;
  const shots = run.events.filter((it) => it.row?.group === "missile" && it.values.length && (chosen === walkers || showsActor(it.actor)));
  const action = [...chosen.flatMap((it) => it.points.map((point) => point.slice(1))), ...shots.map((it) => it.values)];
  const ground = [...run.map.walls, ...run.map.zones.map((it) => it.outline)].flatMap(pairs);
  const [near, whole] = [boxRound(action), boxRound([...action, ...ground])];
  const { xs, ys } = !action.length || whole.size <= 2 * Math.max(near.size, 20 * radius) ? whole : near;
  const [across, down] = [xs, ys].map(([low, high]) => Math.max(high - low + 2 * radius, 12 * radius));
  const scale = Math.min((PLAN.widest - 2 * PLAN.margin) / across, (PLAN.height - 2 * PLAN.margin) / down);
  const width = Math.round(Math.max(PLAN.height, across * scale + 2 * PLAN.margin));
  const spot = ([x, y]) => [width / 2 + (x - (xs[0] + xs[1]) / 2) * scale, PLAN.height / 2 + (y - (ys[0] + ys[1]) / 2) * scale];
  const stroke = (places) => `M${places.map((it) => spot(it).map((part) => part.toFixed(1))).join("L")}`;
  return { actor: view.actor, width, scale, spot, stroke, figures: new Map() };
}

/** Walls, solids and zones are drawn once for a frame, since a map can have very many. */
function emptyPlan(machine) {
  const { width, spot, stroke } = planFrame;
  const zones = run.map.zones.flatMap(({ name, outline }) => {
    const { xs, ys } = boxRound(pairs(outline));
    const [x, y] = spot([(xs[0] + xs[1]) / 2, ys[1]]);
    const label = run.map.zones.length <= PLAN.mostNames ? [shape("text", "zone", { x, y: y - 4 }, isolated(name))] : [];
    return [shape("path", "zone", { d: `${stroke(pairs(outline))}Z` }, titled(name)), ...label];
  });
  const walls = shape("path", "walls", { d: run.map.walls.map((it) => stroke(pairs(it))).join("") });
  const plan = shape("svg", "", { width, height: PLAN.height, role: "img" }, shape("g", "", {}), walls, shape("g", "moving", {}));
  for (const it of run.map.solids) plan.firstChild.append(shape("path", "solid", { d: `${stroke(pairs(it))}Z` }));
  for (const zone of zones) plan.firstChild.append(zone);
  const figure = element("figure", "", element("figcaption", "", machineTitle(machine)), plan);
  figure.style.width = `${width}px`;
  return figure;
}

function circleAt(place, radius, className, words) {
  const [cx, cy] = planFrame.spot(place);
  const title = titled(`${words} at [${place.map((it) => Number(it.toFixed(3))).join(", ")}]`);
  return shape("circle", className, { cx, cy, r: Math.max(2.5, radius * planFrame.scale) }, title);
}

/** A correction is the jump within one tick of the walker's trail. */
function markOf(event, trails) {
  if (event.kind === "move.correct") {
    const trail = covering(trails.filter((it) => it.name === event.actor && it.kind === "own"), event.time)[0];
    if (!trail) return [];
    const before = placeAt(trail, event.time - run.map.tick);
    const jump = shape("path", "corrected", { d: planFrame.stroke([before, placeAt(trail, event.time)]) });
    return [circleAt(before, trail.radius, "corrected", `${eventWords(event)}, from where ${event.actor} was`), jump];
  }
  if (!["missile.hit", "missile.miss"].includes(event.kind) || !event.values.length) return [];
  const strokes = event.kind === "missile.hit" ? "m-6,0h12m-6,-6v12m-4,-10l8,8m0,-8l-8,8" : "m-4,-4l8,8m0,-8l-8,8";
  const d = `M${planFrame.spot(event.values)}${strokes}`;
  return [shape("path", `mark ${event.kind === "missile.hit" ? "confirmed" : "lost"}`, { d }, titled(eventWords(event)))];
}

function movingOn(machine) {
  const [now, since] = [view.cursor, view.cursor - PLAN.lately];
  const recent = overlapping(trailsOn(machine), since, now).filter((it) => it.kind !== "missile" || !view.hidden.has("missile"));
  const trails = recent.slice(0, PLAN.mostFigures);
  const present = covering(trails, now);
  const walkers = present.filter((it) => it.kind !== "missile");
  const known = new Set(walkers.map((it) => it.name));
  const originals = machine === "server" ? [] : covering(overlapping(trailsOn("server"), now, now), now);
  const ghosts = originals.filter((it) => it.kind !== "missile" && known.has(it.name)).slice(0, PLAN.mostFigures);
  const names = walkers.filter((it) => walkers.length <= PLAN.mostNames || it.kind === "own" || it.name === view.actor);
  const events = between(run.events, since, now).filter((it) => it.machine === machine && !view.hidden.has(it.row?.group));
  return [
    ...trails.map((it) => shape("path", `trail ${it.kind}`, { d: planFrame.stroke(wayBetween(it, it.kind === "missile" ? 0 : since, now)) })),
    ...ghosts.map((it) => circleAt(placeAt(it, now), it.radius, "ghost", `on the server, ${it.name}`)),
    ...present.map((it) => circleAt(placeAt(it, now), it.radius, it.kind, it.name)),
    ...names.map((it) => {
      const [x, y] = planFrame.spot(placeAt(it, now));
      return shape("text", "", { x, y: y - Math.max(2.5, it.radius * planFrame.scale) - 4 }, isolated(it.name));
    }),
    ...events.slice(-PLAN.mostFigures).flatMap((it) => markOf(it, trails)),
  ];
}

function showPlans() {
  if (!run.map || view.hidden.has("map")) return byId("plans").replaceChildren();
  if (planFrame?.actor !== view.actor) planFrame = frameOfPlans();
  const isKept = view.cursor <= run.map.stoppedAt;
  const figures = run.machines.filter(showsMachine).slice(0, MOST.machines).map((machine) => {
    if (!planFrame.figures.has(machine)) planFrame.figures.set(machine, emptyPlan(machine));
    const figure = planFrame.figures.get(machine);
    figure.querySelector(".moving").replaceChildren(...(isKept ? movingOn(machine) : []));
    return figure;
  });
  const key = element(
    "small", "", "Walkers, ", element("b", "own", "predicted"), " for their owner, and ", element("b", "missile", "missiles"),
    ". A dotted ring is where the server has a walker. In the last half second: ", element("b", "confirmed", "✳ a hit"), ", ",
    element("b", "lost", "✕ a miss"), ", ", element("b", "rejected", "○ a corrected place"), ".",
  );
  const cut = element("small", "", `So much moved that the plans stop at ${seconds(run.map.stoppedAt)}.`);
  byId("plans").replaceChildren(...figures, isKept ? key : cut);
}
