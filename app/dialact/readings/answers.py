"""Prepares a turn that answers a request for a slot, where it is no plain value of that slot."""

from collections.abc import Sequence

from msgspec.structs import replace

from dialact.acts import asking_for
from dialact.input.tokens import Words, words_of
from dialact.input.turn import Turn
from dialact.readings.bot import Bot
from dialact.slots.mentions import Slots

_REACH = 4  # words, from a slot's name to its value


def as_answer(turn: Turn, asked: Sequence[str], slots: Slots, bot: Bot) -> Turn:
    """A spelled name becomes a word, and a slot that the caller names becomes the one asked for."""
    if bot.text_slots.issuperset(asked):
        return bot.speech.fluency.spelled_out(turn)
    own = {word for slot in asked for word in words_of(slot)}
    for slot, kind in slots.type_of.items() if len(asked) == 1 else ():
        if slot != asked[0] and kind == slots.type_of.get(asked[0]):
            name = {word for word in words_of(slot) if not slots.typed.is_trigger(word)}
            names_both = not (own - name).isdisjoint(turn.words)
            if not names_both and _names_a_value(turn.words, name - own, name, slots, bot):
                return replace(turn, context=replace(turn.context, system_act=asking_for(slot)))
    return turn


def _names_a_value(words: Words, telling: set[str], name: set[str], slots: Slots, bot: Bot) -> bool:
    """Whether one of the `telling` words leads straight to a value: "my account number is 4412"."""
    if telling.isdisjoint(words):
        return False
    links = bot.speech.fluency.function_words | name | bot.modifiers.words.code_words
    for place in (place for place, word in enumerate(words) if word in telling):
        following = next((w for w in words[place + 1 : place + 1 + _REACH] if w not in links), "")
        if following and slots.typed.is_trigger(following):
            return True
    return False
