"""Features of talk between people: what was said before an utterance, by whom, and when.

Each part of the context may be missing, and then has no features.
"""

from dialact.features.edges import END, LENGTHS, START, Steps, without_fillers
from dialact.features.phrasing import class_of, outline
from dialact.features.settings import FeatureSettings
from dialact.features.vocabulary import Tally
from dialact.input.turn import Turn

# In seconds. The steps around zero single out an utterance that runs on from the last.
_PAUSES = Steps("pause", -3, -1.5, -0.7, -0.3, -0.0005, 0.0005, 0.15, 0.4, 0.8, 1.5, 3)
_DURATIONS = Steps("duration", 0, 0.12, 0.18, 0.25, 0.33, 0.45, 0.6, 0.8, 1.2, 2, 4)
_PACES = Steps("per word", 0.12, 0.16, 0.2, 0.25, 0.3, 0.4, 0.55, 0.8)
_ROUNDING = 0.001
_SPEAKERS = {True: "(other speaker)", False: "(same speaker)", None: "(any speaker)"}
_MOST_ECHOES = 3


def timing(turn: Turn, settings: FeatureSettings, tally: Tally) -> None:
    """Who speaks, how soon after the previous utterance, and for how long."""
    pause, duration = turn.context.pause, turn.context.duration
    speaker = _SPEAKERS[turn.context.speaker_changed]
    if turn.context.speaker_changed is not None:
        tally.add((speaker,))
    if duration is not None:
        _DURATIONS.add(tally, duration)
        _PACES.add(tally, duration / max(len(turn.words), 1))
    if pause is not None:
        _PAUSES.add(tally, pause)
        overlap = "(any overlap)"
        if duration is not None:
            overlap = "(talked over)" if pause + duration <= _ROUNDING else "(heard out)"
            tally.add((overlap,))
        tally.add((speaker, overlap, _PAUSES.band(pause)))


def previous_words(turn: Turn, settings: FeatureSettings, tally: Tally) -> None:
    """The length and edges of the previous utterance, and how many of its words come back."""
    words = turn.context.previous_words
    if words is None:
        return
    speaker = _SPEAKERS[turn.context.speaker_changed]
    first, second = (*without_fillers(words), END, END)[:2]
    echoes = sum([class_of(word).startswith("*") for word in set(words).intersection(turn.words)])
    LENGTHS.add(tally, len(words))
    tally.add(("starts", first, second))
    tally.add((speaker, "starts", first))
    tally.add((speaker, "ends", *(outline(words[-1:]) or (START,))))
    tally.add((speaker, "echoes", str(min(echoes, _MOST_ECHOES))))
    if len(words) <= 2:
        tally.add((speaker, "is", *outline(words)))
