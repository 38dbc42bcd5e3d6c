// The words beside the chart. Text goes in only as text nodes, so no name can be read as markup.

const MOST = { problems: 100, events: 60, machines: 8, actors: 8 };
const STATE_LABELS = { key: "open keys", ability: "abilities", montage: "montage", effect: "effects", tag: "tags", cue: "cues" };

const rowsByMachine = grouped(run.rows, (row) => row.machine);
const onServer = new Map(run.lives.filter((it) => it.machine === "server").map((life) => [`${life.id} ${life.actor}`, life]));
const rankOf = (problem) => (problem.role === "failure" ? 0 : problem.role === "finding" ? 1 : 2);
const worstFirst = [...run.problems].sort((a, b) => rankOf(a) - rankOf(b));
const rowsByActor = grouped(run.rows, (row) => row.actor);
const busiestFirst = [...run.actors].sort((a, b) => (rowsByActor.get(b)?.length ?? 0) - (rowsByActor.get(a)?.length ?? 0));
const missileNames = new Set(run.rows.filter((row) => row.group === "missile").map((row) => row.name));
const alphabetical = new Intl.Collator("en", { numeric: true }).compare;

function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children.filter(Boolean).flatMap((it) => (typeof it === "string" ? isolatedNodes(it) : it)));
  return made;
}

function leftOut(count, most, noun, advice) {
  return count > most ? element("small", "", `and ${counted(count - most, `more ${noun}`)}; ${advice}`) : "";
}

function problemWords(event) {
  if (event.role === "failure") {
    const [title, ...rest] = event.words.split("\n");
    return { title, cause: rest.join("\n") };
  }
  if (event.role === "finding") return { title: event.name, cause: event.words };
  if (event.role === "corrected") return { title: "position corrected", cause: `by ${distanceWords(event)}` };
  const cause = event.words.slice(`REJECTED ${event.key} (`.length, -1);
  return { title: `${event.name || event.key} rejected`, cause };
}

/** A rejection that is listed on the server has not reached its client. */
function durationWords({ guess, machine, time }) {
  const heard = machine !== "server";
  const length = (heard ? time : guess.verdict?.time ?? run.end) - guess.time;
  const words = length < 1 ? `${Math.round(length * 1000)} ms` : `${length.toFixed(2)} s`;
  return `${guess.machine} saw the wrong thing for ${words}${heard ? "" : ", and was never told"}`;
}

function offlineWords({ before }) {
  if (isDrop({ before })) return `dropped at ${seconds(before.end)}, and waiting to come back`;
  return before ? `not connected since ${seconds(before.end)} (${before.reason})` : "not connected yet";
}

function showTally() {
  const count = (role) => run.problems.filter((event) => event.role === role).length;
  const confirmed = run.events.filter((it) => it.role === "confirmed" && it.machine !== "server").length;
  const lost = [...run.links.values()].flatMap((link) => link.news).filter((it) => it.fate === "lost").length;
  const parts = [
    ["failure", count("failure"), `✖ FAILED: ${counted(count("failure"), "failure")}`],
    ["finding", count("finding"), `▲ ${counted(count("finding"), "finding")}`],
    ["rejected", count("rejected"), `✕ ${count("rejected").toLocaleString("en")} rejected`],
    ["corrected", count("corrected"), `≠ ${counted(count("corrected"), "correction")}`],
    ["confirmed", confirmed, `✓ ${confirmed.toLocaleString("en")} confirmed`],
    ["lost", lost, `${counted(lost, "message")} lost`],
  ];
  byId("tally").append(...parts.filter(([, total]) => total).map(([look, , words]) => element("span", look, words)));
  if (run.failures.length) {
    document.querySelector("header").className = "failed";
    document.title = `✖ ${document.title}`;
  }
  byId("about").textContent = [counted(run.events.length, "event"), run.about].filter(Boolean).join(" · ");
}

