// Plain words for the model's own names and numbers.

const KINDS = { list: "one of", text: "any words", money: "an amount of money", digits: "a string of digits" };
const SKIP_REASONS = { filler: "filler", corrected: "corrected", negated: "ruled out", background: "background" };
const DAY = { weekday: "short", day: "numeric", month: "short", year: "numeric" };

export const spaced = (name) => name.replaceAll("_", " ");
export const percent = (prob) => (prob === null ? "" : `${(100 * prob).toFixed(1)}%`);
export const signed = (number) => (number < 0 ? "−" : "+") + Math.abs(number).toFixed(2);
export const spell = ({ act, slot, value }) => `${act}(${slot ?? ""}${value === null ? "" : `=${value}`})`;
export const plainKind = (kind) => KINDS[kind] ?? `${/^[aeiou]/.test(kind) ? "an" : "a"} ${kind}`;
export const plainSkipReason = (reason) => SKIP_REASONS[reason] ?? reason;

// What an act or item means, where its spelling does not say.
export function gloss(spelled) {
  if (/^null(\(\))?$/.test(spelled)) return "nothing that the model understands";
  const [indifferent, slot] = /\(([^()]*)=dontcare\)/.exec(spelled) ?? [];
  return indifferent ? `no preference about ${slot || "what was asked"}` : "";
}

// An ISO 8601 day, with any time after it. It is the caller's, so no time zone is applied.
export function plainMoment(moment) {
  const [, day, time] = /^(\d{4}-\d\d-\d\d)(?:$|T(\d\d:\d\d))/.exec(moment) ?? [];
  if (!day) return moment;
  const date = new Date(day).toLocaleDateString("en-GB", { ...DAY, timeZone: "UTC" }).replace(",", "");
  return time ? `${date}, ${time}` : date;
}

function plainValue(value, { type, unit }) {
  const decimals = { minimumFractionDigits: Number.isInteger(value) ? 0 : 2, maximumFractionDigits: 8 };
  const shown = type === "money" ? value.toLocaleString("en", decimals) : type === "date" ? plainMoment(value) : value;
  return unit ? `${shown} ${unit}` : `${shown}`;
}

// The value that a bot would use, and apart from it what else the words could mean.
export function plainResolved(resolved) {
  const { from = null, to = null } = resolved;
  const ends = Object.entries({ from, to }).filter(([, end]) => end !== null);
  const range = ends.map(([word, end]) => `${word} ${plainValue(end, resolved)}`).join(" ");
  const others = resolved.others.map((other) => plainValue(other, resolved)).join(" or ");
  return { value: from === to ? plainValue(resolved.value, resolved) : range, others: others && `could also mean ${others}` };
}
