// Shows the model's card: its name, acts, slots and examples.

import { byId, element, fillSection, soft, titled } from "./dom.js";
import { gloss, plainKind, spaced } from "./wording.js";

const SHOWN = { acts: 200, values: 8 };

function wordsOf(example) {
  const first = example.nbest?.[0];
  return example.text ?? first?.text ?? first ?? example.cnet?.map((arcs) => arcs[0]?.word).join(" ");
}

function plainContext([key, value]) {
  if (key === "speaker_changed") return value ? "another speaker" : "same speaker";
  if (key === "system_act" || key === "previous_text") return `after ${value}`;
  return `${spaced(key)} ${typeof value === "object" ? JSON.stringify(value) : value}`;
}

// Examples with the same words are told apart by the first thing in their context that differs.
function captionOf(example, examples) {
  const kind = example.cnet ? "network" : example.nbest ? "N-best" : "";
  const twins = examples.filter((other) => other !== example && wordsOf(other) === wordsOf(example));
  const context = Object.entries(example.context ?? {});
  const differences = twins.map((twin) => context.find(([key, value]) => JSON.stringify(twin.context?.[key]) !== JSON.stringify(value)));
  const shown = [...new Set(differences.filter(Boolean))].map(plainContext);
  return [kind, ...shown].filter(Boolean).join(", ") || (context.length ? "in context" : "");
}

function exampleButton(example, caption, use) {
  const button = element("button", "", element("bdi", "", wordsOf(example) || "(no words)"), " ", element("small", "", caption));
  button.type = "button";
  // The first click may scroll, so the second of a double click may land on another example.
  button.addEventListener("click", (event) => event.detail < 2 && use(example));
  return button;
}

function actChips(acts) {
  const chips = acts.slice(0, SHOWN.acts).map((act) => titled(element("li", "", element("code", "", act)), gloss(act)));
  return acts.length > SHOWN.acts ? [...chips, element("li", "soft", `${acts.length - SHOWN.acts} more`)] : chips;
}

function slotEntry(slot, kind, values = []) {
  const rest = values.length > SHOWN.values ? ` and ${values.length - SHOWN.values} more` : "";
  const listed = kind === "list" ? ` ${values.slice(0, SHOWN.values).join(", ")}${rest}` : "";
  return [element("dt", "", element("code", "", slot)), element("dd", "", soft(plainKind(kind), listed))];
}

export function showCard(card, useExample) {
  const size = card.nonzero_weights ? `${card.nonzero_weights.toLocaleString("en")} weights` : "rules only";
  byId("model").textContent = `${card.name} · ${card.version} · ${card.acts.length} acts · ${size}`;
  fillSection("acts", actChips(card.acts));
  fillSection("slots", Object.entries(card.slot_kinds).flatMap(([slot, kind]) => slotEntry(slot, kind, card.slots[slot])));
  fillSection("examples", card.examples.map((example) => exampleButton(example, captionOf(example, card.examples), useExample)));
}
