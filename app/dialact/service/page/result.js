// Shows one result.

import { bar, byId, element, fillSection, soft, titled } from "./dom.js";
import { evidenceFor, networkColumns } from "./evidence.js";
import { markedSentence } from "./sentence.js";
import { gloss, percent, plainResolved, spaced, spell } from "./wording.js";

const SHOWN_HYPOTHESES = 8;

const probabilityBar = (label, prob) => titled(bar(label, prob ?? 0, percent(prob)), gloss(label));

function itemChip(item) {
  const { value, others } = item.resolved ? plainResolved(item.resolved) : { value: gloss(spell(item)) };
  const parts = [element("code", "", spell(item)), value && element("b", "", value), soft(percent(item.prob)), others && soft(`· ${others}`)];
  return element("li", "", ...parts.filter(Boolean).flatMap((part) => [part, " "]));
}

function showRefusal({ accepted, problem }, advice) {
  byId("answer").classList.toggle("refused", !accepted);
  byId("advice").hidden = accepted;
  const words = problem ? ` The problem is “${problem.text}”${problem.slot ? `, for the slot ${problem.slot}` : ""}.` : "";
  byId("cause").textContent = (advice.cause ?? "") + words;
  byId("next").textContent = advice.next_step ?? "Ask again.";
}

function showAnswer(result, { verdicts, latency, notes: requestNotes }) {
  const { unknown_words: unknownWords, unknown_context: unknownContext } = result.explain;
  const advice = verdicts[result.verdict] ?? { title: spaced(result.verdict) };
  byId("act").textContent = result.acts.join(" + ");
  byId("act").title = gloss(result.act);
  byId("probability").textContent = percent(result.certainty);
  byId("verdict").textContent = advice.title;
  byId("latency").textContent = latency;
  showRefusal(result, advice);
  byId("heard").replaceChildren(result.text ? element("q", "", ...markedSentence(result)) : "(no words)");
  byId("items").replaceChildren(...result.items.map(itemChip));
  const notes = [
    result.acts.length > 1 && `The caller made ${result.acts.length} requests.`,
    result.source === "rules" && "Answered by the grammar's rules.",
    unknownWords.length && `Words that the model has never seen: ${[...new Set(unknownWords)].join(", ")}`,
    unknownContext.length && `Context that the model ignores: ${unknownContext.join(", ")}`,
    ...requestNotes,
  ];
  byId("notes").replaceChildren(...notes.filter(Boolean).map((note) => element("li", "", note)));
}

// `about` has the advice for each verdict, the call's latency, and notes on the request.
export function showResult(result, about) {
  const { evidence, hypotheses, network, rule_parse: ruleParse } = result.explain;
  showAnswer(result, about);
  fillSection("ranking", result.ranking.map(({ act, prob }) => probabilityBar(act, prob)));
  fillSection("parses", result.parses.map(({ semantics, prob }) => probabilityBar(semantics.replaceAll(")|", ") | "), prob)));
  fillSection("network", networkColumns(network ?? [], result.items));
  const rivals = hypotheses.length > 1 ? hypotheses.slice(0, SHOWN_HYPOTHESES) : [];
  fillSection("hypotheses", rivals.map(({ text, prob }) => probabilityBar(text || "(no words)", prob)));
  fillSection("evidence", [...evidence.map(evidenceFor), ...(ruleParse ? [soft("How the grammar parsed it"), element("pre", "", ruleParse)] : [])]);
  for (const pair of document.querySelectorAll(".pair")) pair.hidden = !pair.querySelector(":scope > :not([hidden])");
  byId("raw").textContent = JSON.stringify(result, null, 2);
}
