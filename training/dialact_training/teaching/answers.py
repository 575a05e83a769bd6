"""Finds the examples that only answer a request for a slot, and the act that such answers have."""

from collections import Counter
from collections.abc import Collection, Sequence

from dialact.acts import INFORM, NULL
from dialact_training.data.dataset import Example

# With this many real answers, a bot's model learns them better than the shipped models know them.
_PLENTY = 1_000
_BARE_SHARE = 0.8  # of an act's examples, which are answers if the act has no topic of its own


def answered_slot(example: Example) -> str | None:
    """The slot that the example was asked for, if it gives it."""
    asked = {item.slot for item in example.turn.context.system_act if item.act == "request"}
    given = (item.slot for item in example.items or () if item.value is not None)
    return next((slot for slot in given if slot and slot.lower() in asked), None)


def answer_acts(examples: Sequence[Example], slots: Collection[str]) -> dict[str, str]:
    """For each slot, the commonest act of its answers, or else of any slot's, or else `inform`."""
    answers = [(slot, e) for e in examples if e.act != NULL and (slot := answered_slot(e))]
    if sum(not (example.made_up or example.written) for _, example in answers) >= _PLENTY:
        return {}

    def commonest(acts: list[str]) -> str | None:
        return Counter(acts).most_common(1)[0][0] if acts else None

    acts = [example.act for _, example in answers]
    usual = INFORM if INFORM in acts or len(set(acts)) != 1 else acts[0]
    return {slot: commonest([e.act for s, e in answers if s == slot]) or usual for slot in slots}


def without_topic(examples: Sequence[Example], acts: Collection[str]) -> set[str]:
    """Those of `acts` that are little but answers, and so must not compete with the intents."""
    totals = Counter(example.act for example in examples)
    answers = Counter(e.act for e in examples if answered_slot(e) or _is_bare_value(e))
    bare = {act for act in acts if answers[act] >= _BARE_SHARE * totals[act]}
    return bare if len(totals.keys() - bare) > 1 else bare - totals.keys()


def _is_bare_value(example: Example) -> bool:
    text = example.turn.hypotheses[0].said()
    inside = sum(len(text[span.start : span.end].split()) for span in example.spans or ())
    return inside > 0 and len(example.turn.words) - inside <= 2 and example.act == INFORM