function showProblems(onChoice) {
  if (!run.problems.length) return;
  const items = worstFirst.slice(0, MOST.problems).map((event) => {
    const { title, cause } = problemWords(event);
    const where = [seconds(event.time), event.machine && machineTitle(event.machine), event.key].filter(Boolean);
    const lines = [
      element("span", "", cause), event.guess && element("span", "", durationWords(event)),
      event.more && element("small", "", event.more),
    ];
    if (event.role === "failure") lines.reverse(); // a long message must not push its file and line out of sight
    const button = element(
      "button", event.role, element("b", "", `${ROLE_SIGNS[event.role]} ${title}`), ...lines,
      element("small", "", where.join(" · ")),
    );
    button.addEventListener("click", () => onChoice(event));
    return element("li", "", button);
  });
  byId("problems").append(
    element("h2", "", "What went wrong"), element("ul", "", ...items),
    leftOut(run.problems.length, MOST.problems, "problem", "n and p go through all of them"),
  );
}

function showMoment() {
  const time = view.cursor;
  const events = between(run.events, time, time).filter((event) => showsRow(event.row));
  const parts = [
    ...between(run.failures, time, time).slice(0, MOST.events).map((it) => element("p", "failure", it.words, element("small", "", it.more))),
    ...between(run.notes, time, time).map((note) => element("p", "note", prose(note.words))),
  ];
  for (const { machine, actor, start, end } of run.lives.filter((it) => (it.start === time || it.end === time) && showsLife(it))) {
    if (start === time && time > 0) events.push({ machine, actor, role: "plain", words: "spawned" });
    if (end === time) events.push({ machine, actor, role: "plain", words: "despawned" });
  }
  // A volley is one line.
  const isOfMissile = (it) => it.row?.group === "missile" || missileNames.has(it.actor);
  const lines = [...grouped(events, (it) => (isOfMissile(it) ? [it.machine, it.actor, it.role, it.words].join("\n") : it)).values()];
  for (const [machine, happened] of grouped(lines.slice(0, MOST.events), ([event]) => event.machine)) {
    const items = happened.map(([event, ...alike]) => {
      const whose = event.actor && (event.actor !== machine || !event.kind) ? `${event.actor}: ` : "";
      const guess = event.role === "predicted" ? "? " : "";
      const more = event.role === "finding" && element("small", "", event.more);
      return element("li", event.role, guess + whose + eventWords(event), alike.length && ` (${alike.length + 1} times)`, more);
    });
    parts.push(element("h3", "", machineTitle(machine)), element("ul", "", ...items));
  }
  parts.push(leftOut(lines.length, MOST.events, "event", "filter to see them"));
  for (const { link, machine } of view.strips.filter((strip) => strip.link)) {
    for (const arrow of overlapping(link.news, time, time).filter((it) => it.start === time).slice(0, MOST.machines)) {
      const way = arrow.up ? `${machine} → server` : `server → ${machine}`;
      parts.push(element("small", arrow.fate === "lost" ? "lost" : "", `${way}: ${arrowWords(arrow)}`));
    }
  }
  byId("moment").replaceChildren(element("h2", "", `At ${seconds(time)}`), ...parts);
}

/** An attribute once all that happens at the cursor has happened, or undefined if the actor lacks it then. */
function valueIn(life, name) {
  const steps = life?.values.get(name) ?? [];
  return steps[countWhile(steps, (it) => it.time <= view.cursor) - 1]?.values[1];
}

