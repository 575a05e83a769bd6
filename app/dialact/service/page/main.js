// Talks to the service, and decides what is on show. URLs are relative, to work under a proxy's prefix.

import { showCard } from "./card.js";
import { byId } from "./dom.js";
import { buildRequest, fillForm, isJson, isPlainWords, refreshForm, showFieldsFor, unreadableField } from "./form.js";
import { showResult } from "./result.js";

const TYPING_PAUSE_MS = 200;
const PATIENCE_MS = 400; // a quicker answer replaces the last one without a flicker
const TIMEOUT_SECONDS = 10;

const [form, turn, engine] = ["form", "turn", "engine"].map(byId);
let shownVersion, typingTimer, inFlight, heldError;
let verdicts = {};
let engineWasDetected = false;

function showOnly(id) {
  for (const each of ["overview", "waiting", "error", "result"]) byId(each).hidden = each !== id;
  byId("result").classList.remove("stale");
}

function showError(message) {
  byId("error").textContent = message;
  showOnly("error");
}

function cancel() {
  clearTimeout(typingTimer);
  inFlight?.abort(); // a slow answer must not replace a newer one
  heldError = undefined;
}

// Never throws. Without a `response`, the service could not be reached, or it `timedOut`.
async function call(url, options = {}, controller = new AbortController()) {
  let timedOut = false;
  const timer = setTimeout(() => {
    timedOut = true;
    controller.abort();
  }, 1000 * TIMEOUT_SECONDS);
  const response = await fetch(url, { ...options, signal: controller.signal }).catch(() => null);
  const answer = await response?.json().catch(() => null);
  clearTimeout(timer);
  return { response, answer, timedOut };
}

function describeFailure({ response, answer, timedOut }) {
  if (timedOut) return `The service did not answer within ${TIMEOUT_SECONDS} seconds. Look at its log, and try again.`;
  if (!response) return "The service cannot be reached. Is it still running?";
  const { field, message = `The service answered with status ${response.status}.` } = answer?.error ?? {};
  const mayBeRecognisers = !engine.value && isJson(turn.value) && !field?.startsWith("context");
  const hint = mayBeRecognisers ? "\nIf this is a recogniser's JSON, choose it under “Read it as”." : "";
  return (field ? `${field}: ` : "") + message + hint;
}

function describeLatency(response, started) {
  const roundTrip = `${(performance.now() - started).toFixed(0)} ms round trip`;
  const inference = /inference;dur=([\d.]+)/.exec(response.headers.get("Server-Timing"));
  return inference ? `${Number(inference[1]).toFixed(2)} ms inference · ${roundTrip}` : roundTrip;
}

// The error of a field that is half typed waits until the user leaves the field.
function reportError(message, field, typing) {
  if (!typing || field !== document.activeElement.id) return showError(message);
  heldError = message;
  showOnly(byId("raw").textContent ? "result" : "overview"); // a slow answer had taken it away
  byId("result").classList.add("stale");
}

// The service's error for a recogniser's output that came as a request names the engine.
function detectEngine(error) {
  const [, name] = (!engine.value && error?.field === "asr" && /asr=(\w+)/.exec(error.message)) || [];
  if (!name) return false;
  engine.value = name;
  refreshForm();
  return (engineWasDetected = engine.value === name);
}

async function classify({ typing }) {
  cancel();
  if (engine.value && isPlainWords(turn.value)) {
    return showError("These are plain words, not a recogniser's output. Choose “Words” under “Read it as”.");
  }
  const unreadable = unreadableField();
  if (unreadable) return reportError(unreadable.message, unreadable.key, typing);
  const controller = (inFlight = new AbortController());
  const { query, body, notes } = buildRequest();
  const started = performance.now();
  const patience = setTimeout(() => controller.signal.aborted || showOnly("waiting"), PATIENCE_MS);
  const outcome = await call(`classify?${query}`, { method: "POST", body }, controller);
  const { response, answer, timedOut } = outcome;
  clearTimeout(patience);
  if (controller.signal.aborted && !timedOut) return;
  if (response?.ok && answer) {
    if (engineWasDetected) notes.push(`Read as the output of ${engine.selectedOptions[0].text}.`);
    showResult(answer, { verdicts, notes, latency: describeLatency(response, started) });
    showOnly("result");
    if (answer.model.version !== shownVersion) await loadCard();
  } else if (detectEngine(answer?.error)) {
    await classify({ typing });
  } else {
    reportError(describeFailure(outcome), answer?.error?.field?.split(".").pop(), typing);
  }
}

// On a phone the output is below the form, and beside a long form it may have scrolled away.
function reveal() {
  const { top } = byId("output").getBoundingClientRect();
  if (top < 0 || top > innerHeight / 2) byId("output").scrollIntoView();
}

function submit() {
  classify({ typing: false }).then(reveal);
  reveal();
}

function onEdit(event) {
  cancel();
  if (engineWasDetected && event?.target === turn) engine.value = ""; // it was the last turn's
  if ([turn, engine].includes(event?.target)) engineWasDetected = false;
  refreshForm();
  if (turn.value.trim()) typingTimer = setTimeout(classify, TYPING_PAUSE_MS, { typing: true });
  else showOnly("overview");
}

async function loadCard() {
  const [{ answer: card }, advice] = await Promise.all([call("model"), call("page/verdicts.json")]);
  if (advice.response?.ok) verdicts = advice.answer ?? verdicts;
  if (!card?.version) {
    byId("model").textContent = "The model's card cannot be loaded.";
    return;
  }
  shownVersion = card.version;
  showFieldsFor(card);
  showCard(card, (example) => {
    fillForm(example);
    engineWasDetected = false;
    submit();
  });
}

form.addEventListener("input", onEdit);
form.addEventListener("focusout", (event) => {
  // A half-filled date fires no input event, and nor does clearing it.
  if (event.target.id === "now" && turn.value.trim()) classify({ typing: false });
  else if (heldError) showError(heldError);
});
form.addEventListener("submit", (event) => {
  event.preventDefault();
  submit();
});
turn.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.isComposing || event.shiftKey) return;
  if (isJson(turn.value) && !event.ctrlKey && !event.metaKey) return;
  event.preventDefault();
  submit();
});

await loadCard();
onEdit(); // a browser may have restored the form
