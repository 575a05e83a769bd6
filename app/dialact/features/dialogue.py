"""Features of what the system said last."""

from dialact.features.settings import FeatureSettings
from dialact.features.vocabulary import Tally
from dialact.turn import Turn


def system_act(turn: Turn, settings: FeatureSettings, tally: Tally) -> None:
    """Each act, each act with its slot, and each with its slot and value."""
    for act in dict.fromkeys([item.act for item in turn.context.system_act]):
        tally.add((act,))
    for item in turn.context.system_act:
        if item.slot is not None:
            tally.add((item.act, item.slot))
            if item.value is not None:
                tally.add((item.act, item.slot, item.value))
