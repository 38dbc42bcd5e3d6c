// The words beside the chart. Text goes in only as text nodes, so no name can be read as markup.

const MOST = { problems: 100, events: 60, machines: 8, actors: 8 };
const STATE_LABELS = { key: "open keys", ability: "abilities", montage: "montage", effect: "effects", tag: "tags", cue: "cues" };

const rowsByMachine = grouped(run.rows, (row) => row.machine);
const steadyByMachine = grouped(run.steady, (it) => it.machine);

function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children.filter(Boolean));
  return made;
}

function leftOut(count, most, noun, advice) {
  return count > most ? element("small", "", `and ${counted(count - most, `more ${noun}`)}; ${advice}`) : "";
}

function problemWords(event) {
  if (event.role === "finding") return { title: event.name, cause: event.words };
  if (event.role === "corrected") return { title: "position corrected", cause: `by ${distanceWords(event)}` };
  const cause = event.words.slice(`REJECTED ${event.key} (`.length, -1);
  return { title: `${event.name || event.key} rejected`, cause };
}

function showTally() {
  const count = (role) => run.problems.filter((event) => event.role === role).length;
  const confirmed = run.events.filter((it) => it.role === "confirmed" && it.machine !== "server").length;
  const lost = [...run.links.values()].flatMap((link) => link.news).filter((it) => it.fate === "lost").length;
  const parts = [
    ["finding", count("finding"), `▲ ${counted(count("finding"), "finding")}`],
    ["rejected", count("rejected"), `✕ ${count("rejected").toLocaleString("en")} rejected`],
    ["corrected", count("corrected"), `≠ ${counted(count("corrected"), "correction")}`],
    ["confirmed", confirmed, `✓ ${confirmed.toLocaleString("en")} confirmed`],
    ["lost", lost, `${counted(lost, "message")} lost`],
  ];
  byId("tally").append(...parts.filter(([, total]) => total).map(([look, , words]) => element("span", look, words)));
  byId("about").textContent = [counted(run.events.length, "event"), run.about].filter(Boolean).join(" · ");
}

function showProblems(onChoice) {
  if (!run.problems.length) return;
  const findingsFirst = [...run.problems].sort((a, b) => (b.role === "finding") - (a.role === "finding"));
  const items = findingsFirst.slice(0, MOST.problems).map((event) => {
    const { title, cause } = problemWords(event);
    const where = [seconds(event.time), event.machine && machineTitle(event.machine), event.key].filter(Boolean);
    const button = element(
      "button", event.role, element("b", "", `${ROLE_SIGNS[event.role]} ${title}`), element("span", "", cause),
      event.more && element("small", "", event.more), element("small", "", where.join(" · ")),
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
  const parts = between(run.notes, time, time).map((note) => element("p", "note", note.words));
  for (const [machine, happened] of grouped(events.slice(0, MOST.events), (event) => event.machine)) {
    const items = happened.map((event) => {
      const whose = event.actor && event.actor !== machine ? `${event.actor}: ` : "";
      const guess = event.role === "predicted" ? "? " : "";
      const more = event.role === "finding" && element("small", "", event.more);
      return element("li", event.role, guess + whose + eventWords(event), more);
    });
    parts.push(element("h3", "", machineTitle(machine)), element("ul", "", ...items));
  }
  parts.push(leftOut(events.length, MOST.events, "event", "filter to see them"));
  for (const { link, machine } of view.strips.filter((strip) => strip.link)) {
    for (const arrow of overlapping(link.news, time, time).filter((it) => it.start === time).slice(0, MOST.machines)) {
      const way = arrow.up ? `${machine} → server` : `server → ${machine}`;
      parts.push(element("small", arrow.fate === "lost" ? "lost" : "", `${way}: ${arrowWords(arrow)}`));
    }
  }
  byId("moment").replaceChildren(element("h2", "", `At ${seconds(time)}`), ...parts);
}

/** Each attribute of an actor on one machine, once all that happens at the cursor has happened. */
function valuesOf(machine, actor) {
  const rows = (rowsByMachine.get(machine) ?? []).filter((row) => row.actor === actor && row.group === "attribute");
  const steady = (steadyByMachine.get(machine) ?? []).filter((it) => it.actor === actor);
  return new Map([...rows.map((row) => [row.name, valueAt(row, view.cursor)]), ...steady.map((it) => [it.name, it.value])]);
}

function spanWords(row, span) {
  const since = between(row.marks, span.start, view.cursor).reverse();
  const stacks = (since.find((it) => it.kind === "effect.stack") ?? span.first).values[0];
  const inhibited = since.find((it) => it.kind === "effect.inhibit" || it.kind === "effect.resume")?.kind === "effect.inhibit";
  return `${row.name || span.first.key}${stacks > 1 ? ` ×${stacks}` : ""}${inhibited ? " (inhibited)" : ""}`;
}

function stateOf(machine, actor) {
  const list = element("dl", "");
  const truth = valuesOf("server", actor);
  for (const [name, value] of valuesOf(machine, actor)) {
    const differs = truth.has(name) && truth.get(name) !== value;
    const aside = differs && element("span", "predicted", ` (server: ${shown(truth.get(name))})`);
    list.append(element("dt", "", lastWord(name)), element("dd", "", shown(value), aside));
  }
  const rows = (rowsByMachine.get(machine) ?? []).filter((row) => row.actor === actor);
  for (const [group, label] of Object.entries(STATE_LABELS)) {
    const entry = element("dd", "");
    for (const row of rows.filter((it) => it.group === group)) {
      for (const span of overlapping(row.spans, view.cursor, view.cursor).filter((it) => it.end > view.cursor)) {
        const guess = guessedUntil(span.first) > view.cursor;
        const words = (guess ? "? " : "") + spanWords(row, span);
        entry.append(entry.firstChild ? ", " : "", element("span", guess ? "predicted" : "", words));
      }
    }
    if (entry.firstChild) list.append(element("dt", "", label), entry);
  }
  return list;
}

function showState() {
  const machines = run.machines.filter(showsMachine);
  const parts = machines.slice(0, MOST.machines).map((machine) => {
    const known = [...(rowsByMachine.get(machine) ?? []), ...(steadyByMachine.get(machine) ?? [])];
    const actors = [...new Set(known.map((it) => it.actor))].filter((actor) => actor && showsActor(actor));
    const named = run.actors.length > 1;
    const states = actors.slice(0, MOST.actors).flatMap((it) => [named && element("h4", "", it), stateOf(machine, it)]);
    const rest = leftOut(actors.length, MOST.actors, "actor", "choose one above");
    return element("div", "machine", element("h3", "", machineTitle(machine)), ...states, rest);
  });
  byId("state").replaceChildren(
    element("h2", "", "State at the cursor"), ...parts,
    leftOut(machines.length, MOST.machines, "machine", "choose one above"),
  );
}
