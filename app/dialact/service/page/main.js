// Talks to the service, and decides what is on show. URLs are relative, to work under a proxy's prefix.

import { showCard } from "./card.js";
import { byId } from "./dom.js";
import { buildRequest, fillForm, isJson, isPlainWords, refreshForm, showFieldsFor } from "./form.js";
import { showResult } from "./result.js";

const TYPING_PAUSE_MS = 200;
const PATIENCE_MS = 400; // a quicker answer replaces the last one without a flicker

const [form, turn, engine] = ["form", "turn", "engine"].map(byId);
let shownVersion, typingTimer, inFlight, heldError;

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

function describeFailure(response, answer) {
  if (!response) return "The service cannot be reached. Is it still running?";
  const { field, message = `The service answered with status ${response.status}.` } = answer?.error ?? {};
  const mayBeForeign = !engine.value && isJson(turn.value) && !field?.startsWith("context");
  const hint = mayBeForeign ? "\nIf this is a recogniser's JSON, choose it under “Read it as”." : "";
  return (field ? `${field}: ` : "") + message + hint;
}

function describeLatency(response, started) {
  const roundTrip = `${(performance.now() - started).toFixed(0)} ms round trip`;
  const inference = /inference;dur=([\d.]+)/.exec(response.headers.get("Server-Timing"));
  return inference ? `${Number(inference[1]).toFixed(2)} ms inference · ${roundTrip}` : roundTrip;
}

async function classify({ typing }) {
  cancel();
  if (engine.value && isPlainWords(turn.value)) {
    return showError("These are plain words, not a recogniser's output. Choose “Words” under “Read it as”.");
  }
  const { signal } = (inFlight = new AbortController());
  const { query, body } = buildRequest();
  const started = performance.now();
  const patience = setTimeout(() => signal.aborted || showOnly("waiting"), PATIENCE_MS);
  const response = await fetch(`classify?${query}`, { method: "POST", body, signal }).catch(() => null);
  const answer = await response?.json().catch(() => null);
  clearTimeout(patience);
  if (signal.aborted) return;
  if (response?.ok && answer) {
    showResult(answer, describeLatency(response, started));
    showOnly("result");
    if (answer.model.version !== shownVersion) await loadCard();
  } else if (typing && answer?.error?.field?.split(".").pop() === document.activeElement.id) {
    // The field is half typed, so its error waits until the user leaves it.
    heldError = describeFailure(response, answer);
    byId("waiting").hidden = byId("error").hidden = true;
    byId("result").classList.add("stale");
  } else {
    showError(describeFailure(response, answer));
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

function onEdit() {
  cancel();
  refreshForm();
  if (turn.value.trim()) typingTimer = setTimeout(classify, TYPING_PAUSE_MS, { typing: true });
  else showOnly("overview");
}

async function loadCard() {
  const card = await fetch("model").then((response) => response.json()).catch(() => null);
  if (!card?.version) {
    byId("model").textContent = "The model's card cannot be loaded.";
    return;
  }
  shownVersion = card.version;
  showFieldsFor(card);
  showCard(card, (example) => {
    fillForm(example);
    submit();
  });
}

form.addEventListener("input", onEdit);
form.addEventListener("focusout", () => heldError && showError(heldError));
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
