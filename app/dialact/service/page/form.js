// Between the form and a request.

import { byId, element } from "./dom.js";

const [turn, engine] = ["turn", "engine"].map(byId);
// How to read each field. Its id is its key in a request, or in the request's `context`.
const FIELDS = {
  system_act: String,
  previous_text: String,
  speaker_changed: JSON.parse,
  pause: Number,
  duration: Number,
  now: String,
  confidence: Number,
};
const QUERY_FIELDS = ["system_act", "now"]; // all that can go with a recogniser's output

const isShown = (key) => key in FIELDS && !byId(key).parentElement.hidden;
// A turn may open with a noise token such as [unk], which is no JSON.
export const isJson = (text) => /^\s*(\{|\[\s*[{\]])/.test(text);
export const isPlainWords = (text) => !isJson(text) && !/^\s*\w+=/.test(text); // Twilio sends a form

export function showFieldsFor({ context, slot_kinds: kinds }) {
  const prompts = context.filter((name) => name.includes("("));
  const used = new Set([...context, "confidence", prompts.length && "system_act"]);
  if (Object.values(kinds).some((kind) => kind === "date" || kind === "time")) used.add("now");
  for (const key in FIELDS) byId(key).parentElement.hidden = !used.has(key);
  byId("prompts").replaceChildren(...prompts.map((prompt) => element("option", "", prompt)));
}

export function refreshForm() {
  turn.classList.toggle("json", isJson(turn.value));
  for (const key in FIELDS) byId(key).disabled = engine.value !== "" && !QUERY_FIELDS.includes(key);
}

function filledFields() {
  const filled = Object.keys(FIELDS).filter((key) => isShown(key) && !byId(key).disabled && byId(key).value.trim());
  return Object.fromEntries(filled.map((key) => [key, FIELDS[key](byId(key).value.trim())]));
}

export function buildRequest() {
  const { confidence, ...context } = filledFields();
  const query = new URLSearchParams({ explain: "true", ...(engine.value && { asr: engine.value, ...context }) });
  if (engine.value) return { query, body: turn.value };
  try {
    const request = isJson(turn.value) ? JSON.parse(turn.value) : { text: turn.value };
    if (Object.keys(context).length) request.context = { ...request.context, ...context };
    if (confidence !== undefined) request.confidence = confidence;
    return { query, body: JSON.stringify(request) };
  } catch {
    return { query, body: turn.value }; // the service says what is wrong with it
  }
}

// One hypothesis or bin to a line.
function layOut(request) {
  const inline = (value) => JSON.stringify(value, null, 1).replace(/(?<=[[{])\n *|\n *(?=[\]}])/g, "").replace(/\n */g, " ");
  const block = (value) => (Array.isArray(value) ? `[\n  ${value.map(inline).join(",\n  ")}\n ]` : inline(value));
  return `{\n${Object.entries(request).map(([key, value]) => ` "${key}": ${block(value)}`).join(",\n")}\n}`;
}

// What no field can hold stays in the request's JSON.
export function fillForm(example) {
  const { context = {}, ...request } = structuredClone(example);
  for (const key in FIELDS) {
    const holder = key === "confidence" ? request : context;
    byId(key).value = isShown(key) ? (holder[key] ?? "") : "";
    if (byId(key).value) delete holder[key];
  }
  if (Object.keys(context).length) request.context = context;
  const onlyWords = Object.keys(request).join() === "text" && !isJson(request.text);
  turn.value = onlyWords ? request.text : layOut(request);
  engine.value = "";
  refreshForm();
}
