// Shows one result.

import { bar, byId, element, fillSection, soft, titled } from "./dom.js";
import { evidenceFor, networkColumns } from "./evidence.js";
import { gloss, percent, plainResolved, plainVerdict, spell } from "./wording.js";

const SHOWN_HYPOTHESES = 8;

const probabilityBar = (label, prob) => titled(bar(label, prob ?? 0, percent(prob)), gloss(label));

function underlined(text, unknown) {
  const isUnknown = (piece) => unknown.has(piece.toLowerCase().replace(/['’]/g, ""));
  return text.split(/([\p{L}\p{M}\p{N}'’]+)/u).map((piece) => (isUnknown(piece) ? element("u", "", piece) : piece));
}

// The caller's words, with each value marked.
function marked(text, items, unknown) {
  const characters = [...text]; // offsets count code points, and a string's own do not
  const slice = (start, end) => characters.slice(start, end).join("");
  const placed = items.filter((item) => item.start !== null && slice(item.start, item.end) === item.text);
  const pieces = [];
  let done = 0;
  for (const { slot, start, end, text: words } of placed.sort((a, b) => a.start - b.start)) {
    if (start < done) continue;
    const mark = element("mark", "", words);
    mark.dataset.slot = slot ?? "";
    pieces.push(...underlined(slice(done, start).replace(/^\s+/, done ? "$&" : ""), unknown), mark);
    done = end;
  }
  const tail = slice(done).trimEnd();
  return [...pieces, ...underlined(done ? tail : tail.trimStart(), unknown)];
}

function itemChip(item) {
  const meaning = item.resolved ? plainResolved(item.resolved) : gloss(spell(item));
  const parts = [element("code", "", spell(item)), " ", ...(meaning ? [element("b", "", meaning), " "] : [])];
  return element("li", "", ...parts, soft(percent(item.prob)));
}

function showAnswer(result, latency) {
  const { verdict, sent, unknown_words: unknownWords, unknown_context: unknownContext } = result.explain;
  byId("act").textContent = result.act;
  byId("act").title = gloss(result.act);
  byId("probability").textContent = percent(result.confidence);
  byId("verdict").textContent = plainVerdict(verdict);
  byId("verdict").classList.toggle("rejected", !result.accepted);
  byId("latency").textContent = latency;
  const unknown = new Set(unknownWords);
  const words = marked(sent || result.text, result.items, unknown);
  byId("heard").replaceChildren(result.text ? element("q", "", ...words) : "(no words)");
  byId("items").replaceChildren(...result.items.map(itemChip));
  const notes = [
    result.source === "rules" && "Answered by the grammar's rules.",
    unknown.size && `Words that the model has never seen: ${[...unknown].join(", ")}`,
    unknownContext.length && `Context that the model ignores: ${unknownContext.join(", ")}`,
  ];
  byId("notes").replaceChildren(...notes.filter(Boolean).map((note) => element("li", "", note)));
}

export function showResult(result, latency) {
  const { evidence, hypotheses, network, rule_parse: ruleParse } = result.explain;
  showAnswer(result, latency);
  fillSection("ranking", result.ranking.map(({ act, prob }) => probabilityBar(act, prob)));
  fillSection("parses", result.parses.map(({ semantics, prob }) => probabilityBar(semantics.replaceAll(")|", ") | "), prob)));
  fillSection("network", networkColumns(network ?? [], result.items));
  const rivals = hypotheses.length > 1 ? hypotheses.slice(0, SHOWN_HYPOTHESES) : [];
  fillSection("hypotheses", rivals.map(({ text, prob }) => probabilityBar(text || "(no words)", prob)));
  fillSection("evidence", [...evidence.map(evidenceFor), ...(ruleParse ? [element("pre", "", ruleParse)] : [])]);
  for (const pair of document.querySelectorAll(".pair")) pair.hidden = !pair.querySelector(":scope > :not([hidden])");
  byId("raw").textContent = JSON.stringify(result, null, 2);
}
