// Names that are written from right to left. Left alone, a browser joins such a name to the names and numbers
// after it, and turns them all round: "A, B" reads as "B, A", and "A 40 → 70" as "70 → 40 A". So each is isolated.

const RTL = String.raw`[\u0590-\u08ff\u200f\ufb1d-\ufdff\ufe70-\ufefc\u{10800}-\u{10fff}\u{1e800}-\u{1efff}]`;
const LETTER = String.raw`[\p{L}\p{M}\p{N}\u200c\u200d]`;
const HAS_RTL = new RegExp(RTL, "u");

/** Matches what is isolated already, or a name or a value of the run, or else a row of such words. */
const PHRASE = (() => {
  const names = [...run.machines, ...run.actors, ...run.events.map((it) => it.name)];
  for (const life of run.lives) {
    for (const [name, steps] of life.values) {
      names.push(lastWord(name));
      for (const step of steps) names.push(step.values[1]);
    }
  }
  const startsRtl = new RegExp(String.raw`^[\p{N} ]*${RTL}`, "u");
  const known = [...new Set(names)].filter((it) => startsRtl.test(it)).sort((a, b) => b.length - a.length);
  const whole = known.map((it) => `(?<!${LETTER})${it.replace(/[$()*+.?[\\\]^{|}]/g, "\\$&")}(?!${LETTER})`);
  const word = String.raw`${RTL}(?:${RTL}|[\p{M}\p{N}\u200c\u200d])*`;
  return new RegExp(`(${["\u2067.*?(?:\u2069|$)", ...whole, `${word}(?:[ _-]${word})*`].join("|")})`, "gu");
})();

/** For a canvas, a tip or an option, which take no markup. */
function isolated(words) {
  return HAS_RTL.test(words) ? words.replace(PHRASE, (it) => (it[0] === "\u2067" ? it : `\u2067${it}\u2069`)) : words;
}

function isolatedNodes(words) {
  if (!HAS_RTL.test(words)) return words;
  return words.split(PHRASE).map((part, place) => {
    const textContent = part.replace(/[\u2067\u2069]/g, "");
    return place % 2 ? Object.assign(document.createElement("bdi"), { dir: "rtl", textContent }) : part;
  });
}

/** A note that is mostly written from right to left is one phrase, with its commas and numbers. */
function prose(words) {
  const letters = words.match(/\p{L}/gu) ?? [];
  return letters.filter((it) => HAS_RTL.test(it)).length > 0.6 * letters.length ? `\u2067${words}\u2069` : words;
}
