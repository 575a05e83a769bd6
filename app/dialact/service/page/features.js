// Puts the model's names for its features, such as "nbest_words: <s> cheap <food>", into words.

import { gloss, spaced } from "./wording.js";

const INPUTS = { text: "a single transcript", nbest: "an N-best list", network: "a confusion network" };
const ALONE = {
  bias: "how common it is, whatever is said",
  "these items together": "how common this combination of items is",
  "the values heard": "the values that were heard",
  "the rest of the reading": "how well it fits the rest of the reading",
};

// A run of words, in which <s> and </s> are the turn's ends and <food> is any value of that slot.
function phrase(detail) {
  const tokens = detail.split(" ");
  const [opens, closes] = [tokens[0] === "<s>", tokens.at(-1) === "</s>"];
  const inner = tokens.filter((token) => !/^<\/?s>$/.test(token)).join(" ");
  if (!inner) return opens ? "the start of the turn" : "the end of the turn";
  const words = `“${inner.replace(/<([^<>]+)>/g, "[any $1]")}”`;
  if (opens) return closes ? `the whole turn is ${words}` : `starts with ${words}`;
  return closes ? `ends with ${words}` : words;
}

// "text", "nbest 3/6" or "doubt 2".
function clarity(detail) {
  const [kind, step] = detail.split(" ");
  if (kind === "doubt") return "how much the recogniser's words compete";
  return step ? "how far the best transcript leads any rivals" : `the input is ${INPUTS[kind] ?? kind}`;
}

// The part before the first space, and the rest.
const split = (detail) => /^(\S*) ?(.*)$/s.exec(detail).slice(1);
const prompt = (detail) => `the bot had said ${split(detail)[0]}(${split(detail)[1].replace(" ", "=")})`;
const spanWord = (place) => (detail) => {
  const word = /^<\/?s>$/.test(detail) || !/<\/?s>/.test(detail) ? phrase(detail) : `the turn ${phrase(detail)}`;
  return `${place}: ${word}`;
};
// These name a step of a probability, which matters less to a reader than what it is of.
const stepped = (subject) => (detail) => (/>0\.(95|7)/.test(detail) ? `${subject}, clearly` : /<e-/.test(detail) ? `${subject}, faintly` : subject);

// A string is a heading for the feature's own words.
const SETS = {
  best_words: phrase,
  nbest_words: phrase,
  bounded_words: phrase,
  sure_words: (detail) => `${phrase(detail)}, heard clearly`,
  network_words: (detail) => `${phrase(detail)}, in the network`,
  first_word: (detail) => phrase(`<s> ${detail}`),
  best_phones: "sounds",
  nbest_phones: "sounds",
  characters: (detail) => `the letters “${detail.replaceAll(" ", "")}”`,
  stem_pairs: "word stems that occur together",
  length: (count) => `its length (${count})`,
  least_length: (detail) => detail.replace(/words >= (\d+)/, "$1 or more words"),
  clarity,
  system_act: prompt,
  system_slots: prompt,
  prompted_words: (detail) => `${phrase(split(detail)[1])}, after the bot said ${split(detail)[0]}`,
  edges: "first and last words",
  margins: "first and last words, without fillers",
  word_classes: "kinds of word",
  fluency: "signs of breaking off",
  previous_words: "the utterance before",

  // The features of a value.
  belief: (detail) => (detail === "log odds" ? "how well its words fit the slot" : "the slot already has a value"),
  value: () => "how common the value is",
  "value with": (detail) => `the value in a turn with ${phrase(detail.split(" ").at(-1))}`,
  "in list": stepped("it was heard in the transcripts"),
  "in network": stepped("it was heard in the network"),
  "in context": () => "how well it fits the words around it",
  prompted: (detail) => `the bot had said ${split(detail)[0]}, about ${split(detail)[1]}`,
  prompt: (detail) => (detail ? prompt(detail) : "the bot had asked nothing"),
  listed: (slot) => `it is in the list of ${slot}`,
  "listed phrase": (slot) => `it is a phrase in the list of ${slot}`,
  "part of listed": (slot) => `it is part of a longer ${slot}`,
  "sounds like": (slot) => `it sounds like a listed ${slot}`,
  typed: (kind) => `it can be read as the type ${kind}`,
  "part of typed": (kind) => `it is part of a longer ${kind}`,
  act: (act) => `the act is ${act}`,
  beside: (item) => `the reading also has ${item}`,
  earlier: spanWord("somewhere before it"),
  "two before": spanWord("two words before it"),
  "just before": spanWord("just before it"),
  first: spanWord("its first word"),
  within: spanWord("among its words"),
  alone: spanWord("its only word"),
  last: spanWord("its last word"),
  "just after": spanWord("just after it"),
  "two after": spanWord("two words after it"),
  later: spanWord("somewhere after it"),
};

export const isOfPrompt = (feature) => /^(system_|\w*prompt)/.test(feature);

export function plainFeature(feature) {
  const [, set, detail] = /^([\w ]+): ?(.*)$/s.exec(feature) ?? [];
  if (!set) return Object.hasOwn(ALONE, feature) ? ALONE[feature] : spaced(feature);
  const wording = Object.hasOwn(SETS, set) ? SETS[set] : spaced(set);
  if (typeof wording === "function") return wording(detail);
  const words = detail.replaceAll("<s>", "(start)").replaceAll("</s>", "(end)").replaceAll(">=", "≥");
  return `${wording}: ${words.replace(/<([^<>]+)>/g, "[any $1]")}`;
}

// What a piece of evidence is for. "<food>" and "<deny food>" are for the slot's having any value.
export function plainTarget(target) {
  const [, act, slot] = /^<(?:([^<> ]+) )?([^<>]+)>$/.exec(target) ?? [];
  if (!slot) return { name: target, meaning: gloss(target) };
  return { name: slot, meaning: act ? `that the turn has a value of this slot, with ${act}` : "that the turn has a value of this slot" };
}
