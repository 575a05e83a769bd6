// Plain words for the model's own names and numbers.

const VERDICTS = {
  accepted: "Accepted",
  silence: "Ask again: silence",
  not_understood: "Ask again: not understood",
  unknown_words: "Ask again: unknown words",
  unsure: "Ask again: unsure",
  misheard: "Ask again: the recogniser was unsure",
  unsupported: "Ask again: only the prompt suggests this",
  incomplete: "Ask again: a value was left out",
};
const FEATURES = {
  bias: "how common it is, whatever is said",
  "these items together": "how common this combination of items is",
};
const FEATURE_SETS = {
  best_words: "words",
  nbest_words: "words",
  bounded_words: "words",
  network_words: "words in the network",
  best_phones: "sounds",
  nbest_phones: "sounds",
  characters: "letters",
  stem_pairs: "pair of word stems",
  clarity: "how clearly it was heard",
  system_act: "the prompt",
  system_slots: "the prompt",
  prompted_words: "the prompt, then",
  edges: "its edges",
  margins: "its edges, fillers aside",
  word_classes: "kinds of word",
  previous_words: "the utterance before",
  value_in_list: "the value was heard",
  value_neighbour: "the value comes",
  value_prior: "how common the value is",
  value_prompted: "the prompt and the value",
  value_words: "the value with a word",
};
const MARKERS = { s: "(start)", "/s": "(end)" };
const KINDS = { list: "one of", text: "any words", money: "an amount of money", digits: "a string of digits" };

const spaced = (name) => name.replaceAll("_", " ");

export const percent = (prob) => (prob === null ? "" : `${(100 * prob).toFixed(1)}%`);
export const signed = (number) => (number < 0 ? "−" : "+") + Math.abs(number).toFixed(2);
export const spell = ({ act, slot, value }) => `${act}(${slot ?? ""}${value === null ? "" : `=${value}`})`;
export const plainVerdict = (verdict) => VERDICTS[verdict] ?? `Ask again: ${spaced(verdict)}`;
export const plainKind = (kind) => KINDS[kind] ?? `${/^[aeiou]/.test(kind) ? "an" : "a"} ${kind}`;
export const isOfPrompt = (feature) => /^(system_|\w*prompt)/.test(feature);

export function plainFeature(feature) {
  const [, set, detail] = /^([\w ]+): (.*)$/s.exec(feature) ?? [];
  if (!set) return FEATURES[feature] ?? spaced(feature);
  const words = detail.replace(/<([^<>\s]+)>/g, (_, name) => (Object.hasOwn(MARKERS, name) ? MARKERS[name] : `(any ${name})`));
  return `${FEATURE_SETS[set] ?? spaced(set)}: ${words}`;
}

// What an act or item means, where its spelling does not say.
export function gloss(spelled) {
  if (/^null(\(\))?$/.test(spelled)) return "nothing that the model understands";
  const [indifferent, slot] = /\(([^()]*)=dontcare\)/.exec(spelled) ?? [];
  return indifferent ? `no preference about ${slot || "what was asked"}` : "";
}

export function plainResolved({ value, unit, others }) {
  return [value, ...others].map((each) => (unit ? `${each} ${unit}` : each)).join(" or ");
}
