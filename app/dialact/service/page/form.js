// Between the form and a request.

import { byId, element } from "./dom.js";
import { plainMoment } from "./wording.js";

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
const REQUEST_KEYS = ["text", "nbest", "cnet", "context", "confidence", "final"];

const isShown = (key) => key in FIELDS && !byId(key).parentElement.hidden;
// A turn may open with a noise token such as [unk], which is no JSON.
export const isJson = (text) => /^\s*(\{|\[\s*[{\]])/.test(text);
const isTwilioForm = (text) => /(^\s*|&)(CallSid|Digits|\w*SpeechResult)=/.test(text);
export const isPlainWords = (text) => !isJson(text) && !isTwilioForm(text);

export function showFieldsFor({ context, slot_kinds: kinds }) {
  const prompts = context.filter((name) => name.includes("("));
  const used = new Set([...context, "confidence", prompts.length && "system_act"]);
  if (Object.values(kinds).some((kind) => kind === "date" || kind === "time")) used.add("now");
  for (const key in FIELDS) byId(key).parentElement.hidden = !used.has(key);
  byId("prompts").replaceChildren(...prompts.map((prompt) => element("option", "", prompt)));
}

// The fields for which pasted JSON has a value of its own. That value is the one that counts.
function givenInJson() {
  try {
    const { context, confidence, output } = JSON.parse(turn.value);
    if (engine.value) return engine.value === "dstc" && output ? ["system_act"] : [];
    return [...Object.keys(context ?? {}), ...(confidence === undefined ? [] : ["confidence"])];
  } catch {
    return [];
  }
}

export function refreshForm() {
  turn.classList.toggle("json", isJson(turn.value));
  const given = givenInJson();
  for (const key in FIELDS) {
    byId(key).disabled = given.includes(key) || (engine.value !== "" && !QUERY_FIELDS.includes(key));
    byId(key).parentElement.classList.toggle("given", given.includes(key));
  }
}

const isUsed = (key) => isShown(key) && !byId(key).disabled;

// A browser gives a half-filled date or a malformed number as blank, so it must be asked.
export function unreadableField() {
  const key = Object.keys(FIELDS).find((each) => isUsed(each) && byId(each).validity.badInput);
  if (!key) return null;
  const advice = key === "now" ? "needs both a date and a time. Fill in the rest, or clear it." : "must be a number.";
  return { key, message: `“${byId(key).labels[0].firstChild.textContent.trim()}” ${advice}` };
}

// ISO 8601, in the browser's own time zone.
function browserTime() {
  const east = -new Date().getTimezoneOffset(); // in minutes
  const local = new Date(Date.now() + east * 60_000).toISOString().slice(0, 19);
  return local + (east < 0 ? "-" : "+") + new Date(Math.abs(east) * 60_000).toISOString().slice(11, 16);
}

function bodyOf(context, confidence) {
  if (isTwilioForm(turn.value) && !isJson(turn.value)) return turn.value;
  try {
    const request = isJson(turn.value) ? JSON.parse(turn.value) : { text: turn.value };
    // A recogniser's JSON goes as it is, so that the service can tell whose it is.
    if (Array.isArray(request) || Object.keys(request).some((key) => !REQUEST_KEYS.includes(key))) return turn.value;
    if (Object.keys(context).length) request.context = { ...request.context, ...context };
    return JSON.stringify({ confidence, ...request });
  } catch {
    return turn.value; // the service says what is wrong with it
  }
}

// `notes` say what was sent that the user did not type.
export function buildRequest() {
  const filled = Object.keys(FIELDS).filter((key) => isUsed(key) && byId(key).value.trim());
  const { confidence, ...context } = Object.fromEntries(filled.map((key) => [key, FIELDS[key](byId(key).value.trim())]));
  const notes = [];
  if (isUsed("now") && !context.now) {
    context.now = browserTime();
    notes.push(`Dates and times count from ${plainMoment(context.now)}, by this browser's clock.`);
  }
  const query = new URLSearchParams({ explain: "true", ...(engine.value && { asr: engine.value, ...context }) });
  return { query, notes, body: engine.value ? turn.value : bodyOf(context, confidence) };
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
