"""Objects to unknown words that stand where a bot's examples have a value."""

from collections.abc import Iterator
from itertools import groupby

from dialact.features.phrasing import is_function_word
from dialact.input.tokens import Words
from dialact.slots.accounting.modifiers import modifiers_of
from dialact.slots.accounting.reading import UNITS, Objection, Reading, is_a_value
from dialact.slots.mentions import Slots

_LONGEST_UNLISTED = 3  # words


def unlisted(reading: Reading, slots: Slots) -> Iterator[Objection]:
    """Unknown words where the act's examples have a value: "on payday", "the bathroom lights"."""
    words, contexts = reading.sentence.words, slots.contexts[reading.act]
    filled = {value.slot for value in reading.values}.union(reading.elsewhere)
    table = modifiers_of(slots.language).words
    ending = table.closers | table.prepositions
    runs = groupby(range(len(words)), lambda place: _is_unknown(place, reading, slots))
    for places in [list(run) for is_unknown, run in runs if is_unknown]:
        start, end = places[0], places[-1] + 1
        lead, frame = contexts_of(words, start, end, slots.language)
        if end < len(words) and slots.typed.word_class(words[end]) in UNITS:
            end += not reading.value_at(end)  # "on Founders Day"
        is_whole = end == len(words) or words[end] in ending or reading.value_at(end)
        for context in (
            (lead if is_whole else "", frame) if len(places) <= _LONGEST_UNLISTED else ()
        ):
            if (wanting := contexts.get(context)) and filled.isdisjoint(wanting):
                yield Objection(unknown_in(reading.act, context), wanting[0], start, end)


def contexts_of(words: Words, start: int, end: int, language: str) -> tuple[str, str]:
    """A value's place as "in the _" and as "the _ lights". Either is empty if it does not apply."""
    table, before = modifiers_of(language).words, words[max(start - 2, 0) : start]
    has_determiner = bool(before) and before[-1] in table.determiners
    lead = before if has_determiner else before[-1:]
    is_lead = lead and lead[0] in table.prepositions and lead[-1] not in table.vague_prepositions
    is_framed = has_determiner and end < len(words) and words[end].isalpha()
    is_framed = is_framed and not (is_function_word(words[end]) or words[end] in table.closers)
    return (
        f"{' '.join(lead)} _" if is_lead else "",
        f"{before[-1]} _ {words[end]}" if is_framed else "",
    )


def unknown_in(act: str, context: str) -> str:
    """The kind of an objection to unknown words."""
    return f"{act}: unknown in {context}"


def _is_unknown(place: int, reading: Reading, slots: Slots) -> bool:
    word = reading.sentence.words[place]
    if word in reading.known_words or is_function_word(word) or is_a_value(place, reading, slots):
        return False
    closers = modifiers_of(slots.language).words.closers
    return not (slots.typed.is_trigger(word) or word in slots.lexicon.words or word in closers)