/** A client that never had an actor knows a reference to it only as `gone`, which is no difference. */
function differ(value, truth) {
  const unnamed = (it) => String(it).replace(/<AbilitySystem .*?>/g, "");
  // In a tuple or an object, 1.0 is 1. What is in quotes is left as it is.
  const plain = (it) => (/^\w*[({]/.test(it) ? it.replace(/('.*?'|".*?")|(\d)\.0\b/g, "$1$2") : it);
  if (truth === undefined || plain(value) === plain(truth)) return false;
  return !(String(value).includes("<AbilitySystem 'gone'>") && unnamed(value) === unnamed(truth));
}

/** In one order on every machine, except that those which differ from the server's come first. */
function valuesOf(life) {
  const original = onServer.get(`${life.id} ${life.actor}`);
  const gone = original?.end <= view.cursor;
  const values = [...life.values.keys()].filter((name) => showsName("attribute", name)).map((name) => {
    const [value, truth] = [valueIn(life, name), gone ? undefined : valueIn(original, name)];
    return { name, value, truth, differs: differ(value, truth) };
  }).filter((it) => it.value !== undefined);
  values.sort((a, b) => b.differs - a.differs || alphabetical(lastWord(a.name), lastWord(b.name)) || alphabetical(a.name, b.name));
  return { life, gone, values, differs: gone || values.some((it) => it.differs) };
}

function listOfValues({ gone, values }) {
  const entries = values.flatMap(({ name, value, truth, differs }) => {
    const spell = differs && shown(value) === shown(truth) ? String : shown;
    const aside = differs && element("span", "predicted", ` (server: ${spell(truth)})`);
    const entry = element("dd", differs ? "" : "brief", spell(value), aside);
    entry.title = isolated(spell(value));
    return [element("dt", "", lastWord(name)), entry];
  });
  return [gone && element("small", "predicted", "gone on the server"), element("dl", "", ...entries)];
}

function spanWords(row, span) {
  const since = between(row.marks, span.start, view.cursor).reverse();
  const stacks = (since.find((it) => it.kind === "effect.stack") ?? span.first).values[0];
  const inhibited = since.find((it) => it.kind === "effect.inhibit" || it.kind === "effect.resume")?.kind === "effect.inhibit";
  return `${row.name || span.first.key}${stacks > 1 ? ` ×${stacks}` : ""}${inhibited ? " (inhibited)" : ""}`;
}

function addSpans(list, machine, actor) {
  const rows = (rowsByMachine.get(machine) ?? []).filter((row) => row.actor === actor && showsRow(row));
  for (const [group, label] of Object.entries(STATE_LABELS)) {
    const entry = element("dd", "");
    for (const row of rows.filter((it) => it.group === group).sort((a, b) => alphabetical(a.name, b.name))) {
      for (const span of covering(overlapping(row.spans, view.cursor, view.cursor), view.cursor)) {
        const guess = guessedUntil(span.first) > view.cursor;
        const words = (guess ? "? " : "") + spanWords(row, span);
        entry.append(entry.firstChild ? ", " : "", element("span", guess ? "predicted" : "", words));
      }
    }
    if (entry.firstChild) list.append(element("dt", "", label), entry);
  }
  return list;
}

/** `present` has its values, if this machine has it in view now. */
function stateOf(machine, { actor, lives, present, unseen }) {
  const heading = run.actors.length > 1 && element("h4", "", actor);
  if (!present && unseen) {
    return [heading, element("small", "", unseenWords(unseen) + (unseen.wasSeen ? ` since ${seconds(unseen.start)}` : ""))];
  }
  if (!present) {
    const { start } = covering(gapsIn(lives), view.cursor)[0];
    return [heading, element("small", "", `gone since ${seconds(start)}`)];
  }
  const [remark, list] = listOfValues(present);
  return [heading, remark, addSpans(list, machine, actor)];
}

function stateOn(machine) {
  const [offline] = covering(run.offline.get(machine) ?? [], view.cursor);
  if (offline && !isDrop(offline)) return [element("small", "", offlineWords(offline))];
  const actors = busiestFirst.filter(showsActor).map((actor) => {
    const lives = livesOf(machine, actor).filter((life) => life.start <= view.cursor);
    const spans = covering(unseenOf(machine, actor), view.cursor);
    const inSight = covering(lives, view.cursor).filter((life) => !spans.some((it) => it.id === life.id));
    const present = inSight.length ? valuesOf(inSight.at(-1)) : undefined;
    return { actor, lives, present, unseen: spans.at(-1), differs: present?.differs ?? false };
  }).filter((it) => it.lives.length || it.unseen).sort((a, b) => b.differs - a.differs);
  // An actor of which the filters leave nothing takes no room.
  const states = [];
  for (const actor of actors) {
    if (states.length > MOST.actors) break;
    const parts = stateOf(machine, actor).filter(Boolean);
    if (!view.search || parts.some((it) => it.tagName !== "H4" && it.firstChild)) states.push(parts);
  }
  const rest = states.length > MOST.actors && element("small", "", "and more actors; choose one above");
  return [offline && element("small", "", offlineWords(offline)), ...states.slice(0, MOST.actors).flat(), rest];
}

function showState() {
  const machines = run.machines.filter(showsMachine);
  const parts = machines.slice(0, MOST.machines).map((machine) => (
    element("div", "machine", element("h3", "", machineTitle(machine)), ...stateOn(machine))
  ));
  byId("state").replaceChildren(
    element("h2", "", "State at the cursor"), ...parts,
    leftOut(machines.length, MOST.machines, "machine", "choose one above"),
  );
}
