// Why the model answered as it did, and what it was given.

import { bar, element, more, soft, titled, withShare } from "./dom.js";
import { isOfPrompt, plainFeature, plainTarget } from "./features.js";
import { signed } from "./wording.js";

const SHOWN = { terms: 7, promptTerms: 5, bins: 200, arcs: 4 };
const LEAST_SHOWN_ARC = 0.005;

export function evidenceFor({ target, score, terms }, position) {
  // The prompt's terms are seldom the strongest, yet they are what a reader who gave one looks for.
  const ofPrompt = terms.filter((term) => isOfPrompt(term.feature)).slice(0, SHOWN.promptTerms);
  const shown = terms.filter((term, rank) => rank < SHOWN.terms || ofPrompt.includes(term));
  const rest = terms.filter((term) => !shown.includes(term));
  const span = 2 * Math.max(...shown.map((term) => Math.abs(term.contribution)));
  const termBar = ({ feature, contribution: part }) =>
    titled(bar(plainFeature(feature), Math.abs(part) / span, signed(part), part < 0 ? "against" : ""), feature);
  const list = (some) => element("ol", "bars signed", ...some.map(termBar));
  const { name, meaning } = plainTarget(target);
  const summary = element("summary", "", element("code", "", name), " ", soft(signed(score), " ", meaning));
  const details = element("details", "", summary, list(shown));
  if (rest.length) details.append(more(rest.length, () => list(rest)));
  details.open = position === 0;
  return details;
}

function arcList(arcs) {
  const row = ({ text, prob }) => {
    const word = text ? element("bdi", "", text) : soft("(no word)");
    return withShare(element("li", "", word, " ", soft(`${Math.round(100 * prob)}%`)), prob);
  };
  return element("ul", "", ...arcs.map(row));
}

// A word of one of the answer's values is always shown, however faint.
export function networkColumns(network, items) {
  const valueWords = new Set(items.flatMap(({ value, text }) => `${value ?? ""} ${text ?? ""}`.toLowerCase().split(" ")));
  const matters = (arc) => arc.text !== "" && valueWords.has(arc.text);
  const bins = network.filter((arcs) => arcs.some((arc) => arc.prob >= LEAST_SHOWN_ARC || matters(arc)));
  const columns = bins.slice(0, SHOWN.bins).map((arcs) => {
    const empty = { text: "", prob: 1 - arcs.reduce((sum, arc) => sum + arc.prob, 0) };
    const rivals = [...arcs, ...(empty.prob >= LEAST_SHOWN_ARC ? [empty] : [])].sort((a, b) => b.prob - a.prob);
    const shown = rivals.filter((arc, rank) => (rank < SHOWN.arcs && arc.prob >= LEAST_SHOWN_ARC) || matters(arc));
    const rest = rivals.filter((arc) => !shown.includes(arc));
    return element("li", "", arcList(shown), rest.length ? more(rest.length, () => arcList(rest)) : "");
  });
  return bins.length > SHOWN.bins ? [...columns, element("li", "soft", `${bins.length - SHOWN.bins} more`)] : columns;
}
