// The caller's words, with marks on the values, on the cause of a refusal and on what was left out.

import { element } from "./dom.js";
import { plainSkipReason } from "./wording.js";

function underlined(text, unknown) {
  const isUnknown = (piece) => unknown.has(piece.toLowerCase().replace(/['’]/g, ""));
  return text.split(/([\p{L}\p{M}\p{N}'’]+)/u).map((piece) => (isUnknown(piece) ? element("u", "", piece) : piece));
}

// Where marks overlap, the earlier in this list is the one shown.
function marksOf({ problem, items, explain }) {
  return [
    ...(problem ? [{ ...problem, tag: "mark", kind: "problem", label: problem.slot ? `${problem.slot}?` : "problem" }] : []),
    ...items.map((item) => ({ ...item, tag: "mark", kind: "", label: item.slot ?? "" })),
    ...explain.skipped.map((words) => ({ ...words, tag: "del", kind: "", label: plainSkipReason(words.reason) })),
  ];
}

export function markedSentence(result) {
  const characters = [...(result.explain.sent || result.text)]; // offsets count code points, and a string's own do not
  const slice = (start, end) => characters.slice(start, end).join("");
  const marks = marksOf(result).filter(({ start, end, text }) => start !== null && slice(start, end) === text);
  // Consecutive characters under the same mark, or under none.
  const runs = [];
  characters.forEach((character, position) => {
    const mark = marks.find(({ start, end }) => start <= position && position < end);
    if (runs.length && runs.at(-1).mark === mark) runs.at(-1).text += character;
    else runs.push({ mark, text: character });
  });
  const unknown = new Set(result.explain.unknown_words);
  return runs.flatMap(({ mark, text }, position) => {
    if (!mark || !text.trim()) {
      const words = position === 0 ? text.trimStart() : text;
      return underlined(position === runs.length - 1 ? words.trimEnd() : words, unknown);
    }
    const node = element(mark.tag, mark.kind, text);
    node.dataset.label = mark.label;
    return [node];
  });
}
