"""Features of what the system said last."""

from dialact.acts import INFORM
from dialact.features.hypotheses import weighted_hypotheses, word_counts
from dialact.features.settings import FeatureSettings
from dialact.features.vocabulary import Tally
from dialact.input.turn import Turn

_MOST_PROMPTS = 4


def system_slots(turn: Turn, settings: FeatureSettings, tally: Tally) -> None:
    """Each act, and each act with its slot."""
    if not turn.context.system_act:
        return
    for act in dict.fromkeys([item.act for item in turn.context.system_act]):
        tally.add((act,))
    for item in turn.context.system_act:
        if item.slot is not None:
            tally.add((item.act, item.slot))


def system_act(turn: Turn, settings: FeatureSettings, tally: Tally) -> None:
    """The same, and each act with its slot and value."""
    system_slots(turn, settings, tally)
    for item in turn.context.system_act:
        if item.slot is not None and item.value is not None:
            tally.add((item.act, item.slot, item.value))


def prompted_words(turn: Turn, settings: FeatureSettings, tally: Tally) -> None:
    """Each word crossed with each act that calls for an answer, as "any" after request(area)."""
    prompts = [
        f"{item.act}({item.slot})" if item.value is None and item.slot else item.act
        for item in turn.context.system_act
        if item.act != INFORM
    ]
    if not prompts:
        return
    words = word_counts(weighted_hypotheses(turn, settings))
    for prompt in list(dict.fromkeys(prompts))[:_MOST_PROMPTS]:
        if answers := tally.below(prompt):
            answers.add_each(words)
