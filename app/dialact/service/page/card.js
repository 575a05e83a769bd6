// Shows the model's card: its name, acts, slots and examples.

import { byId, element, fillSection, soft, titled } from "./dom.js";
import { gloss, plainKind } from "./wording.js";

const SHOWN = { acts: 200, values: 8 };

function exampleButton(example, use) {
  const first = example.nbest?.[0];
  const words = example.text ?? first?.text ?? first ?? example.cnet?.map((arcs) => arcs[0]?.word).join(" ");
  const kind = example.cnet ? "network" : example.nbest ? "N-best" : example.context ? "in context" : "";
  const button = element("button", "", element("bdi", "", words || "(no words)"), " ", element("small", "", kind));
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
  fillSection("examples", card.examples.map((example) => exampleButton(example, useExample)));
}
